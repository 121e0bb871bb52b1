"""Many people's recordings in one folder: listed in index.csv, or laid out as a folder a person."""

import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.recordings import read_gaze
from fernsight.formats.tables import LINE, Table
from fernsight.formats.units import Units
from fernsight.formats.video_files import VIDEO_SUFFIXES
from fernsight_biometrics import Gaze
from fernsight_biometrics.evaluation.dataset import Entry

MAX_ARRAY_BYTES = 500_000_000
_SUFFIXES = (".npz", ".csv", ".tsv", ".txt", ".pldata", *VIDEO_SUFFIXES)
_COLUMNS = {"file": ("file", "folder"), "subject": ("subject", "person"), "session": ("session",), "task": ("task",)}


class Listed(NamedTuple):
    subject: str
    session: str
    task: str
    path: Path


def list_dataset(folder: Path) -> list[Listed]:
    """Without an index, a recording's name is its task, so that equal names make one route."""
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    index = next((path for path in folder.iterdir() if path.name.lower() == "index.csv"), None)
    if index:
        listed = _indexed(index)
    else:
        listed = [
            Listed(path.parent.name, "", path.stem, path)
            for path in sorted(folder.glob("[!.]*/[!.]*"))
            if path.is_dir() or path.suffix.lower() in _SUFFIXES
        ]
    if len({item.subject for item in listed}) < 2:
        raise InputError(
            f"{folder} needs two or more people: an index.csv with the columns file and subject, "
            "or a folder of recordings for each"
        )
    return listed


def read_dataset(folder: Path) -> list[Entry]:
    return [Entry(*item[:3], read_listed(item.path)) for item in list_dataset(folder)]


def read_listed(path: Path, units: Units | None = None) -> Gaze:
    """Any recording, or an .npz of t (s), x and y (degrees) and optionally pupil (mm), rescued and reliability."""
    if path.suffix.lower() != ".npz":
        return read_gaze(path, units)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_BYTES:
                raise InputError(f"it holds more than {MAX_ARRAY_BYTES / 1e6:g} MB")
        with np.load(path) as arrays:
            optional = {name: arrays.get(name) for name in ("pupil", "rescued", "reliability")}
            gaze = Gaze(arrays["t"], arrays["x"], arrays["y"], **optional)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not an .npz of t, x and y: {error}") from error
    if len(gaze) < 2:
        raise InputError(f"{path} holds no gaze")
    return gaze


def _indexed(index: Path) -> list[Listed]:
    table = Table(index, required=["file|folder", "subject|person"], wanted="file, subject")
    names = {
        name: found
        for name, spellings in _COLUMNS.items()
        if (found := next((s for s in spellings if s in table.columns), None))
    }
    cells = table.read(texts=list(names.values()))
    rows = {name: cells[found] for name, found in names.items()} | {LINE: cells[LINE]}
    blank = [""] * len(rows[LINE])
    listed: dict[Path, Listed] = {}
    for line, file, subject, session, task in zip(
        rows[LINE], rows["file"], rows["subject"], rows.get("session", blank), rows.get("task", blank), strict=True
    ):
        path = index.parent / file.replace("\\", "/")
        if not file or not subject:
            raise InputError(f"{index}, line {line}: a row needs a file and a subject")
        if not path.exists():
            raise FileNotFoundError(f"{index}, line {line}: there is no {path}")
        if path in listed:
            raise InputError(f"{index}, line {line}: {file} is listed twice")
        listed[path] = Listed(subject, session, task, path)
    return list(listed.values())
