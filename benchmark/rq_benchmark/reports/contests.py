"""Arms against their baselines, in families that share one correction: a block over its games,
and the parts of a transferred policy."""

from dataclasses import dataclass
from statistics import fmean, median

from msgspec import Struct

from rq_agent.errors import InputError
from rq_benchmark.counts import format_count
from rq_benchmark.reports.results import Results, Runs, game_title
from rq_benchmark.reports.tables import Table
from rq_benchmark.reports.transfer import ratio_text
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
        rows = []
        for row, found in self.outcomes.items():
            if isinstance(found, Outcome):
                area, arms = found.area, self.pairs[row]
                means = map(number, (area.test.baseline_mean, area.test.other_mean))
                p_value, reached = p_text(found.p_value), _reached(*arms, found.alone.budget)
                rows.append([row, found.verdict, *means, ratio_text(area), p_value, *reached])
        headers = [self.kind, "verdict", "baseline's area", "area", "ratio (95%)", "Holm's p"]
        headers += ["baseline's final score", "baseline's frames to it", "frames to it"]
        return Table(self.title, headers, "llrrrrrrr", rows)

    def sentence(self, row: str) -> str:
        found = self.outcomes[row]
        if isinstance(found, str):
            return f"{row}: not tested. {found}"
        ratio = ratio_text(found.area)
        return f"{row}: {found.verdict}; area ratio {ratio}, Holm's p = {p_text(found.p_value)}."


def block_contests(results: Results) -> list[Contest]:
    """Each [[train]] block that is `against` another."""
    blocks: dict[str, dict[str, tuple[Runs, Runs]]] = {}
    for runs in results.arms.values():
        if runs.arm.against:
            pair = results.arms[runs.arm.against], runs
            blocks.setdefault(runs.arm.block, {})[game_title(runs.settings.game)] = pair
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
        games = f"{game_title(source.settings.game)} to {game_title(scratch.settings.game)}"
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


def _reached(baseline: Runs, runs: Runs, end: float) -> list[str]:
    """The baseline's mean final score, and when each arm's median run first reaches it."""
    level = fmean(final_score(curve, 0, end) for curve in baseline.curves)
    cells = [number(level)]
    for arm in baseline, runs:
        frames = median(frames_to(level, curve, 0, end) or float("inf") for curve in arm.curves)
        cells.append(format_count(float(f"{frames:.2g}")) if frames <= end else "never")
    return cells
