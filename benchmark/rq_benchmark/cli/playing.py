"""The options that say where and how an agent plays, which several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from rq_benchmark.cli.common import Count

if TYPE_CHECKING:
    from rq_benchmark.evaluation import Evaluator


@Parameter(name="*")  # each field is an option of the command
@dataclass(frozen=True)
class Flavoured:
    mode: Annotated[Count | None, Parameter(help="One of ALE's modes of the game.")] = None
    difficulty: Annotated[Count | None, Parameter(help="One of ALE's difficulties.")] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@Parameter(name="*")
@dataclass(frozen=True)
class Where(Flavoured):
    protocol: Annotated[
        str | None, Parameter(help="paper (the default), paper-deterministic, machado or dopamine.")
    ] = None
    evaluation_epsilon: Annotated[
        float | None, Parameter(help="The share of random actions in frozen play.")
    ] = None
    relations: Annotated[
        str | None,
        Parameter(help="paper, paper-split, paper-tuned, rich, or your own as file.py:attr."),
    ] = None
    detector: Annotated[
        str | None, Parameter(help="fast, a learned detector's file, or your own as file.py:attr.")
    ] = None


@Parameter(name="*")
@dataclass(frozen=True)
class Playing(Where):
    """A policy supplies what is not given, but your own code must be named again."""

    game: Annotated[str | None, Parameter(help="By default, the policy's own.")] = None
    seed: Annotated[Count | None, Parameter(help="The same seed gives the same episodes.")] = None
    agent: Annotated[str | None, Parameter(help="Needed for an agent of your own.")] = None

    def frozen(self, policy: str | Path) -> Evaluator:
        from rq_benchmark.evaluation import frozen_play

        return frozen_play(policy, **self.given())


PLAIN, USUAL, DEFAULTS = Flavoured(), Where(), Playing()
