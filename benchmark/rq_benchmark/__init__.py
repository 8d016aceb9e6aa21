"""The harness: experiments, runs, records, statistics and reports."""
