"""A sweep's points in order of score, and how its winner did on fresh seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import msgspec

from rq_benchmark.plan.layout import Point
from rq_benchmark.plan.sweeps import by_sweep, final_means
from rq_benchmark.reports.results import Results, Runs, counted, file_name
from rq_benchmark.reports.scores import mean_interval
from rq_benchmark.reports.tables import Table

type Value = float | str | None


@dataclass
class Entry:
    runs: Runs
    point: Point
    means: list[float]  # a run

    @property
    def mean(self) -> float:
        return fmean(self.means)

    def value(self, axis: str) -> Value:
        """As the record has it, whether it was swept or not. None where it does not apply."""
        found = msgspec.to_builtins(self.runs.settings)
        table, _, key = axis.partition(".")
        value: Value = found[table].get(key) if key else found[table]
        return value


@dataclass
class Ranking:
    name: str
    entries: list[Entry]  # the best first, and those set apart last
    again: Runs | None  # the winner on fresh seeds

    @cached_property
    def axes(self) -> list[str]:
        """What differs between the points. Settings that were swept as one go by the first."""
        swept = [axis for each in self.entries for axis in each.point.values]
        firsts = dict.fromkeys([*(axis.split("+")[0].strip() for axis in swept), "protocol"])
        return [a for a in firsts if len({each.value(a) for each in self.entries}) > 1]

    @property
    def title(self) -> str:
        runs = self.entries[0].runs
        return f"{runs.arm.block}: {runs.label} on {runs.title}, after {runs.budget}"

    def table(self) -> Table:
        headers = ["rank", "point", "frozen score", "runs", *map(short, self.axes), "set apart"]
        data: list[Sequence[object]] = [headers]
        rows = []
        for rank, each in enumerate(self.entries, 1):
            point, values = each.point, [*map(each.value, self.axes)]
            place = "" if point.apart else str(rank)
            data.append([place, point.id, each.mean, len(each.means), *values, point.apart])
            cells = [f"{each.mean:,.0f}", str(len(each.means)), *map(spelled, values)]
            rows.append([place, point.id, *cells, point.apart])
        return Table(self.title, headers, "rlrr" + "l" * (len(self.axes) + 1), rows, data=data)

    def sentence(self) -> str:
        rivals = [each for each in self.entries if not each.point.apart]
        if not rivals:
            return "No point that could win has finished."
        best = rivals[0]
        values = ((short(axis), best.value(axis)) for axis in self.axes)
        chosen = ", ".join(f"{name} {spelled(v)}" for name, v in values if v is not None)
        text = f"The best of {counted(len(rivals), 'point')} is {best.point.id}"
        text += f" ({chosen})" * bool(chosen) + f", with {best.mean:,.0f}."
        text += " The best of many flatters itself."
        if not self.again or not (means := final_means(self.again.records)):
            return f"{text} It has not been run on fresh seeds yet, so do not quote that score."
        gap = mean_interval(means)
        interval = f" (95% interval {gap.low:,.0f} to {gap.high:,.0f})" if gap else ""
        fresh = counted(len(means), "fresh seed")
        return f"{text} On {fresh} it scores {fmean(means):,.0f}{interval}: quote that."


def rankings(results: Results) -> Iterator[Ranking]:
    for names in by_sweep(results.plan):
        arms = (results.arms[name] for name in names)
        entries = [
            Entry(runs, runs.arm.point, means)
            for runs in arms
            if runs.arm.point and (means := final_means(runs.records))
        ]
        if entries:
            entries.sort(key=lambda each: (each.point.apart, -each.mean))
            again = results.arms.get(f"{entries[0].runs.name}-again")
            yield Ranking(names[0].rpartition("-")[0], entries, again)


def short(axis: str) -> str:
    return axis.rpartition(".")[2]


def spelled(value: Value) -> str:
    return "" if value is None else file_name(value) if isinstance(value, str) else f"{value:g}"
