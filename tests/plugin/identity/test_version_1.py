"""What release 0.1.0 stored, of a simulated person. These files are never written anew."""

import math
import shutil
from pathlib import Path

from fernsight.identity.events.signing import EventChecker
from fernsight.identity.export_encryption import decrypt
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import Settings, load_settings
from fernsight.pupils.rescue.settings import FallbackSettings, load_fallback_settings
from fernsight_biometrics.simulation import simulate_gaze

STORED = Path(__file__).with_name("version-1")
ID = "1fb062811936e94a4d743973b508c414"


def test_a_profile_still_serves(fernsight_home):
    (fernsight_home / "profiles").mkdir(parents=True)
    shutil.copy(STORED / "simulated.profile", fernsight_home / "profiles" / f"{ID}.profile")
    profile = ProfileStore().load("simulated person")
    assert (profile.id, round(profile.rate_hz), len(profile.recordings[0])) == (ID, 60, 2700)
    assert ProfileStore().verifier(ID).score(simulate_gaze(0, 30, seed=1, rate_hz=60)) is not None


def test_an_export_is_imported():
    entry = ProfileStore().restore(decrypt((STORED / "simulated.export").read_bytes(), "a passphrase"))
    assert (entry.name, len(ProfileStore().load(ID).recordings[0])) == ("simulated person", 2700)


def test_settings_hold(fernsight_home):
    shutil.copytree(STORED, fernsight_home)
    assert load_settings() == Settings(expected=ID, method="paper", scene_model="a/model")
    assert load_fallback_settings(0) == FallbackSettings(rescuing=False, model="ann")


def test_a_recorded_event_is_checked():
    checker = EventChecker("7829e6c42e13e66db25c7fc953eae085566e5a57cd7abca8905d1bbd52cc5584", math.inf)
    event = checker.check((STORED / "event.msgpack").read_bytes(), 0.0)
    assert (event.state, event.user, event.timestamp) == ("verified", ID, 1.5)
