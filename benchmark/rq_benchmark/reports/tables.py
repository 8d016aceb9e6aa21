"""A table in each format. Whatever a user named stays text in all of them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill

from tabulate import tabulate

WIDTH = 100

_LATEX_EXTRAS = str.maketrans(  # that tabulate leaves as they are
    {"λ": r"$\lambda$", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    align: str  # l or r for each column
    rows: list[list[str]]
    kinds: Sequence[str] = ()  # of each row, for the page's styles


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


def latex(table: Table) -> str:
    """A booktabs tabular. Notes are numbered and follow it, so that it fits a page."""
    rows, notes = table.rows, []
    if table.headers[-1] == "note":
        notes = list(dict.fromkeys(row[-1] for row in rows if row[-1]))
        rows = [[*row[:-1], row[-1] and f"({notes.index(row[-1]) + 1})"] for row in rows]
    parts = [
        _tabulate([[table.title]], "l", "latex"),
        _tabulate(rows, table.align, "latex_booktabs", table.headers),
    ]
    if notes:
        numbered = [[f"({number})", note] for number, note in enumerate(notes, 1)]
        parts.append(_tabulate(numbered, "ll", "latex"))
    return "\n\n".join(parts).replace("\\hline\n", "").translate(_LATEX_EXTRAS) + "\n"


def comma_separated(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in (headers, *rows))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return float(f"{cell:.8g}") if isinstance(cell, float) else cell
