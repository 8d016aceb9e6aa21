"""Learning curves from our runs and from other tools' files: see docs/logs.md."""

from rq_benchmark.stats.logs.arms import read_curves

__all__ = ["read_curves"]
