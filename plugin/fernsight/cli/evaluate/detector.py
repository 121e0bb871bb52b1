from pathlib import Path
from typing import Annotated

import typer

from fernsight.cli.terminal import progress
from fernsight.errors import InputError

_TITLE = "Pupil detection on"


def command(
    dataset: Annotated[
        Path, typer.Argument(help="A folder with labels.csv, or laid out as LPW, ExCuSe, ElSe or Swirski.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The report.")] = Path("detector-report.html"),
    model: Annotated[Path | None, typer.Option(help="A trained or adapted model.")] = None,
) -> None:
    """Measure the detector on labelled eye images, beside Pupil 2D where that is installed."""
    from fernsight.formats.labelled import read_labelled
    from fernsight.storage.files import refuse_to_replace
    from fernsight.study.detector_errors import Evaluation
    from fernsight.study.detector_report import detector_report
    from fernsight_detector import Detector
    from fernsight_detector.pupil import HIT_DISTANCE_PX

    if output.suffix.lower() not in (".html", ".htm") or not output.parent.is_dir():
        raise InputError(f"the report must be an .html file in a folder that exists, not {output}")
    refuse_to_replace(output, _TITLE)
    recordings = read_labelled(dataset)
    evaluation = Evaluation(Detector(model))
    for _ in progress(evaluation.run(recordings), "Evaluating", sum(map(len, recordings))):
        pass
    detector_report(evaluation, f"{_TITLE} {dataset.resolve().name}").save(output)
    for detector in evaluation.outcomes:
        print(f"{detector}: {evaluation.mean_rates(detector, [HIT_DISTANCE_PX])[0]:.1%} within {HIT_DISTANCE_PX:g} px")
    print(f"Wrote {output}")
