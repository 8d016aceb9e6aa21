"""Labelled frames, and fitting, training and scoring detectors on them."""
