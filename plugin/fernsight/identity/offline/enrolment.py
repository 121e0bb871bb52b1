"""Enrols from recordings whatever of their gaze and iris will serve."""

from collections.abc import Iterable, Sequence

from fernsight.errors import InputError, bad_input
from fernsight.identity.profiles import Entry, ProfileStore
from fernsight_biometrics import Eyes, Gaze
from fernsight_biometrics.iris.template import MOST_SAMPLES


def enrol(
    store: ProfileStore, name: str, add: bool, gazes: Sequence[Gaze], videos: Sequence[Iterable[Eyes]], needs_iris: bool
) -> tuple[Entry, str]:
    """`videos`: each recording's iris samples, in pieces. Returns the entry, and what was left out and why."""
    if not videos:
        return store.enroll(name, gazes, add)[0], ""
    try:
        eyes = _gathered(videos)
        try:
            return store.enroll(name, gazes, add, eyes)[0], ""
        except bad_input() as error:
            if not gazes:
                raise
            return store.enroll(name, [], add, eyes)[0], f"The gaze is left out: {error}."
    except bad_input() as of_iris:
        if needs_iris or not gazes:
            raise
        try:
            return store.enroll(name, gazes, add)[0], f"Only the gaze is stored, as {of_iris}."
        except bad_input() as of_gaze:
            raise InputError(f"{of_iris}. Nor does the gaze serve: {of_gaze}") from of_gaze


def _gathered(videos: Sequence[Iterable[Eyes]]) -> list[Eyes]:
    """Stops reading once there is more than a profile would take."""
    recordings, count = [], 0
    for video in videos:
        pieces = []
        for piece in video:
            pieces.append(piece)
            if (count := count + len(piece)) > MOST_SAMPLES:
                break
        recordings.append(Eyes.join(pieces))
    return recordings
