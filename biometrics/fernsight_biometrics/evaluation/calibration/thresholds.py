"""From trials to thresholds. Each is the most lenient that keeps its error, in the worst situation, within a limit.

The limits are under what the product may show, and the situations harder, as a margin for other people and devices.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import delayed
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from ...decision.gaze_judge import EARNING_S
from ...decision.trust import PACE, Pace, Trust
from ...movement import cohort, handover, normalisation
from ...movement.handover import CONFIRMING_S
from ...movement.headsets import HeadsetModel, Study
from ...movement.shipped_population import HEADSET_RATES_HZ, SOURCES, study_at
from ...movement.whitening import PROBE_S
from ...scorer import Claims
from ..dataset import Entry, Runner, gaze_by_subject
from ..trials import STREAM_S
from .situations import ORDINARY, PLAINLY_ODD, situations
from .trials import LONG_S, LoneStream, Stream, run_trials

_MOST_VERIFIED, _MOST_VERIFIED_IF_SUBTLE, _MOST_REJECTED, _MOST_ALARMED = 0.025, 0.02, 0.02, 0.04
_LONGEST_TAKEOVER_S = 11
_DOUBT = 3.5  # about how far the thresholds lie apart, in the strangers' standard deviations
_PACES = tuple(Pace(*pace) for pace in product((0.035, 0.05, 0.065), (0.5, 1.0), (3, 6, 12)))
_COST_OF_A_STRANGER, _COST_IF_SUBTLE = 12, 2  # beside that of an owner who is not verified


class Trials(NamedTuple):
    """rate_hz, is_same_wearing: of each situation, by its name."""

    rate_hz: Mapping[str, float]
    is_same_wearing: Mapping[str, bool]
    streams: Sequence[Stream]
    lone: Sequence[LoneStream]


class Derived(NamedTuple):
    """thresholds: name, derived, in use. verified: the share of time, by situation (rows) and wearer or cohort."""

    thresholds: pd.DataFrame
    verified: pd.DataFrame


def gather_trials(sets: Mapping[str, Sequence[Entry]], runner: Runner) -> Trials:
    """Each set is tried with a headset model that was fitted on the others."""

    @cache
    def study(rate_hz: float, name: str) -> Study:
        return study_at(rate_hz, name, gaze_by_subject(sets[name]))

    @cache
    def model(rate_hz: float, without: str) -> HeadsetModel:
        return HeadsetModel.fit([study(rate_hz, name) for name in sets if name in SOURCES and name != without], rate_hz)

    every, calls = list(situations(sets)), []
    for one in runner.progress(every, "Fitting", len(every)):
        nearest = HEADSET_RATES_HZ[np.abs(np.log(np.array(HEADSET_RATES_HZ) / one.rate_hz)).argmin()]
        calls.append(delayed(run_trials)(one, every, model(nearest, one.source if one.source in SOURCES else "")))
    results = runner.run(calls, "Trying")
    return Trials(
        {one.name: one.rate_hz for one in every},
        {one.name: one.is_same_wearing for one in every},
        [stream for streams, _ in results for stream in streams],
        [stream for _, lone in results for stream in lone],
    )


def derive(trials: Trials) -> Derived:
    streams = _Streams(trials)
    table, ordinary = streams.table, streams.table.cohort.eq(ORDINARY)
    owners, strangers = table[table.is_owner], table[ordinary & ~table.is_owner]
    usual = np.quantile(streams.standing.oddness[ordinary], 0.7, axis=0).round(3).tolist()
    weights = _weights(streams, streams.standing.terms(usual))
    pace, bar, verified = _acceptance(streams, weights, usual)
    later = owners[~owners.is_same_wearing].groupby("situation")
    kept = round((later.cosine.mean() / later.steadiness.mean()).median(), 2)
    expected = np.array([cohort.usual_cosine(s.standing.steadiness[0], s.across, kept) for s in trials.streams])
    lowest = np.negative(_by_rate(trials, cohort.SLOW_AND_FAST_HZ, partial(streams.margin, np.zeros(len(table)))))
    in_one_wearing = streams.distance[table.is_owner & table.is_same_wearing]
    rows: dict[str, tuple[ArrayLike, ArrayLike]] = {
        "cohort.STRANGER_SPREAD": (strangers.groupby("situation").cosine.std().median(), cohort.STRANGER_SPREAD),
        "cohort.USUAL_ODDNESS": (usual, cohort.USUAL_ODDNESS),
        "cohort.BAR": (bar, cohort.BAR),
        "cohort.KEPT": (kept, cohort.KEPT),
        "cohort.MARGINS": (
            _by_rate(trials, cohort.SLOW_AND_FAST_HZ, partial(streams.margin, expected)),
            cohort.MARGINS,
        ),
        "cohort.LOWEST": (lowest, cohort.LOWEST),
        "normalisation.FURTHEST": (np.nanquantile(in_one_wearing, 0.999), normalisation.FURTHEST),
        "normalisation.LENGTH_GAIN": (
            np.log(owners.long_cosine.mean() / owners.cosine.mean()) / np.log(LONG_S / PROBE_S),
            normalisation.LENGTH_GAIN,
        ),
        "handover.ALARMS": (_by_rate(trials, handover.SLOW_AND_FAST_HZ, partial(_alarm, trials)), handover.ALARMS),
        "trust.PACE": (pace, PACE),
    }
    texts = [(name, *(", ".join(f"{v:.3g}" for v in np.ravel(one)) for one in both)) for name, both in rows.items()]
    return Derived(pd.DataFrame(texts, columns=["threshold", "derived", "in use"]), verified)


class _Streams:
    """All the streams at once. Trust takes each for a candidate, on a scale where its own bar is 0."""

    def __init__(self, trials: Trials) -> None:
        streams = trials.streams
        self.cosine, self.distance = np.array([s.cosine for s in streams]), np.array([s.distance for s in streams])
        self.standing = cohort.Standing(*map(np.concatenate, zip(*(s.standing for s in streams), strict=True)))
        self.table = pd.DataFrame(streams)[["situation", "cohort", "owner", "is_owner", "long_cosine"]].assign(
            cosine=np.nanmean(self.cosine, axis=1),
            steadiness=self.standing.steadiness,
            is_same_wearing=[trials.is_same_wearing[s.situation] for s in streams],
        )

    def verified(self, cosine: np.ndarray, bar: np.ndarray, pace: Pace) -> np.ndarray:
        """(streams, seconds)"""
        trust = Trust(Claims(True, True, 0.0, -_DOUBT, 1.0), len(cosine), pace)
        is_above = np.zeros(cosine.shape, bool)
        for second, scores in enumerate((cosine.T - bar) / cohort.STRANGER_SPREAD):
            if second >= PROBE_S:
                trust.add(np.where(np.isnan(scores), trust.level, scores))
                is_above[:, second] = (trust.level > 0) & (second >= EARNING_S)
        return is_above

    def takeover_s(self, bar: np.ndarray, pace: Pace) -> float:
        """The median last verified second, in the slowest situation where many owners were verified before it."""
        ordinary = self.table[self.table.cohort == ORDINARY].reset_index()
        firsts = ordinary[ordinary.is_owner].drop_duplicates(["situation", "owner"])
        pairs = firsts.merge(ordinary[~ordinary.is_owner], on=["situation", "owner"])
        before, after = self.cosine[pairs.index_x, : STREAM_S // 2], self.cosine[pairs.index_y]
        share = np.arange(1, PROBE_S + 1) / PROBE_S  # of the window, the stranger's
        after[:, :PROBE_S] = before[:, -1:] * (1 - share) + after[:, PROBE_S : PROBE_S + 1] * share
        states = self.verified(np.hstack([before, after]), bar[pairs.index_x], pace)[:, STREAM_S // 2 - 1 :]
        last = pairs.assign(last=(states * np.arange(states.shape[1])).max(axis=1))[states[:, 0]].groupby("situation")
        return float(last["last"].median()[last.size() >= last.size().max() / 4].max()) + 1  # a second of look-ahead

    def margin(self, expected: np.ndarray, situation: str) -> float:
        """How far under each stream's expected cosine rejection must begin."""
        chosen = self.table.is_owner & self.table.situation.eq(situation)
        scores = (self.cosine[chosen].T - expected[chosen]) / cohort.STRANGER_SPREAD

        def is_safe(margin: float) -> bool:
            trust, rejected = Trust(Claims(True, True, _DOUBT, 0.0, 1.0), scores.shape[1]), 0
            for second in scores[PROBE_S:] + margin / cohort.STRANGER_SPREAD:
                trust.add(np.where(np.isnan(second), trust.level, second))
                rejected += int(trust.rejected.sum())
            return rejected <= _MOST_REJECTED * scores.size

        return _least(np.arange(0, 0.5, 0.005), is_safe)


def _weights(streams: _Streams, terms: np.ndarray) -> list[float]:
    """A logistic regression parts owners with ordinary colleagues from strangers with any. Its border is the bar."""
    table = streams.table
    cost = np.where(table.cohort.isin([ORDINARY, *PLAINLY_ODD]), _COST_OF_A_STRANGER, _COST_IF_SUBTLE)
    sizes = table.groupby(["situation", "cohort", "is_owner"]).cosine.transform("size").clip(lower=25)
    model = LogisticRegression(C=1e6, solver="newton-cholesky")
    model.fit(np.column_stack([table.cosine, terms[:, 1:]]), table.is_owner, np.where(table.is_owner, 1, cost) / sizes)
    return np.maximum(-model.coef_[0, 1:] / model.coef_[0, 0], 0).round(2).tolist()


def _acceptance(streams: _Streams, weights: list[float], usual: list[float]) -> tuple[Pace, list[float], pd.DataFrame]:
    """Of the paces that end a takeover in time, the one that verifies owners most, with its lowest safe bar."""
    table, counts = streams.table, streams.standing.is_mistakable([0, *weights], usual)

    def bar(constant: float) -> np.ndarray:
        return streams.standing.bar([constant, *weights], usual)

    def shares(constant: float, pace: Pace) -> pd.DataFrame:
        verified = streams.verified(streams.cosine, bar(constant), pace).mean(axis=1) * counts
        named = table.assign(verified=verified, cohort=table.cohort.where(~table.is_owner, "owner"))
        return named.pivot_table("verified", "situation", "cohort", sort=False)

    def is_safe(found: pd.DataFrame) -> bool:
        plain = found.columns.intersection([ORDINARY, *PLAINLY_ODD])
        subtle = found.drop(columns=[*plain, "owner"])
        # One lookalike among a small set's twenty strangers is 4%, so one case in twenty-five may exceed the limit.
        is_rare = np.nanquantile(found[plain], 0.96) <= _MOST_VERIFIED and found[ORDINARY].max() <= _MOST_VERIFIED
        return bool(is_rare and np.nanmean(subtle) <= _MOST_VERIFIED_IF_SUBTLE)

    def outcome(pace: Pace) -> tuple[tuple[bool, float], Pace, list[float], pd.DataFrame]:
        constant = _least(np.arange(0, 0.5, 0.005), lambda constant: is_safe(shares(constant, pace)))
        is_prompt, found = streams.takeover_s(bar(constant), pace) <= _LONGEST_TAKEOVER_S, shares(constant, pace)
        return (is_prompt, found.owner.mean()), pace, [constant, *weights], found

    return max(map(outcome, _PACES), key=lambda one: one[0])[1:]


def _alarm(trials: Trials, situation: str) -> float:
    """Of the seconds at which the detector can tell, for it is they that fill a long stream."""
    streams = (stream.departure[stream.departure != 0] for stream in trials.lone if stream.situation == situation)
    held = [sliding_window_view(one, CONFIRMING_S).min(axis=1) for one in streams if len(one) >= CONFIRMING_S]
    return float(np.quantile(np.concatenate(held), 1 - _MOST_ALARMED)) if held else 0.0


def _by_rate(trials: Trials, rates_hz: Sequence[float], needed: Callable[[str], float]) -> list[float]:
    """The most that any situation needs, among the slow signals and among the fast ones."""
    tried = {stream.situation for stream in trials.streams}
    groups = (
        [name for name in tried if (trials.rate_hz[name] < np.mean(rates_hz)) == is_slow] for is_slow in (True, False)
    )
    return [max(map(needed, names), default=np.nan) for names in groups]


def _least(values: Iterable[float], is_safe: Callable[[float], bool]) -> float:
    """By bisection; the last value if none is safe."""
    rising = list(values)
    return float(rising[min(bisect_left(rising, True, key=is_safe), len(rising) - 1)])
