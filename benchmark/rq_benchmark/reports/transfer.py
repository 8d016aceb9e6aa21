"""Each planned transfer, compared with scratch and with its controls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from rq_agent.support.errors import InputError
from rq_benchmark.plan import Pair
from rq_benchmark.reports.results import Results, Runs, counted
from rq_benchmark.reports.tables import Table
from rq_benchmark.stats import Comparison, Measure, compare
from rq_benchmark.stats.curves import common_span
from rq_benchmark.stats.measures import area
from rq_benchmark.stats.text import LABELS, ends, number, p_text

RIVALS = {"scratch": "scratch", "shuffled": "shuffled source", "blind": "state-blind source"}
RATIO_COLUMNS = "ratio", "ratio's low (95%)", "ratio's high (95%)"


@dataclass
class Transfer:
    pair: Pair
    source: Runs
    arms: dict[str, Runs]  # by role
    title: str

    @property
    def tested(self) -> bool:
        return self.pair.shuffled is not None

    @property
    def drawable(self) -> bool:
        return all(self.arms[role].records for role in ("scratch", "transfer"))

    @cached_property
    def end(self) -> float:
        """The frames that every run has reached."""
        return common_span([curve for runs in self.arms.values() for curve in runs.curves])[1]

    def mean_area(self, role: str) -> float:
        return fmean(area(curve, 0, self.end) for curve in self.arms[role].curves)

    @cached_property
    def against(self) -> dict[str, Comparison | str]:
        """For each rival, the comparison or why there is none."""
        return {role: self._compare(role) for role in RIVALS if role in self.arms}

    def _compare(self, role: str) -> Comparison | str:
        arms = self.arms[role].curves, self.arms["transfer"].curves
        if min(map(len, arms)) < 2:
            return "an arm has fewer than two runs, so a difference cannot be told from chance"
        try:
            return compare(*arms)  # up to the shortest run of these two arms
        except InputError as error:
            return str(error).rstrip(".")

    def sentence(self, role: str) -> str:
        found = self.against[role]
        if isinstance(found, str):
            return f"Against {RIVALS[role]}: not tested, as {found}."
        text = f"Against {RIVALS[role]}: {found.verdict}. {effect('area', found.area)}"
        if found.runs_needed:
            text += f" A fresh experiment needs about {found.runs_needed:,} runs an arm."
        return text

    def notes(self) -> list[str]:
        found = self.against["scratch"]
        if isinstance(found, str):
            return []
        episodes = counted(self.arms["transfer"].settings.evaluation_episodes, "frozen episode")
        jumpstart = [f"Jumpstart rests on {episodes} a run."] * ("jumpstart" in found.secondary)
        return [*jumpstart, *found.notes, *filter(None, [self.cap_sentence()])]

    def cap_sentence(self) -> str:
        """An idle agent can survive to the frame cap, which makes a long and flat stretch."""
        shares = {role: runs.capped_share for role, runs in self.arms.items() if runs.records}
        listed = ", ".join(f"{share:.0%} for {RIVALS.get(r, r)}" for r, share in shares.items())
        text = f"Episodes that ran to the frame cap took this share of the frames: {listed}."
        return text * any(shares.values())

    def uncapped_instability(self) -> str | None:
        """The verdict without those episodes, if there are any."""
        arms = self.arms["scratch"], self.arms["transfer"]
        if not any(runs.capped_share for runs in arms):
            return None
        try:
            found = compare(*(runs.uncapped_curves() for runs in arms)).secondary
        except InputError:  # a run has nothing else
            found = {}
        return found["instability"].verdict if "instability" in found else "not measurable"

    def table(self) -> Table:
        headers = ["against", "measure", "verdict", "theirs", "transfer's"]
        p_value = "p (Holm's, except area)"
        rows = []
        data: list[Sequence[object]] = [[*headers, *RATIO_COLUMNS, p_value]]
        for role, found in self.against.items():
            if isinstance(found, Comparison):
                measures = {"area": found.area} | (found.secondary if role == "scratch" else {})
                for name, measure in measures.items():
                    rows.append(row := _row(role, name, measure))
                    data.append([*row[:3], *measure_values(measure), measure.p_value])
        return Table(self.title, [*headers, "ratio (95%)", p_value], "lllrrrr", rows, data=data)


def transfers(results: Results) -> list[Transfer]:
    found = []
    for pair in results.plan.pairs:
        names = filter(None, (pair.scratch, pair.transfer, pair.shuffled, pair.blind))
        arms: dict[str, Runs] = {results.arms[name].arm.role: results.arms[name] for name in names}
        source, runs = results.arms[pair.source], arms["transfer"]
        games = f"{source.title} to {runs.title}"
        found.append(Transfer(pair, source, arms, f"{runs.label}, {games}"))
    titles = Counter(each.title for each in found if each.tested)
    for each in found:
        if titles[each.title] > 1:
            each.title += f" [{each.pair.block}]"
    return found


def effect(name: str, measure: Measure) -> str:
    test = measure.test
    ratio = f"ratio {ratio_text(measure)}, " if test.ratio else ""
    return (
        f"Transfer's {name} is {number(test.other_mean)} against {number(test.baseline_mean)}; "
        f"{ratio}p = {p_text(measure.p_value)}."
    )


def ratio_text(measure: Measure) -> str:
    ratio = measure.test.ratio
    return f"{number(ratio.value)} ({ends(ratio)})" if ratio else "-"


def measure_values(measure: Measure) -> list[float | None]:
    """Both means, then RATIO_COLUMNS."""
    test, ratio = measure.test, measure.test.ratio
    ends = (ratio.value, ratio.low, ratio.high) if ratio else (None, None, None)
    return [test.baseline_mean, test.other_mean, *ends]


def _row(role: str, name: str, measure: Measure) -> list[str]:
    means = map(number, (measure.test.baseline_mean, measure.test.other_mean))
    p_value = p_text(measure.p_value)
    return [RIVALS[role], LABELS[name], measure.verdict, *means, ratio_text(measure), p_value]


def ratio_table(described: list[Transfer]) -> tuple[Table, list[list[float | None]]]:
    """Transfer's mean area over scratch's, with a row a source and a column a target."""
    ratios = {}
    for each in described:
        scratch = each.mean_area("scratch") if each.drawable else 0
        games = each.source.title, each.arms["transfer"].title
        ratios[games] = each.mean_area("transfer") / scratch if scratch > 0 else None
    targets = list(dict.fromkeys(target for _, target in ratios))
    # Sources in the targets' order, so that the pairs of a game with itself form a diagonal.
    sources = [game for game in targets if any(game == source for source, _ in ratios)]
    sources += dict.fromkeys(source for source, _ in ratios if source not in targets)
    grid = [[ratios.get((source, target)) for target in targets] for source in sources]
    rows = [
        [source, *("" if ratio is None else f"{ratio:.2f}" for ratio in row)]
        for source, row in zip(sources, grid, strict=True)
    ]
    title = f"{described[0].arms['transfer'].label}: transfer's area over scratch's"
    headers = ["source", *targets]
    data: list[Sequence[object]] = [headers]
    data += ([source, *row] for source, row in zip(sources, grid, strict=True))
    return Table(title, headers, "l" + "r" * len(targets), rows, data=data), grid
