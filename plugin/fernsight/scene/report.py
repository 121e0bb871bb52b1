"""A recording's fixation semantics, as tables and as a picture."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fernsight.formats.tables import spreadsheet_text
from fernsight.formats.world_video import WorldVideo
from fernsight.scene import NO_CLASS
from fernsight.scene.recording import Look
from fernsight.storage.files import refuse_to_replace, replacing
from fernsight_biometrics.events import detect_events
from fernsight_biometrics.gaze import SCENE_CLASSES, Gaze
from fernsight_biometrics.paper.features import semantic_totals

_TABLE_4_START = ["Subject ID", "Route", "Window Size", "Segment ID"]
_FIXATION_HEADER = ["timestamp", "duration_ms", "world_index", "norm_pos_x", "norm_pos_y", "label"]
_SHARE_HEADER = ["class", "mean_pixel_share"]
_PICTURE_MARK = "Fernsight: labelled fixations"
_PICTURE_COLUMNS, _PICTURE_TILES = 4, 16
_TILE_WIDTH_PX = 480


def class_name(label: int) -> str:
    return "none" if label == NO_CLASS else SCENE_CLASSES[label]


def write_table_4(path: Path, gaze: Gaze, subject: str, route: str, window_s: float) -> None:
    """Fixation counts (FC) and durations (FD, ms) in each window, before they are divided by the shares."""
    rows = []
    for window in gaze.windows(window_s):
        counts, durations = semantic_totals(window, detect_events(window))
        segment = int((window.t[0] - gaze.t[0]) // window_s) + 1
        totals = np.rint([*counts, *durations * 1000]).astype(int)
        rows.append([spreadsheet_text(subject), spreadsheet_text(route), f"{window_s:g}", segment, *totals])
    features = [f"{kind}-{name.title()}" for kind in ("FC", "FD") for name in SCENE_CLASSES]
    _write_csv(path, [*_TABLE_4_START, *features], rows)


def write_fixations(path: Path, looks: Sequence[Look]) -> None:
    rows = (
        [t, round(duration * 1000), frame, f"{norm_x:.4f}", f"{norm_y:.4f}", class_name(label)]
        for t, duration, frame, norm_x, norm_y, label in looks
    )
    _write_csv(path, _FIXATION_HEADER, rows)


def write_shares(path: Path, shares: np.ndarray) -> None:
    _write_csv(path, _SHARE_HEADER, zip(SCENE_CLASSES, (f"{share:.6g}" for share in shares), strict=True))


def draw_fixations(path: Path, looks: Sequence[Look], video: WorldVideo) -> None:
    """A sheet of fixations on their frames, with every class that was looked at, as far as they fit."""
    from matplotlib.figure import Figure

    refuse_to_replace(path, _PICTURE_MARK)
    chosen = _spread(looks)
    tiles = {}
    for number, bgr in video.frames(sorted({look.frame for look in chosen})):
        height = max(_TILE_WIDTH_PX * bgr.shape[0] // bgr.shape[1], 1)
        tiles[number] = cv2.resize(bgr, (_TILE_WIDTH_PX, height), interpolation=cv2.INTER_AREA)[..., ::-1]
    rows = -(-len(chosen) // _PICTURE_COLUMNS)
    figure = Figure(figsize=(16, rows * (4 * height / _TILE_WIDTH_PX + 0.3)), layout="constrained")
    for place, look in enumerate(chosen, 1):
        axes = figure.add_subplot(rows, _PICTURE_COLUMNS, place)
        axes.imshow(tiles[look.frame], extent=(0, 1, 0, 1), aspect=height / _TILE_WIDTH_PX)
        for colour, width in (("black", 4), ("yellow", 2)):
            axes.scatter(look.norm_x, look.norm_y, s=250, facecolors="none", edgecolors=colour, linewidths=width)
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
        axes.set_title(class_name(look.label), loc="left", fontweight="bold")
        axes.set_title(f"{look.t - video.times[0]:.1f} s, for {look.duration * 1000:.0f} ms", loc="right")
    with replacing(path) as temporary:
        figure.savefig(temporary, metadata={"Title": _PICTURE_MARK})


def _spread(looks: Sequence[Look]) -> list[Look]:
    """Takes the classes in turn, and each one's longest fixations first."""
    turns: dict[int, int] = {}
    ranked = []
    for look in sorted(looks, key=lambda look: -look.duration):
        turns[look.label] = turns.get(look.label, 0) + 1
        ranked.append((turns[look.label], look))
    return sorted(look for _, look in sorted(ranked)[:_PICTURE_TILES])


def _write_csv(path: Path, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    refuse_to_replace(path, ",".join(header))
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
