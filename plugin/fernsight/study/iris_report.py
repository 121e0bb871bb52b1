"""The iris's part of the report of `evaluate biometrics`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fernsight.formats.gaze_dataset import Listed
from fernsight.pupils.iris_samples import stream_eyes
from fernsight.study.html_page import Page
from fernsight_biometrics import Eyes
from fernsight_biometrics.evaluation.iris import (
    MOST_IMPOSTORS,
    READ_S,
    SETTLE_S,
    STREAM_S,
    WINDOW_S,
    IrisResult,
    Wearing,
    evaluate_iris,
)
from fernsight_biometrics.iris import scale

TABLES = ("iris_summary", "iris_owners", "iris_scores")
"""The files of an `IrisResult`'s tables."""


def evaluate_recordings(filmed: Sequence[Listed], progress: Callable[..., Iterable]) -> IrisResult:
    wearings = [Wearing(item.subject, _beginning(item.path)) for item in progress(filmed, "Reading eyes")]
    return evaluate_iris(wearings, progress)


def _beginning(path: Path) -> Eyes:
    pieces = stream_eyes(path)
    if (first := next(pieces, None)) is None:
        return Eyes.empty()
    stop = first.t[0] + READ_S
    return Eyes.join([first, *takewhile(lambda piece: piece.t[0] < stop, pieces)]).between(-np.inf, stop)


def describe(page: Page, show: Callable[[pd.DataFrame], None], result: IrisResult) -> None:
    """`show` puts a table on the page."""
    page.heading("The iris")
    page.text(
        f"Each owner is enrolled alone, from the first {READ_S} s of an eye video, with the default settings. In the "
        "same wearing its first 40% enrols and its last half probes; otherwise each other recording of that person "
        f"probes. Up to {MOST_IMPOSTORS} recordings of other people are the impostors. The EER is of {WINDOW_S} s "
        f"windows, and shares of time are of streams of up to {STREAM_S} s, after the first {SETTLE_S}. One person's "
        "windows are alike, so it is the number of owners that says how sure a figure is."
    )
    for refusal in result.refused:
        page.text(f"Not enrolled: {refusal}.")
    show(result.summary)
    page.figure(_histograms(result.scores), "The iris's scores of owners and impostors")
    page.heading("The iris, for each owner")
    show(result.owners)


def _histograms(scores: pd.DataFrame) -> Figure:
    protocols = scores.dropna().groupby("protocol", sort=False)
    figure = Figure(figsize=(9, 3), layout="constrained")
    for place, (protocol, rows) in enumerate(protocols, 1):
        axes, bins = figure.add_subplot(1, len(protocols), place), np.histogram_bin_edges(rows.score, 40).tolist()
        for label, is_own in ("owners", True), ("impostors", False):
            axes.hist(rows.score[(rows.owner == rows.wearer) == is_own], bins, density=True, alpha=0.6, label=label)
        axes.axvline(scale.log_likelihood_ratio(scale.ACCEPT), color="black", label="verified from")
        axes.set(title=str(protocol), xlabel="score", yticks=[])
        axes.legend(frameon=False)
    return figure
