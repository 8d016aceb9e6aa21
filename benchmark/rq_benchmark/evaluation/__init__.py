"""Agents by name, and their frozen play."""

from rq_benchmark.evaluation.frozen import Evaluator, FrozenPlay, Progress, evaluate, frozen_play

__all__ = ["Evaluator", "FrozenPlay", "Progress", "evaluate", "frozen_play"]
