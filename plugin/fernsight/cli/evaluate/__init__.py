"""`fernsight evaluate`: measures either half of the product on the user's own data."""

import importlib
import pkgutil

import typer

command = typer.Typer(help="Measure the detector or the verifier on your own data.", no_args_is_help=True)
for found in pkgutil.iter_modules(__path__):
    command.command(found.name)(importlib.import_module(f"{__name__}.{found.name}").command)
