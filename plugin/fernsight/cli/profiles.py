import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from fernsight.errors import InputError

command = typer.Typer(help="List, show, export, import and delete profiles, and choose who is expected.")

_EYES = {0: "eye 0", 1: "eye 1", -1: "an eye of unknown side"}
Who = Annotated[str, typer.Argument(help="A profile's name or id.")]


@command.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_profiles()


@command.command("list")
def list_profiles() -> None:
    """List everyone who is enrolled on this device."""
    from fernsight.identity.profiles import ProfileStore, printable
    from fernsight.identity.settings import load_settings

    store, settings = ProfileStore(), load_settings()
    for entry in store.entries():
        role = "expected" if entry.id == settings.expected and not settings.identify else ""
        print(f"{entry.id}  {datetime.fromtimestamp(entry.created):%Y-%m-%d}  {role:8}  {printable(entry.name)}")
    if not store.entries():
        print("Nobody is enrolled. Use `fernsight enroll`, or the plugin's menu in Capture.")
    elif settings.identify:
        print("The plugin identifies among them.")
    for problem in store.damaged():
        print(f"Left out: {problem}.", file=sys.stderr)


@command.command()
def show(who: Who) -> None:
    """Show how much a profile holds, how well it stands apart, and what to record next."""
    from fernsight.identity.profiles import ProfileStore, printable
    from fernsight_biometrics import assess

    store = ProfileStore()
    profile = store.load(who)
    found = assess(profile, store.profiles())
    apart = "not known yet" if found.separation is None else f"d' = {found.separation:.1f}"
    of_gaze = {"colleagues": f"{found.colleagues} with a comparable signal", "stands apart": apart}
    for label, value in {
        "name": printable(store.find(who).name),
        "id": profile.id,
        "iris": " and ".join(_EYES[eye] for eye in profile.iris_templates) or "not stored",
        "signal": f"{profile.rate_hz:.0f} Hz {profile.kind}".strip() if profile.wearings else "no gaze",
        "usable gaze": f"{found.usable_s:.0f} s",
        "wearings": found.wearings,
        **(of_gaze if profile.has_gaze else {}),
        "can be verified": "yes" if found.can_verify else "not yet",
        "next": found.advice,
    }.items():
        print(f"{label:17}{value}")


@command.command()
def expect(
    who: Annotated[str | None, typer.Argument(help="A profile's name or id.")] = None,
    anyone: Annotated[bool, typer.Option("--anyone", help="Identify among all who are enrolled.")] = False,
) -> None:
    """Choose whom the live plugin verifies. A running plugin follows at once."""
    from fernsight.identity.profiles import ProfileStore, printable
    from fernsight.identity.settings import change_settings

    if anyone == (who is not None):
        raise InputError("give either a profile's name or --anyone")
    if who is None:
        change_settings(identify=True)
        print("The plugin identifies among all who are enrolled.")
    else:
        entry = ProfileStore().find(who)
        change_settings(expected=entry.id, identify=False)
        print(f"The plugin expects {printable(entry.name)}.")


@command.command()
def export(who: Who, file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write a profile, encrypted with a passphrase that is asked for or read from standard input."""
    from fernsight.identity.export_encryption import encrypt
    from fernsight.identity.profiles import ProfileStore
    from fernsight.storage.files import replacing

    if file.exists():
        raise FileExistsError(f"{file} exists; choose another name")
    content = ProfileStore().file_content(who)
    with replacing(file, private=True) as temporary:
        temporary.write_bytes(encrypt(content, _passphrase(twice=True)))
    print(f"Wrote {file}.")


@command.command("import")
def import_profile(
    file: Annotated[Path, typer.Argument(help="What `fernsight profiles export` wrote.")],
    name: Annotated[str | None, typer.Option(help="Store it under another name.")] = None,
) -> None:
    """Add an exported profile to this device. It never replaces one."""
    from fernsight.identity.export_encryption import OVERHEAD_BYTES, decrypt
    from fernsight.identity.profiles import MAX_FILE_BYTES, ProfileStore, printable
    from fernsight.storage.files import read_limited

    sealed = read_limited(file, MAX_FILE_BYTES + OVERHEAD_BYTES)
    entry = ProfileStore().restore(decrypt(sealed, _passphrase(twice=False)), name)
    print(f"Imported {printable(entry.name)}.")


@command.command()
def delete(who: Who, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Delete a profile, with the iris and the gaze that it holds."""
    from fernsight.identity.profiles import ProfileStore, printable

    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Delete {printable(who)} for good?", abort=True)
    ProfileStore().delete(who)
    print(f"Deleted {printable(who)}.")


def _passphrase(twice: bool) -> str:
    # Never an option: other users of the machine can read a command line.
    if sys.stdin.isatty():
        return typer.prompt("Passphrase", hide_input=True, confirmation_prompt=twice)
    return sys.stdin.readline().rstrip("\r\n")
