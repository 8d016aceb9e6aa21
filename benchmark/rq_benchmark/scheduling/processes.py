"""Worker processes on this machine. They share nothing, so one that dies stops no other."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from threading import Lock

import msgspec

from rq_benchmark.scheduling.jobs import Job, Outcome
from rq_benchmark.scheduling.worker import Order, Report

TRIES = 3  # for a run whose worker dies

# Ctrl-C reaches every process of the terminal, and only the parent should answer it.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from rq_benchmark.scheduling.worker import serve; serve()"
)


class Worker:
    """One process. It starts with its first order, and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._stopped = Lock(), False

    def obey(self, order: Order, progress: Callable[[float], object]) -> Outcome:
        for _ in range(TRIES):
            with self._lock:
                if self._stopped:
                    return Outcome(failure="It was stopped.")
                process = self._process = self._process or _start()
            assert process.stdin
            assert process.stdout
            with suppress(OSError):  # it is dead already
                process.stdin.write(msgspec.json.encode(order) + b"\n")
                process.stdin.flush()
            for line in process.stdout:
                report = msgspec.json.decode(line, type=Report)
                if isinstance(report, Outcome):
                    return report
                progress(report)
            self._end()
        return Outcome(
            failure=f"Its worker died {TRIES} times, the last with exit code {process.returncode}. "
            "If memory ran out, use fewer --workers. The same command resumes."
        )

    def stop(self) -> None:
        """From any thread."""
        with self._lock:
            self._stopped = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process and process.stdin:
            process.kill()  # safe at any moment: every write is atomic
            process.wait()
            with suppress(OSError):
                process.stdin.close()


def _start() -> subprocess.Popen[bytes]:
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
    )


class Processes:
    """`Workers` that train in the runs' own folders."""

    def __init__(self, count: int) -> None:
        self._workers = [Worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: LifoQueue[Worker] = LifoQueue()  # the last used has already started
        for worker in self._workers:
            self._idle.put(worker)

    def capacity(self) -> int:
        return len(self._workers)

    def submit(self, job: Job, progress: Callable[[float], object]) -> Future[Outcome]:
        return self._threads.submit(self._obey, Order(job, str(Path.cwd())), progress)

    def collect(self, job: Job, future: Future[Outcome]) -> Outcome:
        return future.result()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown()

    def _obey(self, order: Order, progress: Callable[[float], object]) -> Outcome:
        worker = self._idle.get()
        try:
            return worker.obey(order, progress)
        finally:
            self._idle.put(worker)
