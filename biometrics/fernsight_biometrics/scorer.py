"""What the verifier asks of a way to compare evidence with profiles."""

from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from .eyes import Eyes
from .gaze import Gaze
from .recording import ALWAYS, Recording, Span

LEAST_COLLEAGUES = 3
"""Fewer show too little of what a stranger would score."""
REACH_S = 3.0
"""How far before a second of a stream its context is final, and so how far a scorer may look back."""
LEAST_SACCADES = 3
"""Of a window that is scored."""
_NO_EYES = Eyes.empty()


class Evidence(NamedTuple):
    """What is to be scored lies in `span`. In a stream that is one second, and the rest is its context.

    The `eyes` need no context, and are scored whole.
    """

    recording: Recording
    span: Span = ALWAYS
    eyes: Eyes = _NO_EYES

    @classmethod
    def of_eyes(cls, eyes: Eyes) -> "Evidence":
        return cls(_no_gaze(), ALWAYS, eyes)


@cache
def _no_gaze() -> Recording:
    return Recording.analyse(Gaze.empty(), 1)


class Claims(NamedTuple):
    """What a scorer's ratios may be used for.

    Once accumulated, they verify above `accept`, and reject below `reject`. `spread` is their standard deviation
    for impostors, in which trust measures its margins.
    """

    may_verify: bool
    may_reject: bool
    accept: float
    reject: float
    spread: float


class Scorer(Protocol):
    """Its answers are natural log-likelihood ratios, that person against anyone else, with one for each profile.

    They are None where the evidence cannot tell, and uncalibrated only if the scorer may claim nothing.
    """

    @property
    def claims(self) -> Claims: ...

    @property
    def wearer_changed(self) -> bool:
        """Whether the stream seems to have changed hands, whoever had it before."""

    def score(self, window: Evidence) -> np.ndarray | None:
        """Of one window of any length. It leaves the stream alone."""

    def follow(self, second: Evidence) -> np.ndarray | None:
        """Takes a stream's next second, and scores the recent ones."""

    def interrupt(self) -> None:
        """The recent seconds no longer count, though the stream goes on."""

    def reset(self) -> None:
        """Another stream begins."""
