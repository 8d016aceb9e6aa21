"""A run in its folder: started or resumed, checkpointed, and recorded."""

import time
from pathlib import Path

from rq_agent.files import alone_in
from rq_agent.policy import Policy
from rq_agent.stored import write_json
from rq_benchmark import records
from rq_benchmark.agents import blaming
from rq_benchmark.evaluation import Progress
from rq_benchmark.identity import check_folder, identify
from rq_benchmark.records import Record, Settings, Start
from rq_benchmark.run import Run

CHECKPOINT_SECONDS = 60.0


def train(settings: Settings, out: str | Path, progress: Progress = float) -> Record:
    """Run to the end, or go on from where the same run stopped, and return its record."""
    folder = Path(out)
    source = Policy.load(settings.init) if settings.init else None
    start = identify(settings, source)
    check_folder(folder, start)
    if not (folder / records.RECORD).exists():
        run = Run(start.settings, source)  # whatever it refuses, it does before any file is made
        with alone_in(folder):
            check_folder(folder, start)
            with blaming(settings.agent, settings.detector):
                _complete(run, start, folder, progress)
    progress(1)
    return records.read_record(folder)


def _complete(run: Run, start: Start, folder: Path, progress: Progress) -> None:
    write_json(folder / records.STARTED, start)
    checkpoint = folder / records.CHECKPOINT
    if checkpoint.exists():
        run.restore(checkpoint)
    saved = time.monotonic()
    while run.advance(progress):
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            run.save(checkpoint)
            saved = time.monotonic()
    run.policy().save(folder / records.POLICY)
    records.write_episodes(folder, run.log, start.settings.games)
    records.finish(folder, run.record(start))
