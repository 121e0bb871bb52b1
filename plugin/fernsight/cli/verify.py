from typing import Annotated

from typer import Argument

from fernsight.cli.options import JudgingOptions, Recording, with_shared_options


@with_shared_options
def command(
    name: Annotated[str, Argument(help="Whose recording it should be: a profile's name or id.")],
    recording: Recording,
    options: JudgingOptions,
) -> None:
    """Check whether a recording is of an enrolled person, and draw trust over time."""
    options.judge(recording, expected=name)
