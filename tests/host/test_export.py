"""Redetect, calibrate and export in the real Player."""

import json

import msgpack
import pandas as pd
import pytest

from fernsight.formats.recordings import read_gaze
from fernsight_detector import Detector

from .harness import wait_for
from .recordings import write_recording

pytestmark = pytest.mark.host

RATE_HZ, START = 60, 1000.0
FIRST, LAST = 150, 780


def prepare_calibration(recording, frames):
    """What a user leaves who has marked reference points and chosen 2D gaze: they follow the pupil."""
    pupils = enumerate(map(Detector().detect, frames[::2]))
    references = [[[pupil.x, pupil.y], index, START + index / 30] for index, pupil in pupils if pupil.found]
    calibration = {
        "version": 2,
        "unique_id": "1",
        "name": "Post-hoc",
        "recording_uuid": json.loads((recording / "info.player.json").read_text())["recording_uuid"],
        "gazer_class_name": "Gazer2D",
        "frame_index_range": [0, len(frames) // 2 - 1],
        "minimum_confidence": 0.8,
        "status": "Not calculated yet",
        "is_offline_calibration": True,
        "calib_params": None,
    }
    files = {
        "offline_data/reference_locations.msgpack": {"version": 1, "data": references},
        "calibrations/Post-hoc-1.plcal": {"version": 2, "data": calibration},
    }
    for name, content in files.items():
        (recording / name).parent.mkdir()
        (recording / name).write_bytes(msgpack.packb(content))


def export(player, recording):
    plugins = ["Seek_Control", "Raw_Data_Exporter", "Offline_Pupil_Detection", "GazeFromOfflineCalibration"]
    player.start(recording, loaded_plugins=[(name, {}) for name in plugins])
    wait_for(lambda: "Completed gaze mapping" in player.log(), "post-hoc gaze", 200)
    player.xdotool("search", "--name", "Pupil Player", "mousemove", "--window", "%1", 150, 60, "sleep", 1, "key", "e")
    wait_for(lambda: "Created 'gaze_positions.csv'" in player.log(), "the export")
    player.stop()
    return recording / "exports" / "000"


def test_gaze_gains_usable_rows_and_our_tables_mark_them(pupil, tmp_path, clean, spoiled):
    folders = []
    for fernsight in (False, True):
        recording = write_recording(tmp_path / f"recording-{fernsight}", {1: spoiled[FIRST:LAST]}, RATE_HZ, START)
        prepare_calibration(recording, clean[FIRST:LAST])
        folders.append(export(pupil("player", fernsight=fernsight), recording))
    usable = [(pd.read_csv(folder / "gaze_positions.csv").confidence >= 0.6).sum() for folder in folders]
    print(f"usable rows of gaze_positions.csv, of {LAST - FIRST} frames: {usable[0]} alone, {usable[1]} with Fernsight")
    assert usable[1] > usable[0] + 100

    ours = folders[1]
    gaze, pupils = (pd.read_csv(ours / f"fernsight_{name}_positions.csv") for name in ("gaze", "pupil"))
    pd.testing.assert_frame_equal(gaze.drop(columns="rescued"), pd.read_csv(ours / "gaze_positions.csv"))
    theirs, healthy = pd.read_csv(ours / "pupil_positions.csv"), pupils.rescued == 0
    pd.testing.assert_frame_equal(pupils[healthy].drop(columns="rescued"), theirs[healthy])
    rescued_2d, rescued_3d = (pupils[~healthy & pupils.method.str.contains(kind)] for kind in ("2d", "3d"))
    assert len(rescued_2d) == len(rescued_3d) > 100
    assert set(gaze.gaze_timestamp[gaze.rescued == 1]) <= set(rescued_2d.pupil_timestamp)
    assert gaze.rescued.sum() > 0.9 * len(rescued_2d)
    assert rescued_2d.diameter.isna().any()
    assert rescued_3d.diameter_3d.isna().sum() == rescued_2d.diameter.isna().sum()
    assert "rescued" in (ours / "pupil_gaze_positions_info.txt").read_text()
    assert read_gaze(ours).rescued.sum() > 100
