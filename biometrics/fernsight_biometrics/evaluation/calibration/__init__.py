"""Derives the thresholds of the gaze verifier from public recordings."""
