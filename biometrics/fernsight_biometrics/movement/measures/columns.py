"""Names for the columns of a table of events."""

from collections.abc import Sequence
from typing import NamedTuple

LIAO = "Liao et al. 2022, table 3"
OURS = "Fernsight"


class Measure(NamedTuple):
    """`unit` includes the scale on which it is kept. `at` tells apart the members of a series, such as lags."""

    name: str
    unit: str
    source: str = OURS
    at: float | None = None

    def __str__(self) -> str:
        return self.name if self.at is None else f"{self.name} at {self.at:g}"


TIME = Measure("time", "s")


class Columns:
    """A row's time, then the context that its measures are compared in, then the measures."""

    def __init__(self, context: Sequence[Measure], measures: Sequence[Measure]) -> None:
        self.measures = tuple(measures)
        self.first_measure = 1 + len(context)
        self._all = (TIME, *context, *measures)

    def __len__(self) -> int:
        return len(self._all)

    def series(self, name: str) -> tuple[int, ...]:
        """The columns of that name, in the order of their `at`."""
        return tuple(column for column, measure in enumerate(self._all) if measure.name == name)

    def __getitem__(self, name: str) -> int:
        (column,) = self.series(name)
        return column
