"""`rqbench explain`."""

from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import DEFAULTS, Playing

if TYPE_CHECKING:
    from rq_benchmark.inspection.explaining import Graph


def explain(
    policy: Path,
    /,
    *,
    top: Count | None = None,
    graph: Path | None = None,
    episodes: Count | None = None,
    playing: Playing = DEFAULTS,
    as_json: Json = False,
) -> None:
    """Print a table as rules, a causal model as sentences, or the relations that matter most.

    Args:
        policy: A policy.npz.
        top: Rows to print in each list. By default, 20. JSON has them all.
        graph: A .png or .pdf file in which to draw an rq-causal policy's model.
        episodes: How many to play, to measure a policy that is no table or model. By default, 5.
    """
    from rq_agent.agent import Setup
    from rq_agent.env.readings import relations_in
    from rq_agent.learners.rq import RQ
    from rq_agent.learners.rq_causal import RQCausal
    from rq_agent.policy import Policy
    from rq_agent.support.files import check_new
    from rq_benchmark.display.progress import bar
    from rq_benchmark.evaluation.agents import frozen_agent, named_by
    from rq_benchmark.inspection.explaining import measure_influence, read_graph, read_rules
    from rq_benchmark.inspection.explaining_text import graph_text, influence_text, rules_text

    if as_json:
        refuse_idle("with --json, which gives every row", top=top)
    top = 20 if top is None else top
    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    if graph and graph.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"{graph} would be a picture. End its name with .png or .pdf.")
    if graph:
        check_new(graph, option="--graph")
    saved = Policy.load(policy)
    relation_set = relations_in(
        named_by(saved, "relations", playing.relations), saved.origin.reading
    )
    saved.check(relation_set)
    setup = Setup(relation_set, Random(0), saved.origin.parameters)
    player = frozen_agent(named_by(saved, "agent", playing.agent), setup, saved.arrays, saved.name)
    if not relation_set.atoms:
        raise InputError(f"{policy} looks at no relations. Give the policy of a learner.")
    if isinstance(player, RQCausal) or type(player) is RQ:
        of_play = asdict(replace(playing, agent=None, relations=None))
        refuse_idle(f"on {policy}, which is read without playing", episodes=episodes, **of_play)
    if isinstance(player, RQCausal):
        found = read_graph(player.model, relation_set)
        if graph:
            _draw_graph(found, saved.origin.game, graph)
        show(graph_text(found, top) + (f"\n\nWrote {graph}." if graph else ""), found, as_json)
        return
    if graph:
        raise InputError(f"{policy} has no causal model to draw. Give a policy of rq-causal.")
    if type(player) is RQ:  # a subclass may choose in another way than the rules say
        rules = read_rules(player, relation_set)
        show(rules_text(rules, top), rules, as_json)
        return
    frozen = playing.frozen(policy)
    with bar(f"{frozen.agent} on {frozen.spec.name}") as progress:
        influence = measure_influence(frozen, 5 if episodes is None else episodes, progress)
    show(influence_text(influence, top), influence, as_json)


def _draw_graph(found: Graph, game: str, out: Path) -> None:
    from rq_agent.support.files import write
    from rq_benchmark.plan.expansion import own_titles
    from rq_benchmark.reports.paper.figure7 import figure7
    from rq_benchmark.reports.results import game_title
    from rq_benchmark.reports.style import house_style, render

    if not found.edges:
        raise InputError("The model has no edge yet, so there is nothing to draw. Train longer.")
    with house_style():
        files = render(
            figure7(found.edges, f"The causal model of {game_title(game, own_titles([game]))}")
        )
    write(out, files[out.suffix.lower()[1:]])
