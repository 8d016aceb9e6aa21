"""Stored files that are damaged, foreign, too new or too large."""

import io
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from rq_agent.support import stored
from rq_agent.support.errors import InputError
from rq_agent.support.stored import Stored, read_archive, read_json, write_archive

HEADER = np.frombuffer(b'{"format": 1}', np.uint8)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def archive(path, members, compression=ZIP_DEFLATED):
    with ZipFile(path, "w", compression) as file:
        for name, content in ({"header.npy": npy(HEADER)} | members).items():
            file.writestr(name, content)
    return path


@pytest.mark.parametrize("compress", [False, True])
def test_no_cut_or_changed_byte_gives_a_traceback_or_other_numbers(tmp_path, compress):
    path, numbers = tmp_path / "a.npz", list(range(12))
    write_archive(path, Stored(), {"q": np.array(numbers, np.int8)}, compress=compress)
    whole, refused = path.read_bytes(), 0
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x83]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert read_archive(path, Stored, "policy")[1]["q"].tolist() == numbers
            except InputError:
                refused += 1
    assert len(whole) < refused < 2 * len(whole)  # a date in the archive, say, may change


@pytest.mark.parametrize(
    "members",
    [
        {"header.npy": b"text"},
        {"arrays/q.npy": b"text"},
        {"arrays/q.npy": npy(np.array(["text"]))},
        {
            "arrays/q.npy": npy(np.zeros(1)).replace(
                b"(1,), }" + b" " * 14, b"(1%s,), }" % (b"0" * 14)
            )
        },
        {"arrays/q.npy": npy(np.zeros(9)).replace(b"(9,)", b"(1,)")},
    ],
)
def test_an_archive_of_anything_but_whole_arrays_of_numbers_is_refused(tmp_path, members):
    with pytest.raises(InputError, match="is damaged, or is no rqbench policy"):
        read_archive(archive(tmp_path / "a.npz", members), Stored, "policy")


def test_a_compression_that_cannot_be_bounded_is_refused(tmp_path):
    with pytest.raises(InputError, match="is no rqbench policy"):
        read_archive(archive(tmp_path / "a.npz", {}, ZIP_BZIP2), Stored, "policy")


@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [
        ("MAX_BYTES", 10**6, "unpacks to over 1 MB"),
        ("MAX_JSON_BYTES", 100, "has a header of over"),
        ("MAX_ARRAYS", 1, "holds over 1 arrays"),
    ],
)
def test_an_archive_past_a_limit_is_refused_unopened(tmp_path, monkeypatch, limit, most, message):
    members = {f"arrays/{name}.npy": npy(np.zeros(10**5)) for name in "ab"}
    path = archive(tmp_path / "a.npz", members)
    assert path.stat().st_size < 10**4
    monkeypatch.setattr(stored, limit, most)
    monkeypatch.delattr(ZipFile, "open")
    with pytest.raises(InputError, match=message):
        read_archive(path, Stored, "policy")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"format": 2, "all": "new"}', "too new. Upgrade rqbench"),
        (b'{"format": 0}', "is no rqbench record"),
        (b'{"format": 1', "is no rqbench record"),
        (b"[1]", "is no rqbench record"),
        (b"\xff\xfe{\x00", "is no rqbench record"),
        pytest.param(b'{"a":' + b"[" * 10**5, "is no rqbench record", id="nested"),
    ],
)
def test_json_that_is_cut_foreign_or_newer_is_refused(tmp_path, text, message):
    (tmp_path / "run.json").write_bytes(text)
    with pytest.raises(InputError, match=message):
        read_json(tmp_path / "run.json", Stored, "record")


def test_huge_json_is_refused(tmp_path):
    with (tmp_path / "run.json").open("wb") as file:
        file.truncate(stored.MAX_JSON_BYTES + 1)
    with pytest.raises(InputError, match="is over 200 MB"):
        read_json(tmp_path / "run.json", Stored, "record")
