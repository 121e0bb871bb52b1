"""Both halves of Fernsight on simulated data, through the real workers and sockets."""

import math
import threading
from contextlib import closing
from functools import partial

from fernsight.identity.events.subscriber import subscribe
from fernsight.pupils.stock import stock_detector, stock_is_installed
from fernsight.replay.host import ReplayHost
from fernsight.replay.simulation import (
    IRIS_ENROLMENT_S,
    WEARING_S,
    enrol_simulated_iris,
    enrol_simulated_lab,
    simulate_takeover,
    temporary_home,
)
from fernsight.shims.detector_client import DetectorClient
from fernsight.shims.fallback import FAILED_CONFIDENCE, STOCK_METHOD, Datum, Fallback
from fernsight.shims.supervisor import Supervisor
from fernsight.storage.plugin_folders import this_installation
from fernsight_detector.pupil import HIT_DISTANCE_PX, Ellipse
from fernsight_detector.rendering import render_clip

FRAMES, REFLECTIONS, RATE_HZ = 360, range(120, 240), 120.0
EYE = 9  # the seed of an eye that Pupil's detector tracks well until the reflections come
SPEED = 8.0
IRIS_WEARING_S, IRIS_SPEED = 8, 2.0
PRINT_EVERY_S = 10.0


def run_demo() -> None:
    print("Starting. A first run compiles the kernels, which can take a minute.\n", flush=True)
    with temporary_home():
        client = DetectorClient(0, patient=True, start=partial(Supervisor, locate=this_installation))
        with closing(client.supervisor):
            enrol_simulated_iris(add=False)  # while the detector's worker starts
            show_fallback(client)
        print(f"2. A simulated owner has enrolled their iris in {IRIS_ENROLMENT_S} s, with nobody else.")
        show_takeover(IRIS_WEARING_S, IRIS_SPEED, with_eyes=True)
    with temporary_home():
        enrol_simulated_lab()
        print("3. The same owner has declined the iris, and enrolled their gaze beside four colleagues'.")
        show_takeover(WEARING_S, SPEED, with_eyes=False)
    print("Next: `python install.py` puts both plugins into Pupil.")


def show_fallback(client: DetectorClient) -> None:
    print(f"1. A rendered eye, with strong reflections on frames {REFLECTIONS[0]} to {REFLECTIONS[-1]}.", flush=True)
    stock = stock_detector() if stock_is_installed() else None
    if stock is None:
        print("   Pupil's detector (pupil-detectors) is not installed here, so the fallback gets every frame.")
    fallback = Fallback(client.ask)
    tallies: dict[str, list[tuple[bool, bool]]] = {}
    for index, (gray, label) in enumerate(render_clip(EYE, FRAMES, rate_hz=RATE_HZ, reflections=REFLECTIONS)):
        failed = {"method": STOCK_METHOD, "timestamp": index / RATE_HZ, "confidence": 0.0}
        datum = stock(gray, index / RATE_HZ) if stock else failed
        alone = _is_right(datum, label)
        fallback.rescue(datum, gray)
        kind = "eye closed" if label is None else "reflections" if index in REFLECTIONS else "clear"
        tallies.setdefault(kind, []).append((alone, _is_right(datum, label)))
    if client.unanswered:
        raise OSError(f"the detector worker failed: {client.supervisor.problem}")
    print(f"\n   {'':12}{'frames':>7}{'Pupil alone':>13}{'with Fernsight':>16}")
    for kind, rows in tallies.items():
        alone_share, helped_share = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"   {kind:12}{len(rows):7}{f'{alone_share:.0%}' if stock else '-':>13}{helped_share:16.0%}")
    print(f"   Right means a confident pupil within {HIT_DISTANCE_PX:.0f} px or, on a closed eye, none.\n")


def _is_right(datum: Datum, label: Ellipse | None) -> bool:
    confident = datum["confidence"] > FAILED_CONFIDENCE
    if label is None:
        return not confident
    return confident and math.dist(datum["ellipse"]["center"], (label.x, label.y)) <= HIT_DISTANCE_PX


def show_takeover(wearing_s: int, speed: float, with_eyes: bool) -> None:
    print(f"   They put the headset on again, and at {wearing_s} s a stranger takes over.")
    print(f"   What a subscriber gets, at {speed:.0f} times real time:\n", flush=True)
    messages, ended = list(simulate_takeover(wearing_s, with_eyes=with_eyes)), threading.Event()
    with closing(ReplayHost()) as host:
        host.wait_for_worker()
        threading.Thread(target=_print_events, args=(host.bus.port, 2 * wearing_s, ended), daemon=True).start()
        host.play(messages, speed)
        print("   The signal ends: the headset is off.", flush=True)
        host.idle_until(ended.is_set)
    print()


def _print_events(port: int, last_time: float, ended: threading.Event) -> None:
    shown, shown_at = ("", ""), -math.inf
    try:
        with closing(subscribe(f"127.0.0.1:{port}", silence=10.0)) as events:
            for event in events:
                time = event.timestamp or 0.0
                if (event.state, event.reason) != shown or time - shown_at >= PRINT_EVERY_S:
                    shown, shown_at = (event.state, event.reason), time
                    line = f"   {time:5.1f} s  identity.{event.state:10} trust {event.trust:.2f}  {event.reason}"
                    print(line + f", by {' and '.join(event.evidence)}" * bool(event.evidence), flush=True)
                if event.state == "silent" or (event.state == "absent" and time >= last_time - 1):
                    return
    finally:
        ended.set()
