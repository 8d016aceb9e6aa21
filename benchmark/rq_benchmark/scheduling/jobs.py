"""A run as a piece of work, and what does such work: this machine, or a cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from rq_agent.support.errors import InputError
from rq_benchmark.records.folder import Start
from rq_benchmark.records.settings import Settings


class Job(Struct, frozen=True, kw_only=True):
    settings: Settings
    folder: str
    arm_start: Start  # as it was when the command began

    @property
    def path(self) -> Path:
        return Path(self.folder)

    def start(self) -> Start:
        """What `identify` would give. An arm's runs differ only in their seed and source."""
        from rq_agent.policy import Policy  # it loads numba, which a new worker must not wait for

        init = self.settings.init and Policy.load(self.settings.init).digest()
        settings = replace(self.arm_start.settings, seed=self.settings.seed, init=init)
        return replace(self.arm_start, settings=settings)


class Order(Struct, frozen=True):
    job: Job
    directory: str  # that the job's paths are relative to
    pause: bool = False  # at the next checkpoint


class Outcome(Struct, frozen=True):
    """With no failure, the run has finished, or has paused at a checkpoint."""

    share: float = 0.0  # of the run that is done
    failure: str | None = None


class Workers(Protocol):
    def capacity(self) -> int:
        """How many jobs to have under way now. At least one."""

    def submit(self, job: Job, progress: Callable[[float], object]) -> Future[Any]: ...

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        """Bring what a job did into its folder."""

    def close(self) -> None:
        """Abandon the jobs under way."""


class WorkersError(InputError):
    """The fault is not one run's, so the whole command stops."""
