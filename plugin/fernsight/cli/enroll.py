from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fernsight.cli.options import RECORDING_HELP, Method, ReadingOptions, with_shared_options
from fernsight.errors import InputError, bad_input


@with_shared_options
def command(
    name: Annotated[str, Argument(help="Any name. It stays on this device.")],
    recordings: Annotated[list[Path], Argument(help=f"{RECORDING_HELP} All of one wearing.")],
    reading: ReadingOptions,
    add: Annotated[bool, Option("--add", help="Add a wearing to this person's profile.")] = False,
    method: Annotated[Method, Option(help="The method to check the profile for. It serves both.")] = Method.fernsight,
) -> None:
    """Make a person's profile from about three minutes of their gaze."""
    from fernsight.cli.profiles import show
    from fernsight.identity.profiles import ProfileStore, printable

    store = ProfileStore()
    name = store.find(name).name if add else store.free_name(name)
    if len({path.resolve() for path in recordings}) < len(recordings):
        raise InputError("a recording is given twice")
    entry, _ = store.enroll(name, reading.read(recordings), add)
    print(f"{'Added a wearing to' if add else 'Enrolled'} {printable(entry.name)}.")
    show(entry.id)
    if method is Method.paper:
        try:
            store.verifier(entry.id, method)
        except bad_input() as error:
            print(f"The paper's method cannot verify yet: {error}.")
