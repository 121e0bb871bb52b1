"""A recording's events, as stretches of one state and as a table."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from fernsight.files import refuse_to_replace, replacing
from fernsight_biometrics import Event, Gaze, Verifier

_PIECE_S = 60.0
_GAP_S = 1.0
_ABSENT_BY_S = 10.0
_HEADER = "timestamp,state,trust,reason,score,user,name"


@dataclass(frozen=True)
class Stretch:
    """A time in one state, in seconds from the start of the recording. `last` is its last event."""

    start: float
    end: float
    last: Event


def pieces(gaze: Gaze) -> Iterator[Gaze]:
    """The recording in pieces that have no gap and last a minute at most, to keep the verifier's memory small."""
    begins = (np.diff(gaze.t) > _GAP_S) | (np.diff((gaze.t - gaze.t[0]) // _PIECE_S) > 0)
    for start, stop in pairwise([gaze.t[0], *gaze.t[1:][begins], np.inf]):
        yield gaze.between(start, stop)


def judge(verifier: Verifier, pieces: Iterable[Gaze]) -> list[Event]:
    """The verifier's events. Its clock runs on through a gap, as it does live, so no state outlasts the gaze."""
    events: list[Event] = []
    end = None
    for piece in pieces:
        if end is not None:
            for now in np.arange(end + _GAP_S, min(piece.t[0], end + _ABSENT_BY_S)):
                events += verifier.feed(Gaze.empty(), now=float(now))
        events += verifier.feed(piece)
        end = piece.t[-1]
    return events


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
