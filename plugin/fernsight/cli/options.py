"""The options that several commands share. Importing this must stay quick."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fernsight.errors import InputError
from fernsight.formats.units import Units

if TYPE_CHECKING:
    from fernsight_biometrics import Gaze

RECORDING_HELP = "A Pupil recording, an eye video, an export of Player or Cloud, or a table of time, x and y."
_TABLE = "Plain tables whose header has no units"
_SCENE = "What is looked at (needs the scene extra)"


class Method(StrEnum):
    fernsight = "fernsight"
    paper = "paper"


Recording = Annotated[Path, Argument(help=RECORDING_HELP)]
MethodOption = Annotated[Method, Option("--method", help="Our verifier, or the random forest of Liao et al.")]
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


@dataclass(frozen=True)
class TableOptions:
    time_unit: Annotated[str | None, Option(metavar="s|ms|us|ns", help="Of the times.", rich_help_panel=_TABLE)] = None
    gaze_unit: Annotated[str | None, Option(metavar="deg|rad|px|norm", help="Of x and y.", rich_help_panel=_TABLE)] = (
        None
    )
    pixels_per_degree: Annotated[
        float | None, Option(help="For gaze in a screen's pixels.", rich_help_panel=_TABLE)
    ] = None

    @property
    def units(self) -> Units:
        return Units(self.time_unit, self.gaze_unit, self.pixels_per_degree)


@dataclass(frozen=True)
class ReadingOptions(TableOptions):
    scene: Annotated[bool, Option("--scene", help="Label fixations from the world video.", rich_help_panel=_SCENE)] = (
        False
    )
    scene_model: SceneModel = None
    map_image: MapImage = None

    @property
    def with_scene(self) -> bool:
        return bool(self.scene or self.scene_model or self.map_image)

    def read(self, paths: Sequence[Path]) -> list["Gaze"]:
        """Each recording's gaze, with its fixations labelled if any of the scene's options was given."""
        from fernsight.formats.recordings import read_gaze

        gazes = [read_gaze(path, self.units) for path in paths]
        if not self.with_scene:
            return gazes

        from fernsight.cli.terminal import progress
        from fernsight.scene.labeller import Labeller
        from fernsight.scene.recording import SceneRecording

        labeller = Labeller(self.scene_model, self.map_image)
        scenes = [SceneRecording(path, labeller) for path in paths]
        return [scene.annotate(gaze, progress) for scene, gaze in zip(scenes, gazes, strict=True)]


@dataclass(frozen=True)
class JudgingOptions(ReadingOptions):
    output: Annotated[Path | None, Option("--output", "-o", help="Write every event to this CSV file.")] = None
    plot: Annotated[Path | None, Option("--plot", help="Draw trust over time into this PNG file.")] = None
    method: MethodOption = Method.fernsight

    def judge(self, recording: Path, expected: str | None) -> None:
        from fernsight.formats.recordings import holds_eye_video, is_eye_video_alone
        from fernsight.identity.offline.report import RecordingReport

        report = RecordingReport(expected, self.method, self.with_scene)
        has_gaze, eyes = not is_eye_video_alone(recording), None
        if report.reads_eyes and holds_eye_video(recording):
            from fernsight.pupils.iris_samples import has_pupil_time, stream_eyes

            eyes = stream_eyes(recording)
            if has_gaze and not has_pupil_time(recording):
                has_gaze = False
                print("The gaze is left out, as the eye videos have no timestamps to pair it with.", file=sys.stderr)
        elif not has_gaze:
            raise InputError(f"{recording} holds no gaze, and no iris is enrolled; see `fernsight enroll --add --iris`")
        report.show(self.read([recording])[0] if has_gaze else None, eyes, self.output, self.plot)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer the fields of the command's dataclass parameter as options, and gathers them again for the call."""
    own = dict(inspect.signature(command).parameters)
    name = next(name for name, parameter in own.items() if is_dataclass(parameter.annotation))
    group = own.pop(name).annotation
    shared = inspect.signature(group).parameters

    @wraps(command)
    def gathering(**given: Any) -> None:
        command(**{name: group(**{key: given.pop(key) for key in shared})}, **given)

    gathering.__signature__ = inspect.Signature([*own.values(), *shared.values()])  # type: ignore[attr-defined]
    gathering.__annotations__ = {key: parameter.annotation for key, parameter in (own | shared).items()}
    return gathering
