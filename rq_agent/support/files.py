"""Atomic writes, one writer to a folder, and checks to make before the work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from filelock import FileLock, Timeout

from rq_agent.support.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place once it is whole and on disk."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.strerror and error.filename in (None, str(partial)):  # a full disk names no file
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def check_size(path: Path, most: int, cure: str) -> None:
    if path.stat().st_size > most:
        raise InputError(f"{path} is over {most // 10**6:,} MB. {cure}")


def check_new(*paths: Path, option: str = "--out") -> None:
    """Refuse now files that would replace others, or could not be written after the work."""
    if taken := [str(path) for path in paths if path.exists(follow_symlinks=False)]:
        exist, them = ("exists", "it") if len(taken) == 1 else ("exist", "them")
        raise InputError(
            f"{', '.join(taken)} {exist} already. Move {them}, or choose another {option}."
        )
    for path in paths:
        nearest = next(parent for parent in path.parents if parent.exists())
        try:
            TemporaryFile(dir=nearest).close()
        except OSError as error:
            error.filename = str(path)
            raise


def explain_os_error(error: OSError) -> str:
    if isinstance(error, FileExistsError | NotADirectoryError):
        return f"{error.filename}: a file stands where a folder is needed. Choose another path."
    if isinstance(error, IsADirectoryError):
        return f"{error.filename} is a folder. Give the name of a file."
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
    if isinstance(error, FileNotFoundError):
        return f"{cause}. Check the path."
    return f"{cause}. Check the path, its permissions and the free space."


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. The lock ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            yield
    except Timeout:
        raise InputError(
            f"Another command is running in {folder}. Wait for it, or choose another --out."
        ) from None
