"""What an enrolment is good for, and what to record next."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .cohort import LEAST_COLLEAGUES
from .matcher import Matcher
from .profile import MIN_ENROLMENT_S, Profile, enroll
from .recording import Recording

_ADVISED_S = 150
_CLEAR_SEPARATION = 2.5
_TRIAL_S, _MOST_TRIALS = 10, 30


@dataclass(frozen=True)
class Assessment:
    """colleagues: the other people enrolled with a comparable signal.

    separation: how far the end of the enrolment, matched against the rest, scores above impostors, in their standard
    deviations. It is one sitting, so expect less on another day. None without impostors or with too little gaze.
    """

    usable_s: float
    wearings: int
    colleagues: int
    separation: float | None
    can_verify: bool
    advice: str


def assess(profile: Profile, cohort: Iterable[Profile] = ()) -> Assessment:
    colleagues = list({p.id: p for p in cohort if p.id != profile.id and profile.is_comparable(p)}.values())
    can_verify = Matcher([profile, *colleagues]).can_verify
    separation = _separation(profile, colleagues) if can_verify else None
    advice = []
    if not can_verify:
        missing = LEAST_COLLEAGUES - len(colleagues)
        advice.append(
            f"Record {missing} more {'person' if missing == 1 else 'people'} on this device, at the same activity: "
            "until then nobody is verified, and only a change of wearer is reported."
        )
    if profile.usable_s < _ADVISED_S:
        advice.append(f"Add {_ADVISED_S - profile.usable_s:.0f} s or more of usable gaze.")
    elif separation is not None and separation < _CLEAR_SEPARATION:
        advice.append("This person stands apart only weakly: add a longer wearing, at the activity to be verified.")
    elif len(profile.wearings) == 1:
        advice.append("Add a second wearing, on another day.")
    text = " ".join(advice) or "Nothing more is needed."
    return Assessment(profile.usable_s, len(profile.wearings), len(colleagues), separation, can_verify, text)


def _separation(profile: Profile, colleagues: list[Profile]) -> float | None:
    *earlier, last = (recording.gaze for recording in sorted(profile.analysed, key=lambda r: r.usable_s))
    cut = last.t[0] + 0.65 * last.duration
    if profile.usable_s < 2 * MIN_ENROLMENT_S:
        return None
    try:
        matcher = Matcher([enroll([last.between(-np.inf, cut), *earlier], profile.population), *colleagues])
    except ValueError:
        return None
    trials = list(last.between(cut, np.inf).windows(_TRIAL_S))[:_MOST_TRIALS]
    scores = [matcher.score(Recording.analyse(trial, profile.rate_hz)) for trial in trials]
    own = [score[0] for score in scores if score is not None]
    return float(np.mean(own)) if own and matcher.scale.separation else None
