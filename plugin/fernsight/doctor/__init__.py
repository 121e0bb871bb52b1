"""Checks of an install and of a running Pupil. Each finding says how to mend it."""
