"""Gaze in, decisions out."""
