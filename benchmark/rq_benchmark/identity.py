"""What makes a run this run, so that no folder is ever resumed or reused by another."""

import platform
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

import rq_agent
import rq_baselines.controls
from rq_agent.agent import parameter_values
from rq_agent.detectors import detector_file, load_detector
from rq_agent.errors import InputError, choose
from rq_agent.games import load_game
from rq_agent.policy import Policy, Vocabulary
from rq_agent.protocols import PROTOCOLS
from rq_agent.references import source_digest
from rq_agent.relations import RELATION_SETS, load_relations
from rq_agent.relations.mirror import check_mirror
from rq_agent.relations.purity import check_pure
from rq_agent.relations.watchdog import patience
from rq_agent.rewards import REWARDS
from rq_agent.stored import read_json
from rq_benchmark.agents import agent_class, blaming, default_relations, named_by, own_code
from rq_benchmark.records import CHECKPOINT, EPISODES, POLICY, RECORD, STARTED, Settings, Start


def identify(settings: Settings, source: Policy | None) -> Start:
    """Check every name in the settings, and fill in the agent's defaults."""
    agent = agent_class(settings.agent)
    if settings.shuffle and not getattr(agent, "by_relation", ()):
        raise InputError(
            f"The shuffled control needs by_relation in the class {settings.agent}. "
            "List there the policy's arrays that have a row for each atom."
        )
    relations = settings.relations or default_relations(settings.agent)
    if source:
        is_the_default = source.origin.relations == relations
        relations = (
            relations if is_the_default else named_by(source, "relations", settings.relations)
        )
        source.check(load_relations(relations))
    reward = settings.reward or getattr(agent, "reward", "score")
    choose("reward", reward, REWARDS)
    choose("protocol", settings.protocol, PROTOCOLS)
    games = [load_game(name) for name in settings.games]
    relation_set = load_relations(relations)
    with blaming(settings.detector):
        load_detector(settings.detector, games[0], needed=bool(relation_set.atoms))
    check_pure(relation_set)
    with patience():
        if relations not in RELATION_SETS:  # the tests validate those
            check_mirror(relation_set)
        vocabulary = Vocabulary.of(relation_set)
    settings = replace(
        settings,
        relations=relations,
        reward=reward,
        parameters=parameter_values(getattr(agent, "parameters", {}), settings.parameters),
        init=source.digest() if source else None,
        evaluate_at=tuple(sorted(set(settings.evaluate_at))),
    )
    digests = {
        "ALE": version("ale-py"),
        "rqbench's code": _own_code(),
        "the game's description": _digest(map(msgspec.json.encode, games)),
        "the relations": _digest(map(msgspec.json.encode, (vocabulary, relation_set.mirror))),
    }
    for part, reference in own_code(settings).items():
        digests[f"the code of the {part}"] = source_digest(reference)
    if file := detector_file(settings.detector):
        digests["the detector's file"] = _digest([file.read_bytes()])
    versions = {name: version(name) for name in ("rqbench", "ale-py", "numpy", "numba")}
    return Start(
        settings=settings,
        digests=digests,
        commit=_commit(),
        versions=versions | {"python": platform.python_version()},
    )


def check_folder(folder: Path, start: Start) -> None:
    """Refuse a folder that holds anything of another run."""
    marker = next((folder / name for name in (RECORD, STARTED) if (folder / name).exists()), None)
    if marker is None:
        for name in (POLICY, EPISODES, CHECKPOINT):
            if (folder / name).exists():
                raise InputError(f"{folder} already holds a {name}. Choose another --out.")
        return
    try:
        earlier = read_json(marker, Start, "record")
    except InputError as error:  # it may be the user's own file of that name
        raise InputError(f"{error} Or choose another --out.") from error
    if not any((folder / name).exists() for name in (RECORD, CHECKPOINT, POLICY)):
        return  # a run that failed at once, perhaps on a mistake since mended, left nothing to lose
    changed = [what for what, now in start.digests.items() if earlier.digests.get(what) != now]
    difference = first_difference(earlier.settings, start.settings)
    if difference or changed:
        reason = difference or f"{changed[-1]} changed since"
        raise InputError(
            f"{folder} holds a different run: {reason}. Delete it, or choose another --out."
        )


def first_difference(earlier: object, now: object, name: str = "it") -> str | None:
    one, other = msgspec.to_builtins(earlier), msgspec.to_builtins(now)
    if isinstance(one, dict) and isinstance(other, dict):
        parts: Any = (first_difference(one.get(key), other.get(key), key) for key in one | other)
        return next(filter(None, parts), None)
    if None in (one, other) and isinstance(one or other, dict):
        return f"{name} is {'new' if other else 'gone'}"
    return None if one == other else f"{name} was {one}, and is now {other}"


@cache
def _commit() -> str | None:
    """Of the checkout that rqbench runs from, if it runs from one."""
    root = Path(rq_agent.__file__).parents[1]
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    return (
        subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    )


@cache
def _own_code() -> str:
    """The code that plays. Reports and statistics can change without outdating a run."""
    harness = [
        Path(__file__).with_name(name)
        for name in ("agents.py", "evaluation.py", "own_agents.py", "run.py", "training.py")
    ]
    paths = [*sorted(Path(rq_agent.__file__).parent.rglob("*.py")), *harness]
    return _digest(path.read_bytes() for path in [*paths, Path(rq_baselines.controls.__file__)])


def _digest(parts: Iterable[bytes]) -> str:
    return sha256(b"".join(parts)).hexdigest()[:16]
