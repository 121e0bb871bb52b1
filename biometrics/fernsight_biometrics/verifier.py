"""Decides who wears the headset."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from .decisions import Event, Reason
from .embedding import vectors
from .gaze import Gaze
from .population import Population, windows
from .profile import Profile
from .recording import Recording, same_kind, same_rate
from .replay import ReplayGuard
from .stream import Seconds, Tick


class Verifier:
    def __init__(
        self, profile: Profile | None, cohort: Iterable[Profile] = (), method: str = "fernsight"
    ) -> None:
        everyone = list({p.id: p for p in ([profile] if profile else []) + list(cohort)}.values())
        if not everyone:
            raise ValueError("there is no profile to compare with; enrol someone first")
        self._owner, self._first = profile, everyone[0]
        self.profiles = [p for p in everyone if p.is_comparable(self._first)]
        population = self._first.population or Population.shipped()
        reference = min(population.references, key=lambda r: abs(np.log(r.rate_hz / self._first.rate_hz)))
        self._embedding = reference.embedding
        own = [windows(p.analysed, self._embedding) for p in self.profiles]
        means = np.array([w.mean(0) for w in own])
        self._centre = means.mean(0) if len(own) > 3 else reference.centre
        factors = np.concatenate([reference.factors.astype(float), *((w - w.mean(0)) / 10 for w in own)])
        within = factors.T @ factors + np.diag(0.5 * reference.variance + 1e-3)
        self._whiten = np.linalg.inv(np.linalg.cholesky(within)).T
        self._templates = self._directions(means)
        saccades = np.concatenate([r.tables.saccades for p in self.profiles for r in p.analysed])
        self._guard = ReplayGuard(saccades, self._first.rate_hz)
        self.reset()

    def _directions(self, means: np.ndarray) -> np.ndarray:
        white = (means - self._centre) @ self._whiten
        return white / np.linalg.norm(white, axis=-1, keepdims=True)

    def reset(self) -> None:
        self._seconds = Seconds()
        self._history: deque[np.ndarray] = deque(maxlen=20)
        self._guard.forget()

    def rank(self, gaze: Gaze) -> list[tuple[str, float]]:
        tables = Recording.analyse(gaze, self._first.rate_hz).tables
        if len(tables.saccades) < 3 or not same_rate(gaze.rate_hz, self._first.rate_hz):
            return []
        scores = self._templates @ self._directions(
            vectors(self._embedding.totals(tables, gaze.t[[0, -1]])[0])
        )
        return sorted(
            zip([p.id for p in self.profiles], scores.tolist(), strict=True), key=lambda pair: -pair[1]
        )

    def score(self, gaze: Gaze) -> float | None:
        ranked = dict(self.rank(gaze))
        return ranked.get(self._owner.id) if self._owner else max(ranked.values(), default=None)

    def feed(self, gaze: Gaze, now: float | None = None) -> list[Event]:
        return [self._judge(tick) for tick in self._seconds.feed(gaze, now)]

    def _judge(self, tick: Tick) -> Event:
        gaze = tick.context or Gaze.empty()
        recording = Recording.analyse(gaze, self._first.rate_hz)
        quality = {"usable": gaze.tracking_ratio, "rescued": float(gaze.rescued.sum() / max(len(gaze), 1))}
        quality["rate_hz"] = gaze.rate_hz
        user, score, trust = self._owner.id if self._owner else None, None, 0.0
        tables = recording.tables.between(*tick.settled)
        self._history.append(self._embedding.totals(tables, np.array(tick.settled))[0])
        if tick.context is None:
            reason = Reason.COLLECTING
        elif recording.usable_s < 0.3:
            reason = Reason.NO_GAZE
        elif not same_rate(gaze.rate_hz, self._first.rate_hz):
            reason = Reason.RATE_MISMATCH
        elif not same_kind(gaze.kind, self._first.kind):
            reason = Reason.KIND_MISMATCH
        elif self._guard.repeats(tables.saccades):
            reason = Reason.REPLAYED
        elif len(self._history) < 15:
            return Event(tick.time, Reason.COLLECTING, user, trust, score, quality)
        else:
            scores = self._templates @ self._directions(vectors(np.sum(self._history, axis=0)))
            best = 0 if self._owner else int(scores.argmax())
            score = float(scores[best])
            reason = (
                Reason.MATCH if score > 0.55 else Reason.MISMATCH if score < 0.35 else Reason.INCONCLUSIVE
            )
            if len(self.profiles) < 4:
                reason = Reason.NEEDS_COLLEAGUES
            if reason is Reason.MATCH:
                user = self.profiles[best].id
            return Event(tick.time, reason, user, max(score, 0.0), score, quality)
        self._history.clear()
        return Event(tick.time, reason, user, trust, score, quality)
