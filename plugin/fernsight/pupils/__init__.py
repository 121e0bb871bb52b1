"""Pupils for Pupil: the live rule, and the same on files."""
