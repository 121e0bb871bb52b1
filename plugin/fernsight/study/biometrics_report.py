"""Writes an evaluation as one page and its tables."""

from functools import partial
from pathlib import Path

import pandas as pd

from fernsight.formats.tables import spreadsheet_text
from fernsight.storage.files import replacing, write_each
from fernsight.study import biometrics_plots as plots
from fernsight.study import iris_report
from fernsight.study.html_page import Page
from fernsight_biometrics.evaluation.grid import PUBLISHED, Grid, GridResult
from fernsight_biometrics.evaluation.honest import HonestResult
from fernsight_biometrics.evaluation.iris import IrisResult
from fernsight_biometrics.evaluation.trials import STREAM_S

REPORT, CACHE = "report.html", ".cells"
_TABLES = {
    *iris_report.TABLES,
    "summary",
    "scores",
    "owners",
    "impostors",
    "ranks",
    "accuracy",
    "roc",
    "cmc",
    "features",
}
_WORST = 10


def prepare(folder: Path) -> None:
    """Makes the report's folder. An earlier report may be replaced, but never other files."""
    if folder.exists() and not (folder / CACHE).is_dir() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} exists, and is not an earlier report; choose another name")
    (folder / CACHE).mkdir(parents=True, exist_ok=True)


class Report:
    def __init__(self, title: str) -> None:
        self._page = Page(title)
        self._tables: dict[str, pd.DataFrame] = {}

    def note(self, text: str) -> str:
        self._page.text(text)
        return text

    def add_iris(self, result: IrisResult) -> str:
        """Returns its summary as text."""
        iris_report.describe(self._page, self._show, result)
        self._tables.update(zip(iris_report.TABLES, result, strict=False))
        figures = (
            result.summary.set_index("protocol").rename_axis("iris").rename(columns=lambda name: name.replace("_", " "))
        )
        return figures.map(lambda cell: figure_text(cell) if isinstance(cell, float) else cell).T.to_string()

    def add_honest(self, result: HonestResult, method: str, window_s: float) -> None:
        page = self._page
        page.heading("Other recordings, unseen impostors")
        page.text(
            f"Method: {method}. {result.people} people enrol on their first session, or else their longest recording, "
            f"and are probed with the rest, in windows of {window_s:g} s and streams of up to {STREAM_S} s. Half are "
            f"tested at a time, with {result.setting}, who are never their impostors. In a team, {result.team} are "
            "enrolled, nobody is expected, and the rest are outsiders. The lone owner's figures are those of "
            "Fernsight's method. Intervals are 95%, from resampling people, and allow for those whom so few may miss."
        )
        for remark in result.remarks:
            page.text(remark)
        if result.refused:
            page.text(f"Too little usable gaze to enrol: {', '.join(result.refused)}.")
        self._show(result.summary)
        page.text(
            f"Liao et al. (2022) report an equal error rate of {PUBLISHED['verification'][1]} for verification, on "
            "their own 39 people, with the impostors and the probed recordings in the training set."
        )
        page.figure(plots.honest_curves(result), "Scores, ROC and CMC of the honest protocol")
        page.heading("Errors per owner")
        page.text("Those whose impostors passed most, then those who were rejected most.")
        self._show(result.owners.head(_WORST))
        page.heading("Errors per impostor")
        page.text("The most successful. A window passes if it scores above the live threshold.")
        self._show(result.impostors.head(_WORST))
        self._tables.update(summary=result.summary, scores=result.scores, ranks=result.places)
        self._tables.update(owners=result.owners, impostors=result.impostors)

    def add_grid(self, result: GridResult, grid: Grid, recordings: int) -> None:
        page, accuracy = self._page, result.accuracy
        page.heading("The paper's protocols")
        check = "Windows that are under 50% tracked are dropped."
        if not grid.per_window:
            check = f"{result.kept} of {recordings} recordings pass the check of 70% tracking."
        page.text(
            f"Liao et al. (2022), with forests of {grid.trees} trees on {len(result.features)} features. {check} "
            "These protocols flatter: ten folds and verification put windows of one recording on both sides, and all "
            "train on the impostors. Bands and brackets are 95% intervals over the rounds."
        )
        if len(accuracy):
            self._show(result.best)
            page.figure(plots.by_protocol(accuracy, "window_s", "accuracy", ("window, s", "accuracy")), "Accuracy")
            page.heading(f"Windows of {result.shown_s:g} s")
            self._show(accuracy[accuracy.window_s == result.shown_s].drop(columns="window_s"))
        if len(result.roc):
            labels = "false match rate", "true match rate"
            page.figure(plots.by_protocol(result.roc, "false_match", "true_match", labels), "ROC")
        if len(result.cmc):
            page.figure(plots.by_protocol(result.cmc, "rank", "identified", ("rank", "identified")), "CMC")
        page.heading("Feature importance and test-retest reliability")
        page.text("Reliability compares the means of each person's first two recordings.")
        page.figure(plots.feature_bars(result.features), "The most important features, and their reliability")
        sets = result.features.groupby("set", as_index=False)
        self._show(
            sets.agg(
                features=("feature", "size"),
                importance=("importance", "sum"),
                median_reliability=("reliability", "median"),
            )
        )
        self._tables.update(accuracy=accuracy, roc=result.roc, cmc=result.cmc, features=result.features)

    def save(self, folder: Path) -> None:
        tables = [partial(_write_table, folder / f"{name}.csv", table) for name, table in self._tables.items()]
        write_each(*tables, partial(self._page.save, folder / REPORT))
        for name in _TABLES - self._tables.keys():
            (folder / f"{name}.csv").unlink(missing_ok=True)  # an earlier run's, which would pass for this one's

    def _show(self, table: pd.DataFrame) -> None:
        shown = table.map(lambda cell: figure_text(cell) if isinstance(cell, float) else cell)
        if "low" in shown:
            shown["low"] = "[" + shown.low + ", " + shown.pop("high") + "]"
        names = {"low": "interval", "eer": "EER", "published_eer": "published EER"}
        header = [name.replace("_", " ") for name in shown.rename(columns=names)]
        self._page.table(header, shown.itertuples(index=False))


def _write_table(path: Path, table: pd.DataFrame) -> None:
    safe = table.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
    with replacing(path) as temporary:
        safe.to_csv(temporary, index=False, float_format="%.6g")


def figure_text(value: float) -> str:
    return "n/a" if pd.isna(value) else f"{value:.3f}" if abs(value) < 2 else f"{value:.1f}"
