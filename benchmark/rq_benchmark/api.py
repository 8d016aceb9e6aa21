"""The Python API: what the commands do, as functions. See docs/commands.md."""

from pathlib import Path

from rq_agent.support.errors import InputError, folded, refuse_idle
from rq_benchmark.evaluation import Progress, evaluate
from rq_benchmark.labelling.frames import detect
from rq_benchmark.plan import load_plan
from rq_benchmark.plan.sweeps import with_winners
from rq_benchmark.records.folder import Evaluation, Record, read_record
from rq_benchmark.records.settings import EVALUATION_EPISODES, Settings
from rq_benchmark.regression.verification import verify
from rq_benchmark.reports import Report, write_report
from rq_benchmark.reports.report import check_pages
from rq_benchmark.runs import training
from rq_benchmark.scheduling.runner import run_plan
from rq_benchmark.stats import compare, read_curves

__all__ = [
    "Evaluation",
    "FailedRunsError",
    "InputError",
    "Record",
    "Settings",
    "benchmark",
    "compare",
    "detect",
    "evaluate",
    "read_curves",
    "read_record",
    "train",
    "verify",
    "write_report",
]


def train(settings: Settings, out: str | Path, progress: Progress = float) -> Record:
    """Run to the end, or go on from where the same run stopped, and return its record."""
    settings.check_effects()
    if not settings.evaluate_at and settings.evaluation_episodes != EVALUATION_EPISODES:
        refuse_idle("without evaluate_at", "", evaluation_episodes=settings.evaluation_episodes)
    return training.train(settings, out, progress)


class FailedRunsError(InputError):
    """Some runs failed. `report` was written from the others."""

    def __init__(self, failures: list[str], report: Report) -> None:
        count = "1 run failed, and the report lacks it."
        if len(failures) > 1:
            count = f"{len(failures)} runs failed, and the report lacks them. The first:"
        super().__init__(f"{count} {failures[0]}")
        self.failures, self.report = failures, report


def benchmark(
    profile: str | Path = "quick",
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Run a profile or a .toml file into `out`, by default runs/NAME. Run again, it resumes.

    `scheduler` is the address of a Dask scheduler, whose workers then do the runs.
    """
    plan = load_plan(profile)
    folder = Path("runs", Path(folded(str(profile))).stem) if out is None else Path(out)
    check_pages(folder)
    failures = run_plan(plan, folder, workers, scheduler=scheduler)
    if (whole := with_winners(plan, folder)) != plan:
        failures = run_plan(whole, folder, workers, scheduler=scheduler)
    report = write_report(folder)
    if failures:
        raise FailedRunsError(failures, report)
    return report
