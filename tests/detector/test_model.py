import contextlib
import math
import zlib
from pathlib import Path

import msgpack
import numpy as np
import pytest

from fernsight_detector import Detector, InputError
from fernsight_detector.model import SHIPPED_MODEL, Model
from fernsight_detector.model_file import MAX_FILE_BYTES

VERSION_1 = Path(__file__).with_name("version-1.ferns")


def load(content, tmp_path):
    path = tmp_path / "model.ferns"
    path.write_bytes(content)
    return Model.load(path)


def test_a_version_1_model_opens_whole_and_finds_a_pupil(eye):
    """The file is a small model of simulated eyes. It must never be rebuilt."""
    detector = Detector(VERSION_1)
    assert detector.model.to_bytes() == VERSION_1.read_bytes()
    assert math.dist(detector.detect(eye.gray)[:2], eye.label[:2]) < 2


def test_the_shipped_model_is_under_5_mb():
    assert SHIPPED_MODEL.stat().st_size < 5e6


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"", "another kind of file"),
        (lambda content: b"\x80\x04\x95 a pickle", "another kind of file"),
        (lambda content: content[:-100], "incomplete"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
        (lambda content: content.replace(b"version\x01", b"version\x02", 1), "upgrade Fernsight"),
        (lambda content: content.ljust(MAX_FILE_BYTES + 1), "larger than 64 MB"),
    ],
)
def test_a_damaged_file_names_the_cause(damage, cause, tmp_path):
    with pytest.raises(InputError, match=f"model.ferns is not a usable Fernsight model: .*{cause}"):
        load(damage(VERSION_1.read_bytes()), tmp_path)


@pytest.mark.parametrize(
    ("stage", "field", "forge", "cause"),
    [
        (0, "features", lambda features: features * np.float32(3), "outside its patch"),
        (2, "features", lambda features: features * np.float32(np.nan), "out of range"),
        (2, "features", lambda features: features[:-1], "wrong number or size"),
        (0, "features", lambda features: features[:-1], "not in pairs"),
        (0, "votes", lambda votes: votes[:, :100], "wrong type or shape"),
        (0, "area", lambda area: 1e12, "area is out of range"),
        (1, "reach", lambda reach: reach + 1, "differ in reach"),
        (3, "reach", lambda reach: 5000, "reach is out of range"),
        (3, "radius", lambda radius: 0.0, "radius is out of range"),
        (3, "vectors", lambda vectors: vectors[:-16], "wrong type or shape"),
        (3, "hidden", lambda hidden: hidden[:, :-1], "wrong type or shape"),
    ],
)
def test_a_forged_stage_with_a_right_checksum_is_refused(stage, field, forge, cause, tmp_path):
    model = Model.load(VERSION_1)
    stages = [*model.searches, *model.networks]
    stages[stage] = stages[stage]._replace(**{field: forge(getattr(stages[stage], field))})
    with pytest.raises(InputError, match=cause):
        load(Model(tuple(stages[:1]), tuple(stages[1:]), model.calibration).to_bytes(), tmp_path)


def test_fuzzed_files_are_refused_clearly_or_run(tmp_path, eye, rng):
    envelope, ran = msgpack.unpackb(VERSION_1.read_bytes()), 0
    keys = np.flatnonzero([envelope["body"].startswith(b"\xa4type", at) for at in range(len(envelope["body"]))])
    for _ in range(300):
        body = bytearray(envelope["body"])
        body[rng.choice(keys) + rng.integers(-12, 40)] = rng.integers(256)
        with contextlib.suppress(InputError):
            model = load(msgpack.packb(envelope | {"body": bytes(body), "crc32": zlib.crc32(body)}), tmp_path)
            assert 0 <= Detector(model).detect(eye.gray).confidence <= 1
            ran += 1
    assert 0 < ran < 200
