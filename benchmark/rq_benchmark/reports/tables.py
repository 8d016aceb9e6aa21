"""A table, and its forms for a terminal and Markdown. Whatever a user named stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

from tabulate import tabulate

WIDTH = 100


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    align: str  # l or r for each column
    rows: list[list[str]]
    kinds: Sequence[str] = ()  # of each row, for the page's styles
    data: Sequence[Sequence[object]] = ()  # for CSV: headers, then rows of unformatted numbers


def _tabulate(rows: list[list[str]], align: str, style: str, headers: Sequence[str] = ()) -> str:
    sides = [{"l": "left", "r": "right"}[side] for side in align] if rows else None
    return str(tabulate(rows, headers, style, colalign=sides, disable_numparse=True))


def terminal(table: Table) -> str:
    """The last column goes under its row, and SD headings take two lines, to fit 100 columns."""
    top = ["SD over" if each.startswith("SD ") else "" for each in table.headers]
    rows = [top, [each.removeprefix("SD over ") for each in table.headers], *table.rows]
    cells = [[" ".join(cell.split()) for cell in row[:-1]] for row in rows]
    lines = _tabulate(cells, table.align[:-1], "plain").splitlines()
    text = [table.title, *lines[:2], "-" * max(map(len, lines))]
    for line, (*_, note) in zip(lines[2:], table.rows, strict=True):
        text += [line, *([wrap(note, "    ")] if note else [])]
    return "\n".join(text)


def wrap(text: str, indent: str = "") -> str:
    return fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))


def markdown(table: Table) -> str:
    headers, *rows = ([*map(markdown_text, row)] for row in (table.headers, *table.rows))
    return _tabulate(rows, table.align, "pipe", headers)
