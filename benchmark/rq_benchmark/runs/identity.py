"""What makes a run this run, so that no folder is ever resumed or reused by another."""

import platform
import shutil
import subprocess
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec
from llvmlite.binding import get_host_cpu_name
from msgspec.structs import replace

import rq_agent
from rq_agent.agent import declared, parameter_values
from rq_agent.env.choices import Choices
from rq_agent.env.readings import of_relations
from rq_agent.env.spec import Spec
from rq_agent.learners import LEARNERS
from rq_agent.perception.detectors import detector_file
from rq_agent.policy import Policy, Vocabulary
from rq_agent.relations import RELATION_SETS, load_relations
from rq_agent.relations.mirror import check_mirror
from rq_agent.relations.watchdog import patience
from rq_agent.support.errors import InputError
from rq_agent.support.own_code import source_digest
from rq_agent.support.stored import read_json
from rq_benchmark.evaluation.agents import agent_class, blaming, named_by
from rq_benchmark.records.folder import CHECKPOINT, EPISODES, POLICY, RECORD, STARTED, Start
from rq_benchmark.records.settings import Settings, first_difference
from rq_benchmark.records.versions import label


def identify(settings: Settings, source: Policy | None) -> Start:
    """Check every name in the settings, and fill in the agent's defaults."""
    needs = declared(agent_class(settings.agent))
    if settings.shuffle and not needs.by_relation:
        raise InputError(
            f"The shuffled control needs by_relation in the class {settings.agent}. "
            "List there the policy's arrays that have a row for each atom."
        )
    if settings.only:
        needs.arrays_in(settings.only)
    relations = settings.relations or needs.relations
    if source and source.origin.relations != relations:
        relations = named_by(source, "relations", settings.relations)
    settings = replace(
        settings,
        relations=relations,
        reward=settings.reward or needs.reward,
        parameters=parameter_values(needs.parameters, settings.parameters),
        init=source.digest() if source else None,
        evaluate_at=tuple(sorted(set(settings.evaluate_at))),
    )
    if source:
        settings = after(source.origin, settings)
    specs = [Spec.of(game, settings) for game in settings.games]
    settings = replace(settings, reading=specs[0].choices.reading)
    if len({spec.flavour for spec in specs}) == 1:
        settings = replace(settings, **specs[0].flavour._asdict())
    if source:
        source.check(specs[0].relations)
    with blaming(settings.detector):
        specs[0].new_detector()
    versions = {name: version(name) for name in ("rqbench", "ale-py", "numpy", "numba")}
    versions |= {"python": platform.python_version(), "processor": get_host_cpu_name()}
    parts = _parts(settings, specs)
    return Start(settings=settings, parts=parts, commit=_commit(), versions=versions)


def after(source: Choices, settings: Settings) -> Settings:
    """A transfer keeps its source's relations, and the distances in them."""
    settings = replace(settings, relations=settings.relations or source.relations)
    if settings.relations != source.relations:
        return settings
    return replace(settings, reading=of_relations(source.reading) | settings.reading)


def _parts(s: Settings, specs: list[Spec]) -> dict[str, str]:
    """A user's own part has a digest for a version, which covers the built-in parts in it."""
    agent, relations, file = agent_class(s.agent), str(s.relations), detector_file(s.detector)
    bases = [label("agent", name) for name in LEARNERS if issubclass(agent, agent_class(name))]
    games = (
        label("game", each.name) or f"description-v{_digest(msgspec.json.encode(each.game))}"
        for each in specs
    )
    parts = {
        "agent": label("agent", s.agent) or _own(s.agent, bases),
        "relations": label("relations", relations) or _own(relations, _check(specs[0])),
        "reward": label("reward", str(s.reward)) or _own(str(s.reward), []),
        "protocol": label("protocol", s.protocol),
        "game": "+".join(games),
        "perception": label("perception", "perception"),
        "loop": label("loop", "loop"),
        "emulator": f"ale-py-v{version('ale-py')}",
    }
    if s.detector != "fast":
        parts["detector"] = f"file-v{_digest(file.read_bytes())}" if file else _own(s.detector, [])
    return {kind: str(part) for kind, part in parts.items()}


def _check(spec: Spec) -> list[object]:
    """Refuse a user's set that cannot be learned from, and say what else its behaviour rests on."""
    with patience():
        vocabulary = Vocabulary.of(spec.relations)
        check_mirror(spec.relations)
    ours = {each.function.__module__ for each in spec.relations.relations if each.is_built_in}
    used = (n for n in RELATION_SETS if load_relations(n).definitions[0].__module__ in ours)
    return [vocabulary, spec.relations.mirror, *(label("relations", name) for name in used)]


def _own(reference: str, built_on: object) -> str:
    digest = _digest(msgspec.json.encode([source_digest(reference), built_on]))
    return f"{reference.rpartition(':')[2]}-v{digest}"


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
    if reason := first_difference(earlier.settings, start.settings) or start.changed_since(earlier):
        raise InputError(
            f"{folder} holds a different run: {reason}. Delete it, or choose another --out."
        )


@cache
def _commit() -> str | None:
    """Of the checkout that rqbench runs from, if it runs from one."""
    root = Path(rq_agent.__file__).parents[1]
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
