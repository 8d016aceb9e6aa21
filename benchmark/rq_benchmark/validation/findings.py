"""What validation found, and how it reads."""

from pathlib import Path
from textwrap import indent
from typing import Literal

from msgspec import Struct
from tabulate import tabulate

from rq_agent.relations.relation import Relation

type Severity = Literal["error", "warning"]


class Finding(Struct, kw_only=True):
    severity: Severity
    check: str
    subject: str  # a relation or a law
    place: str  # file:line
    message: str
    scene: str | None = None  # the smallest that shows it, as Python
    view: str | None = None  # what the relation saw there
    picture: str | None = None  # a PNG file
    test: str | None = None


class InPlay(Struct, kw_only=True):
    relation: str
    true: dict[str, float]  # by game, the share of scenes
    flicker: float
    constant: bool
    same_as: str | None


class Report(Struct, kw_only=True):
    format: int = 1
    valid: bool
    findings: list[Finding]
    checks: int
    exhaustive: int  # how many of the checks passed on every view in the usual ranges
    play: list[InPlay]  # empty if a relation is ill formed


def about(relation: Relation, severity: Severity, check: str, message: str) -> Finding:
    return Finding(
        severity=severity, check=check, subject=relation.name, place=relation.place, message=message
    )


def render(report: Report) -> str:
    """Play first and errors last, where a terminal shows them."""
    errors = [finding for finding in report.findings if finding.severity == "error"]
    warnings = [finding for finding in report.findings if finding.severity == "warning"]
    counts = f"{_count(len(errors), 'error')} and {_count(len(warnings), 'warning')}"
    summary = (
        f"{'Valid' if report.valid else 'Not valid'}: {counts}. "
        f"{report.exhaustive} of {_count(report.checks, 'check')} passed on every usual view."
    )
    if not report.play and not report.valid:
        summary = f"Not valid: {counts}. The other checks wait until every relation is well formed."
    parts = [_table(report.play), "\n".join(map(describe, warnings)), *map(describe, errors)]
    return "\n\n".join(filter(None, [*parts, summary]))


def describe(finding: Finding) -> str:
    place = "" if finding.severity == "warning" else f"{_short(finding.place)}: "
    lines = [f"{place}{finding.severity} [{finding.check}] {finding.subject}: {finding.message}"]
    details = {"smallest scene": finding.scene, "seen as": finding.view, "picture": finding.picture}
    lines += (f"  {label}: {value}" for label, value in details.items() if value)
    if finding.test:
        lines += ["  as a test:", "", indent(finding.test.rstrip(), "    ")]
    return "\n".join(lines)


def _table(rows: list[InPlay]) -> str:
    if not rows:
        return ""
    cells = [[row.relation, *map(_percent, [*row.true.values(), row.flicker])] for row in rows]
    games = [game.replace("_", "\n") for game in rows[0].true]
    table: str = tabulate(
        cells,
        ["true in this share\nof recorded scenes", *games, "flicker"],
        colalign=["left", *["right"] * (len(games) + 1)],
    )
    return table


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _short(place: str) -> str:
    path = Path(place)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else place
