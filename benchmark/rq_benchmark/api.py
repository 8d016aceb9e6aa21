"""The Python API: what the commands do, as functions. See docs/commands.md."""

from pathlib import Path

from rq_agent.errors import InputError, refuse_idle
from rq_benchmark import training
from rq_benchmark.detection import detect
from rq_benchmark.evaluation import Progress, evaluate
from rq_benchmark.main_job import FailedRunsError, benchmark
from rq_benchmark.records import EVALUATION_EPISODES, Evaluation, Record, Settings, read_record
from rq_benchmark.reports import write_report
from rq_benchmark.stats import compare, read_curves

__all__ = [
    "Evaluation",
    "FailedRunsError",
    "InputError",
    "Record",
    "Settings",
    "benchmark",
    "compare",
    "detect",
    "evaluate",
    "read_curves",
    "read_record",
    "train",
    "write_report",
]


def train(settings: Settings, out: str | Path, progress: Progress = float) -> Record:
    """Run to the end, or go on from where the same run stopped, and return its record."""
    settings.check_effects()
    if not settings.evaluate_at and settings.evaluation_episodes != EVALUATION_EPISODES:
        refuse_idle("without evaluate_at", "", evaluation_episodes=settings.evaluation_episodes)
    return training.train(settings, out, progress)
