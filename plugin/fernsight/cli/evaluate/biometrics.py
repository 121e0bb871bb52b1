from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fernsight.cli.options import Method, MethodOption, ReadingOptions, with_shared_options
from fernsight.cli.terminal import progress
from fernsight.errors import InputError, bad_input

if TYPE_CHECKING:
    from fernsight.formats.gaze_dataset import Listed
    from fernsight_biometrics.evaluation.honest import Deployment

_DEPLOYED, _GRID = "What the honest protocol deploys", "The paper's protocols"


class Protocol(StrEnum):
    iris = "iris"
    honest = "honest"
    folds = "10-fold"
    route = "route-out"
    verification = "verification"


@with_shared_options
def command(
    dataset: Annotated[
        Path, Argument(help="A folder with index.csv (file, subject, session, task), or with a folder a person.")
    ],
    reading: ReadingOptions,
    output: Annotated[Path, Option("--output", "-o", help="The report's folder. A run resumes there.")] = Path(
        "biometrics-report"
    ),
    protocol: Annotated[list[Protocol] | None, Option(help="Repeat for several.", show_default="all")] = None,
    method: MethodOption = Method.fernsight,
    probe: Annotated[float, Option(min=5, max=600, help="Seconds a window, for the honest protocol and curves.")] = 30,
    jobs: Annotated[int | None, Option(min=1, help="Processes.", show_default="one a core")] = None,
    colleagues: Annotated[int, Option(min=0, help="The most that an owner has.", rich_help_panel=_DEPLOYED)] = 4,
    population: Annotated[
        Path | None, Option(help="A population's file.", show_default="the shipped one", rich_help_panel=_DEPLOYED)
    ] = None,
    fit_population: Annotated[
        bool,
        Option("--fit-population", help="Fit one on the untested half; no colleagues.", rich_help_panel=_DEPLOYED),
    ] = False,
    window: Annotated[
        list[int] | None,
        Option(
            min=5, max=100, help="Seconds; repeat for several.", show_default="5, 10 ... 100", rich_help_panel=_GRID
        ),
    ] = None,
    feature_set: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="statistical, pupil, density, semantic, encoding or combined.",
            show_default="all",
            rich_help_panel=_GRID,
        ),
    ] = None,
    trees: Annotated[int, Option(min=1, max=5000, help="Of a forest.", rich_help_panel=_GRID)] = 500,
    per_window: Annotated[
        bool,
        Option("--per-window", help="Keep windows 50% tracked, not recordings 70% tracked.", rich_help_panel=_GRID),
    ] = False,
) -> None:
    """Measure verification and identification on many people's recordings, beside the paper's protocols."""
    from fernsight.formats.gaze_dataset import list_dataset, read_listed
    from fernsight.formats.recordings import holds_eye_video, is_eye_video_alone
    from fernsight.study.biometrics_report import CACHE, REPORT, Report, figure_text, prepare
    from fernsight.study.iris_report import evaluate_recordings
    from fernsight_biometrics.evaluation.dataset import Entry, Runner
    from fernsight_biometrics.evaluation.grid import WINDOWS_S, Grid, check_grid, evaluate_grid
    from fernsight_biometrics.evaluation.honest import TooLittleData, evaluate_honestly
    from fernsight_biometrics.movement.shipped_population import SOURCES

    deployment = _deployment(method, colleagues, population, fit_population)
    everything = list_dataset(dataset)
    filmed = [item for item in everything if holds_eye_video(item.path)]
    listed = [item for item in everything if not is_eye_video_alone(item.path)]
    chosen = _protocols(protocol, filmed, listed)
    listed = listed if chosen != [Protocol.iris] else []
    paths = [item.path for item in listed]
    if reading.with_scene:
        gazes = reading.read(paths)
    else:
        gazes = [read_listed(path, reading.units) for path in progress(paths, "Reading")]
    entries = [Entry(*item[:3], gaze) for item, gaze in zip(listed, gazes, strict=True)]
    papers = [name for name in chosen if name not in (Protocol.iris, Protocol.honest)]
    grid = Grid(sorted(set(window or WINDOWS_S)), papers, list(dict.fromkeys(feature_set or ())), trees, per_window)
    if papers:
        check_grid(entries, grid)
    prepare(output)

    runner, report = Runner(jobs or -1, progress), Report(f"Biometrics on {dataset.resolve().name}")
    if Protocol.iris in chosen:
        try:
            print(report.add_iris(evaluate_recordings(filmed, progress)))
        except bad_input() as error:
            if protocol or not entries:
                raise
            print(report.note(f"The iris was not measured: {error}."))
    if Protocol.honest in chosen:
        try:
            result = evaluate_honestly(entries, probe, method.value, runner, deployment)
        except TooLittleData as error:
            if protocol:
                raise
            print(report.note(f"The honest protocol was not run: {error}."))
        else:
            report.add_honest(result, method.value, probe)
            for figure, value, low, high in result.summary.itertuples(index=False):
                print(f"{figure}: {figure_text(value)} [{figure_text(low)}, {figure_text(high)}]")
            for remark in result.remarks:
                print(remark)
            if dataset.resolve().name in SOURCES and not (population or fit_population):
                print(report.note("These people are in the shipped population, which flatters the figures."))
    if papers:
        cells = evaluate_grid(entries, grid, probe, output / CACHE, runner)
        report.add_grid(cells, grid, len(entries))
        for best in cells.best.itertuples():
            cell = f"{best.accuracy:.3f} ({best.set}, {best.window_s} s)"
            print(f"paper's {best.protocol}, best accuracy: {cell}; published: {best.published_accuracy:.2f}")
    report.save(output)
    print(f"Wrote {output / REPORT}")


def _protocols(asked: list[Protocol] | None, filmed: "list[Listed]", with_gaze: "list[Listed]") -> list[str]:
    """By default, all that the recordings allow."""
    chosen = []
    for name in (name for name in Protocol if name in (asked or Protocol)):
        recordings, signal = (filmed, "eye videos") if name is Protocol.iris else (with_gaze, "gaze")
        if len({item.subject for item in recordings}) >= 2:
            chosen.append(name.value)
        elif asked:
            raise InputError(f"the {name} protocol needs the {signal} of two or more people")
    if not chosen:
        raise InputError("two or more people need eye videos, or two or more gaze")
    return chosen


def _deployment(method: Method, colleagues: int, population: Path | None, fits: bool) -> "Deployment":
    from fernsight.storage.files import read_limited
    from fernsight_biometrics import Population
    from fernsight_biometrics.evaluation.honest import Deployment
    from fernsight_biometrics.storage import MAX_BYTES

    if population and fits:
        raise InputError("give --population or --fit-population, not both")
    if method is Method.paper and (fits or not colleagues):
        raise InputError("the paper's method trains on colleagues, so it needs some, and takes no --fit-population")
    if population is None:
        return Deployment(colleagues, None, fits)
    given = Population.from_bytes(read_limited(population, MAX_BYTES))
    given.require_current()
    return Deployment(colleagues, given)
