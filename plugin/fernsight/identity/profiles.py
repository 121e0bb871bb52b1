"""The people enrolled on this device. A file is named after a profile's opaque id, so any name is safe."""

import time
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from fernsight.errors import InputError, bad_input
from fernsight.identity.settings import change_settings, load_settings, settings_path
from fernsight.storage.files import home_lock, read_limited, write_private
from fernsight.storage.paths import home
from fernsight_biometrics import Eyes, Gaze, Profile, Verifier, enroll
from fernsight_biometrics.iris.scale import ACCEPT, log_likelihood_ratio
from fernsight_biometrics.storage import MAX_BYTES

MAX_NAME_CHARACTERS = 200
MAX_HEADER_BYTES = 4096
MAX_FILE_BYTES = MAX_HEADER_BYTES + MAX_BYTES
_OVERRIDES = ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI", "FSI")  # of the direction of writing


class AnotherIris(InputError):
    """A wearing to be added does not show the iris that the profile holds."""


class Entry(msgspec.Struct, frozen=True):
    """A profile file's first line, in JSON; the profile's own bytes follow it. `created` is Unix time."""

    version: Literal[1]
    id: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_CHARACTERS)]
    created: Annotated[float, msgspec.Meta(ge=0, lt=1e10)]


def printable(name: str) -> str:
    """The name with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(ascii(letter)[1:-1] if _is_control(letter) else letter for letter in name)


def _is_control(letter: str) -> bool:
    return unicodedata.category(letter) in ("Cc", "Zl", "Zp") or unicodedata.bidirectional(letter) in _OVERRIDES


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise InputError(f"a name must have 1 to {MAX_NAME_CHARACTERS} characters")
    if any(unicodedata.category(character) == "Cs" for character in name):
        raise InputError(f"the name {name!r} is not valid Unicode")
    return name


def _parse_entry(header: bytes) -> Entry:
    try:
        return msgspec.json.decode(header, type=Entry)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"its header cannot be read: {error}") from error


def _parse(content: bytes) -> tuple[Entry, Profile]:
    header, _, body = content.partition(b"\n")
    entry, profile = _parse_entry(header), Profile.from_bytes(body)
    if entry.id != profile.id:
        raise InputError("its header belongs to another profile")
    return entry, profile


def _require_one_iris(entry: Entry, profile: Profile) -> None:
    """Or the profile would verify both people from then on."""
    *earlier, added = profile.irises
    score = Verifier(Profile(profile.id, (), irises=tuple(earlier))).score(eyes=added.samples)
    if score is None or score < log_likelihood_ratio(ACCEPT):
        raise AnotherIris(
            f"this iris does not match that of {entry.name!r}; if it is theirs, use `fernsight enroll --add --insist`"
        )


class ProfileStore:
    """Wherever a method takes `who`, that is a profile's id, or its name in any letter case."""

    def __init__(self) -> None:
        self.folder = home() / "profiles"

    def entries(self) -> list[Entry]:
        """Everyone enrolled, oldest first."""
        entries = []
        for path in self._files():
            with suppress(*bad_input(FileNotFoundError)), path.open("rb") as file:
                entry = _parse_entry(file.readline(MAX_HEADER_BYTES))
                if entry.id == path.stem:
                    entries.append(entry)
        return sorted(entries, key=lambda entry: entry.created)

    def find(self, who: str) -> Entry:
        entry = self._entry(who)
        if entry is None:
            names = ", ".join(repr(entry.name) for entry in self.entries()) or "nobody; see `fernsight enroll`"
            raise InputError(f"there is no profile {who!r} (enrolled: {names})")
        return entry

    def load(self, who: str) -> Profile:
        return self._load(self._path(who))

    def profiles(self) -> list[Profile]:
        """Every profile that can be read; `damaged` tells of the others."""
        profiles = []
        for entry in self.entries():
            with suppress(*bad_input(FileNotFoundError)):
                profiles.append(self._load(self._file(entry.id)))
        return profiles

    def damaged(self) -> list[str]:
        problems = []
        for path in self._files():
            try:
                self._load(path)
            except bad_input() as error:
                problems.append(str(error))
        return problems

    def verifier(
        self, expected: str | None, method: str = "fernsight", profiles: Sequence[Profile] | None = None
    ) -> Verifier:
        """Verifies `expected` against everyone else, or with None identifies among all. `profiles` saves a reading."""
        profiles = self.profiles() if profiles is None else profiles
        if expected is None:
            if not profiles:
                raise InputError("nobody is enrolled; see `fernsight enroll`")
            return Verifier(None, cohort=profiles, method=method)
        path = self._path(expected)
        owner = next((profile for profile in profiles if profile.id == path.stem), None) or self._load(path)
        return Verifier(owner, cohort=profiles, method=method)

    def enroll(
        self, name: str, gazes: Sequence[Gaze], add: bool = False, eyes: Sequence[Eyes] = (), insist: bool = False
    ) -> tuple[Entry, Profile]:
        """Enrols a new person or, with `add`, adds a wearing to a profile. `insist`: even with another iris."""
        with home_lock():
            if add:
                entry, profile = self.find(name), self.load(name).with_wearing(gazes, eyes)
                if eyes and len(profile.irises) > 1 and not insist:
                    _require_one_iris(entry, profile)
                self._write(entry, profile)
                return entry, profile
            name = self.free_name(name)
            profile = enroll(gazes, eyes=eyes)
            return self._create(Entry(1, profile.id, name, time.time()), profile), profile

    def free_name(self, name: str) -> str:
        """The name as it would be stored, or an InputError if it cannot be a new profile's."""
        name = _checked_name(name)
        if self._entry(name) is not None:
            raise InputError(f"{name!r} is enrolled already; add a wearing to that profile, or use another name")
        return name

    def delete(self, who: str) -> None:
        with home_lock():
            path = self._path(who)
            path.unlink()
            for leftover in self.folder.glob(".partial-*"):  # of a writer that was killed
                leftover.unlink()
            if load_settings().expected == path.stem:
                change_settings(expected=None)

    def file_content(self, who: str) -> bytes:
        """The profile's file, checked, for `restore` on another device."""
        path = self._path(who)
        self._load(path)
        return path.read_bytes()

    def restore(self, content: bytes, name: str | None = None) -> Entry:
        """Stores a profile's file under its own name or another. It replaces nothing."""
        entry, profile = _parse(content)
        with home_lock():
            if self._file(entry.id).exists():
                raise InputError(f"this profile is here already, as {entry.id}; delete that one first")
            name = self.free_name(entry.name if name is None else name)
            return self._create(msgspec.structs.replace(entry, name=name), profile)

    def stamp(self) -> list[tuple[str, int, int, int]]:
        """A value that changes whenever a profile or the settings do."""
        stamps = []
        for path in [settings_path(), *self._files()]:
            with suppress(FileNotFoundError):
                status = path.stat()
                stamps.append((path.name, status.st_ino, status.st_mtime_ns, status.st_size))
        return stamps

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.profile"))

    def _file(self, profile_id: str) -> Path:
        return self.folder / f"{profile_id}.profile"

    def _entry(self, who: str) -> Entry | None:
        wanted = _comparable(who)
        return next((entry for entry in self.entries() if wanted in (entry.id, _comparable(entry.name))), None)

    def _path(self, who: str) -> Path:
        """Finds by id even a file whose header is damaged."""
        return next((path for path in self._files() if path.stem == who), None) or self._file(self.find(who).id)

    def _load(self, path: Path) -> Profile:
        try:
            entry, profile = _parse(read_limited(path, MAX_FILE_BYTES))
            if entry.id != path.stem:
                raise InputError("its file has been renamed")
        except bad_input() as error:
            raise InputError(
                f"profile {path.stem} is damaged ({error}); `fernsight profiles delete` it and enrol again"
            ) from error
        return profile

    def _create(self, entry: Entry, profile: Profile) -> Entry:
        # Only the first: a colleague must never become the expected wearer by being recorded.
        is_first = not self._files() and load_settings().expected is None
        self._write(entry, profile)
        if is_first:
            try:
                change_settings(expected=entry.id)
            except OSError:
                self._file(entry.id).unlink()
                raise
        return entry

    def _write(self, entry: Entry, profile: Profile) -> None:
        write_private(self._file(entry.id), msgspec.json.encode(entry) + b"\n" + profile.to_bytes())
