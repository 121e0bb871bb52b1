"""What the live identity plugin costs: `python benchmarks/identity_live.py DATA`. Linux only.

Simulated gaze travels in real time, inside messages that Capture recorded, so their size is the real one.
The iris is measured with real eye frames, in two real detector workers.
"""

import os
import statistics
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fernsight import read_eyes
from fernsight.formats.eye_video import open_eye_video
from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.identity.profiles import ProfileStore
from fernsight.identity.settings import change_settings
from fernsight.pupils.iris_samples import timed_frames
from fernsight.replay.host import ReplayHost
from fernsight.replay.simulation import temporary_home
from fernsight.replay.sources import EYE_FRAME, frame_messages, gaze_messages, in_order
from fernsight.shims.detector_client import WORKER
from fernsight.shims.supervisor import Supervisor
from fernsight.storage.plugin_folders import this_installation
from fernsight_biometrics import Eyes
from fernsight_biometrics.simulation import simulate_gaze

WARM_UP_S, MEASURED_S = 25, 30


def as_capture_sends(gaze, recorded):
    """Each camera frame is paired twice, and a fixation is announced once for each world frame."""
    half_frame, every = 0.5 / gaze.rate_hz, round(gaze.rate_hz / 30)
    for index, message in enumerate(gaze_messages(gaze)):
        now = message["timestamp"]
        for lag in (-half_frame, half_frame):
            first, second = (
                {**whole, **eye} for whole, eye in zip(recorded["base_data"], message["base_data"], strict=True)
            )
            second["timestamp"] = now + lag
            yield {**recorded, **message, "timestamp": now + lag / 2, "base_data": [first, second]}
        if index % every == 0:
            window = [["gaze.3d.01.", now]] * round(0.6 * gaze.rate_hz)
            yield {"topic": "fixations", "id": int(now), "timestamp": now - 0.3, "duration": 300, "base_data": window}


def cpu_s_and_megabytes(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(recorded, eye_rate_hz, people):
    label = f"{2 * eye_rate_hz} messages a second, {people} profiles"
    for person in range(people):
        ProfileStore().enroll(f"simulated {person}", [simulate_gaze(person, 180, rate_hz=eye_rate_hz)])
    with closing(ReplayHost()) as host:  # Kernels that are not compiled yet are compiled here.
        host.wait_for_worker()
    began = time.monotonic()
    with closing(ReplayHost()) as host:
        host.wait_for_worker()
        pid = host.link.worker.pid
        print(
            f"{label}: first event after {time.monotonic() - began:.2f} s ({cpu_s_and_megabytes(pid)[0]:.2f} s of CPU)"
        )
        gaze = simulate_gaze(0, WARM_UP_S + MEASURED_S, seed=1, rate_hz=eye_rate_hz)
        host.play(as_capture_sends(gaze.between(0, WARM_UP_S), recorded), speed=5)
        before, began = cpu_s_and_megabytes(pid)[0], time.monotonic()
        host.play(as_capture_sends(gaze.between(WARM_UP_S, WARM_UP_S + MEASURED_S), recorded))
        after, megabytes = cpu_s_and_megabytes(pid)
        share = (after - before) / (time.monotonic() - began)
        print(f"{label}: worker {share:.1%} of a core, {megabytes:.0f} MB, state {host.link.status['state']}")
        turns = []
        for _ in range(1000):
            began = time.perf_counter()
            host.link.exchange()
            turns.append(time.perf_counter() - began)
        print(
            f"{label}: shim {1e6 * statistics.median(turns):.1f} us a turn of the world loop (median, without drawing)"
        )


def measure_with_iris(recorded, videos, people, with_gaze):
    """Everyone has the same iris, so it costs what identifying among that many does."""
    eye = read_eyes(videos / "core-1").between(0, 10)
    both = Eyes.join([eye, replace(eye, eye=1 - eye.eye)])
    for person in range(people):
        ProfileStore().enroll(f"simulated {person}", [simulate_gaze(person, 180)] * with_gaze, eyes=[both])
    change_settings(identify=people > 1)
    frames = list(frame_messages(timed_frames(open_eye_video(videos / "core-2" / "eye0.mp4")), 0))
    gaze = simulate_gaze(0, frames[-1]["timestamp"], seed=1)
    with closing(ReplayHost()) as host:
        workers = [Supervisor(WORKER, locate=this_installation) for _ in range(2)]
        host.wait_for_worker()
        host.idle_until(lambda: all(worker.ready for worker in workers))

        def passed_on(messages):
            for message in messages:
                if message["topic"] != EYE_FRAME:
                    yield message
                    continue
                gray, timestamp = message["gray"], message["timestamp"]
                yield {"topic": "tick", "timestamp": timestamp}
                sight = {"kind": "sight", "bus": host.bus.sub_url, "timestamp": timestamp, "from_camera": True}
                for side, worker in enumerate(workers):
                    worker.send({**sight, "eye": side, "pixels": gray.tobytes(), "shape": gray.shape})

        pids = [host.link.worker.pid, *(worker.pid for worker in workers)]
        before, began = [cpu_s_and_megabytes(pid)[0] for pid in pids], time.monotonic()
        host.play(passed_on(in_order(frames, as_capture_sends(gaze, recorded) if with_gaze else ())))
        spent = [cpu_s_and_megabytes(pid)[0] - start for pid, start in zip(pids, before, strict=True)]
        judging, *reading = (seconds / (time.monotonic() - began) for seconds in spent)
        print(
            f"two eyes{' and gaze at 120 Hz' * with_gaze}, {people} profiles: identity worker {judging:.1%} of a core "
            f"and {cpu_s_and_megabytes(pids[0])[1]:.0f} MB, both detector workers {sum(reading):.1%}"
        )
        for worker in workers:
            worker.close()


if __name__ == "__main__":
    pldata = next(Path(sys.argv[1], "formats", "pupil-core-gaze-pldata").glob("*.pldata"))
    datum = next(datum for _, payload in read_pldata(pldata) if len((datum := unpack_datum(payload))["base_data"]) == 2)
    for rate_hz, profiles in ((120, 5), (200, 50)):
        with temporary_home():
            measure(datum, rate_hz, profiles)
    for profiles, with_gaze in ((1, False), (50, False), (50, True)):
        with temporary_home():
            measure_with_iris(datum, Path(sys.argv[1], "wearers", "pupil"), profiles, with_gaze)
