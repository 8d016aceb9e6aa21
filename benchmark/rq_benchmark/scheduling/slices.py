"""A run on a machine that shares no disk, from one checkpoint to the next: files in, files out."""

import os
import shutil
from collections.abc import Callable
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rq_agent.perception.detectors import detector_file
from rq_agent.perception.games import GAMES
from rq_agent.policy import Policy
from rq_agent.support.files import alone_in, write
from rq_agent.support.own_code import load
from rq_agent.support.stored import write_json
from rq_benchmark.records.folder import (
    CHECKPOINT,
    EPISODES,
    POLICY,
    RECORD,
    STARTED,
    Record,
    finish,
)
from rq_benchmark.records.settings import Settings
from rq_benchmark.runs.identity import check_folder
from rq_benchmark.scheduling.jobs import Job, Order, Outcome
from rq_benchmark.scheduling.processes import Worker

# In the worker's scratch folder. Under _OWN, a user's files lie at their paths on the client.
_RUN, _SOURCE, _OWN = "run", "source.npz", "own"


class Slice(Struct, frozen=True):
    job: Job  # its paths are relative to the scratch folder
    files: dict[str, bytes]


class Done(Struct, frozen=True):
    outcome: Outcome
    files: dict[str, bytes] = {}  # of the run's folder


class OwnFiles(Struct, frozen=True):
    """The user's files that an arm needs, and its settings' names for them on a worker."""

    names: dict[str, str]
    files: dict[str, bytes]


# Read now, so that a worker left running through an upgrade is noticed.
VERSIONS = {"rqbench": version("rqbench"), "ALE": version("ale-py")}


def own_files(settings: Settings, read: Callable[[Path], bytes]) -> OwnFiles:
    files: dict[str, bytes] = {}

    def data(name: str) -> str:
        path = Path(name).parent.resolve() / Path(name).name
        files[_on_worker(path)] = read(path)
        return _on_worker(path)

    def code(name: str) -> str:
        source, _, attribute = name.rpartition(":")
        if not source.lower().endswith(".py"):
            return name  # built in, or in an installed module
        texts = load(source).texts
        files.update({_on_worker(path): text for path, text in texts.items()})
        return f"{_on_worker(next(iter(texts)))}:{attribute}"

    names = {
        "game": "+".join(game if game in GAMES else data(game) for game in settings.games),
        "agent": code(settings.agent),
        "reward": code(str(settings.reward)),
        "relations": code(str(settings.relations)),
        "detector": (data if detector_file(settings.detector) else code)(settings.detector),
    }
    return OwnFiles(names, files)


def _on_worker(path: Path) -> str:
    return Path(_OWN, *path.parts[1:]).as_posix()


def pack(job: Job, own: OwnFiles) -> Slice:
    """On the client: all that the run needs to go on."""
    start = job.start()
    check_folder(job.path, start)
    start = replace(start, settings=replace(start.settings, **own.names))
    files = own.files | {f"{_RUN}/{STARTED}": msgspec.json.encode(start)}
    if job.settings.init:
        files[_SOURCE] = Path(job.settings.init).read_bytes()
    if (job.path / CHECKPOINT).exists():
        files[f"{_RUN}/{CHECKPOINT}"] = (job.path / CHECKPOINT).read_bytes()
    settings = replace(job.settings, init=job.settings.init and _SOURCE, **own.names)
    return Slice(replace(job, settings=settings, folder=_RUN), files)


def work(piece: Slice, scratch: Path, worker: Worker) -> Done:
    """On the worker."""
    folder = scratch / _RUN
    try:
        for name, content in piece.files.items():
            write(scratch / name, content)
        outcome = worker.obey(Order(piece.job, str(scratch), pause=True), float)
        if outcome.failure:  # name the user's files as the client knows them
            failure = outcome.failure.replace(str(scratch.resolve() / _OWN), "")
            return Done(Outcome(failure=failure.replace(f" {_OWN}/", f" {os.sep}")))
        if (folder / RECORD).exists():
            return Done(outcome, {n: (folder / n).read_bytes() for n in (POLICY, EPISODES, RECORD)})
        return Done(outcome, {CHECKPOINT: _compressed(folder / CHECKPOINT)})
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _compressed(archive: Path) -> bytes:
    """Still a checkpoint, so the client only stores it and sends it on."""
    packed = BytesIO()
    with ZipFile(archive) as plain, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as small:
        for name in plain.namelist():
            small.writestr(name, plain.read(name))
    return packed.getvalue()


def unpack(job: Job, own: OwnFiles, files: dict[str, bytes]) -> None:
    """On the client: leave the run's folder as `train` would have, writing in the same order."""
    folder, start = job.path, job.start()
    with alone_in(folder):
        check_folder(folder, start)
        if (folder / RECORD).exists():
            return
        write_json(folder / STARTED, start)
        if CHECKPOINT in files:
            write(folder / CHECKPOINT, files[CHECKPOINT])
            return
        # The results name the user's files as the user did, and the client's commit.
        record = msgspec.json.decode(files[RECORD], type=Record)
        write(folder / POLICY, files[POLICY])
        policy = Policy.load(folder / POLICY)
        names = {part: getattr(start.settings, part) for part in own.names}
        Policy(replace(policy.origin, **names), policy.arrays).save(folder / POLICY)
        episodes = files[EPISODES]
        for there, here in zip(record.settings.games, start.settings.games, strict=True):
            episodes = episodes.replace(there.encode(), here.encode())
        write(folder / EPISODES, episodes)
        finish(folder, replace(record, settings=start.settings, commit=start.commit))
