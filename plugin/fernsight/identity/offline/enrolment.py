"""Enrols from recordings whatever of their gaze and iris will serve."""

from collections.abc import Callable, Iterable, Sequence

from fernsight.errors import InputError, bad_input
from fernsight.identity.profiles import AnotherIris
from fernsight_biometrics import Eyes, Gaze
from fernsight_biometrics.iris.template import MOST_SAMPLES

Store = Callable[[Sequence[Gaze], Sequence[Eyes]], object]


def enrol(store: Store, gazes: Sequence[Gaze], videos: Sequence[Iterable[Eyes]], needs_iris: bool) -> str:
    """`videos`: each recording's iris samples, in pieces. Says what was left out and why, if anything was."""
    if not videos:
        store(gazes, [])
        return ""
    try:
        return _with_iris(store, gazes, _gathered(videos))
    except bad_input() as of_iris:
        if needs_iris or not gazes or isinstance(of_iris, AnotherIris):
            raise
        try:
            store(gazes, [])
        except bad_input() as of_gaze:
            raise InputError(f"{of_iris}. Nor does the gaze serve: {of_gaze}") from of_gaze
        return f"Only the gaze is stored, as {of_iris}."


def _with_iris(store: Store, gazes: Sequence[Gaze], eyes: Sequence[Eyes]) -> str:
    try:
        store(gazes, eyes)
    except bad_input() as error:
        if not gazes:
            raise
        store([], eyes)
        return f"The gaze is left out: {error}."
    return ""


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
