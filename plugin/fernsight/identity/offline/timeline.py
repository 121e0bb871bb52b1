"""A recording's events, as stretches of one state and as a table."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fernsight.storage.files import refuse_to_replace, replacing
from fernsight_biometrics import Event

_MARK = "timestamp,state,trust,reason,score,user,name"
_HEADER = f"{_MARK},evidence"


@dataclass(frozen=True)
class Stretch:
    """A time in one state, in seconds from the start of the recording. `last` is its last event."""

    start: float
    end: float
    last: Event


def stretches(events: Sequence[Event], first: float, last: float) -> list[Stretch]:
    """`first` and `last` are the times of the recording's first and last sample."""
    runs = [list(run) for _, run in groupby(events, key=lambda event: (event.state, event.user))]
    edges = [0.0, *(run[0].timestamp - first for run in runs[1:]), last - first]
    return [Stretch(start, end, run[-1]) for run, start, end in zip(runs, edges, edges[1:], strict=False)]


def write_events(path: Path, events: Sequence[Event], names: Mapping[str | None, str]) -> None:
    from fernsight.formats.tables import spreadsheet_text

    refuse_to_replace(path, _MARK)
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(_HEADER.split(","))
        for event in events:
            score = "" if event.score is None else f"{event.score:.4f}"
            name = spreadsheet_text(names.get(event.user, ""))
            verdict = event.state, f"{event.trust:.4f}", event.reason
            table.writerow([event.timestamp, *verdict, score, event.user, name, "+".join(event.evidence)])
