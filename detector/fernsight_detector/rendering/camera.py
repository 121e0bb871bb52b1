"""All that lies between an eye and its image: lighting, glasses, the lens and the sensor."""

import cv2
import numpy as np
from numpy.random import Generator

from fernsight_detector.rendering.canvas import Canvas, blur, log_uniform, mix, ramp


def light(radiance: np.ndarray, canvas: Canvas, rng: Generator) -> np.ndarray:
    """Uneven lighting, and the dark corners of a small lens."""
    frame = np.sqrt(radiance.size) * canvas.pixel
    unevenness = rng.uniform(0, 0.45) * canvas.noise(rng, frame * rng.uniform(0.4, 1))
    rows, columns = (np.linspace(-1, 1, n, dtype=np.float32) + rng.normal(0, 0.25) for n in canvas.shape)
    from_axis = rows[:, None] ** 2 + columns**2
    lit = radiance * np.exp(unevenness - log_uniform(rng, 0.03, 0.9) * from_axis)
    if rng.random() < 0.08:
        lit *= 1 - 0.95 * ramp(from_axis - rng.uniform(1, 2), rng.uniform(0.05, 0.6))
    return lit


def obstruct(radiance: np.ndarray, canvas: Canvas, rng: Generator) -> np.ndarray:
    """The rim of a pair of glasses, or strands of hair, across the frame."""
    if rng.random() < 0.5:
        curves, thickness = _arcs(rng, rng.normal(0, 2.5, 2), 1, spread=0.0, fan=0.0), rng.uniform(0.15, 0.8)
    else:
        curves = _arcs(rng, rng.normal(0, 0.8, 2), int(rng.integers(1, 8)), spread=0.6, fan=0.3)
        thickness = rng.uniform(0.02, 0.07)
    cover = canvas.strokes(curves, thickness, log_uniform(rng, 0.01, 0.15))
    return mix(radiance, log_uniform(rng, 0.02, 1.3), cover)


def _arcs(rng: Generator, through: np.ndarray, count: int, spread: float, fan: float) -> np.ndarray:
    """Long, gently bent curves that pass within about `spread` of a point, `fan` radians apart."""
    along = np.linspace(-9, 9, 24)
    bearings = rng.uniform(0, 2 * np.pi) + rng.normal(0, fan, (count, 1))
    arcs = (along + 1j * (rng.normal(0, spread, (count, 1)) + rng.uniform(0, 0.12) * along**2)) * np.exp(1j * bearings)
    return np.stack([arcs.real, arcs.imag], axis=-1) + through


def reflect(radiance: np.ndarray, canvas: Canvas, rng: Generator, near: np.ndarray) -> np.ndarray:
    """Reflections on glasses around `near` (eye coordinates): the lamp itself, streaks, or a patterned veil."""
    if rng.random() < 0.3:
        count = rng.integers(1, 4)
        lamps = canvas.spots(near + rng.normal(0, 0.9, (count, 2)), rng.uniform(0.06, 0.35, count))
        glow = blur(lamps, rng.uniform(0.1, 0.3) / canvas.pixel)
        return radiance + log_uniform(rng, 0.5, 6) * (blur(lamps, 0.03 / canvas.pixel) + rng.uniform(0, 0.5) * glow)
    if rng.random() < 0.25:
        streaks = _arcs(rng, near + rng.normal(0, 0.35, 2), int(rng.integers(1, 4)), spread=0.3, fan=1.0)
        return radiance + log_uniform(rng, 0.25, 2) * canvas.strokes(streaks, log_uniform(rng, 0.03, 0.25), 0.025)
    bearing = rng.uniform(0, np.pi)
    turn = np.array([[np.cos(bearing), -np.sin(bearing)], [np.sin(bearing), np.cos(bearing)]])
    sides = np.diag([log_uniform(rng, 0.15, 3), log_uniform(rng, 0.6, 5)])
    x, y = canvas.reach(near + rng.normal(0, 0.9, 2), turn @ sides)
    extent = ramp(1 - np.maximum(np.abs(x), np.abs(y)), log_uniform(rng, 0.03, 1))
    if rng.random() < 0.25:
        pattern = np.sin(x * rng.uniform(3, 14)) + rng.uniform(-0.3, 0.8)
    else:
        pattern = canvas.noise(rng, log_uniform(rng, 0.12, 2)) + rng.uniform(-0.5, 1.5)
    return radiance + log_uniform(rng, 0.1, 1.2) * extent * ramp(pattern, log_uniform(rng, 0.2, 3))


def glare(radiance: np.ndarray, canvas: Canvas, rng: Generator, near: np.ndarray) -> np.ndarray:
    """Stray light around `near` (eye coordinates), which can leave the pupil brighter than the skin further out."""
    x, y = canvas.reach(near + rng.normal(0, 0.9, 2), np.diag([log_uniform(rng, 1.2, 5), log_uniform(rng, 1.2, 5)]))
    cover = rng.uniform(0.25, 0.75) * np.exp(-((x * x + y * y) ** rng.uniform(1, 2)))
    strength = log_uniform(rng, 1, 4)
    return mix(radiance, strength, cover) / strength**0.8  # the exposure follows


def expose(radiance: np.ndarray, pupil_px: float, rng: Generator) -> np.ndarray:
    """The uint8 image of a random camera."""
    image = blur(radiance.astype(np.float32), max(pupil_px * log_uniform(rng, 0.008, 0.14), 0.45))
    if rng.random() < 0.12:
        smear = np.zeros((15, 15), np.float32)
        dx, dy = np.clip(rng.normal(0, 0.1 * pupil_px, 2), -7, 7).astype(int).tolist()
        cv2.line(smear, (7 - dx, 7 - dy), (7 + dx, 7 + dy), 1)
        image = cv2.filter2D(image, -1, smear / smear.sum())
    skin_level = log_uniform(rng, 0.08, 0.5) if rng.random() < 0.3 else rng.uniform(0.35, 1.1)
    image = np.clip(image * skin_level, 1e-4, 1) ** np.float32(log_uniform(rng, 0.6, 1.3))
    haze = rng.uniform(0.1, 0.55) * min(skin_level * 1.5, 1) if rng.random() < 0.3 else rng.uniform(-0.02, 0.06)
    image = 255 * (haze + (1 - haze) * image) * (1 if rng.random() < 0.85 else rng.uniform(0.6, 1))
    noise = rng.standard_normal(image.shape, np.float32) * (log_uniform(rng, 0.5, 8) * skin_level**0.6 * (1 - haze))
    image += blur(noise, rng.uniform(0, 1))
    if rng.random() < 0.15:
        image += rng.uniform(0.3, 1.2) * (image - blur(image, 1.5))
    if rng.random() < 0.12:  # digitisers and croppers leave bars along the border
        for turns in np.flatnonzero(rng.random(4) < 0.5).tolist():
            np.rot90(image, turns)[: int(log_uniform(rng, 1, 12))] *= rng.uniform(0, 0.7)
    gray = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        _, jpeg = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return gray
