"""The paper's forest as a verifier's scorer. It is trained from the profiles' signals, so no model is stored."""

from collections.abc import Sequence

import numpy as np

from ..cohort import LEAST_COLLEAGUES
from ..gaze import Gaze
from ..profile import Profile
from ..recording import Recording
from ..stream import Tick
from ..trust import Scale
from .features import available_sets, extract
from .forest import balanced, train_forest

_WINDOW_S, _LEAST_TRACKED, _LEAST_SACCADES = 10, 0.5, 3


class ForestMatcher:
    """Scores are the log-odds of the trees' votes, one for each profile."""

    def __init__(self, profiles: Sequence[Profile], identifies: bool) -> None:
        if len(profiles) < 2:
            raise ValueError("the paper's method trains on impostors; enrol someone else on this device first")
        self._sets = available_sets([gaze for profile in profiles for gaze in profile.recordings])
        rows, people = [], []
        for person, profile in enumerate(profiles):
            own = [w for gaze in profile.recordings for w in gaze.windows(_WINDOW_S) if self._is_usable(w)]
            rows += [extract(window, self._sets) for window in own]
            people += [person] * len(own)
        if len(set(people)) < 2 or not (identifies or 0 in people):
            raise ValueError(f"the paper's method needs windows of {_WINDOW_S} s that are half tracked; enrol on more")
        features, labels = np.array(rows), np.array(people)
        if not identifies:
            chosen = balanced(labels == 0, np.random.default_rng(0))
            features, labels = features[chosen], np.minimum(labels[chosen], 1)
        self._forest, self._count, self._identifies = train_forest(features, labels), len(profiles), identifies
        self.can_verify = len(set(people)) > LEAST_COLLEAGUES
        self.scale = Scale(separation=0, accept=1.1, reject=-0.7)  # three votes in four, and one in three
        self._recent = Gaze.empty()
        self._saccades: list[int] = []

    def score(self, recording: Recording) -> np.ndarray | None:
        return self._vote(recording.gaze) if len(recording.tables.saccades) >= _LEAST_SACCADES else None

    def follow(self, tick: Tick, second: np.ndarray, saccades: int) -> np.ndarray | None:
        assert tick.context is not None
        stop = tick.settled[1]
        # Labels arrive late, so the whole context is taken anew.
        kept = self._recent.between(stop - _WINDOW_S, tick.context.t[0])
        self._recent = Gaze.join([kept, tick.context.between(tick.context.t[0], stop)])
        self._saccades = [*self._saccades[1 - _WINDOW_S :], saccades]
        ready = self._recent.duration > _WINDOW_S - 1 and sum(self._saccades) >= _LEAST_SACCADES
        return self._vote(self._recent) if ready else None

    def forget(self) -> None:
        self._recent, self._saccades = Gaze.empty(), []

    def _is_usable(self, window: Gaze) -> bool:
        return window.tracking_ratio >= _LEAST_TRACKED

    def _vote(self, window: Gaze) -> np.ndarray | None:
        if not self._is_usable(window) or ("semantic" in self._sets and window.semantics is None):
            return None
        features = extract(window, self._sets)[None]
        # A tree at a time, and unchecked: the forest's own method takes twenty times as long on one row.
        leaves = [tree.tree_.predict(features)[0] for tree in self._forest.estimators_]
        votes = np.zeros(self._count)
        votes[self._forest.classes_] = np.mean(leaves, axis=0)
        if not self._identifies:
            votes[1] = 0  # that class is all the impostors, and no profile
        votes = np.clip(votes, 0.001, 0.999)
        return np.log(votes / (1 - votes))
