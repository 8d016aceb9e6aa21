"""Counts as people write them: 400k, 8.4M."""

import re
from decimal import Decimal

from rq_agent.support.errors import InputError

_SCALES = {"": 1, "k": 10**3, "m": 10**6}


def parse_count(text: str | int) -> int:
    match = re.fullmatch(r"(-?\d[\d_]{0,20}(?:\.\d{1,9})?) ?([km]?)", str(text).strip().lower())
    count = Decimal(match[1].replace("_", "")) * _SCALES[match[2]] if match else None
    if count is None or count != int(count):
        raise InputError(f"{text!r} is not a count. Write a whole number, like 500, 400k or 8.4M.")
    return int(count)


def format_count(count: float) -> str:
    """Three significant digits, for people."""
    rounded = float(f"{count:.3g}")
    for suffix, scale in (("M", 10**6), ("k", 10**3)):
        if rounded >= scale:
            return f"{rounded / scale:g}{suffix}"
    return f"{rounded:g}"
