"""The files that people write or edit: experiments, games' descriptions and fitted detectors."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.inspect import type_info

from rq_agent.support.errors import InputError, unknown
from rq_agent.support.files import check_size

MAX_BYTES = 10**6


def read_toml[T](path: Path, kind: type[T], what: str, cure: str) -> T:
    check_size(path, MAX_BYTES, f"It is no {what}. {cure}")
    try:
        table = _lower_keys(tomllib.loads(path.read_text("utf-8-sig")))
        if isinstance(version := table.get("format"), int) and version > 1:
            raise InputError(f"{path} has format {version}, which is too new. Upgrade rqbench.")
        return msgspec.convert(table, kind, strict=False)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, so it is no {what}. {cure}") from error
    except (msgspec.ValidationError, RecursionError, ValueError) as error:
        if misspelt := re.fullmatch(r".*? unknown field `(.*?)`(?: - at `(.*)`)?", str(error)):
            cure = f"{unknown('setting', misspelt[1], _keys(kind, misspelt[2] or ''))} {cure}"
            raise InputError(f"{path} is no {what}: {cure}") from error
        raise InputError(f"{path} is no {what}: {error}. {cure}") from error


def _lower_keys(value: Any) -> Any:
    """Except for an agent's parameters, whose names may be a user's."""
    if isinstance(value, list):
        return list(map(_lower_keys, value))
    if not isinstance(value, dict):
        return value
    table = {}
    for key, inner in value.items():
        if (lower := key.lower()) in table:
            raise ValueError(f"`{lower}` is given twice")
        table[lower] = inner if lower in ("parameters", "values") else _lower_keys(inner)
    return table


def _keys(kind: type, place: str) -> list[str]:
    """Of the table at a place such as $.train[0]."""
    table: Any = type_info(kind)
    for key in re.findall(r"\.(\w+)", place):
        table = next(field.type for field in table.fields if field.name == key)
        table = getattr(table, "item_type", None) or getattr(table, "types", [table])[0]
    return [field.name for field in table.fields]
