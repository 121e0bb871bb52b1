"""Tells a caller's mistake from one of ours."""


class InputError(ValueError):
    """What was given cannot be used. The message names the cause."""
