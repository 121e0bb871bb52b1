"""Help pages on which a switch shows no type: typer would print `--help <bool>`, as if it took a value."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


class _BareSwitches:
    def get_params(self, context: Any) -> Any:
        parameters = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_BareSwitches, TyperCommand):
    pass


class _Group(_BareSwitches, TyperGroup):
    pass


def show_switches_bare(app: typer.Typer) -> None:
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        assert group.typer_instance is not None
        show_switches_bare(group.typer_instance)
