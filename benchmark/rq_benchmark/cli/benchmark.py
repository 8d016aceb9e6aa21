"""`rqbench benchmark` and `report`."""

from pathlib import Path

from rq_agent.support.errors import refuse_idle
from rq_benchmark.cli.common import Count, Json, show


def benchmark(
    *,
    profile: str = "quick",
    out: Path | None = None,
    workers: Count | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    as_json: Json = False,
) -> None:
    """Train, evaluate, test and report: the main job. Run again, it resumes.

    Args:
        profile: quick, ci, full, readings, or an experiment of your own in a .toml file.
        out: The folder for the runs and the report. By default, runs/ and the profile's name.
        workers: Runs at a time. By default, one a core. The results do not depend on it.
        scheduler: A Dask scheduler, such as tcp://head:8786. Its workers do the runs, one a thread.
        dry_run: Check the experiment, list its runs and estimate the time. Nothing is written.
    """
    if dry_run:
        refuse_idle("with --dry-run, which runs nothing", out=out, scheduler=scheduler)

        from rq_benchmark import plan
        from rq_benchmark.scheduling import estimate, runner

        planned = plan.load_plan(profile)
        runner.check_plan(planned)
        show(*estimate.dry_run(planned, runner.worker_count(workers)), as_json)
        return

    from rq_benchmark import api

    try:
        written = api.benchmark(profile, out, workers, scheduler)
    except api.FailedRunsError as error:
        show(error.report.text, error.report, as_json)
        raise
    show(written.text, written, as_json)


def report(folder: Path, /, *, as_json: Json = False) -> None:
    """Redraw a report from its records, without playing.

    Args:
        folder: What `rqbench benchmark` wrote. Runs that have not finished are listed as missing.
    """
    from rq_benchmark.reports import write_report

    written = write_report(folder)
    show(written.text, written, as_json)
