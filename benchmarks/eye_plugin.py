"""usage: eye_plugin.py DATA [MINUTES]    What the fallback plugin costs Pupil's eye process, and a soak.

The installed plugins and the real workers run in a stand-in for the eye process, on real frames. In the soak,
two such eyes run at 200 Hz with every frame failing, beside the identity worker on simulated gaze. A frame is
lost if the eye is still busy when the camera has the next but one. Reads memory from /proc, so Linux only.
"""

import multiprocessing
import runpy
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from fernsight.formats.eye_video import open_eye_video
from fernsight.formats.iris_channel import IrisInbox
from fernsight.storage.plugin_folders import PACKAGE, install_shims

RATE_HZ = 200
stand_in = runpy.run_path(Path(__file__).parents[1] / "tests" / "plugin" / "shims" / "eye_process.py")


def real_frames(data, first, stop, side=192):
    frames = islice(open_eye_video(data / "videos" / "pupil-core-192-a.avi").frames(), first, stop)
    return [cv2.resize(frame.gray, (side, side)) for frame in frames]


def ready_eye(shims, eye_id):
    eye = stand_in["EyeProcess"](shims, eye_id=eye_id)
    eye.wait_for(lambda: eye.status()["worker"] == "ready")
    return eye


def take(eye, gray, confidence):
    """The seconds that both plugins spend on one frame, and whether they rescued it."""
    events = eye.events(gray, confidence, RATE_HZ)
    began = time.perf_counter()
    eye.fallback.recent_events(events)
    eye.mark.recent_events(events)
    return time.perf_counter() - began, "rescued" in events[stand_in["EVENT_KEY"]][0]


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6


def worker_pid(eye):
    return eye.fallback._client.supervisor.pid


def overhead(data, shims):
    ready_eye(shims, 0).fallback.cleanup()  # This one may have to compile.
    began = time.perf_counter()
    eye = ready_eye(shims, 0)
    print(f"worker ready after: {time.perf_counter() - began:.2f} s")
    identity = IrisInbox(eye.g_pool.ipc_sub_url)
    for side in (192, 400):
        eye.g_pool.roi.bounds = (0, 0, side - 1, side - 1)
        frames = real_frames(data, 460, 790, side)
        for kind, confidence in (("healthy", 1.0), ("healthy iris", 1.0), ("rescued", 0.0)):
            spent = []
            for gray in frames * 3:
                identity.invite(wants_samples="iris" in kind)
                list(identity.receive())
                time.sleep(1 / RATE_HZ)  # Between frames caches cool and the worker falls asleep.
                seconds, rescued = take(eye, gray, confidence)
                spent += [1e6 * seconds] * (rescued == (kind == "rescued"))
            median, tail = np.percentile(spent, [50, 99])
            times = f"median {median:.0f} us, mean {np.mean(spent):.0f} us, 99th percentile {tail:.0f} us"
            print(f"{side}x{side}, {kind} frame: {times}")
    print(f"worker resident: {resident_mb(worker_pid(eye)):.0f} MB")
    eye.fallback.cleanup()


def soak_eye(data, shims, eye_id, seconds):
    frames, eye = real_frames(data, 0, 1500), ready_eye(shims, eye_id)
    total, lost, memory = int(seconds * RATE_HZ), 0, []
    began = time.perf_counter()
    for number, gray in enumerate(islice(cycle(frames), total)):
        early_s = began + number / RATE_HZ - time.perf_counter()
        if early_s < -1 / RATE_HZ:
            lost += 1
        else:
            time.sleep(max(early_s, 0))
            take(eye, gray, 0.0)
        if number in (total // 10, total - 1):
            memory.append(resident_mb("self") + resident_mb(worker_pid(eye)))
    eye.fallback.cleanup()
    return (
        f"soak, eye {eye_id}: {lost} of {total} frames lost, {eye.status()['unanswered']} passed on unanswered; "
        f"memory with its worker from {memory[0]:.1f} to {memory[1]:.1f} MB"
    )


def idle_clock(seconds):
    """The frames that a loop with no work at all loses: the machine's own stalls."""
    began, lost = time.perf_counter(), 0
    for number in range(int(seconds * RATE_HZ)):
        early_s = began + number / RATE_HZ - time.perf_counter()
        lost += early_s < -1 / RATE_HZ
        time.sleep(max(early_s, 0))
    return f"soak, an empty loop beside them: {lost} frames lost"


def soak(data, shims, seconds):
    from fernsight.replay.host import ReplayHost
    from fernsight.replay.simulation import OWNER, enrol_simulated_lab
    from fernsight.replay.sources import gaze_messages
    from fernsight_biometrics.simulation import simulate_gaze

    enrol_simulated_lab()
    host = ReplayHost()
    host.wait_for_worker()
    messages = gaze_messages(simulate_gaze(OWNER, seconds + 3, seed=1, rate_hz=RATE_HZ))
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        runs = [pool.submit(soak_eye, data, shims, eye_id, seconds) for eye_id in (0, 1)]
        runs.append(pool.submit(idle_clock, seconds))
        host.play(messages)
        print(*(run.result() for run in runs), sep="\n")
    print(f"soak: the identity worker was started {host.link.worker.starts} time(s)")
    host.close()


if __name__ == "__main__":
    from fernsight.replay.simulation import temporary_home

    with temporary_home(), tempfile.TemporaryDirectory() as folder:
        install_shims(Path(folder, "plugins"))
        overhead(Path(sys.argv[1]), Path(folder, "plugins", PACKAGE))
        if minutes := float(sys.argv[2]) if len(sys.argv) > 2 else 10:
            soak(Path(sys.argv[1]), Path(folder, "plugins", PACKAGE), 60 * minutes)
