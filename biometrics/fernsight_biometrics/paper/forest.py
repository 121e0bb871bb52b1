"""The paper's classifier (its section 3.4)."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

TREES = 500


def forest(trees: int = TREES) -> RandomForestClassifier:
    return RandomForestClassifier(trees, max_features="sqrt", random_state=0)


def balanced(genuine: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Indices of equally many genuine and impostor windows: all of the fewer, and a random choice of the others."""
    kinds = np.flatnonzero(genuine), np.flatnonzero(~genuine)
    return np.concatenate([rng.choice(kind, min(map(len, kinds)), replace=False) for kind in kinds])
