from pathlib import Path
from typing import Annotated

import typer

from fernsight.cli.terminal import progress


def command(
    inputs: Annotated[list[Path], typer.Argument(help="Eye videos, folders of images, or Pupil recordings.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A CSV file for all rows, or a folder for one CSV a video.")
    ],
    video: Annotated[Path | None, typer.Option(help="Also write this MP4, with the pupil drawn in.")] = None,
    model: Annotated[Path | None, typer.Option(help="A trained or adapted model.")] = None,
    fallback: Annotated[
        bool, typer.Option("--fallback", help="Run behind Pupil's 2D detector, as the plugin does.")
    ] = False,
) -> None:
    """Find the pupil in every frame, and write a row for each."""
    from fernsight.pupils.offline.batch import Batch

    batch = Batch(inputs, output, video, model, behind_stock=fallback)
    for _ in progress(batch.run(), "Detecting", batch.frame_count):
        pass
    for summary in batch.summaries:
        print(summary)
