"""The lids and the face around them. Reflectances are relative to skin."""

import numpy as np
from numpy.random import Generator

from fernsight_detector.rendering.canvas import Canvas, log_uniform, mix, ramp


class Lids:
    """One person's lid margins, as curves y(x), following an iris at height `iris_y`."""

    def __init__(self, rng: Generator, iris_y: float, openness: float) -> None:
        self.openness = openness
        self.half_width = rng.uniform(1.7, 2.8)
        self._skew = rng.uniform(-0.35, 0.35)
        arch = rng.uniform(-0.75, 0.35)  # a camera below the eye sees both lids arched upwards
        lower = rng.uniform(0.55, 1.25) + 0.35 * iris_y
        upper = min(-rng.uniform(0.5, 1.3) + 0.7 * iris_y, lower - 0.5)
        lower -= (1 - openness) * rng.uniform(0, 0.5)
        self.arch, self._lower, self._upper = arch, lower + arch, lower + (upper - lower) * openness + arch

    def _bow(self, x: np.ndarray) -> np.ndarray:
        along = np.clip(x / self.half_width, -1.15, 1.15)
        return (1 - along * along) * (1 + self._skew * along)

    def upper(self, x: np.ndarray) -> np.ndarray:
        return float(self._upper) * self._bow(x)

    def lower(self, x: np.ndarray) -> np.ndarray:
        return float(self._lower) * self._bow(x)

    def folds(self, rng: Generator, heights: np.ndarray) -> np.ndarray:
        """Curves that run alongside the lids, at the given heights."""
        spans = np.sort(rng.uniform(0.3, 1.3, (len(heights), 2))) * (-1, 1) * rng.choice([-1, 1])
        x = np.linspace(spans[:, 0], spans[:, 1], 12, axis=1) * self.half_width
        bow = 1 - (x / self.half_width) ** 2
        return np.stack([x, heights[:, None] * (0.45 + 0.55 * bow) + self.arch * bow], axis=-1)


def draw_skin(canvas: Canvas, rng: Generator, lids: Lids) -> np.ndarray:
    """Skin with its folds, brow and blemishes: all that may be mistaken for a pupil."""
    skin = np.exp(
        rng.uniform(0.03, 0.16) * canvas.noise(rng, rng.uniform(0.8, 2))
        + rng.uniform(0, 0.05) * canvas.noise(rng, log_uniform(rng, 0.05, 0.3))
    )
    crease = lids.folds(rng, -rng.uniform(1.2, 2.2, rng.integers(1, 3)))
    skin *= 1 - rng.uniform(0, 0.7) * canvas.strokes(crease, rng.uniform(0.03, 0.16), rng.uniform(0.02, 0.12))
    wrinkles = lids.folds(rng, rng.uniform(-2.2, 2.8, rng.integers(1, 9)))
    skin *= 1 - rng.uniform(0, 0.3) * canvas.strokes(wrinkles, rng.uniform(0.02, 0.07), 0.04)
    if rng.random() < 0.7:
        x = rng.uniform(-3.5, 3.5, 260)
        y = -rng.uniform(2.4, 4) + 0.07 * x * x + rng.normal(0, rng.uniform(0.15, 0.4), 260)
        roots, lean = np.stack([x, y], 1), rng.normal((rng.choice([-0.5, 0.5]), -0.15), 0.15, (260, 2))
        hairs = canvas.strokes(np.stack([roots, roots + lean], 1), rng.uniform(0.02, 0.08), rng.uniform(0, 0.12))
        skin *= 1 - rng.uniform(0.2, 0.9) * hairs
    if rng.random() < 0.35:
        count = rng.integers(1, 8)
        moles = canvas.spots(rng.normal(0, 2.5, (count, 2)), rng.uniform(0.02, 0.14, count))
        skin *= 1 - rng.uniform(0.1, 0.6) * moles
    for _ in range(rng.integers(0, 3)):  # a nostril, the shadow of the nose, a gap in the headset
        bearing = rng.uniform(0, 2 * np.pi)
        centre = rng.uniform(3.3, 8) * np.array([np.cos(bearing), np.sin(bearing)])
        x, y = canvas.reach(centre, np.diag(rng.uniform(0.3, 1.3, 2)) + rng.normal(0, 0.1, (2, 2)) * (1 - np.eye(2)))
        edge = 1 - np.sqrt(x * x + y * y) + 0.25 * canvas.noise(rng, 0.8)
        skin *= 1 - rng.uniform(0.3, 0.95) * ramp(edge, rng.uniform(0.3, 1.5))
    return skin


def draw_lids(canvas: Canvas, rng: Generator, lids: Lids, eyeball: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Covers the eyeball with lids, make-up and lashes. Returns the image and how much of the eyeball shows."""
    below_upper, above_lower = canvas.y - lids.upper(canvas.x), lids.lower(canvas.x) - canvas.y
    within_corners = ramp(lids.half_width - np.abs(canvas.x), 0.3)
    softness = max(canvas.pixel, log_uniform(rng, 0.02, 0.2))
    opening = ramp(np.minimum(below_upper, above_lower) - softness / 2, softness) * within_corners
    made_up = rng.random() < 0.33

    skin = draw_skin(canvas, rng, lids)
    socket = ramp(np.minimum(below_upper, above_lower) + 0.3, rng.uniform(0.6, 2.5))
    socket *= ramp(lids.half_width + 0.3 - np.abs(canvas.x), 1.2)
    skin *= 1 - rng.uniform(-0.1, 0.65 if made_up else 0.35) * socket
    rim = rng.uniform(0.05, 0.22)
    skin *= 1 + rng.uniform(-0.1, 0.3) * ramp(rim / 2 - np.abs(above_lower + rim / 2), 0.08) * within_corners
    eyeball = eyeball * (1 - rng.uniform(0, 0.6) * ramp(0.1 - below_upper, rng.uniform(0.3, 1.2)))
    eyeball *= 1 - rng.uniform(0, 0.4) * ramp(0.03 - above_lower, 0.15)
    image = mix(skin, eyeball, opening)

    ink = rng.uniform(0.02, 0.25) if made_up else rng.uniform(0.15, 0.9)
    uneven = 1 + rng.uniform(0.1, 0.7) * canvas.noise(rng, log_uniform(rng, 0.1, 0.6))
    width = rng.uniform(0.05, 0.22) if made_up else rng.uniform(0.02, 0.12)
    liner = ramp(width * uneven - np.abs(below_upper + width * 0.7), rng.uniform(0.06, 0.25))
    if made_up and rng.random() < 0.5:
        liner = np.maximum(liner, ramp(width * uneven / 2 - np.abs(above_lower + rim), 0.1))
    liner *= within_corners * rng.uniform(0.3, 1)
    image, opening = mix(image, ink, liner), opening * (1 - liner)

    # Upper lashes point up on an open eye and sweep down over it as it closes.
    droop = rng.uniform(-1, 0.45) + (1 - lids.openness) * rng.uniform(0, 1.6)
    thickness = rng.uniform(0.025, 0.11) if made_up else rng.uniform(0.012, 0.04)
    upper = _lashes(rng, lids, int(log_uniform(rng, 20, 140)), rng.uniform(0.3, 1.1), min(droop, 1), clumped=made_up)
    upper[..., 1] += lids.upper(upper[:, :1, 0]) - 0.05
    lower = _lashes(rng, lids, int(rng.integers(5, 50)), rng.uniform(0.15, 0.6), rng.uniform(-0.3, 1.2), made_up)
    lower[..., 1] += lids.lower(lower[:, :1, 0]) + rim
    lashes = np.concatenate([upper, lower])
    defocus, opacity = log_uniform(rng, 0.004, 0.06), rng.uniform(0.5, 1)
    roots = opacity * canvas.strokes(lashes[:, :3], thickness, defocus)
    image, opening = mix(image, ink, roots), opening * (1 - roots)
    lit_tips = rng.random() < 0.18
    tips = canvas.strokes(lashes[:, 2:], thickness * 0.6, defocus)
    return mix(image, rng.uniform(0.6, 1.3) if lit_tips else ink, opacity * 0.8 * tips), opening


def _lashes(rng: Generator, lids: Lids, count: int, length: float, droop: float, clumped: bool) -> np.ndarray:
    """Curves shaped (count, 5, 2) that start on y = 0."""
    x = rng.uniform(-0.95, 0.95, count) * lids.half_width
    fan = rng.normal(0, 0.35) + rng.uniform(0.1, 0.4) * x + rng.normal(0, 0.15, count)
    if clumped:
        spacing = rng.uniform(0.15, 0.45)
        fan += (np.round(x / spacing) * spacing - x) / length * rng.uniform(0.6, 1.5)
    along = np.linspace(0, 1, 5) * length * rng.uniform(0.5, 1.1, (count, 1))
    curl = rng.uniform(0, 0.9) * (along / length - 1)
    rise = droop + rng.normal(0, 0.15, (count, 1)) - curl
    return np.stack([x[:, None] + fan[:, None] * along, rise * along + rng.normal(0, 0.03, (count, 1))], axis=-1)
