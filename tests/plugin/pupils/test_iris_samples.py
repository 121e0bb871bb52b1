from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fernsight
from fernsight.errors import InputError
from fernsight.formats.eye_video import open_eye_video
from fernsight.pupils.iris_samples import read_frames
from fernsight.replay.simulation import simulate_eye_frames
from fernsight_biometrics import Gaze, Verifier, enroll
from fernsight_biometrics.simulation import simulate_gaze
from fernsight_detector.rendering import render_wearing

from ...host.recordings import write_video


def test_a_recording_gives_both_eyes_and_no_later_frame_changes_a_sample(tmp_path):
    frames = list(render_wearing(0, 1, [(0, 0)] * 10 + [(8, 2)] * 10))
    for eye in 0, 1:
        write_video(tmp_path / "whole" / f"eye{eye}.mp4", frames, rate_hz=20)
    whole = fernsight.read_eyes(tmp_path / "whole")
    cut = fernsight.read_eyes(str(write_video(tmp_path / "cut.mp4", frames[:14], rate_hz=20)))
    assert (len(whole), whole.t[0], set(whole.eye), set(cut.eye)) == (40, 1000, {0, 1}, {-1})
    assert cut.alive.any()
    for name in "strip", "pupil", "alive":
        np.testing.assert_array_equal(getattr(whole.each_eye()[1][:14], name), getattr(cut, name))


def test_stills_are_refused(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "eye.png")
    with pytest.raises(InputError, match="read from video"):
        fernsight.read_eyes(tmp_path / "eye.png")


def test_a_real_owner_is_verified_in_another_wearing_and_a_stranger_rejected(shared_data):
    owner, later, stranger = (
        fernsight.read_eyes(shared_data / "wearers/itmo" / n) for n in ("i42-1", "i42-2", "i64-1")
    )
    verifier = Verifier(enroll([], eyes=[owner.between(0, 4)]))
    assert verifier.feed(Gaze.empty(), eyes=later)[3].state == "verified"
    taken = verifier.feed(Gaze.empty(), eyes=stranger.shifted(10.1))
    assert "verified" not in [event.state for event in taken[1:]] and taken[-1].state == "rejected"


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    for seed, name in enumerate(("000", "001")):
        frames = [gray for _, gray in simulate_eye_frames(0, simulate_gaze(0, 5, seed), seed=seed)]
        write_video(tmp_path / "recordings" / name / "eye0.mp4", frames, rate_hz=20)
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs" / "iris.md").read_text("utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.splitlines()[-1] == "verified match iris"


def test_a_real_enrolments_video_is_not_verified_from_its_other_frames(shared_data):
    frames = [
        frame.gray for frame in islice(open_eye_video(shared_data / "videos/pupil-core-192-a.avi").frames(), 2400)
    ]
    enrolled, again = (read_frames(((n / 120, gray) for n, gray in enumerate(frames[first:])), 0) for first in (0, 3))
    verifier = Verifier(enroll([], eyes=[enrolled]))
    for start in np.arange(0, 16, 1.3):
        verifier.reset()
        events = verifier.feed(Gaze.empty(), eyes=again.between(start, start + 8).shifted(0.3 - start))
        assert "verified" not in {event.state for event in events}, start
