"""Versioned JSON, and archives of named arrays with such a header. Reading runs no code."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from rq_agent.errors import InputError
from rq_agent.files import replacing, write

MAX_BYTES = 2 * 10**9  # of an archive, unpacked


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """Every stored format starts at version 1. Raise it, and migrate here, when one changes."""

    format: int = 1


S = TypeVar("S", bound=Stored)


def write_json(path: Path, value: Stored) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def read_json(path: Path, kind: type[S], what: str) -> S:
    return _decode(path.read_bytes(), path, kind, what)


def write_archive(
    path: Path, header: Stored, arrays: Mapping[str, NDArray[Any]], *, compress: bool
) -> None:
    members: dict[str, Any] = {f"arrays/{name}": array for name, array in arrays.items()}
    members["header"] = np.frombuffer(msgspec.json.encode(header), np.uint8)
    with replacing(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **members)


def read_archive(path: Path, kind: type[S], what: str) -> tuple[S, dict[str, NDArray[Any]]]:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(
                    f"{path} unpacks to over {MAX_BYTES // 10**9} GB: it is no {what}."
                )
        with np.load(path, allow_pickle=False) as members:
            header = _decode(members["header"].tobytes(), path, kind, what)
            names = [name for name in members if name.startswith("arrays/")]
            return header, {name.removeprefix("arrays/"): members[name] for name in names}
    except (BadZipFile, EOFError, KeyError, MemoryError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is no rqbench {what}. Make it again.") from error


def _decode(text: bytes, path: Path, kind: type[S], what: str) -> S:
    try:
        version = msgspec.json.decode(text, type=Stored).format
        if version != Stored().format:
            raise InputError(f"{path} has format {version}, which is too new. Upgrade rqbench.")
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is no rqbench {what}: {error}. Make it again.") from error
