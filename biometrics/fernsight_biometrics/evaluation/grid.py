"""The paper's protocols (its section 3.4), for each length of window and each feature set.

They shuffle windows of one recording between training and test, and train on the impostors, so they flatter.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import delayed
from sklearn.model_selection import KFold, LeaveOneGroupOut, train_test_split

from .. import storage
from ..errors import InputError
from ..paper.features import FEATURE_SETS, available_sets, extract
from ..paper.forest import TREES, balanced, train_forest
from .dataset import Entry, Runner
from .metrics import cumulative_match, equal_error_rate, intraclass_correlation, mean_interval, ranks, roc

WINDOWS_S = tuple(range(5, 101, 5))
PROTOCOLS = ("10-fold", "route-out", "verification")
PUBLISHED = {"10-fold": (0.78, 0.063), "route-out": (0.64, 0.121), "verification": (0.89, 0.091)}
"""The paper's best accuracy and equal error rate in each protocol, on its own 39 people."""
COMBINED = "combined"
_FOLDS, _TEST_SHARE, _LEAST_GENUINE = 10, 0.3, 3
_CELL = storage.Format("cell", version=1)
_ROC_POINTS = np.linspace(0, 1, 201)


class Windows(NamedTuple):
    """features (n, k), with the set of each column; for each row, its person's, route's and recording's number."""

    features: np.ndarray
    sets: np.ndarray
    person: np.ndarray
    route: np.ndarray
    recording: np.ndarray

    def of(self, name: str) -> np.ndarray:
        return self.features if name == COMBINED else self.features[:, self.sets == name]


@dataclass(frozen=True)
class Grid:
    """per_window: keep the windows that are 50% tracked, in place of the paper's recordings that are 70% tracked."""

    windows_s: Sequence[float] = WINDOWS_S
    protocols: Sequence[str] = PROTOCOLS
    sets: Sequence[str] = ()  # none: all that the data allows, and their combination
    trees: int = TREES
    per_window: bool = False


@dataclass(frozen=True)
class GridResult:
    """Curves and features are those of `shown_s`, the window nearest to the one asked for."""

    kept: int
    shown_s: float
    accuracy: pd.DataFrame
    roc: pd.DataFrame
    cmc: pd.DataFrame
    features: pd.DataFrame

    @property
    def best(self) -> pd.DataFrame:
        """Each protocol's most accurate cell, beside the paper's."""
        best = self.accuracy.loc[self.accuracy.groupby("protocol", sort=False).accuracy.idxmax()]
        accuracy, eer = (best.protocol.map({name: both[i] for name, both in PUBLISHED.items()}) for i in (0, 1))
        return best.drop(columns="windows").assign(published_accuracy=accuracy, published_eer=eer)


def check_grid(entries: Sequence[Entry], grid: Grid) -> tuple[list[Entry], list[str]]:
    """The recordings that pass the tracking check, and the sets that they allow. InputError if these will not do."""
    kept = [entry for entry in entries if grid.per_window or entry.gaze.tracking_ratio >= 0.7]
    if len({entry.subject for entry in kept}) < 2:
        raise InputError("fewer than two people have a recording that is 70% tracked; try --per-window")
    sets = available_sets([entry.gaze for entry in kept])
    if missing := set(grid.sets) - {*sets, COMBINED}:
        raise InputError(f"these recordings have no {min(missing)} features; choose from {', '.join(sets)}, {COMBINED}")
    return kept, sets


def evaluate_grid(entries: Sequence[Entry], grid: Grid, shown_s: float, cache: Path, runner: Runner) -> GridResult:
    """Each finished cell is kept in `cache` under a hash of its input, so an interrupted run resumes."""
    kept, sets = check_grid(entries, grid)
    calls = [delayed(_features)(entry, grid, sets) for entry in kept]
    computed = runner.run(calls, "Features")
    tables = {s: _gathered(kept, [rows[s] for rows in computed], sets) for s in grid.windows_s}
    tables = {s: table for s, table in tables.items() if len(table.person) >= _FOLDS and np.ptp(table.person)}
    if not tables:
        raise InputError(f"the recordings hold fewer than {_FOLDS} usable windows; try a shorter window")

    cells = [(p, s, name) for s in tables for p in grid.protocols for name in grid.sets or (*sets, COMBINED)]
    cache.mkdir(exist_ok=True)
    calls = [delayed(_cached_cell)(p, tables[s], name, grid.trees, cache) for p, s, name in cells]
    outcomes = [(*cell, out) for cell, out in zip(cells, runner.run(calls, "Forests"), strict=True) if out]
    shown_s = min(tables, key=lambda seconds: abs(seconds - shown_s))
    accuracy = [
        (p, name, s, len(tables[s].person), *mean_interval(o["rounds"]), o["eer"]) for p, s, name, o in outcomes
    ]
    shown = [(p, name, outcome) for p, s, name, outcome in outcomes if s == shown_s]
    curves = [(p, name, *point) for p, name, o in shown for point in zip(_ROC_POINTS, o["roc"], strict=True)]
    matches = [(p, name, *point) for p, name, o in shown for point in enumerate(o["cmc"], 1)]
    return GridResult(
        len(kept),
        shown_s,
        pd.DataFrame(accuracy, columns=["protocol", "set", "window_s", "windows", "accuracy", "low", "high", "eer"]),
        pd.DataFrame(curves, columns=["protocol", "set", "false_match", "true_match"]),
        pd.DataFrame(matches, columns=["protocol", "set", "rank", "identified"]),
        _describe_features(tables[shown_s], sets, grid.trees),
    )


def _features(entry: Entry, grid: Grid, sets: list[str]) -> dict[float, list[np.ndarray]]:
    least = 0.5 if grid.per_window else 0
    return {s: [extract(w, sets) for w in entry.gaze.windows(s) if w.tracking_ratio >= least] for s in grid.windows_s}


def _gathered(entries: Sequence[Entry], rows: list[list[np.ndarray]], sets: list[str]) -> Windows:
    recording = np.repeat(np.arange(len(entries)), [len(own) for own in rows])
    several_tasks = len({entry.task for entry in entries}) > 1
    names = np.array([(entry.subject, entry.task if several_tasks else entry.session) for entry in entries])
    person, route = (np.unique(column, return_inverse=True)[1] for column in names[recording].T)
    columns = np.repeat(sets, [len(FEATURE_SETS[name].names) for name in sets])
    return Windows(np.array([row for own in rows for row in own]), columns, person, route, recording)


def _cached_cell(protocol: str, windows: Windows, name: str, trees: int, cache: Path) -> dict:
    features = windows.of(name)
    inputs = f"{protocol} {trees}".encode(), features.tobytes(), windows.person.tobytes(), windows.route.tobytes()
    path = cache / hashlib.sha256(b"".join(inputs)).hexdigest()
    try:
        with _CELL.unpacking(path.read_bytes()) as (_, outcome):
            return outcome
    except (FileNotFoundError, InputError):  # not yet run, or cut short
        outcome = _cell(protocol, features, windows, trees)
        path.write_bytes(_CELL.pack(outcome))
        return outcome


def _cell(protocol: str, features: np.ndarray, windows: Windows, trees: int) -> dict:
    """Each round's accuracy, and the pooled curves. Empty where the data allows no round."""
    truths, votes = [], []
    for train, test, labels in _rounds(protocol, windows):
        model = train_forest(features[train], labels[train], trees)
        shares = np.zeros((len(test), labels.max() + 1))
        shares[:, model.classes_] = model.predict_proba(features[test])
        truths.append(labels[test])
        votes.append(shares)
    if not truths:
        return {}
    rounds = np.array([np.mean(shares.argmax(axis=1) == truth) for shares, truth in zip(votes, truths, strict=True)])
    truth, shares = np.concatenate(truths), np.concatenate(votes)
    if protocol == "verification":
        genuine, scores, cmc = truth == 1, shares[:, 1], np.zeros(0)
    else:
        genuine, scores = (truth[:, None] == np.arange(shares.shape[1])).ravel(), shares.ravel()
        cmc = cumulative_match(ranks(shares, truth), shares.shape[1])
    curve = np.interp(_ROC_POINTS, *roc(genuine, scores))
    return {"rounds": rounds, "eer": equal_error_rate(genuine, scores), "roc": curve, "cmc": cmc}


def _rounds(protocol: str, windows: Windows) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Training rows, test rows, and every row's label."""
    people = windows.person
    if protocol == "10-fold":
        yield from ((train, test, people) for train, test in KFold(_FOLDS, shuffle=True, random_state=0).split(people))
    elif protocol == "route-out" and np.ptp(windows.route):
        yield from ((train, test, people) for train, test in LeaveOneGroupOut().split(people, groups=windows.route))
    elif protocol == "verification":
        rng = np.random.default_rng(0)
        for owner in range(people.max() + 1):
            rows, labels = balanced(people == owner, rng), (people == owner).astype(int)
            if len(rows) >= 2 * _LEAST_GENUINE:
                yield *train_test_split(rows, test_size=_TEST_SHARE, stratify=labels[rows], random_state=0), labels


def _describe_features(windows: Windows, sets: list[str], trees: int) -> pd.DataFrame:
    """Importance in the identifying forest, and reliability between each person's first two recordings."""
    names = [name for one in sets for name in FEATURE_SETS[one].names]
    table = pd.DataFrame({"set": windows.sets, "feature": names, "reliability": np.nan})
    table["importance"] = train_forest(windows.features, windows.person, trees).feature_importances_
    means = pd.DataFrame(windows.features, dtype=float).groupby([windows.person, windows.recording]).mean()
    pairs = np.array([own.to_numpy()[:2] for _, own in means.groupby(level=0) if len(own) > 1])
    if len(pairs) > 2:
        table["reliability"] = intraclass_correlation(pairs[:, 0], pairs[:, 1])
    return table.sort_values("importance", ascending=False)
