"""The paper's classifier (its section 3.4)."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier

TREES = 500


def train_forest(features: np.ndarray, labels: np.ndarray, trees: int = TREES) -> RandomForestClassifier:
    with warnings.catch_warnings():
        # Long windows leave a person one or two, and then each tree asks whether regression was meant.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return RandomForestClassifier(trees, max_features="sqrt", random_state=0).fit(features, labels)


def balanced(genuine: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Indices of equally many genuine and impostor windows: all of the fewer, and a random choice of the others."""
    kinds = np.flatnonzero(genuine), np.flatnonzero(~genuine)
    return np.concatenate([rng.choice(kind, min(map(len, kinds)), replace=False) for kind in kinds])
