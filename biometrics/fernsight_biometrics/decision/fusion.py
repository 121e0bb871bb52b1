"""One finding from two: the iris says who it is, and the eye movements that this is still the same person."""

from collections.abc import Collection

from .states import GAZE, IRIS, Finding, Reason
from .stream import Tick
from .wearing_watch import WearingWatch

_HOLD_S = 4
_UNBROKEN = 0.7  # the share of usable gaze
_IRIS_IS_SILENT = (Reason.IRIS_UNREADABLE, Reason.IRIS_UNCLEAR)
_GAZE_CANNOT_VERIFY = (Reason.NEEDS_COLLEAGUES, Reason.UNLIKE_COLLEAGUES, Reason.NEEDS_WEARING)
_GAZE_IS_FOREIGN = (Reason.RATE_MISMATCH, Reason.KIND_MISMATCH)


class Fusion:
    """with_iris: the ids of the candidates whose profile has one. `all_have_iris` says that there are no others.

    `watch` stands in for stored gaze where there is none, or none that can be compared.
    """

    def __init__(self, with_iris: Collection[str], all_have_iris: bool, watch: WearingWatch) -> None:
        self._with_iris, self._all_have_iris, self._watch = with_iris, all_have_iris, watch
        self.reset()

    def interrupt(self) -> None:
        self._verified: str | None = None
        self._held_s = 0

    def reset(self) -> None:
        self.interrupt()
        self._watch.reset()
        self._is_false_alarm = False

    def fuse(self, tick: Tick, iris: Finding, gaze: Finding | None, has_cameras: bool) -> Finding:
        """`gaze` is None where no profile holds any. `has_cameras`: whether the stream carries eyes at all."""
        if gaze is None and not has_cameras and tick.context and tick.context.tracking_ratio > 0:
            return iris._replace(reason=Reason.NEEDS_IRIS)
        if gaze is None or gaze.reason in _GAZE_IS_FOREIGN:
            gaze = self._watch.change_of_wearer(tick, iris) or gaze
        is_alarmed = gaze is not None and gaze.reason is Reason.WEARER_CHANGED
        self._is_false_alarm = is_alarmed and (self._is_false_alarm or iris.reason is Reason.MATCH)
        if gaze and self._is_false_alarm:  # The iris has seen the same person since it began.
            gaze = gaze._replace(reason=Reason.INCONCLUSIVE)
        if not tick.newest_eyes:  # Gaze can be forged, so the tracking must be unbroken in the cameras too.
            self._verified = None
        finding = self._choose(iris, gaze, has_cameras)
        self._held_s = self._held_s + 1 if IRIS not in finding.evidence else 0
        self._verified = finding.candidate if finding.reason is Reason.MATCH else None
        return finding._replace(quality=gaze.quality) if gaze else finding

    def _choose(self, iris: Finding, gaze: Finding | None, has_cameras: bool) -> Finding:
        if gaze is None:
            return iris
        gaze_agrees = gaze.reason is Reason.MATCH and gaze.candidate == iris.candidate
        if iris.reason is Reason.MATCH:
            return iris._replace(evidence=(IRIS, GAZE)) if gaze_agrees else iris
        if has_cameras and iris.reason is Reason.NO_EYE:  # Whatever the gaze says, it comes from no eye.
            return iris
        may_hold = self._verified == gaze.candidate and self._held_s < _HOLD_S and gaze.quality["usable"] >= _UNBROKEN
        if iris.reason in _IRIS_IS_SILENT and gaze_agrees and may_hold:
            return gaze
        # Gaze of this wearing notices a change of wearer. Gaze of another day outvotes no iris, clear or not.
        if iris.reason in _IRIS_IS_SILENT and gaze.reason is Reason.WEARER_CHANGED:
            return gaze
        if has_cameras and (self._all_have_iris or iris.reason not in (*_IRIS_IS_SILENT, Reason.NOBODY_KNOWN)):
            return iris
        if gaze.reason is Reason.MATCH and gaze.candidate in self._with_iris:
            return gaze._replace(reason=Reason.INCONCLUSIVE if has_cameras else Reason.NEEDS_IRIS)
        if gaze.reason in _GAZE_CANNOT_VERIFY and self._all_have_iris:
            return gaze._replace(reason=Reason.NEEDS_IRIS)
        return iris if has_cameras and gaze.reason.state == "absent" and iris.reason.state != "rejected" else gaze
