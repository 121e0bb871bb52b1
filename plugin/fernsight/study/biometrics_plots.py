"""The report's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fernsight_biometrics.evaluation.honest import HonestResult
from fernsight_biometrics.evaluation.metrics import cumulative_match, roc
from fernsight_biometrics.paper.features import FEATURE_SETS

_LEAST_SHOWN_RATE = 1e-3
_COLOURS = {name: f"C{number}" for number, name in enumerate(FEATURE_SETS)} | {"combined": "black"}


def honest_curves(result: HonestResult) -> Figure:
    figure = Figure((11, 3.4), layout="constrained")
    spread, curve, matches = figure.subplots(1, 3)
    scores, genuine = result.scores.score, result.scores.owner == result.scores.wearer
    edges = np.histogram_bin_edges(scores.dropna(), 40).tolist()
    for label, chosen in ("impostors", ~genuine), ("owners", genuine):
        spread.hist(scores[chosen].dropna(), edges, density=True, alpha=0.6, label=label)
    spread.set(title="Scores", xlabel="score of a window", yticks=[])
    spread.legend(frameon=False)
    curve.plot(*roc(genuine, scores))
    for threshold, marker in ("accept", "^"), ("reject", "v"):
        above = scores > result.scores[threshold]
        false_match = max(above[~genuine].mean(), _LEAST_SHOWN_RATE)
        curve.plot(false_match, above[genuine].mean(), marker, clip_on=False, label=f"live threshold to {threshold}")
    curve.legend(frameon=False, loc="lower right")
    curve.set(title="ROC", xlabel="false match rate", ylabel="true match rate", xscale="log")
    curve.set_xlim(_LEAST_SHOWN_RATE, 1)
    for probe, rows in result.places.groupby("probe"):
        matches.plot(range(1, result.people + 1), cumulative_match(rows.place, result.people), label=f"a {probe}")
    matches.set(title="CMC", xlabel="rank", ylabel="identified")
    matches.xaxis.set_major_locator(MaxNLocator(integer=True))
    matches.legend(frameon=False)
    return figure


def by_protocol(table: pd.DataFrame, x: str, y: str, labels: tuple[str, str]) -> Figure:
    """A panel a protocol and a line a feature set, with a band where the table has intervals."""
    protocols = table.groupby("protocol", sort=False)
    figure = Figure((1.5 + 3.2 * len(protocols), 3.4), layout="constrained")
    panels = figure.subplots(1, len(protocols), sharey=True, squeeze=False)[0]
    for panel, (protocol, rows) in zip(panels, protocols, strict=True):
        for name, line in rows.sort_values(x, kind="stable").groupby("set"):
            panel.plot(line[x], line[y], ".-" if "low" in line else "-", color=_COLOURS[name], label=name)
            if "low" in line:
                panel.fill_between(line[x], line.low, line.high, color=_COLOURS[name], alpha=0.12, linewidth=0)
        panel.set(title=protocol, xlabel=labels[0], ylim=(0, 1.02))
    panels[0].set_ylabel(labels[1])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def feature_bars(features: pd.DataFrame) -> Figure:
    """The density's 400 cells count as one feature, as in the paper."""
    named = features.assign(feature=features.feature.where(features["set"] != "density", "density, all cells"))
    merged = named.groupby(["set", "feature"], as_index=False).agg({"importance": "sum", "reliability": "median"})
    top = merged.nlargest(20, "importance")[::-1]
    figure = Figure((10, 5), layout="constrained")
    importance, reliability = figure.subplots(1, 2, sharey=True)
    colours = [_COLOURS[name] for name in top["set"]]
    importance.barh(top.feature, top.importance, color=colours)
    importance.set(xlabel="importance (mean decrease in impurity)", xscale="log")
    reliability.barh(top.feature, top.reliability.fillna(0), color=colours)
    reliability.set(xlabel="test-retest reliability (ICC)", xlim=(None, 1))
    return figure
