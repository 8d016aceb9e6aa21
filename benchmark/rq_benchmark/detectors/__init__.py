"""Labelled frames, detectors learned from them, and their scores."""
