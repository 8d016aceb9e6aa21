"""A run in its folder: started or resumed, checkpointed, and recorded."""

import time
from pathlib import Path

from rq_agent.env.spec import Spec
from rq_agent.policy import Policy
from rq_agent.support.files import alone_in
from rq_agent.support.stored import write_json
from rq_benchmark.evaluation import Progress
from rq_benchmark.evaluation.agents import blaming
from rq_benchmark.records.folder import (
    CHECKPOINT,
    POLICY,
    RECORD,
    STARTED,
    Record,
    Start,
    finish,
    read_record,
    write_episodes,
)
from rq_benchmark.records.settings import Settings
from rq_benchmark.runs.identity import check_folder, identify
from rq_benchmark.runs.run import Run

CHECKPOINT_SECONDS = 60.0


def train(
    settings: Settings, out: str | Path, progress: Progress = float, spec: type[Spec] = Spec
) -> Record:
    """Run to the end, or go on from where the same run stopped. `spec` makes its environments."""
    folder = Path(out)
    source = Policy.load(settings.init) if settings.init else None
    start = identify(settings, source)
    check_folder(folder, start)
    if not (folder / RECORD).exists():
        run = Run(start.settings, source, spec)  # it refuses before any file is made
        with alone_in(folder):
            check_folder(folder, start)
            with blaming(settings.agent, settings.detector):
                _complete(run, start, folder, progress)
    progress(1)
    return read_record(folder)


def _complete(run: Run, start: Start, folder: Path, progress: Progress) -> None:
    write_json(folder / STARTED, start)
    checkpoint = folder / CHECKPOINT
    if checkpoint.exists():
        run.restore(checkpoint)
    saved = time.monotonic()
    while run.advance(progress):
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            run.save(checkpoint)
            saved = time.monotonic()
    run.policy().save(folder / POLICY)
    write_episodes(folder, run.log, start.settings.games)
    finish(folder, run.record(start))
