"""The figures of the honest protocol. Intervals are over people, since one person's seconds are all alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from .metrics import equal_error_rate, likelihood_ratio_cost, resampled, resampled_share
from .trials import SETTLE_S, OwnerTrials, TeamStream

EER, OWNER_VERIFIED = "equal error rate", f"owner's time verified, after {SETTLE_S} s"
_Figure = tuple[float, float, float]


def score_table(trials: Sequence[OwnerTrials]) -> pd.DataFrame:
    rows = [(one.owner, *scored, one.accept, one.reject) for one in trials for scored in one.scores]
    return pd.DataFrame(rows, columns=["owner", "wearer", "score", "accept", "reject"])


def summarise(
    trials: Sequence[OwnerTrials], teams: Sequence[TeamStream], places: pd.DataFrame, calibrated: bool
) -> pd.DataFrame:
    scored = [np.reshape([(one.owner == wearer, score) for wearer, score in one.scores], (-1, 2)) for one in trials]
    figures = {EER: resampled_share(lambda rows: equal_error_rate(rows[:, 0], rows[:, 1]), scored)}
    if calibrated:
        figures["Cllr, bits"] = resampled(lambda rows: likelihood_ratio_cost(rows[:, 0] == 1, rows[:, 1]), scored)
    for probe, rows in places.groupby("probe"):
        figures[f"rank-1 of a {probe}"] = _share(list(one.place == 1) for _, one in rows.groupby("subject"))
    figures |= _verification(trials) | _identification(teams) | _alone(trials)
    return pd.DataFrame([(name, *row) for name, row in figures.items()], columns=["figure", "value", "low", "high"])


def remarks(summary: pd.DataFrame) -> list[str]:
    """What a reader of the bare figures could miss."""
    figures, said = summary.set_index("figure"), []
    if figures.high[EER] >= 0.5:
        said.append("The equal error rate's interval reaches 0.5: these scores may be no better than chance.")
    if figures.value[OWNER_VERIFIED] < 0.05:
        said.append("Owners are hardly ever verified, so that impostors are not either shows nothing.")
    return said


def by_owner(trials: Sequence[OwnerTrials]) -> pd.DataFrame:
    """Those whose impostors passed most come first, and then those who were rejected most."""
    rows = [
        {
            "owner": one.owner,
            "can be verified": bool(np.isfinite(one.accept)),
            "eer": equal_error_rate([one.owner == wearer for wearer, _ in one.scores], [s for _, s in one.scores]),
            "time verified": _mean(_seconds(one.own, "verified", SETTLE_S)),
            "time rejected": _mean(_seconds(one.own, "rejected")),
            "impostors' time verified": _mean(_seconds([states for _, states in one.intruders], "verified")),
        }
        for one in trials
    ]
    return pd.DataFrame(rows).sort_values(["impostors' time verified", "time rejected", "eer"], ascending=False)


def by_impostor(trials: Sequence[OwnerTrials]) -> pd.DataFrame:
    """Worst first. A window passes if it scores above the live threshold."""
    scores = score_table(trials).query("owner != wearer").rename(columns={"wearer": "impostor"})
    table = (scores.score > scores.accept).groupby(scores.impostor).agg(["size", "mean"])
    table.columns = ["windows", "windows passed"]
    streams = pd.DataFrame(
        [(name, np.mean(states == "verified")) for one in trials for name, states in one.intruders],
        columns=["impostor", "verified"],
    ).groupby("impostor")["verified"]
    table["time verified"], table["time verified, worst owner"] = streams.mean(), streams.max()
    return table.sort_values(["time verified", "windows passed"], ascending=False).reset_index()


def _verification(trials: Sequence[OwnerTrials]) -> dict[str, _Figure]:
    own, intruders = [one.own for one in trials], [[states for _, states in one.intruders] for one in trials]
    lasted = [[max(np.flatnonzero(after == "verified") + 1, default=0) for after in one.takeovers] for one in trials]
    return {
        "impostor's time verified": _time(intruders, "verified"),
        "owner's time rejected": _time(own, "rejected"),
        OWNER_VERIFIED: _time(own, "verified", SETTLE_S),
        f"impostor's time rejected, after {SETTLE_S} s": _time(intruders, "rejected", SETTLE_S),
        "takeover: last verified second, median": _pooled(lasted, np.median),
        "takeover: last verified second, 90th percentile": _pooled(lasted, lambda rows: np.percentile(rows, 90)),
        "takeover: rejected within 60 s": _share([["rejected" in after[:60] for after in t.takeovers] for t in trials]),
    }


def _identification(teams: Sequence[TeamStream]) -> dict[str, _Figure]:
    members: dict[str, list[np.ndarray]] = defaultdict(list)
    outsiders: dict[str, list[np.ndarray]] = defaultdict(list)
    for stream in teams:
        (members if stream.is_member else outsiders)[stream.wearer].append(stream.states)
    return {
        "team: outsider's time under a member's name": _time(outsiders.values(), "misnamed"),
        "team: member's time under a wrong name": _time(members.values(), "misnamed"),
        "team: member's time rejected": _time(members.values(), "rejected"),
        f"team: member's time named, after {SETTLE_S} s": _time(members.values(), "named", SETTLE_S),
    }


def _alone(trials: Sequence[OwnerTrials]) -> dict[str, _Figure]:
    alarms = [[np.flatnonzero(after[:60] == "rejected") + 1 for after in one.alone_takeovers] for one in trials]
    onsets = [[up for s in one.alone for up in np.diff(s == "rejected") & (s[1:] == "rejected")] for one in trials]
    hourly, low, high = _pooled(onsets, lambda rows: 3600 * rows.mean())
    unseen = 3 * 3600 / max(sum(map(len, onsets)), 1)  # the rule of three, for a count
    delays = [[alarm[0] for alarm in one if len(alarm)] for one in alarms]
    return {
        "lone owner: changes of wearer caught within 60 s": _share([[len(a) > 0 for a in one] for one in alarms]),
        "lone owner: seconds to catch one, median": _pooled(delays, np.median),
        "lone owner: false alarms an hour": (hourly, low, float(np.maximum(high, hourly + unseen))),
    }


def _seconds(streams: Iterable[np.ndarray], state: str, start: int = 0) -> list[bool]:
    return [second == state for stream in streams for second in stream[start:]]


def _mean(values: list[bool]) -> float:
    return float(np.mean(values)) if values else np.nan


def _time(people: Iterable[list[np.ndarray]], state: str, start: int = 0) -> _Figure:
    return _share(_seconds(streams, state, start) for streams in people)


def _share(people: Iterable[list[bool]]) -> _Figure:
    return resampled_share(np.mean, [np.array(own, float) for own in people])


def _pooled(people: Iterable[list], statistic: Callable) -> _Figure:
    return resampled(statistic, [np.array(own, float) for own in people])
