"""What an enrolment is good for, and what to record next."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .movement.scorer import MovementScorer
from .profile import MIN_ENROLMENT_S, Profile, enroll
from .recording import Recording
from .scorer import LEAST_COLLEAGUES, Evidence

_ADVISED_S = 150
_CLEAR_SEPARATION = 2.5
_TRIAL_S, _MOST_TRIALS = 10, 30
_SECOND_WEARING = "Add a second wearing, on another day."


@dataclass(frozen=True)
class Assessment:
    """wearings: of the iris, where the profile holds one. colleagues: the other people with comparable gaze.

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
    colleagues = profile.colleagues_among(cohort)
    can_verify = profile.has_gaze and _scorer(profile, colleagues).claims.may_verify
    separation = _separation(profile, colleagues) if can_verify else None
    advice = []
    if profile.stale_population:
        advice.append("Its own population is of another release, and the shipped one serves: fit it and enrol again.")
    if profile.irises:  # It needs neither colleagues nor gaze.
        can_verify, wearings = True, len(profile.irises)
        advice += [_SECOND_WEARING] * (wearings == 1)
    else:
        wearings = len(profile.wearings)
        advice += _gaze_advice(profile, len(colleagues), can_verify, separation)
    text = " ".join(advice) or "Nothing more is needed."
    return Assessment(profile.usable_s, wearings, len(colleagues), separation, can_verify, text)


def _gaze_advice(profile: Profile, colleagues: int, can_verify: bool, separation: float | None) -> list[str]:
    advice = []
    if not can_verify and (missing := LEAST_COLLEAGUES - colleagues) > 0:
        advice.append(
            f"Record {missing} more {'person' if missing == 1 else 'people'} on this device, at the same activity: "
            "until then nobody is verified, and only a change of wearer is reported."
        )
    elif not can_verify and profile.has_gaze:
        advice.append(
            "The colleagues differ too plainly from this person to show anything: until they are recorded with the "
            "same headset and settings, at the same activity, nobody is verified."
        )
    if profile.usable_s < _ADVISED_S:
        advice.append(f"Add {_ADVISED_S - profile.usable_s:.0f} s or more of usable gaze.")
    elif separation is not None and separation < _CLEAR_SEPARATION:
        advice.append("This person stands apart only weakly: add a longer wearing, at the activity to be verified.")
    elif len(profile.wearings) == 1:
        advice.append(_SECOND_WEARING)
    return advice


def _separation(profile: Profile, colleagues: list[Profile]) -> float | None:
    *earlier, last = (recording.gaze for recording in sorted(profile.analysed, key=lambda r: r.amount().usable_s))
    cut = last.t[0] + 0.65 * last.duration
    if profile.usable_s < 2 * MIN_ENROLMENT_S:
        return None
    try:
        scorer = _scorer(enroll([last.between(-np.inf, cut), *earlier], profile.population), colleagues)
    except InputError:
        return None
    trials = list(last.between(cut, np.inf).windows(_TRIAL_S))[:_MOST_TRIALS]
    scores = [scorer.z_scores(Evidence(Recording.analyse(trial, profile.rate_hz))) for trial in trials]
    own = [score[0] for score in scores if score is not None]
    return float(np.mean(own)) if own else None


def _scorer(owner: Profile, colleagues: list[Profile]) -> MovementScorer:
    return MovementScorer([one.analysed_wearings for one in (owner, *colleagues)], owner.population, identifies=False)
