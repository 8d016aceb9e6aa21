"""Arms against their baselines, in families that share one correction: a block over its games,
and the parts of a transferred policy."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from msgspec import Struct

from rq_agent.support.errors import InputError
from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.results import Results, Runs
from rq_benchmark.reports.tables import Table
from rq_benchmark.reports.transfer import RATIO_COLUMNS, measure_values, ratio_text
from rq_benchmark.stats import Comparison, Measure, Verdict, compare, holm
from rq_benchmark.stats.inference import holm_level
from rq_benchmark.stats.measures import final_score, frames_to
from rq_benchmark.stats.text import number, p_text
from rq_benchmark.stats.verdict import ALPHA


class Outcome(Struct, frozen=True):
    verdict: Verdict
    p_value: float  # after Holm's correction
    alone: Comparison  # what `rqbench compare` gives
    area: Measure  # with intervals at Holm's level, which agree with the verdict


@dataclass
class Contest:
    name: str
    title: str
    kind: str  # of its rows: a game, or what was transferred
    pairs: dict[str, tuple[Runs, Runs]]  # by row: the baseline, and the arm that is judged
    outcomes: dict[str, Outcome | str]  # by row; text says why it was not tested

    def table(self) -> Table:
        first = [self.kind, "verdict", "baseline's area", "area"]
        last = ["Holm's p", "baseline's final score", "baseline's frames to it", "frames to it"]
        rows = []
        data: list[Sequence[object]] = [[*first, *RATIO_COLUMNS, *last]]
        for row, found in self.outcomes.items():
            if isinstance(found, Outcome):
                area, p = found.area, found.p_value
                level, frames = _reached(*self.pairs[row], found.alone.budget)
                data.append([row, found.verdict, *measure_values(area), p, level, *frames])
                means = map(number, (area.test.baseline_mean, area.test.other_mean))
                when = ("never" if n is None else format_count(float(f"{n:.2g}")) for n in frames)
                cells = [*means, ratio_text(area), p_text(p), number(level), *when]
                rows.append([row, found.verdict, *cells])
        return Table(self.title, [*first, "ratio (95%)", *last], "llrrrrrrr", rows, data=data)

    def sentence(self, row: str) -> str:
        found = self.outcomes[row]
        if isinstance(found, str):
            return f"{row}: not tested. {found}"
        ratio = ratio_text(found.area)
        text = f"{row}: {found.verdict}; area ratio {ratio}, Holm's p = {p_text(found.p_value)}."
        return " ".join([text, *found.alone.versions])


def block_contests(results: Results) -> list[Contest]:
    """Each [[train]] block that is `against` another."""
    blocks: dict[str, dict[str, tuple[Runs, Runs]]] = {}
    for runs in results.arms.values():
        if runs.arm.against:
            pair = results.arms[runs.arm.against], runs
            blocks.setdefault(runs.arm.block, {})[runs.title] = pair
    contests = []
    for block, pairs in blocks.items():
        baseline, runs = next(iter(pairs.values()))
        title = f"{runs.label} against {baseline.label}"
        contests.append(Contest(block, title, "game", pairs, _judge(pairs)))
    return contests


def part_contests(results: Results) -> list[Contest]:
    """Each transfer with `parts`: every part alone, and the whole, against scratch."""
    contests = []
    for pair in (pair for pair in results.plan.pairs if pair.parts):
        whole = "both" if len(pair.parts) == 2 else "whole"
        arms = {f"{part} only": arm for part, arm in pair.parts.items()} | {whole: pair.transfer}
        source, scratch = results.arms[pair.source], results.arms[pair.scratch]
        pairs = {row: (scratch, results.arms[arm]) for row, arm in arms.items()}
        games = f"{source.title} to {scratch.title}"
        title = f"{scratch.label}, {games}, against scratch"
        contests.append(Contest(pair.transfer, title, "transferred", pairs, _judge(pairs)))
    return contests


def _judge(pairs: dict[str, tuple[Runs, Runs]]) -> dict[str, Outcome | str]:
    """A row that cannot be tested still counts in the correction."""
    alone = [_compare(*arms, ALPHA) for arms in pairs.values()]
    adjusted = holm([1.0 if isinstance(each, str) else each.p_value for each in alone])
    outcomes: dict[str, Outcome | str] = {}
    for (row, arms), found, p_value in zip(pairs.items(), alone, adjusted, strict=True):
        judged = _compare(*arms, holm_level(adjusted, ALPHA))
        if isinstance(found, str) or isinstance(judged, str):
            outcomes[row] = str(found)
        else:
            outcomes[row] = Outcome(judged.verdict, p_value, found, judged.area)
    return outcomes


def _compare(baseline: Runs, runs: Runs, alpha: float) -> Comparison | str:
    if min(len(baseline.records), len(runs.records)) < 2:
        return "An arm has fewer than two runs, so a difference cannot be told from chance."
    try:
        return compare(baseline.curves, runs.curves, alpha=alpha)
    except InputError as error:
        return str(error)


def _reached(baseline: Runs, runs: Runs, end: float) -> tuple[float, list[int | None]]:
    """The baseline's mean final score, and when each arm's median run first reaches it."""
    level = fmean(final_score(curve, 0, end) for curve in baseline.curves)
    reached = []
    for arm in baseline, runs:
        frames = median(frames_to(level, curve, 0, end) or float("inf") for curve in arm.curves)
        reached.append(round(frames) if frames <= end else None)
    return level, reached
