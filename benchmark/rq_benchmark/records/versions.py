"""The behaviour version of each built-in part. Records name them, as in rq-v1.

Raise a version whenever a seed could give other episodes under the same settings. A comment, a
rename or a move needs none. `rqbench regress --update` refuses pins that moved without one.
"""

VERSIONS = {
    "agent": {"rq": 1, "rq-causal": 1, "rq-net": 1, "random": 1, "constant": 1, "blind": 1},
    "relations": {"paper": 1, "paper-split": 1, "paper-tuned": 1, "rich": 1, "none": 1},
    "reward": {"near": 1, "away": 1, "move": 1, "travel": 1, "distance": 1, "score": 1},
    "protocol": {"paper": 1, "paper-deterministic": 1, "machado": 1, "dopamine": 1},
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


def label(kind: str, name: str) -> str | None:
    """None for a part of the user's."""
    name = "none" if name == NO_RELATIONS else name
    return f"{name}-v{VERSIONS[kind][name]}" if name in VERSIONS[kind] else None
