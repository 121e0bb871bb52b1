from typing import Annotated

from typer import Argument

from fernsight.cli import options
from fernsight.formats.units import Units


def command(
    name: Annotated[str, Argument(help="Whose recording it should be: a profile's name or id.")],
    recording: options.Recording,
    output: options.EventsOutput = None,
    plot: options.PlotOutput = None,
    method: options.MethodOption = options.Method.fernsight,
    time_unit: options.TimeUnit = None,
    gaze_unit: options.GazeUnit = None,
    pixels_per_degree: options.PixelsPerDegree = None,
    scene: options.Scene = False,
    scene_model: options.SceneModel = None,
    map_image: options.MapImage = None,
) -> None:
    """Check whether a recording is of an enrolled person, and draw trust over time."""
    from fernsight.review.report import Review

    review = Review(name, method, with_scene=bool(scene or scene_model or map_image))
    units = Units(time_unit, gaze_unit, pixels_per_degree)
    (gaze,) = options.read_recordings([recording], units, scene, scene_model, map_image)
    review.report(gaze, output, plot)
