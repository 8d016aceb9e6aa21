"""Checks on a relation set, for `rqbench validate` and for pytest. See docs/relations.md."""

from rq_benchmark.validation.findings import Finding, Report, render
from rq_benchmark.validation.validator import assert_scene, assert_valid, validate

__all__ = ["Finding", "Report", "assert_scene", "assert_valid", "render", "validate"]
