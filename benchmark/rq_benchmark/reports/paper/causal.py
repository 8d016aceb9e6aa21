"""The report's part on causal models."""

from collections.abc import Iterator

from rq_agent.learners import causal_graph as graph
from rq_benchmark.reports.document import Heading, Part, Picture
from rq_benchmark.reports.paper.figure7 import KEY, common_edges, figure7
from rq_benchmark.reports.paper.sentences import introduce
from rq_benchmark.reports.results import Results, counted
from rq_benchmark.reports.style import render

_SENTENCES = 8


def figure7_parts(results: Results) -> Iterator[Part]:
    modelled = [runs for runs in results.finished("train") if runs.records[0].edges is not None]
    if modelled:
        yield f"{graph.METHOD} Shown are the edges that over half of the runs hold. {KEY}"
        yield (
            "The sentences give the best supported edges that end their own context, earn reward "
            "or keep the agent on screen."
        )
    for runs in modelled:
        title = f"{runs.label} on {runs.title}"
        yield Heading(title)
        edges = common_edges(runs.records)
        if not edges:
            yield f"No edge is held by over half of the runs of {introduce(runs)}."
            continue
        caption = f"{introduce(runs)} has {counted(len(edges), 'such edge')}."
        yield [Picture(f"figure7-{runs.name}", render(figure7(edges, title)), caption, wide=True)]
        telling = [e for e in edges if e.outcome in (e.context, graph.ON_SCREEN, graph.REWARD)]
        yield from map(graph.sentence, telling[:_SENTENCES])
