"""Measures each saccade, fixation, blink and second of a signal: one table for each, a row an event.

No measure depends on a calibration's offset or on the pupil's unit or gain. Unreliable samples count as unknown,
and whatever cannot be measured is NaN. A row depends on no sample more than `scorer.REACH_S` before its time, or
after it by more than a quarter of a second. Kernels take positions as x + iy, and the log of the pupil.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...recording import Recording, Span
from . import blinks, fixations, saccades, seconds

REVISION = 1
"""Raise it with any change to events, measures or embedding that alters a number. Populations are then stale."""


class Tables(NamedTuple):
    saccades: np.ndarray
    fixations: np.ndarray
    blinks: np.ndarray
    seconds: np.ndarray

    def within(self, span: Span) -> "Tables":
        return Tables(*(rows[slice(*rows[:, 0].searchsorted(span))] for rows in self))


COLUMNS = (saccades.COLUMNS, fixations.COLUMNS, blinks.COLUMNS, seconds.COLUMNS)
NAMES = tuple(
    f"{table}: {measure}" for table, own in zip(Tables._fields, COLUMNS, strict=True) for measure in own.measures
)

_FIXATION_CONDITIONS = [
    *(fixations.DRIFT_SPEED_X, fixations.DRIFT_SPEED_Y),
    *(fixations.NOISE_X[0], fixations.NOISE_Y[0], fixations.NOISE_X[1], fixations.NOISE_Y[1]),
]
_SECOND_CONDITIONS = [seconds.SWAY_POWER_X, seconds.SWAY_POWER_Y]
CONDITIONS = len(_FIXATION_CONDITIONS) + len(_SECOND_CONDITIONS) + 2


def measure(recording: Recording) -> Tables:
    gaze, events, rate_hz = recording.gaze, recording.events, recording.rate_hz
    z, pupil = gaze.x + 1j * gaze.y, np.log(gaze.pupil)
    z[~recording.measurable], pupil[~recording.measurable] = complex(np.nan, np.nan), np.nan
    return Tables(
        saccades.measure(gaze.t, z, pupil, events.runs, recording.saccades, rate_hz),
        fixations.measure(gaze.t, z, pupil, events.runs, rate_hz),
        blinks.measure(gaze.t, gaze.x, gaze.y, events.runs),
        seconds.measure(gaze.t, z, pupil, events.labels, recording.seconds, rate_hz),
    )


def conditions(recordings: Sequence[Tables]) -> np.ndarray:
    """(CONDITIONS,): measures that tell more of the device and the activity than of the person.

    In x and y: drift, noise and its slope within fixations, and the slow movement; then the saccades' size and the
    blinks' rate.
    """
    pooled = Tables(*(np.concatenate(parts) for parts in zip(*recordings, strict=True)))
    columns = (
        *pooled.fixations[:, _FIXATION_CONDITIONS].T,
        *pooled.seconds[:, _SECOND_CONDITIONS].T,
        pooled.saccades[:, saccades.AMPLITUDE],
    )
    medians = [np.median(known) if len(known := column[np.isfinite(column)]) else 0 for column in columns]
    return np.array([*medians, np.sqrt(pooled.seconds[:, seconds.BLINKS].sum() / max(len(pooled.seconds), 1))])
