"""Cohort normalisation: what a stranger would score, judged from a few colleagues on the same device.

The constants come from comparing this estimate with real strangers' scores, on five kinds of signal.
"""

from collections.abc import Sequence

import numpy as np

from .whitening import unit

_USUAL_CHANCE, _CHANCE_SPREAD = -0.02, 0.03  # of a stranger's mean cosine, over devices and owners
_OUT_OF_SAMPLE = 0.55  # the whitening has seen the colleagues, which widens their cosines
_SITTING_SPREAD = 0.035
_LEAST_SPREAD_OF_OWN = 0.15  # where people differ much, so do strangers, however alike these few happen to score


def impostor_statistics(templates: np.ndarray, trials: Sequence[np.ndarray]) -> tuple[np.ndarray, float]:
    """A stranger's mean cosine with each template, and the deviation of that, from each person in turn as a stranger.

    templates (n, SIZE) and each person's trials (k, SIZE) are whitened. Cosines are about the templates' mean.
    """
    count, centre = len(templates), templates.mean(axis=0)
    cosines, own = np.empty((count, count)), np.empty(count)
    for stranger, white in enumerate(trials):
        others = (count * centre - templates[stranger] - templates) / (count - 2)
        centres, directions = (templates + (count - 1) * others) / count, unit(templates - others)
        lengths = np.sum(white**2, axis=1)[:, None] - 2 * white @ centres.T + np.sum(centres**2, axis=1)
        along = white @ directions.T - np.sum(centres * directions, axis=1)
        cosines[stranger] = np.mean(along / np.sqrt(np.abs(lengths) + 1e-12), axis=0)
        own[stranger] = np.mean(unit(white - centre) @ unit(templates[stranger] - centre))
    unlike = ~np.eye(count, dtype=bool)
    seen = cosines.mean(axis=0, where=unlike)
    variance = np.sum((cosines - seen) ** 2, where=unlike) / (count * (count - 2))
    belief = _CHANCE_SPREAD**2 / (_CHANCE_SPREAD**2 + variance / (count - 1))
    spread = max(np.hypot(_OUT_OF_SAMPLE * np.sqrt(variance), _SITTING_SPREAD), _LEAST_SPREAD_OF_OWN * np.median(own))
    return _USUAL_CHANCE + belief * (seen - _USUAL_CHANCE), float(spread)
