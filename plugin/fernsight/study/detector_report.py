"""The page that `fernsight evaluate detector` writes."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fernsight.study.detector_errors import OURS, Evaluation, Miss, Outcome
from fernsight.study.html_page import Page
from fernsight_detector.pupil import HIT_DISTANCE_PX

_COLOURS = ("#11853f", "#d98e00", "#7a5cc7")
_LARGEST_ERROR_PX = 15
_SHEET_COLUMNS = 6


def detector_report(evaluation: Evaluation, title: str) -> Page:
    detectors, ours = list(evaluation.outcomes), evaluation.outcomes[OURS]
    page = Page(title)
    page.text(
        f"A hit is a centre within {HIT_DISTANCE_PX:g} px of the label. Each image is seen with no tracking, "
        "and each recording weighs the same. A detector's best guess counts, whatever its confidence."
    )
    if detectors == [OURS]:
        page.text("Pupil 2D is not shown, as it is not installed. The manual's page on installing says how to add it.")
    page.table(
        ["Detector", "Hit rate", "Median error, px", "Closed eyes called found"],
        [_overall(evaluation, detector) for detector in detectors],
    )
    page.heading("Detection rate against pixel error")
    page.figure(_curves(evaluation), "The share of open eyes within each pixel error, for each detector")
    page.heading("Hit rate of each recording")
    page.table(
        ["Recording", "Open eyes", "Closed", *detectors],
        [
            [name, len(outcome.errors), len(outcome.closed_found)]
            + [_hit_rate(evaluation.outcomes[detector][name]) for detector in detectors]
            for name, outcome in ours.items()
        ],
    )
    page.heading("The worst frames")
    if misses := evaluation.worst():
        page.text("The blue + is the label and the red x is Fernsight's guess. Images count from 0.")
        page.figure(_sheet(misses), "The frames with the largest errors")
    else:
        page.text("There was no miss.")
    return page


def _overall(evaluation: Evaluation, detector: str) -> list[str]:
    outcomes = evaluation.outcomes[detector].values()
    median = np.median([error for outcome in outcomes for error in outcome.errors])
    closed = [found for outcome in outcomes for found in outcome.closed_found]
    return [
        detector,
        f"{evaluation.mean_rates(detector, [HIT_DISTANCE_PX])[0]:.1%}",
        f"{median:.2f}" if math.isfinite(median) else "no answer",
        f"{sum(closed)} of {len(closed)}",
    ]


def _hit_rate(outcome: Outcome) -> str:
    return f"{outcome.rates([HIT_DISTANCE_PX])[0]:.1%}" if outcome.errors else ""


def _curves(evaluation: Evaluation) -> Figure:
    figure = Figure(figsize=(7, 4.2))
    axes = figure.subplots()
    limits = np.linspace(0, _LARGEST_ERROR_PX, 10 * _LARGEST_ERROR_PX + 1)
    for detector, colour in zip(evaluation.outcomes, _COLOURS, strict=False):
        axes.plot(limits, evaluation.mean_rates(detector, limits), color=colour, label=detector)
    axes.axvline(HIT_DISTANCE_PX, color="gray", linestyle=":")
    axes.set(xlim=(0, _LARGEST_ERROR_PX), ylim=(0, 1.01), xlabel="Pixel error", ylabel="Detection rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def _sheet(misses: list[Miss]) -> Figure:
    rows = math.ceil(len(misses) / _SHEET_COLUMNS)
    figure = Figure(figsize=(1.8 * _SHEET_COLUMNS, 2.1 * rows), layout="constrained")
    for place, miss in enumerate(misses, 1):
        axes = figure.add_subplot(rows, _SHEET_COLUMNS, place)
        axes.imshow(miss.gray, cmap="gray", vmin=0, vmax=255)
        axes.plot(miss.label.x, miss.label.y, "+", color="deepskyblue", markersize=10, scalex=False, scaley=False)
        axes.plot(miss.pupil.x, miss.pupil.y, "x", color="red", markersize=8, scalex=False, scaley=False)
        verdict = "found" if miss.pupil.found else "refused"
        title = f"{miss.recording[-28:]}\nimage {miss.number}: {miss.error:.0f} px, {verdict}"
        axes.set_title(title, fontsize=8, parse_math=False)
        axes.set_axis_off()
    return figure
