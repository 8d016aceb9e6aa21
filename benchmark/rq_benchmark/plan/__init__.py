"""From an experiment's file to its arms of runs."""

from rq_benchmark.plan.expansion import load_plan, make_plan
from rq_benchmark.plan.layout import PLAN, Arm, Pair, Plan, read_plan, run_folder

__all__ = ["PLAN", "Arm", "Pair", "Plan", "load_plan", "make_plan", "read_plan", "run_folder"]
