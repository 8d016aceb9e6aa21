"""Did a change break anything? See docs/regression.md."""
