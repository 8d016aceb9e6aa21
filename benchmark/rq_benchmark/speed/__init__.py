"""Speed and memory, each measured beside its yardstick in the same run."""
