"""Which files of a folder are videos or images, and of which eye. It needs no decoder, and so is quick to import."""

import re
from pathlib import Path

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".tif", ".tiff")
VIDEO_SUFFIXES = (".avi", ".h264", ".mjpeg", ".mkv", ".mov", ".mp4", ".webm")


def list_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """In natural order, and without hidden files such as macOS leaves beside images."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted((path for path in paths if not path.name.startswith(".")), key=natural_order)


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts frame 2 before frame 10."""
    parts = re.split(r"([0-9]+)", str(path).lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def eye_id_of(video: Path) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"eye([01])(_\d+)?", video.stem)) else None
