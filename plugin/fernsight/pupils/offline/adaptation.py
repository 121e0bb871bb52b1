"""From an eye video to a model that the eye window's menu offers."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from fernsight.formats.eye_video import EyeFrame, EyeVideo
from fernsight.pupils.stock import ellipse_of, stock_detector
from fernsight.storage.files import home_lock, write_private
from fernsight.storage.paths import models_folder
from fernsight_detector.model import Model
from fernsight_detector.pupil import LabelledImage

# The same bar that pye3d sets for fitting its eye model.
_SURE_CONFIDENCE = 0.98


def sure_frames(frames: Iterable[EyeFrame]) -> Iterator[LabelledImage]:
    """The frames that Pupil's 2D detector is sure of, labelled by it."""
    detect = stock_detector()
    for frame in frames:
        datum = detect(frame.gray, frame.timestamp)
        if datum["confidence"] >= _SURE_CONFIDENCE:
            yield LabelledImage(frame.gray, ellipse_of(datum))


def keep_model(model: Model, video: EyeVideo) -> Path:
    """Saves it under a new name: Capture numbers each day's recordings from 000 again."""
    name = video.name if video.eye_id is None else f"{video.path.resolve().parent.name}-{video.name}"
    names = (f"{name.lstrip('.')}-{number}.ferns" for number in itertools.count(1))
    with home_lock():
        path = next(path for path in map(models_folder().joinpath, names) if not path.exists())
        write_private(path, model.to_bytes())
    return path
