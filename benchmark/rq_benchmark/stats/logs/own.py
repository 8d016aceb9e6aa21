"""A run of `rqbench train`."""

from pathlib import Path

import msgspec
import numpy as np

from rq_agent.support.errors import InputError
from rq_benchmark.records.folder import CHECKPOINT, EPISODES, RECORD, STARTED, read_record
from rq_benchmark.stats.logs.log import EPISODE_SCORES, KIND, Log, pick
from rq_benchmark.stats.logs.sheet import possible_sheets

_ONE_ARM = ("agent", "reward", "reading", "relations", "detector", "parameters", "shuffle", "only")


def is_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (RECORD, CHECKPOINT, STARTED))


def read_run(folder: Path) -> Log:
    if not (folder / RECORD).exists():
        raise InputError(f"{folder} is an unfinished run. Run its command again to finish it.")
    record = read_record(folder)
    frames = scores = np.empty(0)
    if sheet := next(
        (each for each in possible_sheets(folder / EPISODES) if each.has("score")), None
    ):
        (frames, scores), _ = sheet.read([sheet.column("frames"), sheet.column("score")])
    if frames.max(initial=0) < record.frames:
        raise InputError(f"{folder / EPISODES} stops before its run's end. Train it again.")
    values = msgspec.to_builtins(record.settings).items()
    settings = {key: "the default" if value is None else str(value) for key, value in values}
    first = [each.scores for each in record.evaluations if each.frames == 0 and each.scores]
    start = "a source policy" if record.source_frames else "none"
    code = {f"versions of the {kind}": part for kind, part in record.parts.items()}
    return Log(
        str(folder),
        frames,
        scores,
        "rqbench runs, columns frames and score",
        "frames",
        "episodes",
        {
            **pick(settings, "game", "protocol", "mode", "difficulty"),
            "game file": settings["game"],
            KIND: EPISODE_SCORES,
        },
        {"initial policy": start, **pick(settings, *_ONE_ARM, "seed"), **code},
        jumpstart=float(np.mean(first[0])) if first else None,
        source_frames=record.source_frames,
        budget=record.frames,
        whole=True,
        parts=record.parts | {"start": f"{start}, {settings['shuffle']}, {settings['only']}"},
    )
