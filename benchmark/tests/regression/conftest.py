import json
import shutil

import pytest

from rq_benchmark.cli import main
from rq_benchmark.regression import exact


@pytest.fixture(scope="session")
def fresh_pins(tmp_path_factory, pytestconfig):
    """Today's outputs on the committed inputs, whatever the committed pins say."""
    folder = tmp_path_factory.mktemp("pins")
    shutil.copytree(pytestconfig.rootpath / "baselines/pins" / exact.INPUTS, folder / exact.INPUTS)
    assert main(["regress", "--update", "--pins", str(folder)]) == 0
    return folder


@pytest.fixture
def pins(fresh_pins, tmp_path):
    return shutil.copytree(fresh_pins, tmp_path / "pins")


@pytest.fixture
def regress(pins, capsys):
    """Run the command on `pins`, and return its JSON."""

    def run(*arguments):
        capsys.readouterr()
        code = main(["regress", "--pins", str(pins), "--json", *map(str, arguments)])
        outcome = json.loads(capsys.readouterr().out)
        assert outcome["exit_code"] == code
        return outcome

    return run
