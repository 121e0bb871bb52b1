"""Runs the detector over one video, alone or behind Pupil 2D, and writes a row for each frame."""

import csv
import math
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fernsight.formats.eye_video import EyeFrame, EyeVideo
from fernsight.pupils.offline.annotation import AnnotatedVideo
from fernsight.pupils.rescue.messages import without_worker
from fernsight.pupils.rescue.rule import VISIBLE_OUTLINE, Rescuer, answer_still, require_outlines
from fernsight.pupils.stock import ellipse_of, stock_detector
from fernsight.shims.fallback import FAILED_CONFIDENCE, Fallback
from fernsight.storage.files import replacing
from fernsight_detector import Detector, Tracker
from fernsight_detector.pupil import Ellipse

COLUMNS = (
    "frame",
    "timestamp",
    "x",
    "y",
    "confidence",
    "found",
    "major",
    "minor",
    "angle",
    "diameter_measured",
)
_FRAMES_AHEAD = 16


class Detection(NamedTuple):
    x: float
    y: float
    confidence: float
    found: bool
    outline: Ellipse | None
    diameter_measured: bool
    rescued: bool = False


@dataclass(frozen=True)
class Job:
    video: EyeVideo
    name: str
    table: Path
    annotated: Path | None
    model: Path | None
    behind_stock: bool
    shares_table: bool
    """Whether the rows will stand among those of other videos, and so must name their source."""


@dataclass
class Summary:
    name: str
    behind_stock: bool
    frames: int = 0
    found: int = 0
    rescued: int = 0
    unreadable: int = 0

    def __str__(self) -> str:
        found, stock = self.found / self.frames, (self.found - self.rescued) / self.frames
        line = f"{self.name}: a pupil in {self.found} of {self.frames} frames ({found:.1%})"
        if self.behind_stock:
            failed = self.frames - self.found + self.rescued
            line += f"; Pupil 2D alone {stock:.1%}, and {self.rescued} of its {failed} failures were rescued"
        return line + (f"; {self.unreadable} more frames could not be read" if self.unreadable else "")


def write_detections(job: Job, summary: Summary) -> Iterator[None]:
    """Takes one frame at each step, and counts it in `summary`. The files appear after the last step."""
    video = job.video
    detect = (_behind_stock if job.behind_stock else _alone)(Detector(job.model), bool(video.images))
    with ExitStack() as stack:
        temporary = stack.enter_context(replacing(job.table))
        file = stack.enter_context(temporary.open("w", encoding="utf-8", errors="replace", newline=""))
        annotated = None
        if job.annotated:
            annotated = stack.enter_context(AnnotatedVideo(stack.enter_context(replacing(job.annotated))))
        is_named = job.shares_table or bool(video.images)
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*COLUMNS, *["rescued"] * job.behind_stock, *["source"] * is_named])
        for frame in stack.enter_context(closing(_decoded_ahead(video.frames()))):
            detection = detect(frame)
            row = _cells(frame, detection)
            if job.behind_stock:
                row.append("1" if detection.rescued else "0")
            if is_named:
                row.append(_source(job, frame))
            table.writerow(row)
            if annotated:
                centre_only = Ellipse(detection.x, detection.y, 0.0, 0.0, 0.0) if detection.found else None
                annotated.add(frame, detection.outline or centre_only, detection.rescued or not job.behind_stock)
            summary.frames += 1
            summary.found += bool(detection.found)
            summary.rescued += detection.rescued
            summary.unreadable = frame.number + 1 - summary.frames
            yield


def _decoded_ahead(frames: Iterator[EyeFrame]) -> Generator[EyeFrame, None, None]:
    """Decodes the next few frames on another core: neither the decoder nor the detector holds Python's lock."""
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(list, islice(frames, _FRAMES_AHEAD))
        while ready := coming.result():
            coming = decoder.submit(list, islice(frames, _FRAMES_AHEAD))
            yield from ready


def _alone(detector: Detector, stills: bool) -> Callable[[EyeFrame], Detection]:
    tracker = Tracker(detector)

    def detect(frame: EyeFrame) -> Detection:
        pupil = detector.detect(frame.gray) if stills else tracker.update(frame.gray, frame.timestamp)
        is_measured = pupil.found and pupil.outline_support >= VISIBLE_OUTLINE
        return Detection(pupil.x, pupil.y, pupil.confidence, pupil.found, pupil.ellipse, is_measured)

    return detect


def _behind_stock(detector: Detector, stills: bool) -> Callable[[EyeFrame], Detection]:
    require_outlines(detector)
    answer = partial(answer_still, detector) if stills else Rescuer(Tracker(detector)).answer
    fallback = Fallback(without_worker(answer))
    stock = stock_detector()

    def detect(frame: EyeFrame) -> Detection:
        datum = (stock_detector() if stills else stock)(frame.gray, frame.timestamp)
        if rescued := fallback.rescue(datum, frame.gray):
            fallback.finish(datum)
        outline, confidence = ellipse_of(datum), datum["confidence"]
        found = confidence > FAILED_CONFIDENCE
        x, y = (outline.x, outline.y) if confidence > 0 else (math.nan, math.nan)
        return Detection(
            x, y, confidence, found, outline if found else None, datum.get("diameter_measured", found), rescued
        )

    return detect


def _cells(frame: EyeFrame, detection: Detection) -> list[str]:
    x, y, confidence, found, outline, is_measured, _ = detection
    axes = f"{outline.major:.3f},{outline.minor:.3f},{outline.angle:.2f}" if outline else ",,"
    line = (
        f"{frame.number},{frame.timestamp:.6f},{x:.3f},{y:.3f},{confidence:.4f},{int(found)},{axes},{int(is_measured)}"
    )
    return line.replace("nan", "").split(",")


def _source(job: Job, frame: EyeFrame) -> str:
    from fernsight.formats.tables import spreadsheet_text  # Here, as its pandas would slow every start.

    if not job.video.images:
        return spreadsheet_text(job.name)
    image = job.video.images[frame.number].name
    return spreadsheet_text(f"{job.name}/{image}" if job.shares_table else image)
