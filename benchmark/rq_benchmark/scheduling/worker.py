"""What a worker process does with an order."""

from collections.abc import Callable
from contextlib import chdir

from rq_agent.support.errors import InputError
from rq_agent.support.files import explain_os_error
from rq_agent.support.references import blame
from rq_benchmark.records.folder import CHECKPOINT
from rq_benchmark.runs.identity import identify
from rq_benchmark.runs.training import train
from rq_benchmark.scheduling.jobs import Job, Order, Outcome


class _Paused(BaseException):
    """No `Exception`, or it would be blamed on a user's code."""


def obey(order: Order, report: Callable[[float], None]) -> Outcome:
    job, done = order.job, 0.0

    def checkpoint_stamp() -> tuple[int, int] | None:
        path = job.path / CHECKPOINT
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None

    def progress(share: float) -> None:
        nonlocal done
        done = float(share)
        report(done)
        if order.pause and checkpoint_stamp() not in (first_stamp, None):
            raise _Paused

    try:
        with chdir(order.directory):
            _check_unchanged(job)
            first_stamp = checkpoint_stamp()
            train(job.settings, job.folder, progress)
    except _Paused:
        pass
    except Exception as error:
        return Outcome(failure=explain(error))
    return Outcome(done)


def explain(error: Exception) -> str:
    """Why a run failed, in one line."""
    if isinstance(error, OSError):
        return explain_os_error(error)
    return str(error if isinstance(error, InputError) else blame(error, "training"))


def _check_unchanged(job: Job) -> None:
    """Or one arm could average the runs of two versions of a file."""
    if change := identify(job.settings, None).changed_since(job.arm_start):
        raise InputError(
            f"Since the command began, {change}. Use one version for the whole experiment."
        )
