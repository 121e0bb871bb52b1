"""Which scorers make up each method."""

from collections.abc import Sequence

from .movement.scorer import MovementScorer
from .profile import Profile
from .scorer import Scorer

METHODS = ("fernsight", "paper")


def scorers_for(method: str, profiles: Sequence[Profile], identifies: bool) -> list[Scorer]:
    """The first says who it is. Any of them may notice a change of wearer, which the paper's forest cannot."""
    movement = MovementScorer([profile.analysed for profile in profiles], profiles[0].population, identifies)
    if method != "paper":
        return [movement]
    from .paper.scorer import ForestScorer  # scikit-learn is slow to import

    return [ForestScorer([profile.recordings for profile in profiles], identifies), movement]
