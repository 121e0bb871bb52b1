"""A recording's events, as stretches of one state and as a table."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fernsight.storage.files import refuse_to_replace, replacing
from fernsight_biometrics import Event, Gaze

_HEADER = "timestamp,state,trust,reason,score,user,name"


@dataclass(frozen=True)
class Stretch:
    """A time in one state, in seconds from the start of the recording. `last` is its last event."""

    start: float
    end: float
    last: Event


def stretches(events: Sequence[Event], gaze: Gaze) -> list[Stretch]:
    runs = [list(run) for _, run in groupby(events, key=lambda event: (event.state, event.user))]
    edges = [0.0, *(run[0].timestamp - gaze.t[0] for run in runs[1:]), gaze.duration]
    return [Stretch(start, end, run[-1]) for run, start, end in zip(runs, edges, edges[1:], strict=False)]


def write_events(path: Path, events: Sequence[Event], names: Mapping[str | None, str]) -> None:
    from fernsight.formats.tables import spreadsheet_text

    refuse_to_replace(path, _HEADER)
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(_HEADER.split(","))
        for event in events:
            score = "" if event.score is None else f"{event.score:.4f}"
            name = spreadsheet_text(names.get(event.user, ""))
            table.writerow([event.timestamp, event.state, f"{event.trust:.4f}", event.reason, score, event.user, name])
