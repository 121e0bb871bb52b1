"""The enrolments, probes and odd cohorts that the thresholds must hold in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...gaze import Gaze
from ...movement.alterations import as_headset, filtered, noisier, recalibrated
from ...movement.shipped_population import LAB, SOURCES, WALKING
from ..dataset import ENROLMENT_S, Entry, by_subject

DRIVING, COOKING = "dreyeve", "gtea-cooking"
SETS = (*SOURCES, DRIVING, COOKING)
ORDINARY = "ordinary"
PLAINLY_ODD = ("noisier", "smoothed", "other activity", "other device")
_MOST_PEOPLE = 26

Wearings = list[list[Gaze]]
_Split = Callable[[list[Entry]], tuple[Wearings, list[Gaze]]]


class Situation(NamedTuple):
    """For each person, what they enrol on and are probed with. elsewhere: their enrolment at another activity."""

    name: str
    source: str
    is_same_wearing: bool
    enrolments: list[Wearings]
    probes: list[list[Gaze]]
    elsewhere: list[Wearings]

    @property
    def rate_hz(self) -> float:
        return float(np.median([wearings[0][0].rate_hz for wearings in self.enrolments]))


def situations(sets: Mapping[str, Sequence[Entry]]) -> Iterator[Situation]:
    """Of those of SETS that are there."""
    rng = np.random.default_rng(0)

    def each(name: str, source: str, split: _Split, other: _Split | None = None, hz: float = 0) -> Iterator[Situation]:
        people = list(by_subject(sets.get(source, ())).values())[:_MOST_PEOPLE]
        if hz:
            people = [
                [e._replace(gaze=as_headset(e.gaze, hz, rng) if source == LAB else e.gaze.thinned(hz)) for e in own]
                for own in people
            ]
        people = [own for own in people if all(split(own)) and (other is None or other(own)[0])]
        if people:
            enrolments, probes = zip(*map(split, people), strict=True)
            elsewhere = [other(own)[0] for own in people] if other else []
            name = f"{source}, {name}" + f", at {hz:g} Hz" * bool(hz)
            yield Situation(name, source, split is _cut or source == WALKING, [*enrolments], [*probes], elsewhere)

    for source in "core-fpfn", "core-hmr", DRIVING, COOKING:
        yield from each("same wearing", source, _cut)
    yield from each("same wearing", "core-fpfn", _cut, hz=64)
    for source in "core-slippage", DRIVING, COOKING:
        yield from each("first wearing enrolled", source, _sessions(slice(1)))
    for source in "core-slippage", DRIVING:
        yield from each("last wearing enrolled", source, _sessions(slice(-1, None)))
    yield from each("three wearings enrolled", DRIVING, _sessions(slice(3)))
    yield from each("first wearing enrolled", "core-slippage", _sessions(slice(1)), hz=30)
    yield from each("other route", WALKING, _tasks("out", "back"), _tasks("shop", "back"))
    yield from each("other activity", WALKING, _tasks("shop", "out"), hz=30)
    yield from each("later", LAB, _sessions(slice(1)), hz=120)
    for task, other, rates_hz in ("RAN", "TEX", (120, 30)), ("TEX", "RAN", (90, 60)):
        for hz in rates_hz:
            yield from each(f"later, {task}", LAB, _tasks(task, task), _tasks(other, task), hz)
            yield from each(f"{task}, then {other}", LAB, _tasks(task, other), hz=hz)


def cohorts(situation: Situation, others: Sequence[Situation]) -> Iterator[tuple[str, list[Wearings]]]:
    """Each kind of cohort, with the enrolment of the situation's people in it."""
    rng, people = np.random.default_rng(0), situation.enrolments[:10]
    changes: dict[str, Callable[[Gaze], Gaze]] = {
        "noisier": lambda gaze: noisier(gaze, 0.15, rng),
        "a little noisier": lambda gaze: noisier(gaze, 0.05, rng),
        "smoothed": lambda gaze: filtered(gaze, 0.2),
        "other gain": lambda gaze: recalibrated(gaze, 1.35 * np.eye(2)),
        "mirrored": lambda gaze: recalibrated(gaze, np.diag([-1, 1])),
    }
    odd = {
        kind: [[[change(gaze) for gaze in wearing] for wearing in own] for own in people]
        for kind, change in changes.items()
    }
    odd["each odd in its own way"] = [odd[list(changes)[i // 2 % len(changes)]][i] for i in range(len(people))]
    if situation.elsewhere:
        odd["other activity"] = situation.elsewhere
    devices = [
        other for other in others if other.source != situation.source and other.rate_hz > situation.rate_hz / 1.2
    ]
    if devices:
        device = min(devices, key=lambda other: other.rate_hz)
        odd["other device"] = [
            [[gaze.thinned(situation.rate_hz) for gaze in wearing] for wearing in own] for own in device.enrolments
        ]
    for kind in {"noisier", "other activity"} & odd.keys():
        odd[f"half {kind}"] = [odd[kind][i] if i % 4 < 2 else own for i, own in enumerate(people)]
    yield ORDINARY, situation.enrolments
    yield from sorted(odd.items())


def _cut(own: list[Entry]) -> tuple[Wearings, list[Gaze]]:
    gaze = own[0].gaze
    return [[gaze.between(-np.inf, gaze.t[0] + ENROLMENT_S)]], [gaze.between(gaze.t[0] + ENROLMENT_S, np.inf)]


def _sessions(enrolled: slice) -> _Split:
    def split(own: list[Entry]) -> tuple[Wearings, list[Gaze]]:
        sessions = sorted({entry.session for entry in own})[enrolled]
        wearings = [[entry.gaze for entry in own if entry.session == session] for session in sessions]
        return wearings, [entry.gaze for entry in own if entry.session not in sessions]

    return split


def _tasks(enrolled: str, probed: str) -> _Split:
    """The first recording of one task, and the last of another."""

    def split(own: list[Entry]) -> tuple[Wearings, list[Gaze]]:
        first, last = ([e.gaze for e in own if e.task == task] for task in (enrolled, probed))
        return [first[:1]] if first else [], last[-1:]

    return split
