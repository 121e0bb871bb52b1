import msgpack
import numpy as np
import pandas as pd
import pytest

from fernsight.errors import bad_input
from fernsight.formats.camera import DUMMY_CAMERA
from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.formats.recordings import read_gaze
from fernsight.formats.units import Units

from .pupil_messages import as_2d, binocular, write_intrinsics, write_pldata

T = np.arange(100) / 100
X = np.linspace(-5, 5, 100)


def write_mapping(folder, name, data):
    mappings = folder / "offline_data" / "gaze-mappings"
    mappings.mkdir(parents=True, exist_ok=True)
    write_pldata(mappings / f"{name}.pldata", data)


def write_table(folder, columns, name="table.csv", **options):
    pd.DataFrame(columns).to_csv(folder / name, index=False, **options)
    return folder / name


def player_columns(x=X):
    return {
        "gaze_timestamp": T,
        "confidence": 1.0,
        "norm_pos_x": DUMMY_CAMERA.norm_pos(x, 0 * x)[0],
        "norm_pos_y": 0.5,
        "base_data": [f"{t}-0 {t}-1" for t in T],
    }


def test_pldata_reads_back(tmp_path):
    data = list(binocular(5, 3))
    write_pldata(tmp_path / "gaze.pldata", data)
    assert [unpack_datum(payload) for _, payload in read_pldata(tmp_path / "gaze.pldata")] == data


@pytest.mark.parametrize("tail", [b"", b"\0" * 5000])
def test_a_recording_cut_off_by_a_crash(tmp_path, tail):
    path = tmp_path / "gaze.pldata"
    write_pldata(path, binocular(0, 120))
    path.write_bytes(path.read_bytes()[:-300] + tail)
    assert len(read_gaze(tmp_path)) in (119, 120)


def test_damage_in_the_middle_is_not_taken_for_the_end(tmp_path):
    path = tmp_path / "gaze.pldata"
    write_pldata(path, binocular(0, 120))
    path.write_bytes(path.read_bytes() + b"\0" * 100 + path.read_bytes())
    with pytest.raises(bad_input(), match="damaged near byte"):
        read_gaze(tmp_path)


def test_gaze_after_the_clock_was_set_back_never_mixes_with_the_rest(tmp_path):
    write_pldata(tmp_path / "gaze.pldata", [*binocular(0, 240, x=1), *binocular(0.002, 120, x=2)])
    assert read_gaze(tmp_path).x == pytest.approx([1] * 240 + [2] * 120)


def test_wild_timestamps_at_the_ends_do_not_stretch_a_recording(tmp_path):
    write_pldata(tmp_path / "gaze.pldata", [*binocular(0, 1), *binocular(9000, 121), *binocular(1e7, 1)])
    assert read_gaze(tmp_path).duration == pytest.approx(1)


def test_an_export_stripped_of_its_other_columns_is_still_read(tmp_path):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    path = write_table(tmp_path, pd.DataFrame(player_columns()).drop(columns="base_data"))
    assert read_gaze(path).x == pytest.approx(X, abs=1e-3)


def test_post_hoc_gaze_is_that_of_the_active_mappers(tmp_path):
    (tmp_path / "gaze.pldata").touch()
    for name, start, x in (("A-id1", 0, 1), ("B-id2", 0, 2), ("C-id3", 2, 3)):
        write_mapping(tmp_path, name, binocular(start, 240, x=x))
    with pytest.raises(bad_input(), match="map the same time"):
        read_gaze(tmp_path)
    mappers = [[name, *[0] * 7, active] for name, active in (("id1", False), ("id2", True), ("id3", True))]
    (tmp_path / "offline_data" / "gaze_mappers.msgpack").write_bytes(msgpack.packb({"version": 1, "data": mappers}))
    assert read_gaze(tmp_path).x == pytest.approx([2] * 240 + [3] * 240)


def test_2d_gaze_is_not_read_through_a_guessed_lens(tmp_path):
    write_pldata(tmp_path / "gaze.pldata", map(as_2d, binocular(0, 120)))
    for path in (tmp_path, write_table(tmp_path, player_columns())):
        with pytest.raises(bad_input(), match=r"world\.intrinsics"):
            read_gaze(path)


def test_a_recording_without_a_calibration_says_so(tmp_path):
    write_pldata(tmp_path / "pupil.pldata", [{"topic": "pupil.0", "timestamp": 0, "confidence": 1, "norm_pos": [0, 1]}])
    with pytest.raises(bad_input(), match="calibrate"):
        read_gaze(tmp_path)
    with pytest.raises(bad_input(), match="holds no gaze"):
        read_gaze(tmp_path / "pupil.pldata")


def test_the_newest_export_is_read_with_its_marks_and_pupils(tmp_path):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    for number in ("000", "001"):
        (export := tmp_path / "exports" / number).mkdir(parents=True)
        write_table(export, player_columns(0 * X), "gaze_positions.csv")
    write_table(export, player_columns() | {"rescued": (T >= 0.5) * 1}, "fernsight_gaze_positions.csv")
    rows = [(t, eye, kind, size + eye) for t in T for eye in (0, 1) for kind, size in (("pye3d", 9), ("2d c++", 30))]
    pupils = pd.DataFrame(rows, columns=["pupil_timestamp", "eye_id", "method", "diameter"])
    write_table(export, pupils, "fernsight_pupil_positions.csv", sep=";", decimal=",")
    gaze = read_gaze(tmp_path)
    assert gaze.x == pytest.approx(X, abs=1e-3)
    assert (gaze.rescued.sum(), gaze.pupil_unit, set(gaze.pupil)) == (50, "px", {30.5})


@pytest.mark.parametrize("name", ["fernsight_gaze_positions.csv", "gaze_positions.csv"])
def test_rescued_gaze_is_marked_whichever_table_of_an_export_is_named(tmp_path, name):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    write_table(tmp_path, player_columns(), "gaze_positions.csv")
    write_table(tmp_path, player_columns() | {"rescued": 1}, "fernsight_gaze_positions.csv")
    assert read_gaze(tmp_path / name).rescued.all()


@pytest.mark.parametrize(
    ("columns", "units"),
    [
        ({"time [s]": T, "x [deg]": X, "y [deg]": X / 2}, None),
        ({"Timestamp (ms)": T * 1000, "Gaze X (°)": X, "Gaze Y (°)": X / 2}, None),
        ({"t_us": T * 1e6, "x_rad": np.radians(X), "y_rad": np.radians(X / 2)}, None),
        ({"t": ["s", *T], "x": ["deg", *X], "y": ["deg", *X / 2]}, None),
        ({"t": T[::-1], "x": X[::-1], "y": X[::-1] / 2}, Units("s", "deg")),
        ({"t": T, "x_px": 960 + 40 * X, "y_px": 540 - 20 * X}, Units("s", pixels_per_degree=40)),
        (dict(zip(["t_s", "x", "y"], [T, *DUMMY_CAMERA.norm_pos(X, X / 2)], strict=True)), Units(gaze="norm")),
    ],
)
def test_a_plain_table_in_any_stated_unit(tmp_path, columns, units):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    gaze = read_gaze(write_table(tmp_path, columns), units)
    np.testing.assert_allclose([gaze.t, gaze.x, gaze.y], [T, X, X / 2], atol=1e-3)


@pytest.mark.parametrize(
    ("change", "units", "cause"),
    [
        ({}, Units("s"), "unit of 'x'.*--gaze-unit"),
        ({}, Units(gaze="deg"), "unit of 't'.*--time-unit"),
        ({}, Units("ms", "deg"), "is their unit right"),
        ({}, Units("s", "px"), "--pixels-per-degree"),
        ({"x": X + 900}, Units("s", "deg"), "behind the head"),
        ({"t": T.round(1)}, Units("s", "deg"), "spreadsheet rounded"),
        ({"t": np.roll(T, 20) * 2}, Units("s", "deg"), "line 22: the time jumps back"),
        ({"time": T}, Units("s", "deg"), "has both 't' and 'time'"),
    ],
)
def test_a_plain_table_is_never_guessed_at(tmp_path, change, units, cause):
    with pytest.raises(bad_input(), match=cause):
        read_gaze(write_table(tmp_path, {"t": T, "x": X, "y": X} | change), units)


def test_an_option_cannot_contradict_the_header(tmp_path):
    with pytest.raises(bad_input(), match="--time-unit says ms"):
        read_gaze(write_table(tmp_path, {"t_s": T, "x_deg": X, "y_deg": X}), Units("ms"))


@pytest.mark.parametrize(
    ("name", "seconds", "samples_a_second", "kind"),
    [
        ("pupil-core-recording", 20.9, 120, "2d"),
        ("pupil-core-gaze-pldata", 1.7, 200, "3d"),
        ("pupil-player-export-v1.22", 86.0, 118, "3d"),
        ("pupil-player-export-tutorial", 6.9, 116, "3d"),
        ("pupil-invisible-cloud", 16.9, 200, ""),
    ],
)
def test_files_that_pupil_wrote(shared_data, name, seconds, samples_a_second, kind):
    gaze = read_gaze(shared_data / "formats" / name)
    assert (round(gaze.duration, 1), round(len(gaze) / gaze.duration), gaze.kind) == (seconds, samples_a_second, kind)
    assert gaze.tracking_ratio > 0.6 and abs(np.nanmedian(gaze.x)) < 20


@pytest.mark.parametrize("name", ["pupil-player-export-tutorial/gaze_positions.csv", "pupil-invisible-cloud/gaze.csv"])
def test_their_forms_from_a_spreadsheet(shared_data, tmp_path, name):
    original = shared_data / "formats" / name
    saved = write_table(tmp_path, pd.read_csv(original).rename(columns=str.upper), sep=";", decimal=",")
    expected, found = read_gaze(original), read_gaze(saved)
    np.testing.assert_allclose([found.t, found.x, found.y], [expected.t, expected.x, expected.y], rtol=0, atol=1e-6)
