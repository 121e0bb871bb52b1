"""The rescue mark in the rows of Player's tables."""

from typing import Any, Dict, Mapping

_PUPIL_SIZES = ("diameter", "diameter_3d", "circle_3d_radius", "ellipse_axis_a", "ellipse_axis_b")


def mark_pupil_row(row: Dict[str, Any], datum: Mapping[str, Any]) -> Dict[str, Any]:
    rescued = bool(datum.get("rescued", False))
    estimated = rescued and not datum.get("diameter_measured", False)
    return {**row, **dict.fromkeys(_PUPIL_SIZES if estimated else ()), "rescued": int(rescued)}


def mark_gaze_row(row: Dict[str, Any], datum: Mapping[str, Any]) -> Dict[str, Any]:
    eyes = datum.get("base_data", None) or ()
    return {**row, "rescued": int(any(eye.get("rescued", False) for eye in eyes))}
