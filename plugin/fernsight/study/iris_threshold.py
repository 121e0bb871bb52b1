"""usage: python -m fernsight.study.iris_threshold FOLDER [SIMULATED_PEOPLE]

How strangers score against the iris's threshold: real ones, own irises turned and mirrored, and simulated ones.
FOLDER has an index.csv of folder, set and person. Each folder holds eye videos, and each set is one kind of camera.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from fernsight.pupils.iris_samples import read_eyes, read_frames
from fernsight_biometrics import Eyes
from fernsight_biometrics.eyes import COLUMNS
from fernsight_biometrics.iris import scale
from fernsight_biometrics.iris.pool import Pool, likeness
from fernsight_detector.rendering import render_wearing

_WINDOW_S, _LONGEST_S = 2, 30
_FACES = 25  # so that many simulated strangers share lids and glints, which is the hardest case
_ENROLMENT_FRAMES, _PROBE_FRAMES = 10, 6
_OTHER_SIDE = [COLUMNS // 4, COLUMNS // 2, 3 * COLUMNS // 4]


def deviates(probe: Pool, templates: list[Pool] | np.ndarray) -> np.ndarray:
    spectra = templates if isinstance(templates, np.ndarray) else np.array([template.spectra for template in templates])
    return np.array([scale.deviate(value) if value == value else np.nan for value in likeness(probe, spectra).tolist()])


def real_scores(folder: Path) -> dict[str, list[float]]:
    """One eye at a time. The first half of each video enrols, and windows of its second half probe."""
    scores: dict[str, list[float]] = {"real strangers": [], "own other eye": [], "own iris, turned or mirrored": []}
    for _, rows in pd.read_csv(folder / "index.csv").groupby("set"):
        videos = [
            (row.person, *eye) for row in rows.itertuples() for eye in read_eyes(folder / row.folder).each_eye().items()
        ]
        enrolled = [
            (person, side, pool) for person, side, eye in videos if (pool := Pool.of(eye[: len(eye) // 2][-300:]))
        ]
        for person, side, eye in videos:
            strangers = [pool for other, _, pool in enrolled if other != person]
            other_eye = [pool for other, own, pool in enrolled if other == person and own != side]
            itself = [
                turned for other, own, pool in enrolled if (other, own) == (person, side) for turned in _turned(pool)
            ]
            for probe in _windows(eye[len(eye) // 2 :]):
                for found, templates in zip(scores.values(), (strangers, other_eye, itself), strict=True):
                    found.extend(deviates(probe, templates) if templates else ())
    return scores


def _windows(eye: Eyes) -> Iterator[Pool]:
    starts = eye.t[0] + np.arange(0, min(eye.duration, _LONGEST_S), _WINDOW_S)
    return filter(None, (Pool.of(eye.between(start, start + _WINDOW_S)) for start in starts))


def _turned(pool: Pool) -> list[Pool]:
    ways = [(np.arange(COLUMNS) + turn) % COLUMNS for turn in _OTHER_SIDE]
    ways += [(turn - np.arange(COLUMNS)) % COLUMNS for turn in (0, *_OTHER_SIDE)]
    return [replace(pool, sums=pool.sums[:, way], weights=pool.weights[:, way]) for way in ways]


def simulated_scores(people: int) -> dict[str, list[float]]:
    wearings = Parallel(-1)(delayed(_two_wearings)(person) for person in range(people))
    seen = [(person % _FACES, one, other) for person, (one, other) in enumerate(wearings) if one and other]
    faces, templates = np.array([face for face, *_ in seen]), np.array([template.spectra for _, template, _ in seen])
    scores, own = np.array([deviates(probe, templates) for *_, probe in seen]), np.eye(len(seen), dtype=bool)
    return {
        f"simulated strangers, {len(seen)} people": scores[~own].tolist(),
        "of those, with the same lids and glints": scores[(faces[:, None] == faces) & ~own].tolist(),
        "simulated owners, another wearing": scores[own].tolist(),
    }


def _two_wearings(person: int) -> list[Pool | None]:
    rng, pools = np.random.default_rng(person), []
    for seed, count in enumerate((_ENROLMENT_FRAMES, _PROBE_FRAMES)):
        frames = render_wearing(person, person % _FACES, rng.normal(0, (9, 6), (count, 2)), seed, side=160)
        pools.append(Pool.of(read_frames(enumerate(frames), 0)))
    return pools


def summary(scores: dict[str, list[float]]) -> pd.DataFrame:
    """`normal tail` is the share over the threshold if the scores were normal: an extrapolation."""
    rows = {}
    for name, values in scores.items():
        known = pd.Series(values, dtype=float).dropna()
        if len(known) > 1:
            tail = 1 - NormalDist(known.mean(), known.std()).cdf(scale.ACCEPT)
            rows[name] = len(known), known.mean(), known.std(), known.max(), (known >= scale.ACCEPT).sum(), tail
    return pd.DataFrame.from_dict(
        rows, "index", columns=["trials", "mean", "deviation", "highest", "accepted", "normal tail"]
    )


if __name__ == "__main__":
    if (
        len(sys.argv) not in (2, 3)
        or not Path(sys.argv[1], "index.csv").is_file()
        or not "".join(sys.argv[2:] or "0").isdigit()
    ):
        sys.exit(__doc__)
    print(f"Scores are normal deviates for one eye, accepted from {scale.ACCEPT:.2f}.")
    table = summary(real_scores(Path(sys.argv[1])) | simulated_scores(int("".join(sys.argv[2:]) or 1200)))
    print(table.to_string(float_format="{:.3g}".format))
