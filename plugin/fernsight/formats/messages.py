"""Pupil's gaze messages, reduced to the few numbers that Fernsight uses."""

from math import nan
from typing import Annotated, Literal, NamedTuple

import msgspec

MAX_MESSAGE_BYTES = 16_384
NESTED_DATUM = 13  # the msgpack extension type in which Player wraps a datum inside another
MALFORMED = (msgspec.DecodeError, ValueError, RecursionError)

# The bounds also refuse NaN and infinities.
Seconds = Annotated[float, msgspec.Meta(gt=-1e11, lt=1e11)]


class Reading(NamedTuple):
    """One gaze datum. 3D gaze is a vector in camera space; 2D gaze is `norm_pos`, with z NaN."""

    timestamp: float
    confidence: float
    x: float
    y: float
    z: float
    frame0: float  # the timestamp of eye 0's camera frame; NaN if that eye had no part in it
    frame1: float
    pupil: float  # the mean diameter: mm for 3D gaze, pixels for 2D gaze
    rescued: bool


class _PupilDatum(msgspec.Struct, gc=False):
    id: Literal[0, 1] = 0
    timestamp: float | None = None
    diameter: float | None = None
    diameter_3d: float | None = None
    rescued: bool = False


class _GazeDatum(msgspec.Struct, gc=False):
    timestamp: Seconds
    confidence: float
    norm_pos: tuple[float, float] | None = None
    gaze_point_3d: tuple[float, float, float] | None = None
    base_data: Annotated[list[_PupilDatum | msgspec.msgpack.Ext], msgspec.Meta(max_length=2)] = []


class _Confident(msgspec.Struct, gc=False):
    confidence: float


# Typed decoding skips the keys that are not named above, which are most of a message.
_decode_gaze = msgspec.msgpack.Decoder(_GazeDatum).decode
_decode_pupil = msgspec.msgpack.Decoder(_PupilDatum).decode
_decode_confidence = msgspec.msgpack.Decoder(_Confident).decode


def read_confidence(payload: bytes) -> float:
    """Of a `pupil.*` message; 0 if it is malformed or too large."""
    try:
        return _decode_confidence(payload).confidence if len(payload) <= MAX_MESSAGE_BYTES else 0.0
    except MALFORMED:
        return 0.0


def read_gaze_message(payload: bytes) -> Reading | None:
    """The reading in the msgpack frame of a `gaze.*` message; None if it is malformed or too large."""
    if len(payload) > MAX_MESSAGE_BYTES:
        return None
    try:
        gaze = _decode_gaze(payload)
        eyes = [eye if isinstance(eye, _PupilDatum) else _decode_pupil(eye.data) for eye in gaze.base_data]
    except MALFORMED:
        return None
    if gaze.gaze_point_3d is not None:
        x, y, z = gaze.gaze_point_3d
        if z != z:  # a failed 3D mapping must not pass for 2D gaze
            x, z = nan, 0.0
    elif gaze.norm_pos is not None:
        (x, y), z = gaze.norm_pos, nan
    else:
        return None
    frames = [nan, nan]
    diameters, rescued = 0.0, False
    for eye in eyes:
        frames[eye.id] = gaze.timestamp if eye.timestamp is None else eye.timestamp
        diameter = eye.diameter if gaze.gaze_point_3d is None else eye.diameter_3d
        diameters += diameter if diameter is not None and diameter > 0 else nan
        rescued = rescued or eye.rescued
    pupil = diameters / len(eyes) if eyes else nan
    return Reading(gaze.timestamp, gaze.confidence, x, y, z, frames[0], frames[1], pupil, rescued)
