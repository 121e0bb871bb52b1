"""Which scorers judge the gaze and the iris, and among whom."""

from collections.abc import Sequence
from functools import partial

from .decision.gaze_judge import GazeJudge
from .decision.iris_judge import IrisJudge
from .iris.scorer import IrisScorer
from .movement.scorer import MovementScorer
from .profile import Profile
from .scorer import Scorer

METHODS = ("fernsight", "paper")


def gaze_judge(method: str, owner: Profile | None, everyone: Sequence[Profile]) -> GazeJudge | None:
    """Without an owner it identifies. None where there is no gaze to compare with."""
    with_gaze, identifies = [profile for profile in everyone if profile.has_gaze], owner is None
    first = owner or max(with_gaze, key=lambda one: sum(map(one.is_comparable, with_gaze)), default=None)
    if first is None or not first.has_gaze:
        return None
    return GazeJudge([first, *first.colleagues_among(with_gaze)], partial(_scorers, method, identifies), identifies)


def _scorers(method: str, identifies: bool, profiles: Sequence[Profile]) -> list[Scorer]:
    people = [profile.analysed_wearings for profile in profiles]
    scorers: list[Scorer] = [MovementScorer(people, profiles[0].population, identifies)]
    if method == "paper":
        from .paper.scorer import ForestScorer  # scikit-learn is slow to import

        # Ours stays behind it, as the forest notices neither a change of wearer nor unlike colleagues.
        scorers.insert(0, ForestScorer([profile.recordings for profile in profiles], identifies))
    return scorers


def iris_judge(candidates: Sequence[Profile], identifies: bool) -> IrisJudge | None:
    if not candidates:
        return None
    return IrisJudge(candidates, IrisScorer([profile.iris_templates for profile in candidates], identifies), identifies)
