"""The `fernsight` command. Each module imports its heavy libraries only when it runs, so help is quick."""

import importlib
import pkgutil
import sys

import typer

app = typer.Typer(
    help="A fallback pupil detector and wearer verification for Pupil Capture.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for found in pkgutil.iter_modules(__path__):
    if found.name not in ("options", "terminal"):
        command = importlib.import_module(f"{__name__}.{found.name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=found.name)
        else:
            app.command(found.name)(command)


def main() -> None:
    try:
        app(prog_name="fernsight")
    except (ValueError, OSError) as error:
        sys.exit(f"fernsight: {error}")
