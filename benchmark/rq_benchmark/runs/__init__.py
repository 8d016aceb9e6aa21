"""One run: its identity, its state, and its life in a folder."""
