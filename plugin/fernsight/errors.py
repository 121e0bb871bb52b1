"""Tells the user's mistakes, which get one line, from ours, which keep their traceback."""

import sys


class InputError(ValueError):
    """What the user gave cannot be used. The message names the cause."""


def bad_input(*others: type[Exception]) -> tuple[type[Exception], ...]:
    """For `except`: our InputError, those of the libraries, and any others.

    A library that is not imported has raised nothing, and importing it would take half a second.
    """
    libraries = (sys.modules.get(f"fernsight_{name}.errors") for name in ("detector", "biometrics"))
    return InputError, *others, *(library.InputError for library in libraries if library)
