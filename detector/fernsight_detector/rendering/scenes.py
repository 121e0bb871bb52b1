"""Seeded still images for training, and clips of a moving eye for demonstrations and tests."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from fernsight_detector.pupil import LabelledImage
from fernsight_detector.rendering import camera
from fernsight_detector.rendering.canvas import Canvas, View, blur, log_uniform
from fernsight_detector.rendering.eyeball import IRIS_TO_PIVOT, Drawing, Pose, draw_eye

_ASPECTS = (1, 1, 1, 4 / 3, 4 / 3, 4 / 3, 3 / 4, 1.6, 0.62)


def render_eye(seed: int) -> LabelledImage:
    """A random eye through a random camera. About one in four has no visible pupil."""
    rng = np.random.default_rng([seed, 1])
    pose = _random_pose(rng)
    view = _random_view(rng, pose)
    return _photographed(draw_eye(seed, view, pose), view, pose, rng)


def render_iris(seed: int) -> tuple[np.ndarray, Drawing]:
    """As `render_eye`, but open and with an iris of its own, and with the truth about that iris."""
    rng = np.random.default_rng([seed, 4])
    pose = _random_pose(rng)._replace(openness=rng.uniform(0.5, 1.2), pupil_radius=log_uniform(rng, 0.17, 0.72))
    view = _random_view(rng, pose)
    drawing = draw_eye(seed, view, pose, iris=seed)
    gray, label = _photographed(drawing, view, pose, rng)
    return gray, drawing._replace(pupil=label)


def _photographed(drawing: Drawing, view: View, pose: Pose, rng: Generator) -> LabelledImage:
    radiance, label = drawing[:2]
    canvas = Canvas(view)
    if rng.random() < 0.15:
        radiance = camera.obstruct(radiance, canvas, rng)
    radiance = camera.light(radiance, canvas, rng)
    iris = IRIS_TO_PIVOT * np.sin([pose.yaw, pose.pitch])
    for _ in range(rng.choice(3, p=[0.7, 0.23, 0.07])):
        radiance = camera.reflect(radiance, canvas, rng, iris)
    if rng.random() < 0.14:
        radiance = camera.glare(radiance, canvas, rng, iris)
    if rng.random() < 0.015:  # no eye at all
        radiance, label = np.exp(rng.uniform(0, 0.6) * canvas.noise(rng, log_uniform(rng, 0.02, 3))), None
    return LabelledImage(camera.expose(radiance, 2 * pose.pupil_radius * view.iris_radius, rng), label)


def _random_view(rng: Generator, pose: Pose) -> View:
    iris_share = log_uniform(rng, 0.12, 0.45) if rng.random() < 0.78 else log_uniform(rng, 0.05, 0.12)
    side = np.clip(rng.uniform(22, 46) / iris_share, 96, 250)
    aspect = np.sqrt(rng.choice(_ASPECTS))
    width, height = round(side * aspect), round(side / aspect)
    x, y = np.clip(rng.normal(0.5, 0.15, 2), 0.05, 0.95) * (width, height)
    roll = rng.normal(0, 0.28) if rng.random() < 0.88 else rng.uniform(-np.pi / 2, np.pi / 2)
    roll += np.pi * rng.integers(2)
    # People aim the camera so that the pupil mostly stays in view.
    aim = 0.8 * iris_share * side * complex(pose.yaw, pose.pitch) * np.exp(1j * roll)
    return View(width, height, x - aim.real, y - aim.imag, float(iris_share * side), roll, np.exp(rng.normal(0, 0.07)))


def _random_pose(rng: Generator) -> Pose:
    openness = rng.choice(
        [rng.uniform(0.85, 1.15), rng.uniform(0.3, 0.8), rng.uniform(0, 0.3), 0], p=[0.52, 0.33, 0.06, 0.09]
    )
    yaw, pitch = np.clip(rng.normal(0, (0.35, 0.23)), -1, 1)
    return Pose(float(yaw), float(pitch), float(openness), log_uniform(rng, 0.18, 0.82))


def render_clip(
    seed: int,
    frames: int,
    size: tuple[int, int] = (192, 192),
    rate_hz: float = 120.0,
    reflections: range = range(0),
) -> Iterator[LabelledImage]:
    """An eye that fixates, makes saccades and blinks every 3 s. `size` is (width, height).

    On the frames in `reflections`, bright streaks drift across the pupil and break its outline.
    """
    rng = np.random.default_rng([seed, 2])
    view = View(*size, size[0] / 2, size[1] / 2, 0.2 * float(np.sqrt(size[0] * size[1])))
    canvas = Canvas(view)
    fixation_s, saccade_s, blink_every_s, blink_s = 0.45, 0.04, 3.0, 0.24
    targets = rng.uniform(-1, 1, (int(frames / rate_hz / fixation_s) + 2, 2)) * (0.3, 0.15)
    for frame in range(frames):
        time = frame / rate_hz
        fixation, since = divmod(time, fixation_s)
        start, end = targets[int(fixation) : int(fixation) + 2]
        yaw, pitch = start + (end - start) * np.clip((since - fixation_s) / saccade_s + 1, 0, 1)
        from_blink = abs(time % blink_every_s - blink_every_s + blink_s) / (blink_s / 2)
        openness = float(np.clip(2.5 * from_blink - 1.5, 0, 1))
        radiance, label = draw_eye(seed, view, Pose(yaw, pitch, openness, float(0.36 + 0.03 * np.sin(time))))[:2]
        if frame in reflections:
            streaks = np.sin(17 * (canvas.x + 0.5 * canvas.y) + 6 * time) > 0.25
            radiance += 0.3 * streaks * np.exp(-(canvas.x**2 + canvas.y**2) / 3)
        image = 190 * blur(radiance.astype(np.float32), 0.7) + rng.normal(0, 1.5, canvas.shape)
        yield LabelledImage(np.clip(image, 0, 255).astype(np.uint8), label)
