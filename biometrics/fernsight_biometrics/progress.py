"""How far an enrolment from a stream has come."""

from .decision.stream import Seconds
from .gaze import Gaze
from .recording import LEAST_SAMPLES_FOR_RATE, Amount, Recording


class EnrolmentProgress:
    """Counts what a profile would keep of the gaze so far, a second or two behind it."""

    def __init__(self) -> None:
        self._seconds, self._amount = Seconds(), Amount()

    @property
    def usable_s(self) -> float:
        return self._amount.kept_s

    def add(self, gaze: Gaze) -> None:
        for tick in self._seconds.feed(gaze):
            if tick.context and len(tick.context) >= LEAST_SAMPLES_FOR_RATE:
                recording = Recording.analyse(tick.context, tick.context.rate_hz)
                self._amount = self._amount.plus(recording.amount(tick.settled))
