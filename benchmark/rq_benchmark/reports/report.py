"""Writes a report's files."""

from base64 import b64encode
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from msgspec import Struct
from msgspec.structs import astuple

from rq_agent.support.errors import InputError
from rq_agent.support.files import write
from rq_benchmark.display.csv_text import comma_separated
from rq_benchmark.reports import contest_parts, document, latex, tables
from rq_benchmark.reports.contests import Contest, Outcome, block_contests, part_contests
from rq_benchmark.reports.detector_tables import detector_parts
from rq_benchmark.reports.document import Part
from rq_benchmark.reports.paper import causal
from rq_benchmark.reports.paper.claims import Claim, judge_claims
from rq_benchmark.reports.paper.sentences import against_bbf
from rq_benchmark.reports.paper.table2 import Row, key, table2_rows
from rq_benchmark.reports.ranking import rankings
from rq_benchmark.reports.results import Results, counted, read_results
from rq_benchmark.reports.style import house_style
from rq_benchmark.reports.tables import Table
from rq_benchmark.reports.transfer import RIVALS, Transfer, ratio_table, transfers
from rq_benchmark.stats import Comparison

_MISSING_NAMED = 8
_OWN_WORDS = "The paper's claims"  # in both pages of every report
_PAGES = "report.html", "report.md"
type _File = tuple[str, str | bytes]  # a name and its content


class Report(Struct, kw_only=True):
    format: int = 1
    html: str
    markdown: str
    claims: list[Claim]
    table2: list[Row]
    over_bbf: dict[str, float]  # geometric means over the six games
    transfers: dict[str, dict[str, Comparison | str]]  # by arm and rival; text says why not tested
    against: dict[str, dict[str, Outcome | str]]  # by block and game
    parts: dict[str, dict[str, Outcome | str]]  # by transfer arm and what was transferred
    missing: dict[str, list[int]]  # seeds, by arm
    text: str  # for a terminal


def check_pages(folder: Path) -> None:
    """A report replaces an earlier report, and no other file."""
    for page in (folder / name for name in _PAGES):
        if page.exists() and _OWN_WORDS.encode() not in page.read_bytes():
            raise InputError(f"{page} is no report of rqbench's, and would be lost. Move it.")


def write_report(out: str | Path) -> Report:
    """Draw the report of an experiment's folder, from the runs that have finished."""
    folder = Path(out)
    results = read_results(folder)
    check_pages(folder)
    by_game, pairs = table2_rows(results), transfers(results)
    rows = [row for game_rows in by_game.values() for row in game_rows]
    claims, table2 = judge_claims(results, pairs), list(document.table2_parts(results, by_game))
    against, parts = block_contests(results), part_contests(results)
    sweeps = [*rankings(results)]
    with house_style():
        sections: dict[str, list[Part]] = {
            "Sweeps": [*document.ranking_parts(sweeps, results)],
            "Table 2: scores": [*table2],
            "Figure 5: scores during training": [*document.figure5_parts(results)],
            "Figure 6: transfer": [*document.figure6_parts(pairs, results)],
            "Figure 7: the causal model": [*causal.figure7_parts(results)],
            "One agent against another": [*contest_parts.against_parts(against, results)],
            "Which part transfers": [*contest_parts.partial_parts(parts, results)],
            "Every source and target": [*document.pairs_parts(pairs)],
            "Score against frames": [*document.efficiency_parts(results)],
            "Figures 2 and 3: detectors": [*detector_parts(folder, results.titles)],
            "What was given by hand": [*document.given_parts(results)],
            "How to reproduce it": [*document.reproduce_parts(results, rows)],
        }
    missing = _missing(results)
    context = {"title": results.plan.title, "missing": missing, "claims": claims}
    contests = {f"against-{each.name}": each for each in against}
    contests |= {f"parts-{each.name}": each for each in parts}
    others = {name: each.table() for name, each in contests.items()}
    others |= {f"sweep-{each.name}": each.table() for each in sweeps}
    files = chain(_figure_files(sections), _table_files(table2, key(results), rows, pairs, others))
    for name, content in files:
        write(folder / name, content)
    for name in _PAGES:
        write(folder / name, _template(name).render(context, sections=sections))
    html = str(folder / "report.html")
    text = [*_terminal(table2 * (bool(rows) or not sweeps), pairs, contests)]
    text += (f"{each.title}\n{tables.wrap(each.sentence(), '  ')}" for each in sweeps)
    text += [tables.wrap(missing), f"The report is {html}"]
    return Report(
        html=html,
        markdown=str(folder / "report.md"),
        claims=claims,
        table2=rows,
        over_bbf=against_bbf(results),
        transfers={each.pair.transfer: each.against for each in pairs if each.tested},
        against={each.name: each.outcomes for each in against},
        parts={each.name: each.outcomes for each in parts},
        missing=results.missing(),
        text="\n\n".join(filter(None, text)),
    )


def _missing(results: Results) -> str:
    missing = results.missing()
    if not missing:
        return ""
    named = [
        f"{name} ({len(seeds)} of {len(results.plan.arms[name].seeds)})"
        for name, seeds in missing.items()
    ]
    if len(named) > _MISSING_NAMED:
        named[_MISSING_NAMED:] = [f"and {counted(len(named) - _MISSING_NAMED, 'more arm')}"]
    return (
        f"Incomplete: the report lacks {counted(sum(map(len, missing.values())), 'run')}, from "
        f"{', '.join(named)}. The runs that are left may flatter an arm."
    )


def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("rq_benchmark.reports"),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "base64": lambda content: b64encode(content).decode(),
        "text": tables.markdown_text,
        "table": tables.markdown,
    }
    return environment.get_template(f"{name}.jinja")


def _figure_files(sections: dict[str, list[Part]]) -> Iterator[_File]:
    rows = (part for parts in sections.values() for part in parts if isinstance(part, list))
    for picture in (picture for row in rows for picture in row):
        for suffix, content in picture.files.items():
            yield f"figures/{picture.name}.{suffix}", content


def _table_files(
    table2: list[str | Table],
    legend: str,
    rows: list[Row],
    pairs: list[Transfer],
    more: dict[str, Table],
) -> Iterator[_File]:
    if rows:
        yield "tables/table2.csv", comma_separated([Row.__struct_fields__, *map(astuple, rows)])
        games = (latex.tabular(part) for part in table2 if isinstance(part, Table))
        yield "tables/table2.tex", "\n\\bigskip\n".join([*games, latex.paragraph(legend)])
    others = {f"transfer-{each.pair.transfer}": each.table() for each in pairs if each.tested}
    for block, described in document.described_blocks(pairs).items():
        others[f"pairs-{block}"] = ratio_table(described)[0]
    for name, table in (others | more).items():
        if table.rows:
            yield f"tables/{name}.csv", comma_separated(table.data)
            yield f"tables/{name}.tex", latex.tabular(table)


def _terminal(
    table2: list[str | Table], pairs: list[Transfer], contests: dict[str, Contest]
) -> Iterator[str]:
    yield "Table 2" * bool(table2)
    for part in table2:
        yield tables.wrap(part) if isinstance(part, str) else tables.terminal(part)
    for each in pairs:
        if each.tested:
            verdicts = (tables.wrap(each.sentence(role), "  ") for role in RIVALS)
            yield "\n".join([f"Transfer: {each.title}", *verdicts])
    for contest in contests.values():
        verdicts = (tables.wrap(contest.sentence(row), "  ") for row in contest.outcomes)
        yield "\n".join([contest.title, *verdicts])
