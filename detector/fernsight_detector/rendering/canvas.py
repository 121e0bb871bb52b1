"""Drawing in eye coordinates: origin between the lids, y towards the cheek, in iris radii."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

_SUBPIXEL_BITS = 4


class View(NamedTuple):
    """How the camera frames the eye. Lengths in pixels, `roll` in radians."""

    width: int
    height: int
    x: float
    y: float
    iris_radius: float
    roll: float = 0.0
    stretch: float = 1.0


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma > 0.3 else image


def ramp(distance: np.ndarray, width: float) -> np.ndarray:
    """0 well below zero and 1 well above: the coverage of a soft edge."""
    return np.clip(distance * np.float32(1 / width) + np.float32(0.5), 0, 1)


def mix(image: np.ndarray, paint: np.ndarray | float, coverage: np.ndarray) -> np.ndarray:
    return image + (paint - image) * coverage


class Canvas:
    def __init__(self, view: View) -> None:
        self.view = view
        self.shape = (view.height, view.width)
        cos, sin = np.cos(view.roll), np.sin(view.roll)
        self.axes = view.iris_radius * np.diag([view.stretch, 1 / view.stretch]) @ [[cos, -sin], [sin, cos]]
        self.pixel = 1 / view.iris_radius
        inverse = np.linalg.inv(self.axes).astype(np.float32)
        columns = np.arange(view.width, dtype=np.float32) - np.float32(view.x)
        rows = np.arange(view.height, dtype=np.float32)[:, None] - np.float32(view.y)
        self.x = inverse[0, 0] * columns + inverse[0, 1] * rows
        self.y = inverse[1, 0] * columns + inverse[1, 1] * rows

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        return points @ self.axes.T + (self.view.x, self.view.y)

    def noise(self, rng: Generator, grain: float) -> np.ndarray:
        """A smooth random field of about unit variance, whose blotches are `grain` wide."""
        cells = [int(np.clip(side * self.pixel / grain + 1, 2, max(side, 2))) for side in self.shape]
        coarse = rng.standard_normal(cells, np.float32)
        return cv2.resize(coarse, self.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def reach(self, centre: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel in the frame of the ellipse that `axes` makes of the unit circle around `centre`."""
        inverse = np.linalg.inv(axes).astype(np.float32)
        x, y = self.x - np.float32(centre[0]), self.y - np.float32(centre[1])
        return inverse[0, 0] * x + inverse[0, 1] * y, inverse[1, 0] * x + inverse[1, 1] * y

    def strokes(self, curves: np.ndarray, thickness: float, softness: float = 0.0) -> np.ndarray:
        """The coverage of polylines, shaped (curves, points, 2)."""
        mask = np.zeros(self.shape, np.uint8)
        pixels = thickness / self.pixel
        points = list(np.int32(self.to_pixels(curves) * 2**_SUBPIXEL_BITS))  # type: ignore[call-overload]
        cv2.polylines(mask, points, False, 255, max(round(pixels - 0.4), 1), cv2.LINE_AA, _SUBPIXEL_BITS)
        return blur(mask * np.float32(min(pixels, 1) / 255), softness / self.pixel)

    def spots(self, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """The coverage of discs, with centres shaped (spots, 2)."""
        mask = np.zeros(self.shape, np.uint8)
        scale = 2**_SUBPIXEL_BITS
        for (x, y), radius in zip(self.to_pixels(centres) * scale, radii * scale / self.pixel, strict=True):
            cv2.circle(mask, (int(x), int(y)), int(radius), 255, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
        return mask * np.float32(1 / 255)
