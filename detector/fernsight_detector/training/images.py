"""The images that a recipe trains on: simulated ones, and real ones made to look worse than they are."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from fernsight_detector.detector import Detector
from fernsight_detector.pupil import Ellipse, LabelledImage
from fernsight_detector.rendering import camera, render_eye
from fernsight_detector.rendering.canvas import Canvas, View, blur, log_uniform
from fernsight_detector.training.progress import Progress

MOST_OWN_IMAGES = 20_000
_LARGEST_AREA = 256 * 256
_CHUNK = 250
_USUAL_DIAMETER = 0.13
"""Of a pupil, as a share of the frame's side."""


def render_many(count: int, rng: Generator, progress: Progress) -> list[LabelledImage]:
    """Simulated eyes, drawn on all cores; the result does not depend on their number."""
    chunks = np.array_split(rng.integers(2**62, size=count), math.ceil(count / _CHUNK))
    rendered = Parallel(n_jobs=-1 if count > 4 * _CHUNK else 1, return_as="generator")(
        delayed(_render_chunk)(seeds.tolist()) for seeds in chunks
    )
    return [image for chunk in progress(rendered, "Rendering eyes", len(chunks)) for image in chunk]


def _render_chunk(seeds: list[int]) -> list[LabelledImage]:
    return [render_eye(seed) for seed in seeds]


def sample_own(images: Iterable[LabelledImage], rng: Generator) -> list[LabelledImage]:
    """An even sample of a user's images that fits in memory, each with a whole outline."""
    detector, sample = Detector(), list[LabelledImage]()
    for seen, image in enumerate(images):
        place = seen if seen < MOST_OWN_IMAGES else int(rng.integers(seen + 1))
        if place < MOST_OWN_IMAGES:
            sample[place : place + 1] = [_outlined(shrunk(image), detector)]
    return sample


def shrunk(image: LabelledImage) -> LabelledImage:
    """The image at no more pixels than training can use."""
    gray, label = image
    scale = math.sqrt(_LARGEST_AREA / gray.size)
    if scale >= 1:
        return image
    if label:
        x, y = (label.x + 0.5) * scale - 0.5, (label.y + 0.5) * scale - 0.5
        label = Ellipse(x, y, label.major * scale, label.minor * scale, label.angle)
    return LabelledImage(cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), label)


def _outlined(image: LabelledImage, detector: Detector) -> LabelledImage:
    """Where only the centre is labelled, the axes are the shipped model's, or else a usual size."""
    gray, label = image
    if label is None or (label.minor > 0 and math.isfinite(label.major + label.angle)):
        return image
    diameter = _USUAL_DIAMETER * math.sqrt(gray.size)
    guess = Ellipse(label.x, label.y, diameter, diameter, 0.0)
    seen = detector.detect_near(gray, guess).ellipse
    agrees = seen and math.hypot(seen.x - label.x, seen.y - label.y) < seen.minor / 2
    return LabelledImage(gray, (seen if seen and agrees else guess)._replace(x=label.x, y=label.y))


def spoiled(image: LabelledImage, rng: Generator) -> LabelledImage:
    """The same eye behind reflections, hair or the rim of glasses, blurred and noisy."""
    gray, label = image
    height, width = gray.shape
    x, y, diameter = label[:3] if label else (width / 2, height / 2, _USUAL_DIAMETER * math.sqrt(gray.size))
    canvas, skin = Canvas(View(width, height, x, y, 1.2 * diameter)), float(np.percentile(gray, 70)) + 1
    radiance = gray * np.float32(1 / skin)
    if rng.random() < 0.25:
        radiance = camera.obstruct(radiance, canvas, rng)
    for _ in range(rng.integers(1, 4)):
        radiance = camera.reflect(radiance, canvas, rng, near=np.zeros(2))
    if rng.random() < 0.15:
        radiance = camera.glare(radiance, canvas, rng, near=np.zeros(2))
    levels = skin * blur(radiance.astype(np.float32), diameter * log_uniform(rng, 0.005, 0.08))
    levels += rng.uniform(0, 0.03) * skin * rng.standard_normal(gray.shape, np.float32)
    return LabelledImage(np.clip(levels + 0.5, 0, 255).astype(np.uint8), label)


def mixed(simulated: list[LabelledImage], own: list[LabelledImage], rng: Generator) -> list[LabelledImage]:
    """Shuffles in half as many again of the user's images, most of them spoiled."""
    picks = rng.integers(len(own), size=len(simulated) // 2).tolist() if own else []
    images = simulated + [spoiled(own[pick], rng) if rng.random() < 0.6 else own[pick] for pick in picks]
    return [images[index] for index in rng.permutation(len(images))]
