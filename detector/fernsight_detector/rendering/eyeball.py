"""One eye as the light that reaches the camera: iris, pupil, lids, glints and what the cornea mirrors."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from fernsight_detector.pupil import Ellipse
from fernsight_detector.rendering.canvas import Canvas, View, blur, log_uniform, mix, ramp
from fernsight_detector.rendering.lids import Lids, draw_lids
from fernsight_detector.rendering.stroma import stretched, stroma

IRIS_TO_PIVOT = 1.7
_LEAST_VISIBLE_SHARE = 0.16
_FLATTEST_IRIS = 0.27


class Pose(NamedTuple):
    """Gaze in radians, the lids from 0 (closed) to 1, and the pupil's radius in iris radii."""

    yaw: float
    pitch: float
    openness: float
    pupil_radius: float


class Drawing(NamedTuple):
    """radiance: skin is about 1. pupil: None if it is hidden. clear_iris: where nothing lies over the cornea."""

    radiance: np.ndarray
    pupil: Ellipse | None
    limbus: Ellipse
    clear_iris: np.ndarray


def draw_eye(person: int, view: View, pose: Pose, iris: int | None = None) -> Drawing:
    """`person` seeds all that is not pose. `iris` seeds a pattern of its own, which any lids and lights can show."""
    rng, canvas = np.random.default_rng(person), Canvas(view)
    gaze = np.array([pose.yaw, pose.pitch])
    iris_centre = IRIS_TO_PIVOT * np.sin(gaze)
    lids = Lids(rng, iris_centre[1], pose.openness)
    iris_centre[1] += 0.8 * lids.arch

    tilt = gaze + np.array([rng.normal(0, 0.25), 0.7 * lids.arch])
    direction = tilt / (np.hypot(*tilt) + 1e-9)
    flattening = (1 - max(np.cos(np.hypot(*tilt)), _FLATTEST_IRIS)) * np.outer(direction, direction)
    iris_axes = np.eye(2) - flattening
    # The cornea refracts: the pupil looks rounder than the iris and shifted towards the gaze.
    pupil_axes = pose.pupil_radius * (np.eye(2) - 0.88 * flattening + rng.normal(0, 0.025, (2, 2)))
    pupil_centre = iris_centre + iris_axes @ (rng.normal(0, 0.055, 2) + rng.uniform(-0.2, 0.3) * tilt)

    eyeball, cornea, iris_shade = _sclera_and_iris(canvas, rng, iris_centre, iris_axes, pose.pupil_radius, iris is None)
    x, y = canvas.reach(pupil_centre, pupil_axes)
    if iris is not None:
        across, down = canvas.reach(iris_centre, iris_axes)
        eyeball *= np.exp(cornea * stretched(stroma(iris), x + 1j * y, across + 1j * down, pose.pupil_radius))
    softness = max(canvas.pixel, log_uniform(rng, 0.01, 0.1)) / pose.pupil_radius
    pupil = ramp(1 - np.sqrt(x * x + y * y) + rng.uniform(0, 0.025) * canvas.noise(rng, 0.2), softness)
    darkness = rng.uniform(0.03, 0.35) if rng.random() < 0.65 else rng.uniform(0.35, 0.78)
    eyeball = mix(eyeball, iris_shade * (darkness + rng.uniform(0, 0.05) * canvas.noise(rng, 0.8)), pupil)
    if rng.random() < 0.3:
        eyeball += iris_shade * cornea * _surroundings(canvas, rng, iris_centre)

    image, opening = draw_lids(canvas, rng, lids, eyeball)
    image += _glints(canvas, rng, iris_centre - 0.45 * np.sin(tilt), lids, opening)

    outline = _in_pixels(canvas, pupil_centre, pupil_axes)
    is_hidden = (pupil * opening).sum() < _LEAST_VISIBLE_SHARE * np.pi * outline.major * outline.minor / 4
    return Drawing(image, None if is_hidden else outline, _in_pixels(canvas, iris_centre, iris_axes), cornea * opening)


def _in_pixels(canvas: Canvas, centre: np.ndarray, axes: np.ndarray) -> Ellipse:
    directions, radii, _ = np.linalg.svd(canvas.axes @ axes)
    (x, y), (major, minor) = canvas.to_pixels(centre).tolist(), (2 * radii).tolist()
    return Ellipse(x, y, major, minor, float(np.degrees(np.arctan2(directions[1, 0], directions[0, 0])) % 180))


def _sclera_and_iris(
    canvas: Canvas, rng: Generator, centre: np.ndarray, axes: np.ndarray, pupil_radius: float, is_mottled: bool
) -> tuple[np.ndarray, np.ndarray, float]:
    """The eyeball's reflectance, the coverage of the cornea, and the iris's mean reflectance."""
    shade = log_uniform(rng, 0.18, 0.95) if rng.random() < 0.4 else rng.uniform(0.4, 0.9)
    sclera = max(rng.uniform(0.45, 1.25), shade * 1.05) * np.exp(
        rng.uniform(0.02, 0.1) * canvas.noise(rng, 0.6) - rng.uniform(0, 0.16) * np.minimum(canvas.x**2, 9)
    )
    radius, bearing = cv2.cartToPolar(*canvas.reach(centre, axes))
    fibres = rng.standard_normal((rng.integers(3, 9), rng.integers(20, 90)), np.float32)
    texture = cv2.remap(
        fibres,
        bearing * np.float32(fibres.shape[1] / (2 * np.pi)),
        radius * len(fibres),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_WRAP,
    )
    mottling = is_mottled * rng.uniform(0.01, 0.14) * texture
    iris = shade * (1 + mottling + is_mottled * rng.uniform(0, 0.1) * canvas.noise(rng, 0.7))
    collarette = pupil_radius + (1 - pupil_radius) * rng.uniform(0.15, 0.5)
    iris *= 1 + rng.uniform(-0.22, 0.25) * ramp(collarette - radius, rng.uniform(0.1, 0.4))
    iris *= 1 - rng.uniform(0, 0.45) * ramp(radius - 0.9, rng.uniform(0.15, 0.6))
    cornea = ramp(1 - radius, max(canvas.pixel, rng.uniform(0.04, 0.25)))
    return mix(sclera, iris, cornea), cornea, shade


def _surroundings(canvas: Canvas, rng: Generator, centre: np.ndarray) -> np.ndarray:
    """Windows, sky and trees, mirrored in the cornea."""
    x, y = canvas.reach(centre + rng.normal(0, 0.4, 2), np.diag(rng.uniform(0.15, 0.9, 2)))
    extent = ramp(1 - np.maximum(np.abs(x), np.abs(y)), rng.uniform(0.1, 0.8))
    pattern = ramp(canvas.noise(rng, log_uniform(rng, 0.08, 0.6)) + rng.uniform(-0.5, 1), rng.uniform(0.3, 2))
    return log_uniform(rng, 0.15, 1.8) * extent * pattern


def _glints(canvas: Canvas, rng: Generator, apex: np.ndarray, lids: Lids, opening: np.ndarray) -> np.ndarray:
    count = rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 4, 6, 8])
    bearings = rng.uniform(0, 2 * np.pi) + np.arange(count) * rng.uniform(0.5, 2 * np.pi / max(count, 1))
    ring = rng.uniform(0.05 if count < 4 else 0.18, 0.8) * np.stack([np.cos(bearings), np.sin(bearings)], 1)
    sizes = log_uniform(rng, 0.015, 0.15 if count < 3 else 0.05) * rng.uniform(0.7, 1.2, count)
    glints = canvas.spots(apex + rng.normal(0, 0.2, 2) + ring, sizes) * opening
    x = rng.uniform(-1, 1, rng.integers(0, 7)) * lids.half_width
    tears = np.stack([x, lids.lower(x) + rng.normal(0, 0.06, len(x))], 1)
    glints += rng.uniform(0, 0.2) * canvas.spots(tears, rng.uniform(0.005, 0.05, len(x)))
    halo = blur(glints, rng.uniform(0.04, 0.15) / canvas.pixel)
    return log_uniform(rng, 0.8, 10) * (glints + rng.uniform(0, 0.4) * halo)
