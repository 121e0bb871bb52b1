"""The iris in the real Capture and Service, from real eye videos and with no calibration."""

from contextlib import closing

import pytest

from fernsight import read_eyes
from fernsight.formats.eye_video import open_eye_video, pupil_timestamps
from fernsight.identity.events.subscriber import subscribe
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import change_settings

from .harness import wait_for
from .recordings import write_video
from .test_identity import start, states
from .test_identity_menu import NAME, OWNER, X
from .wearer import events

pytestmark = pytest.mark.host


@pytest.fixture
def video(shared_data, tmp_path):
    """A copy, as Pupil writes files beside what it plays."""

    def video(wearing, eye=0):
        source = shared_data / "wearers" / wearing / f"eye{eye}.mp4"
        times, frames = pupil_timestamps(source), (frame.gray for frame in open_eye_video(source).frames())
        return write_video(tmp_path / wearing / source.name, frames, round((len(times) - 1) / (times[-1] - times[0])))

    return video


def start_eyes(app, *eye_ids):
    app.start_eyes(*eye_ids)

    def are_ready():
        app.forget()
        app.notify("pupil_detector.broadcast_properties")
        answers = [app.wait(f"notify.pupil_detector.properties.{eye}.Fernsight_Fallback")[-1] for eye in eye_ids]
        return all(answer["values"]["worker"] == "ready" for answer in answers)

    wait_for(are_ready, "the detector workers", 200)


def until(app, **wanted):
    """The events from now up to the first such one."""
    heard = len(events(app))

    def arrived():
        meanwhile = events(app)[heard:]
        matches = [all(getattr(event, key) == value for key, value in wanted.items()) for event in meanwhile]
        return any(matches) and meanwhile[: matches.index(True) + 1]

    try:
        return wait_for(arrived, wanted, 40)
    except AssertionError:
        pytest.fail(f"never {wanted}: {[event.reason for event in events(app)[heard:]]}")


def test_enrol_restart_be_verified_from_another_recording_and_reject_a_stranger(pupil, video, tmp_path):
    change_settings(trust_any_eye_source=True)
    capture, store = start(pupil(visible=True)), ProfileStore()
    capture.click(X, NAME)
    capture.xdotool("type", "--delay", 150, "Carla")
    start_eyes(capture, 0)
    capture.xdotool("search", "--name", "Eye 0", "windowmove", 0, 780)
    capture.screenshot(tmp_path / "before.png")
    capture.click(X, OWNER)
    until(capture, reason="no_camera")
    capture.play(0, video("pupil/core-1"))
    for _ in range(3):
        until(capture, reason="enrolling")
    capture.screenshot(tmp_path / "guiding.png")
    until(capture, state="verified")
    capture.screenshot(tmp_path / "enrolled.png")
    assert store.load("Carla").irises and not store.load("Carla").wearings
    capture.stop()

    (capture.settings / "user_settings_eye0").unlink()  # or it would play the enrolment's video again
    capture = pupil().start()
    capture.wait("identity.", timeout=200)
    start_eyes(capture, 0)
    with closing(subscribe(silence=30)) as outside:
        next(outside)
        capture.play(0, video("pupil/core-2"))
        verified = next(event for event, _ in zip(outside, range(40), strict=False) if event.state == "verified")
        assert (verified.user, verified.evidence) == (store.find("Carla").id, ("iris",)) and verified.score > 0
        capture.play(0, video("pupil/dikablisr1-1"))
        assert any(event.reason == "mismatch" for event, _ in zip(outside, range(40), strict=False))
    assert "verified" not in states(until(capture, state="rejected") + until(capture, state="rejected"))
    assert not capture.received("gaze.")


@pytest.mark.parametrize("app", ["capture", "service"])
def test_two_eyes_verify_and_video_files_only_if_the_settings_allow_them(pupil, video, shared_data, app):
    ProfileStore().enroll("Ada", [], eyes=[read_eyes(shared_data / "wearers/itmo/i42-2")])
    host, videos = start(pupil(app)), [video("itmo/i42-1", eye) for eye in (0, 1)]
    start_eyes(host, 0, 1)

    def play():
        for eye, path in enumerate(videos):
            host.play(eye, path)

    play()
    host.wait_until_played(videos[0])
    assert "verified" not in states(events(host))
    assert host.received("identity.absent") and "untrusted_source" in {event.reason for event in events(host)}
    change_settings(trust_any_eye_source=True)
    until(host, reason="no_camera")
    play()
    assert until(host, state="verified")[-1].evidence == ("iris",)
