"""The shipped population: a headset model for each usual rate, and the background of two kinds of signal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..gaze import Gaze
from ..recording import same_rate
from .alterations import as_headset
from .headsets import HeadsetModel, Study
from .population import Population

People = Mapping[str, Sequence[Gaze]]

LAB, WALKING = "bioeye2015", "campus-errand"
SOURCES = {
    LAB: "BioEye 2015 (Komogortsev and Rigas)",
    WALKING: "the campus errand recordings of Hoppe, Loetscher, Morey and Bulling, 2018 (BSD-3-Clause)",
    "core-fpfn": "Picanco, 2018 (GPL-3.0)",
    "core-hmr": "the HMR set of Elmadjian et al. (MIT)",
    "core-slippage": "Niehorster, Santini, Hessels, Hooge, Kasneci and Nystrom, 2020 (CC BY 4.0)",
}
HEADSET_RATES_HZ = (30, 60, 90, 120, 200)


def build_shipped(sets: Mapping[str, People]) -> Population:
    """sets: some or all of SOURCES."""
    models = [*Population.fit(sets[LAB]).models] if LAB in sets else []
    if WALKING in sets:
        models += [replace(model, spans_wearings=False) for model in Population.fit(sets[WALKING]).models]
    headsets = [
        HeadsetModel.fit([study_at(rate_hz, name, people) for name, people in sets.items()], rate_hz)
        for rate_hz in HEADSET_RATES_HZ
    ]
    return Population.of(models, f"Aggregate statistics of {'; '.join(SOURCES[name] for name in sets)}.", headsets)


def study_at(rate_hz: float, name: str, people: People) -> Study:
    """One of SOURCES as a headset of that rate would have recorded it, as far as its own rate allows."""
    rng = np.random.default_rng(0)

    def recorded(gaze: Gaze) -> Gaze:
        if name == LAB:
            return as_headset(gaze, rate_hz, rng)
        return gaze if same_rate(gaze.rate_hz, rate_hz) else gaze.thinned(rate_hz)

    return Study.of(([recorded(gaze) for gaze in own] for own in people.values()), rng)
