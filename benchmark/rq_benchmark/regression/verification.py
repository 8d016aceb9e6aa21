"""`rqbench verify`: stored runs played again, against their records."""

from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from loky import ProcessPoolExecutor
from msgspec import Struct
from msgspec.structs import replace

from rq_agent.agent import declared
from rq_agent.policy import Policy
from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.evaluation import Progress
from rq_benchmark.evaluation.agents import agent_class, blaming, own_code
from rq_benchmark.plan import PLAN, read_plan, run_folder
from rq_benchmark.records.folder import POLICY, RECORD, Record, Start, read_record
from rq_benchmark.records.settings import MAX_FRAMES, check_range
from rq_benchmark.runs.identity import identify
from rq_benchmark.runs.run import Run
from rq_benchmark.runs.training import train
from rq_benchmark.scheduling.runner import worker_count
from rq_benchmark.stats.logs.own import read_run

SEEDS, FRAMES = 2, 50_000  # of each arm of an experiment, by default
_FROZEN_EPISODES = 2  # of each evaluation, where a run is not replayed whole

type Verdict = Literal["same", "different", "another version", "another processor"]
_EXIT_CODES = {"different": 1, "another version": 3, "another processor": 3}


class Replay(Struct, frozen=True):
    run: str
    verdict: Verdict
    same: int  # episodes, of training and of frozen play, before any difference
    stored: int
    note: str = ""


class Verification(Struct, frozen=True):
    exit_code: int
    runs: list[Replay]

    @property
    def text(self) -> str:
        lines = [
            f"{r.run}: {r.verdict}. {r.same:,} of its {r.stored:,} episodes were replayed alike."
            f" {r.note}".strip()
            for r in self.runs
        ]
        counts = Counter(each.verdict for each in self.runs).items()
        total = f"In all: {', '.join(f'{count} {verdict}' for verdict, count in counts)}."
        return "\n".join(lines + [total] * (len(lines) > 1))


def verify(
    folder: str | Path,
    *,
    seeds: int | None = None,
    frames: int | None = None,
    arms: str | None = None,
    init: str | Path | None = None,
    own_code: bool = False,
    workers: int | None = None,
    progress: Progress = float,
) -> Verification:
    """Replay a run, or the first `seeds` of each arm of an experiment. Nothing is written there."""
    folder = Path(folder)
    check_range("The number of frames", FRAMES if frames is None else frames, 1, MAX_FRAMES)
    if (folder / RECORD).exists():
        refuse_idle("on a single run", seeds=seeds, arms=arms, workers=workers)
        if not _opened(folder, own_code).settings.init:
            refuse_idle("on a run that had no source", init=init)
        elif not init:
            raise InputError(f"{folder} began from a source's policy. Give that with --init.")
        found = [replay(folder, frames, Path(init) if init else None, progress)]
    elif (folder / PLAN).exists():
        refuse_idle("on an experiment, whose plan names the sources", init=init)
        runs = _chosen(folder, SEEDS if seeds is None else seeds, arms or "*")
        for each in filter(None, (*runs, *runs.values())):
            _opened(each, own_code)
        found = _replay_all(runs, frames or FRAMES, worker_count(workers), progress)
    else:
        raise InputError(f"{folder} has no {RECORD} or {PLAN}. Give a finished run or experiment.")
    codes = [_EXIT_CODES[each.verdict] for each in found if each.verdict != "same"]
    return Verification(min(codes, default=0), found)


def _opened(folder: Path, trusted: bool) -> Record:
    record = read_record(folder)
    if not trusted and (names := own_code(record.settings)):
        raise InputError(
            f"{folder} was trained with {' and '.join(names.values())}, and opening a record runs "
            "no code. If you trust that code, add --own-code."
        )
    return record


def _chosen(out: Path, seeds: int, pattern: str) -> dict[Path, Path | None]:
    """Each run's folder, and its source's."""
    check_range("The number of seeds", seeds, 1, 1000)
    plan = read_plan(out)
    runs = {
        folder: run_folder(out, arm.source, record.settings.seed) if arm.source else None
        for name, arm in plan.arms.items()
        if fnmatch(name, pattern)
        for folder, record in [*plan.records(out, name).items()][:seeds]
    }
    if not runs:
        raise InputError(f"{out} has no finished run of an arm like {pattern}. Check the names.")
    return runs


def _replay_all(
    runs: dict[Path, Path | None], frames: int, workers: int, progress: Progress
) -> list[Replay]:
    with (
        TemporaryDirectory() as scratch,
        ProcessPoolExecutor(workers, env={"OMP_NUM_THREADS": "1"}) as pool,
    ):
        sources = [*filter(None, dict.fromkeys(runs.values()))]
        places = [Path(scratch, str(number)) for number in range(len(sources))]
        policies = dict(zip(sources, pool.map(_policy_of, sources, places), strict=True))
        jobs = [pool.submit(replay, run, frames, s and policies[s]) for run, s in runs.items()]
        found = []
        for job in jobs:
            found.append(job.result())
            progress(len(found) / len(jobs))
        return found


def _policy_of(source: Path, scratch: Path) -> Path:
    """A source whose policy was not kept is trained again, whole."""
    if (source / POLICY).exists():
        return source / POLICY
    train(read_record(source).settings, scratch)
    return scratch / POLICY


def replay(
    folder: Path, frames: int | None, init: Path | None, progress: Progress = float
) -> Replay:
    """The whole run, or its first `frames` and the first episodes of the evaluations in those."""
    record, source = read_record(folder), Policy.load(init) if init else None
    today = identify(record.settings, source)
    settings = today.settings
    if frames:
        few = min(settings.evaluation_episodes, _FROZEN_EPISODES)
        settings = replace(settings, evaluation_episodes=few)
    log = read_run(folder)
    stored = [*zip(log.x.tolist(), log.scores.tolist(), strict=True)]
    with blaming(settings.agent, settings.detector):
        same, fault = _compare(Run(settings, source), record, stored, frames, progress)
    if settings.init != record.settings.init:
        fault = "Its source's policy is not the one that it began from."
    count = len(stored) + sum(len(each.scores) for each in record.evaluations)
    verdict, note = _judge(record, today, fault)
    return Replay(str(folder), verdict, same, count, note)


def _compare(
    run: Run,
    record: Record,
    stored: list[tuple[float, float]],
    frames: int | None,
    progress: Progress,
) -> tuple[int, str]:
    """How many episodes are the same, and the first difference."""
    same = trained = tested = 0
    while run.advance(progress):
        if len(run.log) > trained:
            now, then = run.log[-1][:2], stored[trained : trained + 1]
            if [now] != then:
                was = f"{then[0][1]:,.0f} by frame {then[0][0]:,.0f}" if then else "nothing"
                scored = f"scores {now[1]:,} by frame {now[0]:,}, where the record has {was}"
                return same, f"Training episode {trained + 1} {scored}."
            same, trained = same + 1, trained + 1
        elif len(run.evaluations) > tested:
            scores, kept = run.evaluations[-1].scores, record.evaluations[tested : tested + 1]
            if [scores] != [each.scores[: len(scores) if frames else None] for each in kept]:
                return same, f"The scores of evaluation {tested + 1} differ."
            same, tested = same + len(scores), tested + 1
        if frames and frames <= run.frames < record.frames:
            return same, ""
    is_whole = (trained, tested) == (len(stored), len(record.evaluations))
    return same, "" if is_whole else "The record holds more episodes than the run plays."


def _judge(record: Record, today: Start, fault: str) -> tuple[Verdict, str]:
    if change := today.changed_since(record):
        return "another version", f"{fault} Since it was run, {change}.".strip()
    then, now = (each.versions.get("processor", "an unknown one") for each in (record, today))
    is_portable = declared(agent_class(record.settings.agent)).portable
    if fault and then != now and not (is_portable and record.settings.detector == "fast"):
        return "another processor", (
            f"{fault} Its processor was {then} and this one is {now}. They may round this agent's "
            "sums differently, which acts like another seed. Later episodes cannot be compared one "
            "by one, but arms can be, with `rqbench compare`."
        )
    return "different" if fault else "same", fault
