"""Output that the commands share."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")


def progress(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    """Yields the steps under a progress bar on standard error, which leaves standard output to results."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    yield from track(steps, escape(description), total=total, console=Console(stderr=True))
