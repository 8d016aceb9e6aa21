"""Named as an experiment's detector, this gives a test a hold on every worker, whatever the agent.

Episodes are short, and each ends in a checkpoint, which is logged in the folder $GATE. A run stops
for good, once, at each of the checkpoints after $HOLD_AFTER episodes.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from threading import Event

from rq_agent.env.protocols import PROTOCOLS
from rq_agent.perception.detectors.fast import FastDetector as Detector  # noqa: F401
from rq_benchmark.runs import training


def save_and_hold(run, path, save=training.Run.save):
    save(run, path)
    gate, s = Path(os.environ["GATE"]), run.settings
    name = f"{Path(s.agent).name}-{Path(s.game).stem}-{s.init}-{s.shuffle}@{len(run.log)}"
    with (gate / "checkpoints").open("a") as log:
        log.write(f"{name}+{len(run.evaluations)}\n")
    if str(len(run.log)) in os.environ["HOLD_AFTER"].split() and not list(gate.glob(f"*={name}")):
        (gate / f"{os.getpid()}={name}").touch()
        Event().wait()


is_worker = "rq_benchmark.scheduling.runner" not in sys.modules
if is_worker and training.CHECKPOINT_SECONDS:  # a new one
    training.CHECKPOINT_SECONDS = 0
    training.Run.save = save_and_hold
    PROTOCOLS["paper"] = replace(PROTOCOLS["paper"], frame_cap=int(os.environ["EPISODE_FRAMES"]))
