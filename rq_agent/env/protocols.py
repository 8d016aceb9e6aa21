"""Named rules of play. All have 18 actions and no life-loss signal."""

from dataclasses import dataclass

STICKY_ACTIONS = 0.25


@dataclass(frozen=True)
class Protocol:
    name: str
    frame_skip: int
    frame_cap: int
    evaluation_epsilon: float
    sticky_actions: float = STICKY_ACTIONS  # the chance that a frame repeats the last action


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("paper", frame_skip=4, frame_cap=18_000, evaluation_epsilon=0.01),
        Protocol("paper-deterministic", 4, 18_000, evaluation_epsilon=0.01, sticky_actions=0),
        Protocol("machado", frame_skip=5, frame_cap=18_000, evaluation_epsilon=0.01),
        Protocol("dopamine", frame_skip=4, frame_cap=108_000, evaluation_epsilon=0.001),
    )
}
