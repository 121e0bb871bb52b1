"""`fernsight evaluate`: measures a part of the product on the user's own data."""

import typer

from fernsight.cli.evaluate import biometrics, detector, scene

command = typer.Typer(help="Measure the detector or the verifier on your own data.", no_args_is_help=True)
command.command("detector")(detector.command)
command.command("biometrics")(biometrics.command)
command.command("scene")(scene.command)
