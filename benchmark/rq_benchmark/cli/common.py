"""Options and output that the commands share."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import msgspec
from cyclopts import Parameter, Token

from rq_agent.support.errors import InputError
from rq_benchmark.display.counts import parse_count


def _count(_: type, tokens: Sequence[Token]) -> int:
    try:
        return parse_count(tokens[0].value)
    except InputError as error:
        raise InputError(f"{tokens[0].keyword} {error}") from None


Count = Annotated[int, Parameter(converter=_count)]  # for every integer: cyclopts would round 1.5
Json = Annotated[bool, Parameter(name="--json", help="Print one JSON value instead of text.")]


def show(text: str, value: object, as_json: bool) -> None:
    try:
        print(msgspec.json.encode(value).decode() if as_json else text, flush=True)
    except BrokenPipeError:  # a reader such as `head` has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
