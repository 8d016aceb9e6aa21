"""An explanation in words and tables, each with its `top` rows."""

from textwrap import fill

from tabulate import tabulate

from rq_agent.learners.causal_graph import METHOD, sentence
from rq_benchmark.inspection.explaining import THIN, Effect, Graph, Influence, Rule, Rules


def graph_text(found: Graph, top: int) -> str:
    if not found.edges:
        return f"The model has no edge after {found.trials:,} trials, so the table acts alone."
    shown = found.edges[:top]
    heading = f"Edges: {len(found.edges):,}, from {found.trials:,} trials. The best supported:"
    return "\n".join([heading, "", *map(sentence, shown), "", fill(METHOD, 100)])


def rules_text(found: Rules, top: int) -> str:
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


def _rule_row(rule: Rule) -> list[str]:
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


def influence_text(found: Influence, top: int) -> str:
    def table(what: str, effects: list[Effect]) -> str:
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
    align = ["left"] * text_columns
    options = {"colglobalalign": "right", "colalign": align} if rows else {}
    return str(tabulate(rows, headings, disable_numparse=True, **options))
