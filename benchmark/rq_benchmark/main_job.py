"""The main job: train, evaluate, test and report."""

from pathlib import Path

from rq_agent.errors import InputError, folded
from rq_benchmark.plan import load_plan
from rq_benchmark.reports import Report, write_report
from rq_benchmark.reports.report import check_pages
from rq_benchmark.scheduling.runner import run_plan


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
    report = write_report(folder)
    if failures:
        raise FailedRunsError(failures, report)
    return report
