"""Eye images with labelled pupils, in our own layout and in those of the published sets.

labels.csv    file, x, y and, if known, subject, major, minor, angle, visible; units as in `Ellipse`
LPW           NAME.avi beside NAME.txt, whose lines are `x y`, one a frame
ExCuSe, ElSe  NAME/<number>.png beside NAME.txt: a header, then `_ number x y` at double scale with y up
Swirski       frames/<number>-eye.png beside pupil-ellipses.txt: `number | x y a b angle`, half axes, radians
"""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import EyeVideo, open_eye_video, read_image
from fernsight.formats.tables import LINE, Table
from fernsight.formats.video_files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, list_files, natural_order
from fernsight.storage.files import read_limited
from fernsight_detector.pupil import Ellipse, LabelledImage

MAX_LABEL_BYTES = 100_000_000
_SWIRSKI_LABELS = "pupil-ellipses.txt"


@dataclass(frozen=True)
class LabelledRecording:
    """The images of one person or video. They are read anew at each call of `images`."""

    name: str
    count: int
    images: Callable[[], Iterator[LabelledImage]]

    def __len__(self) -> int:
        return self.count


def read_labelled(path: Path) -> list[LabelledRecording]:
    """Every labelled recording at or below a folder, or those of one CSV table."""
    if not path.exists():
        raise InputError(f"there is no {path}")
    if path.is_file():
        recordings = _from_table(path, path.stem)
    else:
        recordings = [recording for folder in _folders(path, set()) for recording in _in_folder(folder, path)]
    if not any(recordings):
        raise InputError(f"{path} holds no labelled images (labels.csv, or the layout of LPW, ExCuSe, ElSe or Swirski)")
    return [recording for recording in recordings if recording]


def _folders(root: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, but no folder is taken twice."""
    if root.resolve() not in seen:
        seen.add(root.resolve())
        yield root
        for folder in sorted((path for path in root.iterdir() if path.is_dir()), key=natural_order):
            yield from _folders(folder, seen)


def _in_folder(folder: Path, root: Path) -> Iterator[LabelledRecording]:
    below = folder.relative_to(root)
    name = below.as_posix() if below.parts else root.resolve().name
    videos = {video.stem: video for video in list_files(folder, VIDEO_SUFFIXES)}
    for labels in list_files(folder, (".csv", ".txt")):
        beside = labels.with_suffix("")
        if labels.name.lower() == "labels.csv":
            yield from _from_table(labels, name)
        elif labels.name == _SWIRSKI_LABELS:
            yield _from_swirski(labels, name)
        elif labels.suffix.lower() == ".txt" and labels.stem in videos:
            yield _from_lpw(labels, open_eye_video(videos[labels.stem]), (below / labels.stem).as_posix())
        elif labels.suffix.lower() == ".txt" and beside.is_dir() and list_files(beside, IMAGE_SUFFIXES):
            yield _from_excuse(labels, beside, (below / labels.stem).as_posix())


def _from_table(path: Path, name: str) -> list[LabelledRecording]:
    table = Table(path, required=["file", "x", "y"])
    numbers = [column for column in (*Ellipse._fields, "visible") if column in table.columns]
    columns = table.read(numbers, [column for column in ("file", "subject") if column in table.columns])
    subjects: dict[str, list[tuple[Path, Ellipse | None]]] = {}
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        row = dict(zip(columns, values, strict=True))
        where = f"{path}, line {row[LINE]}"
        image = path.parent / row["file"].replace("\\", "/")
        if not image.is_file():
            raise InputError(f"{where}: there is no image {row['file']!r:.80}")
        visible = row.get("visible", math.nan)
        if visible not in (0, 1) and not math.isnan(visible):
            raise InputError(f"{where}: visible must be 0 or 1")
        label = _outline(where, *(row.get(field, math.nan) for field in Ellipse._fields)) if visible else None
        subjects.setdefault(row.get("subject", ""), []).append((image, label))
    return [_of_files(f"{name}/{subject}".rstrip("/"), files) for subject, files in subjects.items()]


def _from_swirski(labels: Path, name: str) -> LabelledRecording:
    files: list[tuple[Path, Ellipse | None]] = []
    for where, (number, x, y, a, b, angle) in _rows(labels, width=6):
        image = labels.parent / "frames" / f"{number:.0f}-eye.png"
        files.append((image, _outline(where, x, y, 2 * a, 2 * b, math.degrees(angle))))
    return _of_files(name, files)


def _from_excuse(labels: Path, folder: Path, name: str) -> LabelledRecording:
    numbered = {float(path.stem): path for path in list_files(folder, IMAGE_SUFFIXES) if path.stem.isdecimal()}
    files: list[tuple[Path, Ellipse | None]] = []
    height = 0
    for where, (_, number, x, y) in _rows(labels, width=4):
        if number not in numbered:
            raise InputError(f"{where}: {folder} has no image number {number:.0f}")
        height = height or len(read_image(numbered[number]))
        files.append((numbered[number], _outline(where, x / 2, height - y / 2)))
    return _of_files(name, files)


def _from_lpw(labels: Path, video: EyeVideo, name: str) -> LabelledRecording:
    centres = [_outline(where, x, y) for where, (x, y) in _rows(labels, width=2)]
    if video.frame_count not in (None, len(centres)):
        raise InputError(f"{labels} has {len(centres)} labels for the {video.frame_count} frames of its video")

    def images() -> Iterator[LabelledImage]:
        for frame in video.frames():
            if frame.number >= len(centres):
                raise InputError(f"{labels} has fewer labels than its video has frames")
            yield LabelledImage(frame.gray, centres[frame.number])

    return LabelledRecording(name, len(centres), images)


def _rows(path: Path, width: int) -> Iterator[tuple[str, list[float]]]:
    """The lines of numbers, each with its place for a message. Lines of words above them are a header."""
    in_header = True
    lines = read_limited(path, MAX_LABEL_BYTES).decode("utf-8-sig", "replace").splitlines()
    for number, line in enumerate(lines, 1):
        cells = line.replace("|", " ").split()
        if not cells or (in_header and re.match(r"[^\W\d]|#", cells[0])):
            continue
        in_header, where = False, f"{path}, line {number}"
        try:
            values = [float(cell) for cell in cells]
        except ValueError:
            values = []
        if len(values) != width or not np.isfinite(values).all():
            raise InputError(f"{where}: expected {width} numbers with decimal points, not {line!r:.60}")
        yield where, values


def _outline(
    where: str, x: float, y: float, a: float = math.nan, b: float = math.nan, angle: float = math.nan
) -> Ellipse:
    """With the longer axis first, whichever way round the label has them."""
    if not (math.isfinite(x) and math.isfinite(y)):
        raise InputError(f"{where}: x and y are needed, unless visible is 0")
    if a <= 0 or b <= 0 or any(map(math.isinf, (a, b, angle))):
        raise InputError(f"{where}: the axes must be positive lengths, or blank")
    return Ellipse(x, y, b, a, (angle + 90) % 180) if b > a else Ellipse(x, y, a, b, angle % 180)


def _of_files(name: str, files: list[tuple[Path, Ellipse | None]]) -> LabelledRecording:
    return LabelledRecording(name, len(files), partial(_read_files, files))


def _read_files(files: list[tuple[Path, Ellipse | None]]) -> Iterator[LabelledImage]:
    return (LabelledImage(read_image(path), label) for path, label in files)
