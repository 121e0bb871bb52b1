"""Which scorers judge the gaze and the iris, and among whom."""

from collections.abc import Sequence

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
    profiles = [first, *first.colleagues_among(with_gaze)]
    scorers: list[Scorer] = [MovementScorer([profile.analysed for profile in profiles], first.population, identifies)]
    if method == "paper":
        from .paper.scorer import ForestScorer  # scikit-learn is slow to import

        # Ours stays behind it, as the forest cannot notice a change of wearer.
        scorers.insert(0, ForestScorer([profile.recordings for profile in profiles], identifies))
    return GazeJudge(profiles, scorers, identifies)


def iris_judge(candidates: Sequence[Profile], identifies: bool) -> IrisJudge | None:
    if not candidates:
        return None
    return IrisJudge(candidates, IrisScorer([profile.iris_templates for profile in candidates], identifies), identifies)
