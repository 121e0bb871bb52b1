"""Damaged input gives a result or an InputError, and nothing else: no other exception and no warning."""

import random
import time

import msgpack
import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.formats.camera import DUMMY_CAMERA, find_camera
from fernsight.formats.fixations import FixationLog
from fernsight.formats.gaze_stream import GazeStream
from fernsight.formats.recordings import read_gaze
from fernsight.identity.events.signing import EventChecker, Signer, public_key
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import change_settings, load_settings, settings_path
from fernsight_biometrics.simulation import simulate_gaze

from .formats.pupil_messages import as_2d, binocular, write_intrinsics, write_pldata

pytestmark = pytest.mark.filterwarnings("error")

ROUNDS = 150
SPLICES = [b",", b";", b'"', b"\n", b"\r", b"-", b"e999", b"inf", b"nan", b"\xff", b"\xdd\xff\xff\xff\xff", b"9" * 400]
VALUES = [None, True, -1, 0, 2**63, 1e308, -1e308, 5e-324, float("nan"), float("inf"), "", "1", b"1", [], [[]], {}]


def damaged(content, rounds=ROUNDS):
    dice = random.Random(len(content) // 1000)
    for _ in range(rounds):
        changed = bytearray(content)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(min(dice.choice([200, len(content)]), len(changed)) + 1)
            splice = dice.choice([dice.randbytes(1), dice.randbytes(1), b"", dice.choice(SPLICES)])
            changed[at : at + dice.choice([0, 1, 1, 1, 9, 60, len(content)])] = splice
        yield bytes(changed)


def with_odd_value(value, dice):
    """Well-formed, but with one value of another type or size."""
    if isinstance(value, dict | list) and dice.random() < 0.85:
        changed, key = value.copy(), dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        changed[key] = with_odd_value(value[key], dice)
        return changed
    return dice.choice(VALUES)


def refusals(path, contents, read):
    count = 0
    for content in contents:
        path.write_bytes(content)
        try:
            read()
        except bad_input() as error:
            assert path.stem in str(error), content
            count += 1
    return count


def test_recordings(tmp_path):
    write_intrinsics(tmp_path, DUMMY_CAMERA)
    write_pldata(path := tmp_path / "gaze.pldata", map(as_2d, binocular(0, 30)))
    assert refusals(path, damaged(path.read_bytes()), lambda: read_gaze(path))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("t [s];x [deg];y [deg];pupil [mm];rescued", "{t:.2f};1,5;-2;3,25;0"),
        (
            "gaze_timestamp,confidence,norm_pos_x,norm_pos_y,base_data,gaze_point_3d_x,gaze_point_3d_y,gaze_point_3d_z",
            "{t},0.9,0.5,0.5,{t}-0 {t}-1,1,2,300",
        ),
    ],
)
def test_tables(tmp_path, header, row):
    content = "\n".join([header, *(row.format(t=n / 100) for n in range(12))]).encode()
    path = tmp_path / "table.csv"
    assert 0 < refusals(path, damaged(content), lambda: read_gaze(path)) < ROUNDS


def test_intrinsics(tmp_path):
    dice, entries = random.Random(0), {"(1280, 720)": DUMMY_CAMERA.to_pupil()}
    odd = [msgpack.packb(with_odd_value(entries, dice)) for _ in range(ROUNDS)]
    contents = [*damaged(msgpack.packb(entries)), *odd]
    assert refusals(tmp_path / "world.intrinsics", contents, lambda: find_camera(tmp_path).degrees(0.3, 0.3))


def test_messages():
    dice, stream, log = random.Random(0), GazeStream(), FixationLog()
    fixation = {"id": 1, "timestamp": 1.0, "duration": 300.0, "norm_pos": [0.5, 0.5]}
    for datum in [*binocular(0, 500), *map(as_2d, binocular(5, 500))]:
        for receiver, message in ((stream, datum), (log, fixation)):
            receiver.add(msgpack.packb(with_odd_value(message, dice)))
    for receiver, message in ((stream, datum), (log, fixation)):
        for payload in damaged(msgpack.packb(message), 2000):
            receiver.add(payload)
    parts = stream.take(flush=True)
    assert stream.refused and parts and np.isfinite(log.quality(1.0)["host_fixation_ms"])
    assert not any(np.isinf([part.t, part.x, part.y, part.pupil]).any() for part in parts)


def test_events():
    signed = Signer().sign(timestamp=1, user=None, state="absent", trust=0, reason="no_gaze", quality={})
    key = public_key()
    for message in damaged(msgpack.packb(signed), 1000):
        try:
            event = EventChecker(key, max_age=3600).check(message, time.time())
        except bad_input():
            continue
        assert (event.state, event.sequence) == ("absent", 0)


def test_profiles_and_settings():
    store = ProfileStore()
    entry, _ = store.enroll("Ada", [simulate_gaze(0, 45, rate_hz=60)])
    (path,) = store.folder.iterdir()
    assert refusals(path, damaged(path.read_bytes()), lambda: store.load(entry.id)) > 0.9 * ROUNDS
    change_settings(scene_model="name")
    assert refusals(settings_path(), damaged(settings_path().read_bytes()), load_settings)
