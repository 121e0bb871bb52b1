"""The options of the commands that read gaze. Importing this must stay quick."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fernsight.formats.units import Units

if TYPE_CHECKING:
    from fernsight_biometrics import Gaze

RECORDING_HELP = "A Pupil recording, an export of Player or Cloud, or a table of time, x and y."
_TABLE = "Plain tables whose header has no units"
_SCENE = "What is looked at (needs the scene extra)"


class Method(StrEnum):
    fernsight = "fernsight"
    paper = "paper"


Recording = Annotated[Path, Argument(help=RECORDING_HELP)]
MethodOption = Annotated[Method, Option("--method", help="Our verifier, or the random forest of Liao et al.")]
EventsOutput = Annotated[Path | None, Option("--output", "-o", help="Write every event to this CSV file.")]
PlotOutput = Annotated[Path | None, Option("--plot", help="Draw trust over time into this PNG file.")]
TimeUnit = Annotated[str | None, Option(metavar="s|ms|us|ns", help="Of the times.", rich_help_panel=_TABLE)]
GazeUnit = Annotated[str | None, Option(metavar="deg|rad|px|norm", help="Of x and y.", rich_help_panel=_TABLE)]
PixelsPerDegree = Annotated[float | None, Option(help="For gaze in a screen's pixels.", rich_help_panel=_TABLE)]
Scene = Annotated[bool, Option("--scene", help="Label fixations from the world video.", rich_help_panel=_SCENE)]
SceneModel = Annotated[
    str | None,
    Option(
        metavar="NAME|FOLDER",
        help="A segmentation or detection model.",
        show_default="Mask2Former for Cityscapes",
        rich_help_panel=_SCENE,
    ),
]
MapImage = Annotated[
    Path | None, Option("--map", help="An image of a flat reference, to label as `map`.", rich_help_panel=_SCENE)
]


def read_recordings(
    paths: Sequence[Path], units: Units, scene: bool, scene_model: str | None, map_image: Path | None
) -> list["Gaze"]:
    """Each recording's gaze, with its fixations labelled if any of the scene's options was given."""
    from fernsight.formats.recordings import read_gaze

    gazes = [read_gaze(path, units) for path in paths]
    if not (scene or scene_model or map_image):
        return gazes

    from fernsight.cli.terminal import progress
    from fernsight.scene.labeller import Labeller
    from fernsight.scene.recording import SceneRecording

    labeller = Labeller(scene_model, map_image)
    scenes = [SceneRecording(path, labeller) for path in paths]
    return [scene.annotate(gaze, progress) for scene, gaze in zip(scenes, gazes, strict=True)]
