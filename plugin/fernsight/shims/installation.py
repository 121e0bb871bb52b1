"""Where the workers live. `fernsight install` records it in a file beside the installed shims."""

import json
import os
import sys
from pathlib import Path
from typing import Dict, List, NamedTuple

FILE_NAME = "installation.json"
VERSION = 1
# With either of the last two, a Python on macOS takes the host's interpreter for itself, and loses its environment.
_OF_THE_HOST = ("PYTHONHOME", "PYTHONPATH", "PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__")


class Installation(NamedTuple):
    python: str
    """The absolute path of the interpreter in Fernsight's environment, with links left unresolved."""
    home: str
    """Fernsight's home. Under sudo it could not be worked out from the current user."""

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, "python": self.python, "home": self.home}, indent=2)

    def interpreter_command(self) -> List[str]:
        if sys.platform == "darwin" and os.uname().machine == "x86_64" and "ARM64" in os.uname().version:
            # Pupil runs under Rosetta, and so would a universal Python, whose packages are for Apple silicon.
            return ["/usr/bin/arch", "-arm64", "-x86_64", self.python]
        return [self.python]

    def worker_environment(self) -> Dict[str, str]:
        """The host's environment, less what would make the worker load the host's libraries."""
        environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_HOST}
        if getattr(sys, "frozen", False):
            for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"):
                environment.pop(name, None)
                if name + "_ORIG" in environment:
                    environment[name] = environment.pop(name + "_ORIG")
        # Pools of spinning threads would take the cores that the cameras need.
        environment.update(FERNSIGHT_HOME=self.home, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        return environment


def read_installation(folder: Path = Path(__file__).parent) -> Installation:
    """OSError where the file is missing, ValueError where it is damaged."""
    path = folder / FILE_NAME
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["version"] != VERSION:
            raise ValueError(stored["version"])
        return Installation(os.fspath(stored["python"]), os.fspath(stored["home"]))
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged or from another release") from error
