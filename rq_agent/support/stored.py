"""Versioned JSON, and archives of named arrays with such a header. Reading runs no code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from rq_agent.support.errors import InputError
from rq_agent.support.files import replacing, write

MAX_BYTES = 2 * 10**9  # of an archive, unpacked
MAX_JSON_BYTES = 200 * 10**6  # of a JSON file, or of an archive's header
MAX_ARRAYS = 10_000
_HEADER = "header.npy"


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """Every format starts at version 1. One that changes raises it, and migrates as it opens."""

    format: int = 1


def write_json(path: Path, value: Stored) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def read_json[S: msgspec.Struct](path: Path, kind: type[S], what: str) -> S:
    _check_size(path, path.stat().st_size, MAX_JSON_BYTES, what)
    return decode(path.read_bytes(), path, kind, what)


def write_archive(
    path: Path, header: msgspec.Struct, arrays: Mapping[str, NDArray[Any]], *, compress: bool
) -> None:
    members: dict[str, Any] = {f"arrays/{name}": array for name, array in arrays.items()}
    members["header"] = np.frombuffer(msgspec.json.encode(header), np.uint8)
    with replacing(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **members)


def read_archive[S: msgspec.Struct](
    path: Path, kind: type[S], what: str
) -> tuple[S, dict[str, NDArray[Any]]]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                _check_members(archive, path, what)
                header = decode(_read_array(archive, _HEADER).tobytes(), path, kind, what)
                return header, {
                    name.removeprefix("arrays/").removesuffix(".npy"): _read_array(archive, name)
                    for name in archive.namelist()
                    if name != _HEADER
                }
        except InputError:
            raise
        except Exception as error:  # on damaged bytes, zipfile and numpy raise a dozen kinds
            raise InputError(
                f"{path} is damaged, or is no rqbench {what}. Make it again."
            ) from error


def _check_members(archive: ZipFile, path: Path, what: str) -> None:
    """Before anything is unpacked."""
    members = archive.infolist()
    # Only for these two does zipfile stop unpacking at the size that a member declares.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ValueError("an unknown compression")
    if len(members) > MAX_ARRAYS + 1:
        raise InputError(f"{path} holds over {MAX_ARRAYS:,} arrays, the most for a {what}.")
    _check_size(path, sum(member.file_size for member in members), MAX_BYTES, what, "unpacks to")
    _check_size(path, archive.getinfo(_HEADER).file_size, MAX_JSON_BYTES, what, "has a header of")


def _check_size(path: Path, size: int, most: int, what: str, verb: str = "is") -> None:
    if size > most:
        raise InputError(
            f"{path} {verb} over {most // 10**6:,} MB, the most for a {what}. Check the path."
        )


def _read_array(archive: ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1) or array.dtype.kind not in "biuf":  # at its end, the checksum is tested
            raise ValueError("not one array of numbers")
    return array


def decode[S: msgspec.Struct](text: bytes, path: Path, kind: type[S], what: str) -> S:
    try:
        version = msgspec.json.decode(text, type=Stored).format
        if version > next(f.default for f in msgspec.structs.fields(kind) if f.name == "format"):
            raise InputError(f"{path} has format {version}, which is too new. Upgrade rqbench.")
        if version < 1:
            raise ValueError(f"it has format {version}")
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is no rqbench {what}: {error}. Make it again.") from error
