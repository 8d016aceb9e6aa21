"""Compare learning curves. The unit is a run: see docs/statistics.md."""

from rq_benchmark.stats.comparison import Comparison, Measure, compare
from rq_benchmark.stats.curves import Band, Curve, band
from rq_benchmark.stats.inference import Estimate, MeanTest, compare_means, holm
from rq_benchmark.stats.logs import read_curves
from rq_benchmark.stats.text import headline, render
from rq_benchmark.stats.verdict import Verdict

__all__ = [
    "Band",
    "Comparison",
    "Curve",
    "Estimate",
    "MeanTest",
    "Measure",
    "Verdict",
    "band",
    "compare",
    "compare_means",
    "headline",
    "holm",
    "read_curves",
    "render",
]
