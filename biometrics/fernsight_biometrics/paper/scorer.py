"""The paper's forest as a verifier's scorer. It is trained from the profiles' signals, so no model is stored."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..gaze import Gaze
from ..scorer import LEAST_COLLEAGUES, LEAST_SACCADES, Claims, Evidence
from .features import available_sets, extract
from .forest import balanced, train_forest

_WINDOW_S, _LEAST_TRACKED = 10, 0.5


class ForestScorer:
    """profiles: each one's recordings. The ratios are the log-odds of the trees' votes."""

    wearer_changed = False

    def __init__(self, profiles: Sequence[Sequence[Gaze]], identifies: bool) -> None:
        if len(profiles) < 2:
            raise InputError("the paper's method trains on impostors; enrol someone else on this device first")
        self._sets = available_sets([gaze for profile in profiles for gaze in profile])
        rows, people = [], []
        for person, profile in enumerate(profiles):
            own = [w for gaze in profile for w in gaze.windows(_WINDOW_S) if self._is_usable(w)]
            rows += [extract(window, self._sets) for window in own]
            people += [person] * len(own)
        if len(set(people)) < 2 or not (identifies or 0 in people):
            raise InputError(f"the paper's method needs windows of {_WINDOW_S} s that are half tracked; enrol on more")
        features, labels = np.array(rows), np.array(people)
        if not identifies:
            chosen = balanced(labels == 0, np.random.default_rng(0))
            features, labels = features[chosen], np.minimum(labels[chosen], 1)
        self._forest, self._count, self._identifies = train_forest(features, labels), len(profiles), identifies
        may_verify = len(set(people)) > LEAST_COLLEAGUES
        self.claims = Claims(may_verify, True, accept=1.1, reject=-0.7, spread=1.0)  # 3 votes in 4, and 1 in 3
        self._recent = Gaze.empty()
        self._saccades: list[int] = []

    def score(self, window: Evidence) -> np.ndarray | None:
        is_enough = window.recording.amount(window.span).saccades >= LEAST_SACCADES
        return self._vote(window.recording.gaze.between(*window.span)) if is_enough else None

    def follow(self, second: Evidence) -> np.ndarray | None:
        context, amount, stop = second.recording.gaze, second.recording.amount(second.span), second.span[1]
        if not amount.seconds:
            return None
        # Labels arrive late, so the whole context is taken anew.
        kept = self._recent.between(stop - _WINDOW_S, context.t[0])
        self._recent = Gaze.join([kept, context.between(context.t[0], stop)])
        self._saccades = [*self._saccades[1 - _WINDOW_S :], amount.saccades]
        ready = self._recent.duration > _WINDOW_S - 1 and sum(self._saccades) >= LEAST_SACCADES
        return self._vote(self._recent) if ready else None

    def interrupt(self) -> None:
        self.reset()

    def reset(self) -> None:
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
