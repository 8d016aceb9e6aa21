"""The report's parts on one agent against another, on partial transfer and on causal models."""

from collections.abc import Iterator

from rq_benchmark import graph
from rq_benchmark.reports.contests import Contest
from rq_benchmark.reports.document import Heading, Part, Picture
from rq_benchmark.reports.drawing import render
from rq_benchmark.reports.figure7 import KEY, common_edges, figure7
from rq_benchmark.reports.figures import BY_FRAMES, arms_figure
from rq_benchmark.reports.results import Results, Runs, counted, game_title
from rq_benchmark.reports.sentences import introduce

_SENTENCES = 8
_METHOD = (
    "The run is the unit, and the verdict rests on area, as in rqbench compare. Each table's "
    "p-values have Holm's correction over its rows; the intervals have none. The last columns only "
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


def figure7_parts(results: Results) -> Iterator[Part]:
    modelled = [runs for runs in results.finished("train") if runs.records[0].edges is not None]
    if modelled:
        yield f"{graph.METHOD} Shown are the edges that over half of the runs hold. {KEY}"
        yield (
            "The sentences give the best supported edges that end their own context, earn reward "
            "or keep the agent on screen."
        )
    for runs in modelled:
        title = f"{runs.label} on {game_title(runs.settings.game)}"
        yield Heading(title)
        edges = common_edges(runs.records)
        if not edges:
            yield f"No edge is held by over half of the runs of {introduce(runs)}."
            continue
        caption = f"{introduce(runs)} has {counted(len(edges), 'such edge')}."
        yield [Picture(f"figure7-{runs.name}", render(figure7(edges, title)), caption, wide=True)]
        telling = [e for e in edges if e.outcome in (e.context, graph.ON_SCREEN, graph.REWARD)]
        yield from map(graph.sentence, telling[:_SENTENCES])


def _described(runs: Runs) -> str:
    return f"{introduce(runs)}{f', with {runs.choices}' if runs.choices else ''}."


def _verdicts(contest: Contest) -> Iterator[Part]:
    if (table := contest.table()).rows:
        yield table
    for row, found in contest.outcomes.items():
        if isinstance(found, str):
            yield contest.sentence(row)
