"""The world window's menu, worked with the pointer and the keyboard."""

import pytest

from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import load_settings

from .harness import wait_for
from .wearer import Wearer, events

pytestmark = pytest.mark.host

# Heights on the screen, with Capture's window where it first opens.
X, SWITCH_X = 1200, 1275
WITH_IRIS, NAME, OWNER, COLLEAGUE, EXPECTED, DELETE = 198, 238, 280, 324, 396, 552
SAVE, CANCEL = 145, 189
KEEP_IT, DELETE_IT = 145, 189
LINE = 20


def test_enrol_record_a_colleague_identify_and_delete(pupil, tmp_path):
    capture, store = pupil(visible=True).start(), ProfileStore()
    capture.notify("start_plugin", name="Fernsight_Identity")
    capture.wait("identity.", timeout=200)
    capture.calibrate()
    wearer = Wearer(capture)
    assert wearer.wear(8)[-1].reason == "not_enrolled"

    def record(name, button, person, seconds):
        capture.click(X, NAME)
        capture.xdotool("type", "--delay", 150, name)
        capture.click(X, button)
        assert wearer.wear(seconds, person)[-1].reason == "enrolling"

    capture.click(SWITCH_X, WITH_IRIS)
    record("Carla", OWNER, 0, 44)
    capture.screenshot(tmp_path / "enrolling.png")
    capture.click(X, SAVE)
    wait_for(lambda: load_settings().expected, "the owner")
    owner = store.find("Carla").id
    assert store.load(owner).kind == "2d"

    record("Unwilling", COLLEAGUE, 2, 8)
    capture.click(X, CANCEL)
    record("Tor", COLLEAGUE, 1, 44)
    capture.click(X, SAVE)
    wait_for(lambda: [entry.name for entry in store.entries()] == ["Carla", "Tor"], "the colleague")
    assert wearer.wear(8)[-1].user == load_settings().expected == owner
    capture.screenshot(tmp_path / "enrolled.png")

    capture.click(X, EXPECTED)
    capture.screenshot(tmp_path / "choosing.png")
    capture.click(X, EXPECTED + 2 * LINE)
    wait_for(lambda: load_settings().identify, "identification", 10)

    capture.click(X, DELETE)
    capture.screenshot(tmp_path / "deleting.png")
    capture.click(X, KEEP_IT)
    assert len(store.entries()) == 2
    capture.click(X, DELETE)
    capture.click(X, DELETE_IT)
    wait_for(lambda: [entry.name for entry in store.entries()] == ["Tor"], "the deletion", 10)
    assert len({event.run for event in events(capture)}) == 1
    assert not capture.received("notify.recording")  # the letters of a name are also Capture's hot keys
