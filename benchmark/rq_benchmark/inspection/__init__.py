"""What `watch` and `explain` do."""
