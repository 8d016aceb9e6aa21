"""Worker processes on this machine. Each is a pool of its own, so one that dies stops no other."""

import os
import re
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from queue import LifoQueue
from threading import Lock, Thread
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from rq_benchmark.scheduling.jobs import Job, Order, Outcome

TRIES = 3  # for a run whose worker dies

_shares: Any = None  # in a worker, where it reports its progress


class Worker:
    """One process. It starts with its first order, and again after it dies."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._lock, self._stopped = Lock(), False

    def obey(self, order: Order, progress: Callable[[float], object]) -> Outcome:
        for _ in range(TRIES):
            try:
                with self._lock:
                    if self._stopped:
                        return Outcome(failure="It was stopped.")
                    self._pool = self._pool or self._start()
                    future: Future[Outcome] = self._pool.submit(_obey, order)
                while not future.done() or self._shares.poll():
                    if self._shares.poll(0.02):
                        progress(self._shares.recv())
                return future.result()
            except BrokenProcessPool as error:
                self._pool, code = None, "".join(re.findall(r"\((-?\d+)\)}", str(error)))
        return Outcome(
            failure=f"Its worker died {TRIES} times, the last with exit code {code}. "
            "If memory ran out, use fewer --workers. The same command resumes."
        )

    def stop(self) -> None:
        """From any thread, and at any moment: every write is atomic."""
        with self._lock:
            self._stopped = True
            if pool := self._pool:
                pool.shutdown(kill_workers=True)

    def _start(self) -> Any:
        self._shares, sender = Pipe(duplex=False)
        env = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
        return ProcessPoolExecutor(1, initializer=_begin, initargs=(sender, os.getpid()), env=env)


def _begin(shares: Any, parent: int) -> None:
    global _shares
    _shares = shares
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the parent should answer Ctrl-C
    os.dup2(2, 1)  # what a user's code prints must not spoil the parent's JSON
    sys.stdout = sys.stderr

    def leave_no_orphan() -> None:  # it would hold its run's lock
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    Thread(target=leave_no_orphan, daemon=True).start()


def _obey(order: Order) -> Outcome:
    from rq_benchmark.scheduling.worker import obey  # slow, so only once Ctrl-C is ignored

    def report(share: float) -> None:
        with suppress(BrokenPipeError):
            _shares.send(share)

    return obey(order, report)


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
