"""The `fernsight` command. Each module imports its heavy libraries only when it runs, so help is quick."""

import importlib
import sys

import typer

from fernsight.cli.help import show_switches_bare
from fernsight.errors import bad_input

COMMANDS = {
    "Setting up": ("demo", "install", "uninstall", "doctor"),
    "Pupils": ("detect", "adapt", "train"),
    "Identity": ("enroll", "verify", "identify", "listen", "key", "replay", "profiles"),
    "Research": ("evaluate",),
}

app = typer.Typer(
    help="A fallback pupil detector and wearer verification for Pupil Capture.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for panel, names in COMMANDS.items():
    for name in names:
        command = importlib.import_module(f"{__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
show_switches_bare(app)


def main() -> None:
    try:
        app(prog_name="fernsight")
    except bad_input(OSError) as error:
        sys.exit(f"fernsight: {error}")
