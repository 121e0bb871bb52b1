import re
from contextlib import closing
from itertools import islice
from typing import Annotated

from typer import Argument, Option


def command(
    run: Annotated[
        list[str] | None, Argument(metavar="[-- COMMAND...]", help="What to run on the states of --on.")
    ] = None,
    on: Annotated[
        list[str] | None,
        Option(metavar="STATES", help="Any of verified, uncertain, rejected, absent, silent, with commas between."),
    ] = None,
    address: Annotated[str, Option(help="Pupil Remote's host and port.")] = "127.0.0.1:50020",
    key: Annotated[
        str | None, Option(help="What `fernsight key` prints where Pupil runs.", show_default="this device's")
    ] = None,
    user: Annotated[str | None, Option(help="Refuse events about anyone but this profile (name or id).")] = None,
    max_age: Annotated[float, Option(help="Refuse events older than this many seconds.")] = 2.0,
    silence: Annotated[float, Option(help="Report `silent` after this many seconds without an event.")] = 3.0,
    count: Annotated[int | None, Option(min=1, help="Stop after this many lines.")] = None,
) -> None:
    """Print checked identity events as JSON lines, and run a command on chosen states.

    To lock the screen: fernsight listen --on absent,rejected,silent -- loginctl lock-session
    """
    import msgspec

    from fernsight.identity.events.lock_command import LockCommand
    from fernsight.identity.events.subscriber import subscribe

    states = " ".join(on or []).replace(",", " ").lower().split()
    lock = LockCommand(states, run or []) if states or run else None
    if user is not None and not re.fullmatch("[0-9a-f]{32}", user):
        from fernsight.identity.profiles import ProfileStore

        user = ProfileStore().find(user).id
    with closing(subscribe(address, key=key, user=user, max_age=max_age, silence=silence)) as events:
        for event in islice(events, count):
            if lock is not None:
                lock.react(event)
            print(msgspec.json.encode(event).decode(), flush=True)
