from collections.abc import Iterable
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
        Path | None,
        Argument(help="A recording, eye video, export or table of gaze.", show_default="a simulated takeover"),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="Pupil Remote's port; 0 takes a free one.")] = 50020,
    speed: Annotated[float, Option(min=0.01, max=20, help="Times the recording's own pace.")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end, until Ctrl-C.")] = False,
) -> None:
    """Stand in for Pupil Capture on loopback: serve gaze, and identity events about the wearer."""
    from fernsight.formats.recordings import holds_eye_video, is_eye_video_alone
    from fernsight.identity.events.signing import public_key
    from fernsight.pupils.iris_samples import has_pupil_time
    from fernsight.replay import simulation, sources
    from fernsight.replay.host import ReplayHost
    from fernsight.shims.framing import Message

    with ExitStack() as stack:
        host = None
        for turn in count(1) if loop else [1]:
            messages: Iterable[Message] = ()
            camera = None
            if recording is None:
                messages = simulation.simulate_takeover(simulation.WEARING_S, turn, with_eyes=True)
            elif not is_eye_video_alone(recording):
                messages, camera = sources.open_recording(recording, table.units)
            if host is None:
                if recording is None:
                    stack.enter_context(simulation.temporary_home())
                    simulation.enrol_simulated_lab()
                    simulation.enrol_simulated_iris(add=True)
                host = stack.enter_context(closing(ReplayHost(port, camera)))
                host.wait_for_worker()
                address = f"127.0.0.1:{host.bus.port}"
                print(f"Serving {recording or 'a simulated takeover'} on {address}. To follow it:")
                print(f"fernsight listen --address {address} --key {public_key()}", flush=True)
            if recording and holds_eye_video(recording) and (host.wants_eyes() or is_eye_video_alone(recording)):
                messages = sources.in_order(
                    sources.recorded_frames(recording), messages if has_pupil_time(recording) else ()
                )
            host.play(messages, speed)
            host.idle(1.0)
