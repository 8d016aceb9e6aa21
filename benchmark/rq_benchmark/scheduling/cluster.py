"""The workers of a Dask cluster. Each task is a slice of a run, so checkpoints come home."""

import logging
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import cache
from pathlib import Path
from typing import Any

import distributed
import msgspec

from rq_benchmark.scheduling import slices
from rq_benchmark.scheduling.jobs import Job, Outcome, WorkersError
from rq_benchmark.scheduling.processes import Worker
from rq_benchmark.scheduling.worker import explain

CONNECT_SECONDS = 5

_dask: Any = distributed  # most of it has no types
_this_thread = threading.local()


class Cluster:
    """`Workers` that share no disk with this process."""

    def __init__(self, address: str, most: int, jobs: list[Job]) -> None:
        self._address, self._most, self._waiting = address, most, False
        # Read now, so that editing a file later changes no run.
        arms, read = {job.path.parent: job.settings for job in jobs}, cache(Path.read_bytes)
        self._own = {arm: slices.own_files(settings, read) for arm, settings in arms.items()}
        # It would log tracebacks for the faults that are explained here in one line.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        try:
            if not address.strip():  # Dask would fall back on a default
                raise ValueError(address)
            self._client = _dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WorkersError(
                f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and "
                "give the address that it prints, such as tcp://head:8786."
            ) from error
        self._executor = self._client.get_executor(pure=False)

    def capacity(self) -> int:
        try:
            threads: int = sum(self._client.nthreads().values())
        except Exception as error:  # which kind depends on how far the client is in closing
            raise self._lost() from error
        if not threads and not self._waiting:
            advice = f"Start one with `dask worker {self._address}`."
            print(f"Waiting for workers: the scheduler has none. {advice}", file=sys.stderr)
        self._waiting = not threads
        return min(max(threads, 1), self._most)

    def submit(self, job: Job, progress: Callable[[float], object]) -> Future[bytes | str]:
        # Nested, so that it travels as code: a worker with another rqbench, or none, can say so.
        def rqbench(piece: bytes, versions: dict[str, str]) -> bytes | str:
            from distributed import get_worker

            worker = f"The worker at {get_worker().address}"
            try:
                from rq_benchmark.scheduling.cluster import work
                from rq_benchmark.scheduling.slices import VERSIONS
            except ImportError as error:
                return f"{worker} lacks this version of rqbench ({error})."
            for what, ours in versions.items():
                if (its := VERSIONS.get(what)) != ours:
                    return f"{worker} has another version of {what}: {its}, and not {ours}."
            return work(piece)

        piece = msgspec.msgpack.encode(slices.pack(job, self._own[job.path.parent]))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # it is the checkpoint
            try:
                future: Future[bytes | str] = self._executor.submit(rqbench, piece, slices.VERSIONS)
            except Exception as error:
                raise self._lost() from error
        return future

    def collect(self, job: Job, future: Future[bytes | str]) -> Outcome:
        try:
            reply = future.result()
        except CancelledError as error:
            raise self._lost() from error
        except _dask.KilledWorker:  # Dask has tried it on other workers already
            return Outcome(failure="Several workers died on it. The same command resumes.")
        except Exception as error:
            return Outcome(failure=f"On its worker: {explain(error)}")
        if isinstance(reply, str):
            raise WorkersError(f"{reply} Install the same there as here, and restart it.")
        done = msgspec.msgpack.decode(reply, type=slices.Done)
        if done.files:
            slices.unpack(job, self._own[job.path.parent], done.files)
        return done.outcome

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> WorkersError:
        return WorkersError(
            f"The scheduler at {self._address} is gone. Once it is back, the same command resumes."
        )


def work(piece: bytes) -> bytes:
    """On a Dask worker. Each thread trains in a process of its own, as threads would take turns."""
    if not hasattr(_this_thread, "worker"):
        _this_thread.worker = Worker()
    scratch = Path(_dask.get_worker().local_directory, f"rqbench-{threading.get_ident()}")
    done = slices.work(
        msgspec.msgpack.decode(piece, type=slices.Slice), scratch, _this_thread.worker
    )
    return msgspec.msgpack.encode(done)
