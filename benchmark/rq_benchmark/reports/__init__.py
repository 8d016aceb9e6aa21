"""Reports read records and never run a game: see docs/report.md."""

from rq_benchmark.reports.report import Report, write_report

__all__ = ["Report", "write_report"]
