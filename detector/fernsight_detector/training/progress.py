"""How a recipe shows its progress, without knowing about terminals."""

from collections.abc import Callable, Iterable
from typing import Any

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Takes steps, their description and their number, and yields the steps."""


def silently(steps: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    return steps
