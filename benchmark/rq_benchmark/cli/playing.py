"""The options of frozen play, which `evaluate`, `watch` and `explain` share."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from rq_benchmark.cli.common import Count

if TYPE_CHECKING:
    from rq_benchmark.evaluation import Evaluator


@Parameter(name="*")  # each field is an option of the command
@dataclass(frozen=True)
class Playing:
    """Where and how a policy plays.

    Parameters
    ----------
    game
        By default, the policy's own.
    seed
        The same seed gives the same episodes in evaluate, watch and explain. By default, 0.
    protocol
        paper, machado or dopamine. By default, the policy's own.
    agent
        Needed if the policy was trained with an agent of your own.
    relations
        Needed if the policy was trained with relations of your own.
    detector
        By default, the policy's own.
    """

    game: str | None = None
    seed: Count | None = None
    protocol: str | None = None
    agent: str | None = None
    relations: str | None = None
    detector: str | None = None

    def frozen(self, policy: str | Path) -> Evaluator:
        from rq_benchmark.evaluation import frozen_play

        return frozen_play(policy, **asdict(replace(self, seed=self.seed or 0)))


DEFAULTS = Playing()
