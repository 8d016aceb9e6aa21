"""Writes a report's files."""

from pathlib import Path

from msgspec import Struct

from rq_agent.files import write
from rq_benchmark.reports import tables
from rq_benchmark.reports.results import read_results
from rq_benchmark.reports.sentences import describe
from rq_benchmark.reports.table2 import Row, game_table, table2_rows


class Report(Struct, kw_only=True):
    table2: list[Row]
    missing: dict[str, list[int]]
    text: str


def write_report(out: str | Path) -> Report:
    results = read_results(Path(out))
    rows, parts = table2_rows(results), []
    for game, arms in results.trained().items():
        parts.append(tables.terminal(game_table(game, rows)))
        parts += [tables.wrap(describe(runs, results)) for runs in arms]
    text = "\n\n".join(parts)
    write(Path(out, "report.md"), f"```\n{text}\n```\n")
    return Report(table2=rows, missing=results.missing(), text=text)
