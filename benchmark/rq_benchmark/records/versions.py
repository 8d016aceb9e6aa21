"""The behaviour version of each built-in part. Records name them, as in rq-v1.

Raise a version whenever a seed could give other episodes under the same settings. A comment, a
rename or a move needs none. `rqbench regress --update` refuses pins that moved without one.
"""

from rq_benchmark.records.settings import Settings

VERSIONS = {
    "agent": {"rq": 1, "rq-causal": 1, "rq-net": 1, "random": 1, "constant": 1, "blind": 1},
    "relations": {"paper": 1, "paper-split": 1, "rich": 1, "none": 1},
    "reward": {"near": 1, "away": 1, "score": 1},
    "protocol": {"paper": 1, "machado": 1, "dopamine": 1},
    "game": {  # its description
        "chopper_command": 1,
        "demon_attack": 1,
        "phoenix": 1,
        "riverraid": 1,
        "seaquest": 1,
        "space_invaders": 1,
    },
    "perception": {"perception": 1},  # the tracker, and the code of the built-in detectors
    "loop": {"loop": 1},  # stepping the emulator, grounding, seeds, training and evaluation
}
NO_RELATIONS = "rq_baselines.controls:NO_RELATIONS"
_RELEASED = "45638eaa92b6193a"  # the digest of the code of rqbench 0.1.0


def label(kind: str, name: str) -> str | None:
    """None for a part of the user's."""
    name = "none" if name == NO_RELATIONS else name
    return f"{name}-v{VERSIONS[kind][name]}" if name in VERSIONS[kind] else None


def parts_of_format_1(s: Settings, digests: dict[str, str]) -> dict[str, str]:
    """Version 1 is the behaviour of rqbench 0.1.0. Any other code of then is a version 0."""
    code = digests.get("rqbench's code")

    def part(kind: str, name: str, digest: str = "") -> str:
        name = "none" if name == NO_RELATIONS else name
        if name in VERSIONS.get(kind, ()):
            return f"{name}-v{1 if code == _RELEASED else f'0.{code}'}"
        return f"{name.rpartition(':')[2]}-v{digests.get(digest)}"

    games = (each if each in VERSIONS["game"] else "description" for each in s.games)
    parts = {
        "agent": part("agent", s.agent, "the agent's code"),
        "relations": part("relations", str(s.relations), "the relations"),
        "reward": part("reward", str(s.reward)),
        "protocol": part("protocol", s.protocol),
        "game": "+".join(part("game", each, "the game's description") for each in games),
        "perception": part("perception", "perception"),
        "loop": part("loop", "loop"),
        "emulator": part("emulator", "ale-py", "ALE"),
    }
    if "the detector's file" in digests:
        parts["detector"] = part("detector", "file", "the detector's file")
    elif s.detector != "fast":
        parts["detector"] = part("detector", s.detector, "the detector's code")
    return parts
