"""Options and output that the commands share."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from cyclopts import Parameter, Token

from rq_benchmark.counts import parse_count


def _count(_: type, tokens: Sequence[Token]) -> int:
    return parse_count(tokens[0].value)


Count = Annotated[int, Parameter(converter=_count)]
Json = Annotated[bool, Parameter(name="--json", help="Print one JSON value instead of text.")]


def show(text: str, value: object, as_json: bool) -> None:
    print(msgspec.json.encode(value).decode() if as_json else text)
