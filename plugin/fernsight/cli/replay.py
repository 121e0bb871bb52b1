from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fernsight.cli.options import TableOptions, with_shared_options


@with_shared_options
def command(
    table: TableOptions,
    recording: Annotated[
        Path | None, Argument(help="A recording, export or table of gaze.", show_default="a simulated takeover")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="Pupil Remote's port; 0 takes a free one.")] = 50020,
    speed: Annotated[float, Option(min=0.01, max=20, help="Times the recording's own pace.")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end, until Ctrl-C.")] = False,
) -> None:
    """Stand in for Pupil Capture on loopback: serve gaze, and identity events about it."""
    from fernsight.identity.events.signing import public_key
    from fernsight.replay import simulation, sources
    from fernsight.replay.host import ReplayHost

    with ExitStack() as stack:
        host = None
        for turn in count(1) if loop else [1]:
            if recording is None:
                messages, camera = sources.gaze_messages(simulation.simulate_takeover(turn)), None
            else:
                messages, camera = sources.open_recording(recording, table.units)
            if host is None:
                if recording is None:
                    stack.enter_context(simulation.temporary_home())
                    simulation.enrol_simulated_lab()
                host = stack.enter_context(closing(ReplayHost(port, camera)))
                host.wait_for_worker()
                address = f"127.0.0.1:{host.bus.port}"
                print(f"Serving {recording or 'a simulated takeover'} on {address}. To follow it:")
                print(f"fernsight listen --address {address} --key {public_key()}", flush=True)
            host.play(messages, speed)
            host.idle(1.0)
