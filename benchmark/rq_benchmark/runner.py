"""Does a plan's runs on all cores. Each depends on its settings alone, never on the workers."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed
from msgspec.structs import replace
from numpy.typing import NDArray

from rq_agent.errors import InputError
from rq_agent.policy import Policy
from rq_agent.stored import write_json
from rq_benchmark.agents import default_relations
from rq_benchmark.estimate import expected_frames
from rq_benchmark.identity import check_folder, first_difference, identify
from rq_benchmark.plan import PLAN, Plan, read_plan, run_folder
from rq_benchmark.progress import arm_bars
from rq_benchmark.records import POLICY, RECORD, Settings, check_range
from rq_benchmark.training import train

MAX_WORKERS = 1024


class Job(NamedTuple):
    arm: str
    settings: Settings
    folder: Path


def run_plan(plan: Plan, out: Path, workers: int | None = None, quiet: bool = False) -> list[str]:
    """Finish every run that can be finished, and return why each of the others failed."""
    workers = worker_count(workers)
    check_plan(plan)
    jobs = list(_jobs(plan, out))
    _check(plan, out, jobs)
    write_json(out / PLAN, plan)
    frames = np.array([expected_frames(job.settings) for job in jobs])
    failures: list[str] = []
    with TemporaryDirectory() as scratch:
        # Workers write their progress into one mapped file.
        done = np.memmap(Path(scratch, "done"), np.float64, "w+", shape=len(jobs))
        done[:] = [(job.folder / RECORD).exists() for job in jobs]
        longest_first = [i for i in np.argsort(-frames, kind="stable") if not done[i]]
        with arm_bars([job.arm for job in jobs], frames, done, quiet):
            for needs_source in (False, True):
                wave = [i for i in longest_first if bool(jobs[i].settings.init) == needs_source]
                parallel = Parallel(max(min(workers, len(wave)), 1), batch_size=1)
                try:
                    results = parallel(delayed(_run)(jobs[i], Path.cwd(), done, i) for i in wave)
                except BrokenExecutor:
                    lost = "a worker died, perhaps for lack of memory. The same command resumes."
                    results = [f"{jobs[i].folder}: {lost}" for i in wave if done[i] < 1]
                failures += filter(None, results)
        del done  # Windows cannot remove a mapped file
    return failures


def worker_count(workers: int | None) -> int:
    workers = cpu_count() if workers is None else workers
    check_range("The number of workers", workers, 1, MAX_WORKERS)
    return workers


def _jobs(plan: Plan, out: Path) -> Iterator[Job]:
    for name, arm in plan.arms.items():
        for seed in arm.seeds:
            init = str(run_folder(out, arm.source, seed) / POLICY) if arm.source else None
            settings = replace(arm.settings, seed=seed, init=init)
            if arm.source and not settings.relations:  # the state-blind control has none of its own
                source = plan.arms[arm.source].settings
                settings = replace(settings, relations=default_relations(source.agent))
            yield Job(name, settings, run_folder(out, name, seed))


def _check(plan: Plan, out: Path, jobs: list[Job]) -> None:
    """Refuse a folder that holds anything else, before hours are spent."""
    if (out / PLAN).exists() and (difference := first_difference(read_plan(out).arms, plan.arms)):
        raise InputError(f"{out} holds a different experiment: {difference}. Choose another --out.")
    for name in () if (out / PLAN).exists() else ("report.html", "report.md", "figures", "tables"):
        if (out / name).exists():
            raise InputError(f"{out} already holds a {name}. Choose another --out.")
    for _, settings, folder in jobs:
        if folder.exists() and (not settings.init or Path(settings.init).exists()):
            source = Policy.load(settings.init) if settings.init else None
            check_folder(folder, identify(settings, source))


def check_plan(plan: Plan) -> None:
    for name, arm in plan.arms.items():
        try:
            identify(arm.settings, None)
        except InputError as error:
            raise InputError(f"{plan.name}, {name}: {error}") from error


def _run(job: Job, directory: Path, done: NDArray[Any], index: int) -> str | None:
    if job.settings.init and not (directory / job.settings.init).exists():
        return f"{job.folder}: its source run did not finish."
    try:
        with chdir(directory):  # joblib reuses workers, which stay where they were started
            train(job.settings, job.folder, lambda share: done.put(index, share))
    except (InputError, OSError) as error:
        return f"{job.folder}: {error}"
    return None
