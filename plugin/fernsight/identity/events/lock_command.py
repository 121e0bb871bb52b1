"""Running a user's command when the identity state becomes one that they chose."""

import logging
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from fernsight.errors import InputError
from fernsight.identity.events.signing import Event

STATES = ("verified", "uncertain", "rejected", "absent", "silent")

logger = logging.getLogger(__name__)


class LockCommand:
    """Starts the command on each change into a chosen state, with no shell, and does not wait for it."""

    def __init__(self, states: Sequence[str], command: Sequence[str]) -> None:
        if not states or not command:
            raise InputError("give the states and the command together: --on absent,rejected -- COMMAND")
        if unknown := set(states) - set(STATES):
            raise InputError(f"{min(unknown)!r} is not one of the states {', '.join(STATES)}")
        self._states, self._name, self._command = states, command[0], _startable(command)
        self._last: tuple[str, str | None] | None = None
        self._running: list[subprocess.Popen[bytes]] = []

    def react(self, event: Event) -> None:
        for process in [process for process in self._running if process.poll() is not None]:
            self._running.remove(process)
            if process.returncode:
                logger.warning("%s ended with status %d.", self._name, process.returncode)
        changed, self._last = (event.state, event.user) != self._last, (event.state, event.user)
        if changed and event.state in self._states:
            self._start(event)

    def _start(self, event: Event) -> None:
        told = {"FERNSIGHT_STATE": event.state, "FERNSIGHT_REASON": event.reason, "FERNSIGHT_USER": event.user or ""}
        try:
            # Its output goes to standard error, as standard output is for JSON lines only.
            self._running.append(subprocess.Popen(self._command, env=os.environ | told, stdout=sys.__stderr__))
        except OSError as error:
            logger.warning("Could not start %s: %s. Trying again at the next event.", self._name, error)
            self._last = None


def _startable(command: Sequence[str]) -> list[str] | str:
    """What `Popen` can start. A mistake is found now, and not at the moment when the screen should lock."""
    found = shutil.which(command[0])
    if found is None:
        raise InputError(f"there is no program {command[0]!r}; give it and its arguments as separate words")
    # By its whole path: Windows itself finds only an .exe from a bare name.
    program = Path(found).absolute()
    words = [str(program), *command[1:]]
    if sys.platform != "win32" or program.suffix.lower() in (".exe", ".com"):
        return words
    if program.suffix.lower() not in (".cmd", ".bat"):
        raise InputError(f"Windows cannot start {program} by itself; name the program that runs it first")
    # A batch file's words pass through cmd.exe, and no quoting hides these from it.
    if unsafe := next((word for word in words if re.search(r'["%\r\n]', word)), None):
        raise InputError(f"a batch file cannot be given {unsafe!r}; put it into the file")
    return " ".join(word if re.fullmatch(r"[\w.:\\/+-]+", word) else f'"{word}"' for word in words)
