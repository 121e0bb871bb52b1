"""What is evaluated."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from joblib import Parallel

from ..gaze import Gaze

ENROLMENT_S = 180  # as the plugin records
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]  # steps, description, total


class Entry(NamedTuple):
    """One recording. `session` names the sitting, and `task` the activity or route."""

    subject: str
    session: str
    task: str
    gaze: Gaze


def by_subject(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    people = defaultdict(list)
    for entry in entries:
        people[entry.subject].append(entry)
    return dict(sorted(people.items()))


def gaze_by_subject(entries: Iterable[Entry]) -> dict[str, list[Gaze]]:
    return {subject: [entry.gaze for entry in own] for subject, own in by_subject(entries).items()}


class Runner(NamedTuple):
    """jobs: processes, as joblib counts them."""

    jobs: int = 1
    progress: Progress = lambda steps, description, total: steps

    def run(self, calls: Sequence[Any], description: str) -> list[Any]:
        """The results of joblib's delayed calls, in order."""
        return list(self.progress(Parallel(self.jobs, return_as="generator")(calls), description, len(calls)))
