"""`rqbench watch` and `explain`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rq_agent.errors import InputError
from rq_benchmark.cli.common import Count, Json, show

if TYPE_CHECKING:
    from rq_benchmark.explaining import Effect, Graph, Influence, Rule, Rules


def watch(
    policy: str,
    /,
    *,
    out: Path,
    seconds: float = 5,
    start: float = 0,
    game: str | None = None,
    seed: Count = 0,
    protocol: str | None = None,
    agent: str | None = None,
    relations: str | None = None,
    detector: str | None = None,
    as_json: Json = False,
) -> None:
    """Write a GIF of a policy playing, with boxes, true relations and the chosen action.

    Parameters
    ----------
    policy
        A policy.npz, random, or a constant action like constant:FIRE.
    out
        The .gif file to write.
    seconds
        Its length in game time, at most 300.
    start
        Seconds to play before it begins, at most 3600. One episode follows another.
    game
        By default, the policy's own.
    seed
        The same seed gives the same episodes as in `evaluate`.
    protocol
        paper, machado or dopamine. By default, the policy's own.
    agent
        Needed if the policy was trained with an agent of your own.
    relations
        Needed if it was trained with relations of your own. With random or constant, the set to
        show: by default, paper.
    detector
        By default, the policy's own.
    """
    from rq_agent.relations import load_relations
    from rq_benchmark.evaluation import frozen_play
    from rq_benchmark.progress import bar
    from rq_benchmark.watching import record

    own_code = {"agent": agent, "relations": relations, "detector": detector}
    frozen = frozen_play(policy, game=game, seed=seed, protocol=protocol, **own_code)
    if not frozen.relations.atoms:  # a control looks at none, but its watcher wants to
        shown = load_relations(relations or "paper")
        frozen = replace(frozen, relations=shown, detector=detector or frozen.detector)
    with bar(f"{frozen.agent} on {frozen.game}") as progress:
        pictures = record(frozen, out, seconds, start, progress)
    size = out.stat().st_size
    show(
        f"Wrote {out}: {pictures:,} pictures, {size / 1e6:.2f} MB.",
        {"file": str(out), "pictures": pictures, "bytes": size},
        as_json,
    )


def explain(
    policy: Path,
    /,
    *,
    top: Count = 20,
    graph: Path | None = None,
    game: str | None = None,
    episodes: Count = 5,
    seed: Count = 0,
    protocol: str | None = None,
    agent: str | None = None,
    relations: str | None = None,
    detector: str | None = None,
    as_json: Json = False,
) -> None:
    """Print a table as rules, a causal model as sentences, or the relations that matter most.

    Parameters
    ----------
    policy
        A policy.npz.
    top
        Rows to print in each list. JSON has them all.
    graph
        A .png or .pdf file in which to draw an rq-causal policy's model.
    game
        Where to measure a policy that is no table or model. By default, its own.
    episodes
        How many to play for that.
    seed
        The same seed gives the same episodes.
    protocol
        paper, machado or dopamine. By default, the policy's own.
    agent
        Needed if the policy was trained with an agent of your own.
    relations
        Needed if the policy was trained with relations of your own.
    detector
        By default, the policy's own.
    """
    from rq_agent.learners.rq import RQ
    from rq_agent.learners.rq_causal import RQCausal
    from rq_benchmark.agents import open_policy
    from rq_benchmark.evaluation import frozen_play
    from rq_benchmark.explaining import measure_influence, read_graph, read_rules
    from rq_benchmark.progress import bar

    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    if graph and graph.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"{graph} would be a picture. End its name with .png or .pdf.")
    saved, relation_set, player = open_policy(str(policy), agent, relations)
    if not relation_set.atoms:
        raise InputError(f"{policy} looks at no relations. Give the policy of a learner.")
    if isinstance(player, RQCausal):
        found = read_graph(player.model, relation_set)
        if graph:
            _draw_graph(found, saved.origin.game, graph)
        show(_graph_text(found, top) + (f"\n\nWrote {graph}." if graph else ""), found, as_json)
        return
    if graph:
        raise InputError(f"{policy} has no causal model to draw. Give a policy of rq-causal.")
    if type(player) is RQ:  # a subclass may choose in another way than the rules say
        rules = read_rules(player, relation_set)
        show(_rules_text(rules, top), rules, as_json)
        return
    own_code = {"agent": agent, "relations": relations, "detector": detector}
    frozen = frozen_play(policy, game=game, seed=seed, protocol=protocol, **own_code)
    with bar(f"{frozen.agent} on {frozen.game}") as progress:
        influence = measure_influence(frozen, episodes, progress)
    show(_influence_text(influence, top), influence, as_json)


def _graph_text(found: "Graph", top: int) -> str:
    from textwrap import fill

    from rq_benchmark.graph import METHOD, sentence

    if not found.edges:
        return f"The model has no edge after {found.trials:,} trials, so the table acts alone."
    shown = found.edges[:top]
    heading = f"Edges: {len(found.edges):,}, from {found.trials:,} trials. The best supported:"
    return "\n".join([heading, "", *map(sentence, shown), "", fill(METHOD, 100)])


def _draw_graph(found: "Graph", game: str, out: Path) -> None:
    from rq_agent.files import write
    from rq_benchmark.reports.drawing import house_style, render
    from rq_benchmark.reports.figure7 import figure7
    from rq_benchmark.reports.results import game_title

    if not found.edges:
        raise InputError("The model has no edge yet, so there is nothing to draw. Train longer.")
    with house_style():
        files = render(figure7(found.edges, f"The causal model of {game_title(game)}"))
    write(out, files[out.suffix.lower()[1:]])


def _rules_text(found: "Rules", top: int) -> str:
    from rq_benchmark.explaining import THIN

    rules = found.rules
    if not rules:
        return "No r-state was ever updated, so the policy acts at random."
    shown = sorted(rules, key=lambda rule: -rule.visits)[:top]
    share = sum(rule.visits for rule in shown) / sum(rule.visits for rule in rules)
    rows = [_rule_row(rule) for rule in sorted(shown, key=lambda rule: -rule.value)]
    return "\n".join(
        [
            f"{len(rules):,} of {found.r_states:,} r-states were updated; the others have value 0 "
            "and a random action.",
            f"The {len(shown):,} most used rules follow, with {share:.0%} of all updates. "
            "Where several hold, the highest value wins.\n",
            _table(rows, ["if", "and", "then", "value", "lead", "support", "tried", ""], 3),
            "\nlead: over the next best action. support: updates of this action, of all in the "
            "r-state.",
            f"tried: actions ever taken there. thin: under {THIN} updates, as in "
            f"{sum(rule.thin for rule in rules):,} of the {len(rules):,} rules.",
        ]
    )


def _rule_row(rule: "Rule") -> list[str]:
    ties = len(rule.actions)
    remarks = ["tie"] * (ties > 1) + ["thin" if rule.support else "untried"] * rule.thin
    return [
        rule.thing or "no object",
        rule.other or "nothing else",
        " or ".join(rule.actions) if ties <= 2 else f"any of {ties}",
        f"{rule.value:.3f}",
        f"{rule.lead:.3f}",
        f"{rule.support:,} of {rule.visits:,}",
        str(rule.tried),
        ", ".join(remarks),
    ]


def _influence_text(found: "Influence", top: int) -> str:
    def table(what: str, effects: "list[Effect]") -> str:
        rows = [
            [
                each.name,
                f"{each.changed / found.decisions:.1%}",
                f"{each.true / found.decisions:.1%}",
                f"{each.changed:,} of {each.true:,}",
            ]
            for each in effects[:top]
        ]
        heading = f"{what} ({len(rows):,} of {len(effects):,})"
        return _table(rows, [heading, "changes", "true", "changes when true"], 1)

    parts = [
        f"How often the action changes when something is withheld, in {found.decisions:,} "
        f"decisions\nfrom {found.episodes:,} frozen episodes ({found.game}, protocol "
        f"{found.protocol}, seed {found.seed}).",
        table("relation", found.relations),
        table("atom", found.atoms),
        "A changed action need not be a worse one. Relations that overlap cover for each other,\n"
        "and an atom that is always true can only be acting as a bias.",
    ]
    if found.unsteady:
        parts.append(
            f"Unreliable: with nothing withheld, {found.unsteady / found.decisions:.1%} of actions "
            "changed too. The agent keeps a history,\nor draws from something other than setup.rng."
        )
    return "\n\n".join(parts)


def _table(rows: list[list[str]], headings: list[str], text_columns: int) -> str:
    from tabulate import tabulate

    align = ["left"] * text_columns
    options = {"colglobalalign": "right", "colalign": align} if rows else {}
    return str(tabulate(rows, headings, disable_numparse=True, **options))
