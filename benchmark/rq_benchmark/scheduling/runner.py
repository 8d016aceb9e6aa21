"""Does a plan's runs. Each depends on its settings alone, never on the workers."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from functools import partial
from heapq import heappop, heappush
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from msgspec.structs import replace

from rq_agent.support.errors import InputError
from rq_agent.support.files import alone_in, check_new
from rq_agent.support.stored import write_json
from rq_benchmark.display.progress import arm_bars
from rq_benchmark.plan import PLAN, Plan, read_plan, run_folder
from rq_benchmark.records.folder import POLICY, RECORD, Start
from rq_benchmark.records.settings import check_range, first_difference
from rq_benchmark.runs.identity import after, check_folder, identify
from rq_benchmark.scheduling.estimate import expected_frames, warn_if_slow
from rq_benchmark.scheduling.jobs import Job, Workers, WorkersError
from rq_benchmark.scheduling.processes import Processes
from rq_benchmark.scheduling.worker import explain

MAX_WORKERS = 1024


def run_plan(
    plan: Plan,
    out: Path,
    workers: int | None = None,
    quiet: bool = False,
    scheduler: str | None = None,
) -> list[str]:
    """Finish every run that can be finished, and return why each of the others failed."""
    count = worker_count(MAX_WORKERS if workers is None and scheduler else workers)
    jobs = list(_jobs(plan, out))
    with closing(_workers(count, scheduler, jobs)) as pool, alone_in(out):
        _check_out(plan, out, jobs)
        write_json(out / PLAN, plan)
        warn_if_slow([job.settings for job in jobs if not _finished(job)], pool.capacity)
        frames = np.array([expected_frames(job.settings) for job in jobs])
        done = np.array([_finished(job) for job in jobs], np.float64)
        with arm_bars([job.path.parent.name for job in jobs], frames, done, quiet) as progress:
            return _schedule(jobs, frames.tolist(), pool, progress)


def worker_count(workers: int | None) -> int:
    workers = cpu_count() if workers is None else workers  # loky's heeds a container's limit
    check_range("The number of workers", workers, 1, MAX_WORKERS)
    return workers


def check_plan(plan: Plan) -> dict[str, Start]:
    """Check every name in the plan, and identify each arm."""
    starts: dict[str, Start] = {}
    for name, arm in plan.arms.items():
        settings = after(starts[arm.source].settings, arm.settings) if arm.source else arm.settings
        try:
            starts[name] = identify(settings, None)
        except InputError as error:
            raise InputError(f"{plan.name}, {name}: {error}") from error
    return starts


def _jobs(plan: Plan, out: Path) -> Iterator[Job]:
    for name, start in check_plan(plan).items():
        arm = plan.arms[name]
        for seed in arm.seeds:
            init = str(run_folder(out, arm.source, seed) / POLICY) if arm.source else None
            yield Job(
                settings=replace(start.settings, seed=seed, init=init),
                folder=str(run_folder(out, name, seed)),
                arm_start=start,
            )


def _workers(count: int, scheduler: str | None, jobs: list[Job]) -> Workers:
    if scheduler is None:
        return Processes(count)
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. In the clone, run: pip install '.[dask]'")
    from rq_benchmark.scheduling.cluster import Cluster

    return Cluster(scheduler, count, jobs)


def _check_out(plan: Plan, out: Path, jobs: list[Job]) -> None:
    """Refuse a folder that holds anything else, before hours are spent."""
    if not (out / PLAN).exists():
        check_new(*(out / name for name in ("report.html", "report.md", "figures", "tables")))
    elif difference := first_difference(read_plan(out).asked(), plan.asked()):
        raise InputError(f"{out} holds a different experiment: {difference}. Choose another --out.")
    for job in jobs:
        if job.path.exists() and (not job.settings.init or Path(job.settings.init).exists()):
            check_folder(job.path, job.start())


def _finished(job: Job) -> bool:
    return (job.path / RECORD).exists()


def _schedule(
    jobs: list[Job], frames: list[int], pool: Workers, progress: Callable[[int, float], object]
) -> list[str]:
    """A run starts once its source has finished, and the longest chain of runs goes first."""
    left = {job.path: number for number, job in enumerate(jobs) if not _finished(job)}
    followers: dict[int | None, list[int]] = defaultdict(list)  # under None, those that can start
    for number in left.values():
        init = jobs[number].settings.init
        followers[left.get(Path(init).parent) if init else None].append(number)
    ready: list[tuple[int, int]] = []
    running: dict[Future[Any], int] = {}
    failures: list[str] = []

    def chain(number: int) -> int:
        return frames[number] + max(map(chain, followers[number]), default=0)

    def queue(*numbers: int) -> None:
        for number in numbers:
            heappush(ready, (-chain(number), number))

    def fail(number: int, reason: str) -> None:
        failures.append(f"{jobs[number].folder}: {reason}")
        for follower in followers[number]:
            fail(follower, "its source run did not finish.")

    @contextmanager
    def sparing_others(number: int) -> Iterator[None]:
        try:
            yield
        except WorkersError:
            raise
        except (InputError, OSError) as error:
            fail(number, explain(error))

    def collect(future: Future[Any]) -> None:
        number = running.pop(future)
        with sparing_others(number):
            outcome = pool.collect(jobs[number], future)
            if outcome.failure:
                raise InputError(outcome.failure)
            progress(number, outcome.share)
            queue(*followers[number] if _finished(jobs[number]) else [number])

    queue(*followers[None])
    while ready or running:
        for _ in range(min(len(ready), pool.capacity() - len(running))):
            number = heappop(ready)[1]
            with sparing_others(number):
                running[pool.submit(jobs[number], partial(progress, number))] = number
        # With a timeout, because a cluster may gain workers meanwhile.
        ended = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
        while ended:
            collect(ended.pop())  # keep no future: Dask would redo its task if the worker died
    return failures
