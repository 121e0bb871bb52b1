"""A frame in, a class for each of its pixels out: the model's classes, with the map on top."""

import hashlib
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from fernsight.scene import NO_CLASS
from fernsight.scene.map_finder import MapFinder
from fernsight.scene.models import DEFAULT_MODEL, SceneModel
from fernsight_biometrics.gaze import SCENE_CLASSES

MAP = SCENE_CLASSES.index("map")
LABEL_WIDTH_PX = 640  # about a sixth of a degree a pixel, far finer than gaze is accurate
_LABELS_VERSION = 1  # raise it when the same frame would get other labels, so that caches are not used


class Labeller:
    def __init__(self, model: str | None = None, map_image: Path | None = None) -> None:
        self._model_name = model or DEFAULT_MODEL
        self._map_finder = None if map_image is None else MapFinder.from_file(map_image)
        folder = Path(self._model_name)
        files = [*(sorted(folder.iterdir()) if folder.is_dir() else []), *filter(None, [map_image])]
        self.fingerprint = f"{_LABELS_VERSION} {self._model_name} {fingerprint(files)}"

    @cached_property
    def model(self) -> SceneModel:
        """Loaded at first use, which takes seconds that a cached recording does not need."""
        return SceneModel(self._model_name)

    def label(self, bgr: np.ndarray) -> np.ndarray:
        """A uint8 image at most LABEL_WIDTH_PX wide, of indices into SCENE_CLASSES or NO_CLASS."""
        scale = min(LABEL_WIDTH_PX / bgr.shape[1], 1.0)
        labels = self.model.label(bgr, (max(round(bgr.shape[0] * scale), 1), round(bgr.shape[1] * scale)))
        if self._map_finder is not None:
            outline = self._map_finder.outline(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))
            if outline is not None:
                cv2.fillConvexPoly(labels, np.rint(outline * scale).clip(-3e4, 3e4).astype(np.int32), MAP)
        return labels


def label_at(labels: np.ndarray, norm_x: float, norm_y: float) -> int:
    """The class at one of Pupil's `norm_pos`, which start at the bottom left; NO_CLASS outside the frame."""
    if not (0 <= norm_x < 1 and 0 < norm_y <= 1):
        return NO_CLASS
    height, width = labels.shape
    return int(labels[min(int((1 - norm_y) * height), height - 1), int(norm_x * width)])


def pixel_shares(labels: np.ndarray) -> np.ndarray:
    """Each class's share of the frame, shape (20,)."""
    return np.bincount(labels.ravel(), minlength=NO_CLASS)[: len(SCENE_CLASSES)] / labels.size


def fingerprint(files: list[Path], *more: str) -> str:
    """Changes when one of the files does, without reading them."""
    facts = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((facts, more)).encode()).hexdigest()[:32]
