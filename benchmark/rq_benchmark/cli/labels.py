"""`rqbench detector dataset`, `fit` and `score`."""
