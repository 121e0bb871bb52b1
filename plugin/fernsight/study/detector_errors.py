"""How far each detector's answers lie from the labels. Every image is seen cold, with no tracking."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fernsight.errors import InputError
from fernsight.formats.labelled import LabelledRecording
from fernsight.pupils.stock import ellipse_of, stock_detector, stock_is_installed
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight_detector import Detector
from fernsight_detector.pupil import HIT_DISTANCE_PX, Ellipse, LabelledImage, Pupil

OURS = "Fernsight"
# The second has the one setting that helps Pupil 2D most on the sets that we know.
PEERS = {"Pupil 2D": {}, "Pupil 2D, intensity range 50": {"intensity_range": 50}}
_WORST_KEPT = 24


class Miss(NamedTuple):
    error: float
    serial: int  # Breaks ties, as images cannot be compared.
    recording: str
    number: int
    gray: np.ndarray
    label: Ellipse
    pupil: Pupil


@dataclass
class Outcome:
    """One detector on one recording."""

    errors: list[float] = field(default_factory=list)
    """Pixels, for each open eye; infinite where there was no answer."""
    closed_found: list[bool] = field(default_factory=list)

    def rates(self, limits_px: Sequence[float] | np.ndarray) -> np.ndarray:
        """The share of open eyes within each limit."""
        return np.searchsorted(np.sort(self.errors), limits_px, side="right") / len(self.errors)


class Evaluation:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._peers = PEERS if stock_is_installed() else {}
        self.outcomes: dict[str, dict[str, Outcome]] = {name: defaultdict(Outcome) for name in (OURS, *self._peers)}
        """By detector, then by recording."""
        self._worst: dict[str, list[Miss]] = defaultdict(list)

    def run(self, recordings: Sequence[LabelledRecording]) -> Iterator[None]:
        """Takes a step for each image."""
        serial = 0
        for recording in recordings:
            for number, image in enumerate(recording.images()):
                pupil = self._detector.detect(image.gray)
                error = self._note(OURS, recording.name, image, (pupil.x, pupil.y), pupil.found)
                if image.label and error > HIT_DISTANCE_PX:
                    worst = self._worst[recording.name]
                    heapq.heappush(worst, Miss(error, serial, recording.name, number, image.gray, image.label, pupil))
                    if len(worst) > math.ceil(2 * _WORST_KEPT / len(recordings)):
                        heapq.heappop(worst)
                for name, properties in self._peers.items():
                    datum = stock_detector(**properties)(image.gray, 0.0)
                    centre = ellipse_of(datum)[:2] if datum["confidence"] > 0 else (math.inf, math.inf)
                    self._note(name, recording.name, image, centre, datum["confidence"] > FAILED_CONFIDENCE)
                serial += 1
                yield
        if not any(outcome.errors for outcome in self.outcomes[OURS].values()):
            raise InputError("all the images are labelled as closed eyes, so there is no error to measure")

    def mean_rates(self, detector: str, limits_px: Sequence[float] | np.ndarray) -> np.ndarray:
        """The detection rate at each limit, with each recording weighted equally."""
        outcomes = self.outcomes[detector].values()
        return np.mean([outcome.rates(limits_px) for outcome in outcomes if outcome.errors], axis=0)

    def worst(self) -> list[Miss]:
        """The largest misses, with only a few from each recording where there are many."""
        return heapq.nlargest(_WORST_KEPT, (miss for misses in self._worst.values() for miss in misses))

    def _note(self, detector: str, recording: str, image: LabelledImage, centre: Sequence[float], found: bool) -> float:
        outcome = self.outcomes[detector][recording]
        if image.label is None:
            outcome.closed_found.append(bool(found))
            return 0.0
        outcome.errors.append(math.dist(centre, image.label[:2]))
        return outcome.errors[-1]
