from pathlib import Path
from tempfile import mkdtemp
from time import strftime

import pytest

from rq_benchmark.api import benchmark


@pytest.fixture(scope="session")
def ci(pytestconfig):
    """A new folder under runs/, with the ci profile's records and report."""
    runs = pytestconfig.rootpath / "runs"
    runs.mkdir(exist_ok=True)
    out = Path(mkdtemp(prefix=strftime("ci-%Y%m%d-%H%M%S-"), dir=runs))
    benchmark("ci", out)
    return out
