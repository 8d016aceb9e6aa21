"""The Python API: what the commands do, as functions. See docs/commands.md."""

from rq_agent.errors import InputError
from rq_benchmark.detection import detect
from rq_benchmark.evaluation import evaluate
from rq_benchmark.main_job import FailedRunsError, benchmark
from rq_benchmark.records import Evaluation, Record, Settings, read_record
from rq_benchmark.reports import write_report
from rq_benchmark.stats import compare, read_curves
from rq_benchmark.training import train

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
