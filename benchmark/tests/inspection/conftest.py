import shlex

import pytest

from rq_benchmark.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """A command's exit code, output and errors, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(shlex.split(command)), *capsys.readouterr())
