"""Numeric columns from a delimited text file, as people and spreadsheets save it."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from rq_agent.errors import InputError
from rq_agent.files import check_size
from rq_benchmark.stats.curves import LARGEST, Floats

MAX_BYTES = 200 * 10**6

_HEADER_WITHIN = 50
# Each role's headings, the preferred first. r, l and t are a Stable-Baselines3 monitor's.
_HEADINGS = {
    "run": ("run", "run_id", "seed"),
    "frames": ("frames", "frame"),
    "steps": ("steps", "step", "timesteps"),
    "score": ("score", "scores", "return", "r"),
    "length": ("l",),
    "time": ("t",),
    "episode": ("episode",),
}
ARM_LABELS = ("agent", "arm", "algorithm", "algo", "method", "condition")
_LABELS = ("game", "protocol", *ARM_LABELS)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


class Table(NamedTuple):
    x_role: str  # frames, steps or length
    roles: frozenset[str]
    labels: dict[str, str]  # the one value of each column that says what the runs are
    runs: dict[str, Floats]  # a row a line: x, score and any episode number or monitor's time
    preamble: list[str]


def read_table(path: Path) -> Table:
    check_size(path, MAX_BYTES, "Give each run a file of its own, in one folder.")
    with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        try:
            return _read(file, path)
        except csv.Error as error:
            raise InputError(f"{path} is not CSV: {error}. Save it as CSV in UTF-8.") from None


def _read(file: TextIO, path: Path) -> Table:
    preamble, delimiter, header = _find_header(file, path)
    columns = _columns(header)
    if twice := [header[at] for at in columns.values() if header.count(header[at]) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]!r}. Keep one.")
    x_role = next(role for role in ("frames", "steps", "length") if role in columns)
    numeric = [columns[x_role], columns["score"]]
    if (order := "time" if x_role == "length" else "episode") in columns:
        numeric.append(columns[order])
    label_at = {name: header.index(name) for name in _LABELS if name in header}
    run_at = columns.get("run")
    numbers = _Numbers()
    parse = float if delimiter == "," else numbers.parse
    labels: dict[str, str] = {}
    runs: dict[str, array[float]] = defaultdict(lambda: array("d"))
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)

    def refuse(cause: str) -> InputError:
        return InputError(f"{path}, line {len(preamble) + 1 + reader.line_num}: {cause}")

    for row in _padded(reader, len(header)):
        if len(row) > len(header) and any(cell.strip() for cell in row[len(header) :]):
            raise refuse("more cells than the header has. Write numbers like 1234.5.")
        run = "" if run_at is None else row[run_at].strip()
        values = runs[run]
        for at in numeric:
            try:
                value = parse(row[at])
            except ValueError:
                value = np.nan
            if not -LARGEST <= value <= LARGEST:
                raise refuse(
                    f"{header[at]} is {row[at][:40]!r}. "
                    "Write a finite number like 1234.5, or remove the line."
                )
            values.append(value)
        if not run and run_at is not None:
            raise refuse("the run is empty. Name the run on every line.")
        for name, at in label_at.items():
            if labels.setdefault(name, label := row[at].strip()) != label:
                raise refuse(f"{name} {label!r} follows {labels[name]!r}. Give one {name} a file.")
    if not runs:
        raise InputError(f"{path} has a header and no scores. Give a run with finished episodes.")
    if doubtful := numbers.doubtful():
        raise InputError(
            f"{path}: {doubtful!r} may hold a decimal mark or a thousands separator. "
            "Save it with commas between cells and numbers like 1234.5."
        )
    shaped = {run: np.array(values).reshape(-1, len(numeric)) for run, values in runs.items()}
    return Table(x_role, frozenset(columns), labels, shaped, preamble)


def _find_header(file: TextIO, path: Path) -> tuple[list[str], str, list[str]]:
    """The lines above the header, the delimiter and the headings."""
    preamble: list[str] = []
    for line in islice(file, _HEADER_WITHIN):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            columns = _columns(header)
            if "score" in columns and columns.keys() & {"frames", "steps", "length"}:
                return preamble, delimiter, header
        preamble.append(line)
    raise InputError(
        f"{path} has no header that names frames and score. "
        "Give CSV in UTF-8 with the columns run,frames,score, or a Stable-Baselines3 monitor file."
    )


def _columns(header: list[str]) -> dict[str, int]:
    return {
        role: header.index(heading)
        for role, headings in _HEADINGS.items()
        for heading in reversed(headings)
        if heading in header
    }


def _padded(rows: Iterator[list[str]], width: int) -> Iterator[list[str]]:
    """The rows that hold anything, each at least `width` cells wide."""
    for row in rows:
        if "".join(row).strip():
            yield row if len(row) >= width else row + [""] * (width - len(row))


class _Numbers:
    """Numbers in a file whose cells are not split by commas, and so may have decimal commas.

    1,234 and 1.234 count as decimals only if another number shows that the mark is one.
    """

    def __init__(self) -> None:
        self._unsure: dict[str, str] = {}
        self._decimal_marks: set[str] = set()

    def parse(self, cell: str) -> float:
        mark = "," if "," in cell else "." if "." in cell else ""
        if not mark:
            return float(cell)
        if _MAYBE_THOUSANDS.fullmatch(cell.strip()):
            self._unsure.setdefault(mark, cell)
        else:
            self._decimal_marks.add(mark)
        return float(cell.replace(",", "."))

    def doubtful(self) -> str | None:
        return next((v for k, v in self._unsure.items() if k not in self._decimal_marks), None)
