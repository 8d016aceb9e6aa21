"""Inside a worker process: orders come as JSON lines on standard input, and reports go back."""

import os
import sys
from collections.abc import Callable
from contextlib import chdir
from queue import SimpleQueue
from threading import Thread

import msgspec

from rq_agent.errors import InputError
from rq_agent.files import explain_os_error
from rq_agent.references import blame
from rq_benchmark.identity import identify
from rq_benchmark.records import CHECKPOINT
from rq_benchmark.scheduling.jobs import Job, Outcome
from rq_benchmark.training import train

type Report = float | Outcome  # shares done, and then the outcome


class Order(msgspec.Struct, frozen=True):
    job: Job
    directory: str  # that the job's paths are relative to
    pause: bool = False  # at the next checkpoint


class _Paused(BaseException):
    """No `Exception`, or it would be blamed on a user's code."""


def serve() -> None:
    # A user's code may print or read. It must not touch these two streams.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    lines: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in orders:
            lines.put(line)
        os._exit(0)  # the parent is gone, however it ended: leave no orphan to hold a run's lock

    def report(what: Report) -> None:
        try:
            reports.write(msgspec.json.encode(what) + b"\n")
        except BrokenPipeError:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    while True:
        report(_obey(msgspec.json.decode(lines.get(), type=Order), report))


def _obey(order: Order, report: Callable[[float], None]) -> Outcome:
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
    found = identify(job.settings, None).digests
    if changed := [what for what, then in job.arm_start.digests.items() if found.get(what) != then]:
        raise InputError(
            f"Its worker has another version of {changed[-1]} than the command began with. "
            "Use one version for the whole experiment."
        )
