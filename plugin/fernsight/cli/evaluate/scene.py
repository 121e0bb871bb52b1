from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fernsight.cli import options
from fernsight.cli.terminal import progress
from fernsight.errors import InputError


def command(
    recording: Annotated[Path, Argument(help="A Pupil recording with its world video.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for three tables and a picture.")],
    window: Annotated[float, Option(min=1, help="Seconds in each row of semantics.csv.")] = 50,
    subject: Annotated[str, Option(help="For the column Subject ID.")] = "",
    scene_model: options.SceneModel = None,
    map_image: options.MapImage = None,
) -> None:
    """Label what each fixation of a recording looks at, and count them by class."""
    from fernsight.formats.recordings import read_gaze
    from fernsight.scene import report
    from fernsight.scene.labeller import Labeller
    from fernsight.scene.recording import SceneRecording, semantics_of
    from fernsight.storage.files import write_each

    gaze = read_gaze(recording)
    scene = SceneRecording(recording, Labeller(scene_model, map_image))
    looks, shares = scene.label(gaze, progress)
    if not looks:
        raise InputError(f"{recording} has no fixation while its world video runs")
    gaze = replace(gaze, semantics=semantics_of(looks, shares))
    window = min(window, max(gaze.duration // 1, 1))  # a short recording still gets its row
    output.mkdir(parents=True, exist_ok=True)
    write_each(
        lambda: report.write_table_4(output / "semantics.csv", gaze, subject, recording.absolute().name, window),
        lambda: report.write_fixations(output / "labelled_fixations.csv", looks),
        lambda: report.write_shares(output / "shares.csv", shares),
        lambda: report.draw_fixations(output / "labelled_fixations.png", looks, scene.video),
    )
    for label, count in Counter(look.label for look in looks).most_common():
        print(f"{count:6}  {report.class_name(label)}")
    print(f"Wrote semantics.csv, labelled_fixations.csv, shares.csv and labelled_fixations.png in {output}.")
