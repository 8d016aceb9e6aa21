"""The report's parts on one agent against another, and on partial transfer."""

from collections.abc import Iterator

from rq_benchmark.reports.contests import Contest
from rq_benchmark.reports.document import Heading, Part, Picture
from rq_benchmark.reports.paper.figures import BY_FRAMES, arms_figure
from rq_benchmark.reports.paper.sentences import introduce
from rq_benchmark.reports.results import Results, Runs
from rq_benchmark.reports.style import render

_METHOD = (
    "The run is the unit, and the verdict rests on area, as in rqbench compare. Each table's "
    "p-values and intervals have Holm's correction over its rows. The last columns only "
    "describe: they give the frames at which an arm's median run first averages the baseline's "
    "final score over a twentieth of the budget, which a noisy curve can do by luck."
)


def against_parts(contests: list[Contest], results: Results) -> Iterator[Part]:
    if contests:
        yield _METHOD
    for contest in contests:
        yield Heading(contest.title)
        pictures = [
            Picture(
                f"against-{runs.name}",
                render(arms_figure(game, {baseline.label: baseline, runs.label: runs}, results)),
                f"{_described(runs)} The baseline is {_described(baseline)} {BY_FRAMES}",
            )
            for game, (baseline, runs) in contest.pairs.items()
            if baseline.records and runs.records
        ]
        if pictures:
            yield pictures
        yield from _verdicts(contest)


def partial_parts(contests: list[Contest], results: Results) -> Iterator[Part]:
    if contests:
        yield f"Each arm starts from part of a source run's policy, or from all of it. {_METHOD}"
    for contest in contests:
        yield Heading(contest.title)
        scratch, _ = next(iter(contest.pairs.values()))
        arms = {row: runs for row, (_, runs) in contest.pairs.items() if runs.records}
        if scratch.records and arms:
            figure = arms_figure(contest.title, {"scratch": scratch} | arms, results)
            caption = f"Scratch is {_described(scratch)} {BY_FRAMES}"
            yield [Picture(f"parts-{contest.name}", render(figure), caption)]
        yield from _verdicts(contest)


def _described(runs: Runs) -> str:
    return f"{introduce(runs)}{f', with {runs.choices}' if runs.choices else ''}."


def _verdicts(contest: Contest) -> Iterator[Part]:
    if (table := contest.table()).rows:
        yield table
    for row, found in contest.outcomes.items():
        if isinstance(found, str):
            yield contest.sentence(row)
