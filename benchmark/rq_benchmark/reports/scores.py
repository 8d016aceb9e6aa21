"""The two ways to score an arm, and whether a difference is more than noise."""

from collections.abc import Sequence
from statistics import fmean, stdev, variance
from typing import NamedTuple

from rq_baselines.published import Published
from rq_benchmark.reports.results import Runs
from rq_benchmark.stats import Estimate
from rq_benchmark.stats.inference import welch
from rq_benchmark.stats.verdict import ALPHA

LAST_EPISODES = 100  # by which Machado et al. score a run


class Sample(NamedTuple):
    mean: float
    sd: float | None
    size: int

    @classmethod
    def of(cls, values: Sequence[float]) -> Sample:
        return cls(fmean(values), stdev(values) if len(values) > 1 else None, len(values))

    @classmethod
    def published(cls, row: Published) -> Sample:
        return cls(row.mean, row.sd if row.runs else None, row.runs or 1)


class Score(NamedTuple):
    kind: str  # training or frozen
    by_run: list[list[float]]  # the episodes' scores

    @property
    def over_runs(self) -> Sample:
        return Sample.of([fmean(run) for run in self.by_run])

    @property
    def mean(self) -> float:
        return self.over_runs.mean

    @property
    def episodes(self) -> int:
        """In a run, on average."""
        return round(fmean(map(len, self.by_run)))

    @property
    def sd_episodes(self) -> float | None:
        """Within a run, pooled over the runs."""
        variances = [variance(run) for run in self.by_run if len(run) > 1]
        return fmean(variances) ** 0.5 if variances else None


def frozen_score(runs: Runs) -> Score | None:
    finals = [[*map(float, record.final.scores)] for record in runs.records if record.final]
    return Score("frozen", finals) if finals else None


def training_score(runs: Runs) -> Score:
    return Score("training", [curve.scores[-LAST_EPISODES:].tolist() for curve in runs.curves])


def scores(runs: Runs) -> list[Score]:
    """The arm's score under its protocol first, then frozen play if that is another."""
    frozen = frozen_score(runs)
    if frozen is None:
        return [training_score(runs)]
    as_machado = runs.settings.protocol == "machado" and runs.arm.role != "control"
    return [training_score(runs), frozen] if as_machado else [frozen]


def share_scored(runs: Runs) -> float:
    """The share of the frames played that the training score covers."""
    return fmean(
        1 - curve.frames[:-LAST_EPISODES].max(initial=0) / curve.frames[-1] for curve in runs.curves
    )


def difference(ours: Sample, other: Sample) -> Estimate | None:
    """With Welch's interval, which needs no more than a published row gives. None without SDs."""
    if ours.sd is None or other.sd is None:
        return None
    variances = ours.sd**2 / ours.size, other.sd**2 / other.size
    gap = ours.mean - other.mean
    return welch(gap, variances, (ours.size, other.size), "two-sided", ALPHA / 2)[0]


def mean_interval(values: Sequence[float]) -> Estimate | None:
    """None for a single value."""
    return difference(Sample.of(values), Sample(mean=0, sd=0, size=2))
