"""The columns of a delimited file, as people and spreadsheets save it."""

import csv
import re
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import nan
from pathlib import Path

import numpy as np

from rq_agent.support.errors import InputError
from rq_agent.support.files import check_size
from rq_benchmark.stats.curves import LARGEST, Floats

MAX_BYTES = 200 * 10**6

_HEADER_WITHIN = 50
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


def plain_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


@dataclass
class Sheet:
    path: Path
    preamble: list[str]  # the lines above the header
    delimiter: str
    header: list[str]

    def __post_init__(self) -> None:
        self.names = [plain_name(heading) for heading in self.header]

    def has(self, *names: str) -> bool:
        """Whether any of these columns is there."""
        return any(plain_name(name) in self.names for name in names)

    def find(self, *names: str) -> int | None:
        """The first of these columns that is there."""
        name = next((name for name in map(plain_name, names) if name in self.names), None)
        if name is not None and self.names.count(name) > 1:
            raise InputError(f"{self.path} has two columns named {name!r}. Keep one.")
        return None if name is None else self.names.index(name)

    def column(self, *names: str) -> int:
        if (at := self.find(*names)) is None:
            raise InputError(
                f"{self.path} has no column {' or '.join(map(repr, names))}. "
                f"Name one of {', '.join(self.header)[:400]}; give the option twice if the arms "
                "name it differently."
            )
        return at

    def read(
        self, numeric: Sequence[int], textual: Sequence[int] = (), *, sparse: bool = False
    ) -> tuple[Floats, list[list[str]]]:
        """An array for each numeric column, and a list for each textual one.

        With `sparse`, an empty cell is NaN. Without, it is refused.
        """
        values, marks = array("d"), _DecimalMarks()
        parse: Callable[[str], float] = float if self.delimiter == "," else marks.parse
        texts: list[list[str]] = [[] for _ in textual]
        for line, row in self._rows():
            for at in numeric:
                try:
                    value = parse(row[at])
                except ValueError:
                    value = nan
                if not abs(value) <= LARGEST and (row[at].strip() or not sparse):
                    raise InputError(
                        f"{self.path}, line {line}: {self.header[at]} is {row[at][:40]!r}. "
                        "Write a finite number like 1234.5, or remove the line."
                    )
                values.append(value)
            for cells, at in zip(texts, textual, strict=True):
                cells.append(sys.intern(row[at].strip()))
        if doubtful := marks.doubtful():
            raise InputError(
                f"{self.path}: {doubtful!r} may hold a decimal mark or a thousands separator. "
                "Save it with commas between cells and numbers like 1234.5."
            )
        return np.array(values).reshape(-1, len(numeric)).T, texts

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, as wide as the header, each with its line's number."""
        above, width = len(self.preamble) + 1, len(self.header)
        reader = csv.reader(
            islice(_lines(self.path), above, None), delimiter=self.delimiter, skipinitialspace=True
        )
        try:
            for row in reader:
                if len(row) > width and "".join(row[width:]).strip():
                    raise csv.Error("more cells than the header has")
                if "".join(row).strip():
                    yield above + reader.line_num, row + [""] * (width - len(row))
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {above + reader.line_num}: {error}. "
                "Save it as CSV in UTF-8, with numbers like 1234.5."
            ) from None


def possible_sheets(path: Path) -> Iterator[Sheet]:
    """The file with each of its first lines in turn taken for the header."""
    check_size(path, MAX_BYTES, "Give each run a file of its own, in one folder.")
    lines = list(islice(_lines(path), _HEADER_WITHIN))
    for at, line in enumerate(lines):
        with suppress(csv.Error):  # a title has no delimiter
            delimiter = csv.Sniffer().sniff(line[:500].strip(), ",;\t|").delimiter
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            yield Sheet(path, lines[:at], delimiter, [cell.strip() for cell in cells])


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        yield from file


class _DecimalMarks:
    """Numbers in a file whose cells are not split by commas, and so may have decimal commas.

    1,234 and 1.234 count as decimals only if another number shows that the mark is one.
    """

    def __init__(self) -> None:
        self._unsure: dict[str, str] = {}
        self._sure: set[str] = set()

    def parse(self, cell: str) -> float:
        mark = "," if "," in cell else "." if "." in cell else ""
        if _MAYBE_THOUSANDS.fullmatch(cell.strip()):
            self._unsure.setdefault(mark, cell)
        else:
            self._sure.add(mark)
        return float(cell.replace(",", "."))

    def doubtful(self) -> str | None:
        return next((cell for mark, cell in self._unsure.items() if mark not in self._sure), None)
