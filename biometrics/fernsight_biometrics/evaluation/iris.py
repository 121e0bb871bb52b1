"""The iris as it is deployed: each owner enrolled alone, against the other people's eyes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..eyes import Eyes
from ..gaze import Gaze
from ..profile import enroll
from ..verifier import Verifier
from .metrics import equal_error_rate

WINDOW_S, SETTLE_S, STREAM_S = 2, 3, 30
READ_S = 120
"""Of each recording; the rest adds little."""
MOST_IMPOSTORS = 12
SAME, OTHER = "same wearing", "other wearing"
_ENROLLED_SHARE, _LEAST_S = 0.4, {SAME: 11, OTHER: 4.5}


class Wearing(NamedTuple):
    subject: str
    eyes: Eyes


class IrisResult(NamedTuple):
    """summary: a row a protocol. owners: a row for each of those and each owner. scores: a row a window."""

    summary: pd.DataFrame
    owners: pd.DataFrame
    scores: pd.DataFrame
    refused: list[str]


class _Trial(NamedTuple):
    """One recording against one enrolment. The first SETTLE_S count only where an impostor is verified."""

    protocol: str
    owner: str
    wearer: str
    scores: list[float]
    seconds: int
    verified: int
    rejected: int
    last_verified_s: float  # of a takeover; NaN for the owner, and where the owner was not verified before it


def evaluate_iris(
    wearings: Sequence[Wearing], progress: Callable[[Sequence[Wearing], str], Iterable[Wearing]]
) -> IrisResult:
    """In the same wearing its first 40% enrols, and its last half probes. Otherwise a whole one enrols."""
    wearings = [Wearing(subject, eyes.shifted(-eyes.t[0])) for subject, eyes in wearings if eyes]
    if len({wearing.subject for wearing in wearings}) < 2:
        raise InputError("the eye videos of fewer than two people show a pupil")
    trials: list[_Trial] = []
    refused = []
    for wearing in progress(wearings, "Irises"):
        for protocol in SAME, OTHER:
            try:
                trials += _trials(protocol, wearing, wearings)
            except InputError as error:
                refused.append(f"{wearing.subject}, {protocol}: {error}")
    if not trials:
        raise InputError(refused[0] if refused else f"no eye video lasts {_LEAST_S[SAME]} s, and nobody has two")
    table = pd.DataFrame(trials)
    summary = table.groupby("protocol", sort=False)[list(table)].apply(_figures).reset_index()
    owners = table.groupby(["protocol", "owner"], sort=False)[list(table)].apply(_figures).reset_index()
    return IrisResult(summary, owners.drop(columns="owners"), _windows(trials), refused)


def _trials(protocol: str, enrolled: Wearing, wearings: Sequence[Wearing]) -> list[_Trial]:
    owner, eyes = enrolled
    if protocol == SAME:
        probes = [eyes.between(eyes.duration / 2, np.inf).shifted(-eyes.duration / 2)]
    else:
        probes = [other.eyes for other in wearings if other.subject == owner and other is not enrolled]
    if not probes or eyes.duration < _LEAST_S[protocol]:
        return []
    verifier = Verifier(
        enroll([], eyes=[eyes.between(0, _ENROLLED_SHARE * eyes.duration) if protocol == SAME else eyes])
    )
    trials = []
    for probe in probes:
        settled = next(_states(verifier, probe))[SETTLE_S:]
        counts = len(settled), settled.count("verified"), settled.count("rejected")
        trials.append(_Trial(protocol, owner, owner, _scores(verifier, probe), *counts, np.nan))
    place = next(place for place, wearing in enumerate(wearings) if wearing is enrolled)
    rivals = [wearing for wearing in (*wearings[place:], *wearings[:place]) if wearing.subject != owner]
    for wearer, probe in rivals[:MOST_IMPOSTORS]:
        alone, (before, after) = next(_states(verifier, probe)), _states(verifier, probes[0], probe)
        last = max((second for second, state in enumerate(after, 1) if state == "verified"), default=0)
        counts = len(alone[SETTLE_S:]), alone.count("verified"), alone[SETTLE_S:].count("rejected")
        held = last if before[-1:] == ["verified"] else np.nan
        trials.append(_Trial(protocol, owner, wearer, _scores(verifier, probe), *counts, held))
    return trials


def _length_s(probe: Eyes) -> int:
    return min(int(probe.t[-1] + 0.15), STREAM_S)


def _scores(verifier: Verifier, probe: Eyes) -> list[float]:
    """NaN where a window cannot tell."""
    windows = (probe.between(start, start + WINDOW_S) for start in range(0, _length_s(probe) - 1, WINDOW_S))
    return [np.nan if (score := verifier.score(eyes=window)) is None else score for window in windows]


def _states(verifier: Verifier, *probes: Eyes) -> Iterator[list[str]]:
    """Streams them with no gap between. For each, the state after each of its seconds."""
    verifier.reset()
    start = 0
    verifier.feed(Gaze.empty(), start)
    for probe in probes:
        steps = range(start, start + _length_s(probe))
        eyes, start = probe.between(0, len(steps)).shifted(start), steps.stop
        yield [event.state for at in steps for event in verifier.feed(Gaze.empty(), at + 1, eyes.between(at, at + 1))]


def _windows(trials: Sequence[_Trial]) -> pd.DataFrame:
    rows = [(*trial[:3], score) for trial in trials for score in trial.scores]
    return pd.DataFrame(rows, columns=["protocol", "owner", "wearer", "score"])


def _figures(trials: pd.DataFrame) -> pd.Series:
    is_own, windows = trials.owner == trials.wearer, _windows([_Trial(*row) for row in trials.itertuples(index=False)])
    own, others = trials[is_own], trials[~is_own]
    figures = {
        "owners": trials.owner.nunique(),
        "owner_windows": sum(map(len, own.scores)),
        "impostor_windows": sum(map(len, others.scores)),
        "eer": equal_error_rate(windows.owner == windows.wearer, windows.score),
    }
    for who, rows in ("owner", own), ("impostor", others):
        for state in "verified", "rejected":
            figures[f"{who}_{state}"] = rows[state].sum() / seconds if (seconds := rows.seconds.sum()) else np.nan
    held = others.last_verified_s.dropna()
    return pd.Series({**figures, "longest_takeover_s": held.max()}, dtype=object)
