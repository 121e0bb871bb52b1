from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fernsight.cli.options import RECORDING_HELP, Method, ReadingOptions, with_shared_options
from fernsight.errors import InputError, bad_input

_IRIS_NOTICE = (
    "The profile will hold the pattern of each iris and the pupil's path, but no picture of the eye. "
    "To enrol without them, stop now and add --no-iris."
)


@with_shared_options
def command(
    name: Annotated[str, Argument(help="Any name. It stays on this device.")],
    recordings: Annotated[list[Path], Argument(help=f"{RECORDING_HELP} All of one wearing.")],
    reading: ReadingOptions,
    add: Annotated[bool, Option("--add", help="Add a wearing to this person's profile.")] = False,
    iris: Annotated[
        bool | None,
        Option(
            "--iris/--no-iris",
            help="Store the iris.",
            show_default="where there are eye videos, unless the profile is without it",
        ),
    ] = None,
    insist: Annotated[bool, Option("--insist", help="Add it even if its iris does not match the profile's.")] = False,
    method: Annotated[Method, Option(help="The method to check the profile for. It serves both.")] = Method.fernsight,
) -> None:
    """Make a person's profile from ten seconds of their eyes, or three minutes of their gaze."""
    from fernsight.cli.profiles import show
    from fernsight.formats.recordings import holds_eye_video, is_eye_video_alone
    from fernsight.identity.offline.enrolment import enrol
    from fernsight.identity.profiles import ProfileStore, printable

    store = ProfileStore()
    name = store.find(name).name if add else store.free_name(name)
    if len({path.resolve() for path in recordings}) < len(recordings):
        raise InputError("a recording is given twice")
    filmed = [path for path in recordings if holds_eye_video(path)]
    with_gaze = [path for path in recordings if not is_eye_video_alone(path)]
    if iris and not filmed:
        raise InputError("--iris needs an eye video, or a recording that has one")
    if iris is False or (iris is None and add and not store.load(name).irises):
        if not with_gaze:
            raise InputError(f"{recordings[0]} holds no gaze, and only the iris can be read from it; add --iris")
        filmed = []
    gazes, videos = reading.read(with_gaze), []
    if filmed:
        from fernsight.pupils.iris_samples import stream_eyes

        print(_IRIS_NOTICE, flush=True)
        videos = [stream_eyes(path) for path in filmed]
    left_out = enrol(lambda gazes, eyes: store.enroll(name, gazes, add, eyes, insist), gazes, videos, bool(iris))
    entry = store.find(name)
    print(f"{'Added a wearing to' if add else 'Enrolled'} {printable(entry.name)}. {left_out}".strip())
    show(entry.id)
    if method is Method.paper:
        try:
            store.verifier(entry.id, method)
        except bad_input() as error:
            print(f"The paper's method cannot verify yet: {error}.")
