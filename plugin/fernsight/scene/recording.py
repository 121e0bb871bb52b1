"""Labels the fixations of a recording from its world video, one frame a fixation."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from fernsight.errors import InputError
from fernsight.formats.camera import find_camera, recording_folder
from fernsight.formats.world_video import WorldVideo
from fernsight.scene import NO_CLASS, SHARE_EVERY_S
from fernsight.scene.labeller import Labeller, fingerprint, label_at, pixel_shares
from fernsight.storage.files import write_private
from fernsight.storage.paths import home
from fernsight_biometrics import Gaze, Semantics
from fernsight_biometrics.events import detect_events

SHARE_FRAMES = (5, 200)  # the least and the most

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


class Look(NamedTuple):
    """A fixation: its middle and length in seconds, its frame, its `norm_pos` and its class or NO_CLASS."""

    t: float
    duration: float
    frame: int
    norm_x: float
    norm_y: float
    label: int


class SceneRecording:
    def __init__(self, path: Path, labeller: Labeller) -> None:
        """`path`: a recording's folder, or any file of gaze in it."""
        self.video = WorldVideo(recording_folder(path))
        if (camera := find_camera(path)) is None:
            raise InputError(f"{path} needs world.intrinsics, to place its gaze in the world video")
        self._path, self._camera, self._labeller = path, camera, labeller
        self._cache = home() / "scene-cache" / fingerprint(self.video.paths, labeller.fingerprint)

    def annotate(self, gaze: Gaze, progress: Progress | None = None) -> Gaze:
        """The gaze with its `semantics`."""
        return replace(gaze, semantics=semantics_of(*self.label(gaze, progress)))

    def label(self, gaze: Gaze, progress: Progress | None = None) -> tuple[list[Look], np.ndarray]:
        """The fixations that the video saw, and each class's mean share of the pixels, shape (20,)."""
        count = int(np.clip(gaze.duration / SHARE_EVERY_S, *SHARE_FRAMES))
        even = self.video.nearest(gaze.t[0] + (np.arange(count) + 0.5) * gaze.duration / count)
        looks = self._unlabelled_looks(gaze)
        by_frame: dict[int, list[Look]] = {int(number): [] for number in even if number >= 0}
        for look in looks:
            by_frame.setdefault(look.frame, []).append(look)
        images: Iterable[tuple[int, np.ndarray]] = self._label_images(sorted(by_frame))
        if progress is not None:
            images = progress(images, f"Labelling {self._path.absolute().name}", len(by_frame))
        labelled, shares = [], []
        for number, labels in images:
            labelled += [look._replace(label=label_at(labels, look.norm_x, look.norm_y)) for look in by_frame[number]]
            shares += [pixel_shares(labels)] * int(np.sum(even == number))
        if not shares:
            raise InputError(f"the world video of {self._path} does not cover the time of its gaze")
        return sorted(labelled), np.mean(shares, axis=0)

    def _unlabelled_looks(self, gaze: Gaze) -> list[Look]:
        fixations = detect_events(gaze).fixations
        # The middle sample, not the mean: while the head turns, only it lies where that frame shows the target.
        middles = (fixations[:, 0] + fixations[:, 1] - 1) // 2
        seen = np.flatnonzero(np.isfinite(gaze.x))
        middles = seen[np.searchsorted(seen, middles).clip(max=len(seen) - 1)]
        durations = gaze.t[fixations[:, 1] - 1] - gaze.t[fixations[:, 0]] + 1 / gaze.rate_hz
        places = self._camera.norm_pos(gaze.x[middles], gaze.y[middles])
        columns = (gaze.t[middles], durations, self.video.nearest(gaze.t[middles]), *places)
        looks = map(Look, *(column.tolist() for column in columns), [NO_CLASS] * len(middles))
        return [look for look in looks if look.frame >= 0]

    def _label_images(self, numbers: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each frame's labels are cached as they are made, so an interrupted run resumes."""
        missing = []
        for number in numbers:
            path = self._cache / f"{number}.png"
            stored = np.fromfile(path, np.uint8) if path.exists() else np.empty(0)
            labels = cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE) if stored.size else None
            if labels is None:
                missing.append(number)
            else:
                yield number, labels
        for number, frame in self.video.frames(missing):
            labels = self._labeller.label(frame)
            write_private(self._cache / f"{number}.png", cv2.imencode(".png", labels)[1].tobytes())
            yield number, labels


def semantics_of(looks: list[Look], shares: np.ndarray) -> Semantics:
    named = [look for look in looks if look.label != NO_CLASS]
    return Semantics(np.array([look.t for look in named]), np.array([look.label for look in named]), shares)
