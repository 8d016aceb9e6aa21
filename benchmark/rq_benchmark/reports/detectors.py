"""The report's part on detectors."""

from collections.abc import Iterator
from pathlib import Path

from rq_benchmark.reports.document import Part


def detector_parts(folder: Path) -> Iterator[Part]:
    yield from ()
