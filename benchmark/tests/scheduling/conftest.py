"""Experiments as real processes, which a test can hold at a checkpoint and then signal."""

import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from rq_benchmark.plan import load_plan
from rq_benchmark.scheduling.runner import run_plan

HOOKS = Path(__file__).with_name("hooks.py")
PATIENCE = 300  # seconds, which only a failing test waits
RQBENCH = "import sys, rq_benchmark.cli as c; sys.exit(c.main())"


class Lab:
    def __init__(self, folder):
        self.folder, self.gate, self.processes = folder, folder / "gate", []
        self.gate.mkdir()
        self.env = {"GATE": str(self.gate), "HOLD_AFTER": "", "EPISODE_FRAMES": "200"}

    def write(self, *blocks):
        """Each block is its kind and its own lines."""
        common = f"detector = '{HOOKS}:Detector'\nruns = 1\nevaluation_episodes = 1"
        text = "".join(f"[[{kind}]]\n{common}\n{lines}\n" for kind, lines in blocks)
        (self.folder / "mine.toml").write_text(f"control_episodes = 0\n{text}")

    def run(self, out, workers=1, **options):
        """From this process, with no holds."""
        with chdir(self.folder), patch.dict(os.environ, self.env, HOLD_AFTER=""):
            return run_plan(load_plan("mine.toml"), Path(out), workers, quiet=True, **options)

    def start(self, *arguments, cwd=None, **options):
        """Python, in a process group of its own, as a terminal would start it."""
        log = self.folder / f"process-{len(self.processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                cwd=cwd or self.folder,
                env=os.environ | self.env,
                stdout=subprocess.DEVNULL,
                stderr=file,
                start_new_session=True,
                **options,
            )
        process.errors = log.read_text
        self.processes.append(process)
        return process

    def benchmark(self, *options, **how):
        # A shell that runs the tests in the background leaves Ctrl-C ignored.
        code = f"import signal; signal.signal(2, signal.default_int_handler); {RQBENCH}"
        command = "benchmark", "--profile=mine.toml", "--out=out", *options
        return self.start("-c", code, *command, **how)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, [process.errors() for process in self.processes]
            time.sleep(0.05)
        return result

    def held(self, command, episodes, count=1):
        """Wait until so many workers are held after so many episodes, and return them."""

        def enough():
            assert command.poll() is None, command.errors()
            marks = list(self.gate.glob(f"*@{episodes}"))
            return len(marks) >= count and marks

        return [psutil.Process(int(mark.name.split("=")[0])) for mark in self.until(enough)]

    def wait_for_the_end_of(self, workers):
        def ended(worker):
            with suppress(psutil.NoSuchProcess):  # a container may never reap an orphan
                return worker.status() == psutil.STATUS_ZOMBIE and worker.num_threads() == 1
            return True

        self.until(lambda: all(map(ended, workers)))

    def checkpoints(self):
        """Those made since the last call."""
        made = (self.gate / "checkpoints").read_text().split()
        (self.gate / "checkpoints").unlink()
        return sorted(made)

    def files(self, out, arms="*"):
        paths = (self.folder / out).glob(f"runs/{arms}/*/*")
        return {path.parts[-3:]: path.read_bytes() for path in paths if path.name != ".lock"}

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path)
    yield made
    made.close()
