"""What a record of format 1, from rqbench 0.1.0, leaves unsaid."""

from msgspec.structs import replace

from rq_benchmark.records.settings import Settings
from rq_benchmark.records.versions import NO_RELATIONS, VERSIONS

_RELEASED = "45638eaa92b6193a"  # the digest of the code of rqbench 0.1.0
_DISTANCES = {"far": 100.0, "wall": 10.0, "aligned": 5.0}
_OF_RELATIONS = {"paper": _DISTANCES, "paper-split": {"close": 30.0} | _DISTANCES}
_SIZES = {"obstacle_reward": 0.5, "trophy_reward": 1.0, "wall_reward": 2.0}
_OF_REWARD = dict.fromkeys(["near", "away"], {"near_object": 30.0, "near_wall": 10.0} | _SIZES)


def settings_of_format_1(s: Settings) -> Settings:
    """With the values that were then constants in the code."""
    reading = _OF_RELATIONS.get(str(s.relations), {}) | _OF_REWARD.get(str(s.reward), {})
    table = {"initial_q": 0.0, "initial_spread": 0.0} if s.agent in ("rq", "rq-causal") else {}
    return replace(s, reading=reading, parameters=s.parameters | table)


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
