from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fernsight.cli import options
from fernsight.formats.units import Units


def command(
    name: Annotated[str, Argument(help="Any name. It stays on this device.")],
    recordings: Annotated[list[Path], Argument(help=f"{options.RECORDING_HELP} All of one wearing.")],
    add: Annotated[bool, Option("--add", help="Add a wearing to this person's profile.")] = False,
    method: Annotated[
        options.Method, Option(help="The method to check the profile for. It serves both.")
    ] = options.Method.fernsight,
    time_unit: options.TimeUnit = None,
    gaze_unit: options.GazeUnit = None,
    pixels_per_degree: options.PixelsPerDegree = None,
    scene: options.Scene = False,
    scene_model: options.SceneModel = None,
    map_image: options.MapImage = None,
) -> None:
    """Make a person's profile from about three minutes of their gaze."""
    from fernsight.cli.profiles import show
    from fernsight.profiles import ProfileStore, printable

    store = ProfileStore()
    name = store.find(name).name if add else store.free_name(name)
    if len({path.resolve() for path in recordings}) < len(recordings):
        raise ValueError("a recording is given twice")
    units = Units(time_unit, gaze_unit, pixels_per_degree)
    gazes = options.read_recordings(recordings, units, scene, scene_model, map_image)
    entry, _ = store.enroll(name, gazes, add)
    print(f"{'Added a wearing to' if add else 'Enrolled'} {printable(entry.name)}.")
    show(entry.id)
    if method is options.Method.paper:
        try:
            store.verifier(entry.id, method)
        except ValueError as error:
            print(f"The paper's method cannot verify yet: {error}.")
