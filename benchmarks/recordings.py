"""Reading and verifying simulated recordings, from process start: python benchmarks/recordings.py DATA

Each message is a real binocular 3D datum from DATA, 1.4 kB long, with simulated times and gaze put in.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgpack
import pandas as pd

from fernsight.formats.gaze_stream import GazeStream
from fernsight.formats.pldata import read_pldata, unpack_datum
from fernsight.replay.simulation import OWNER, enrol_simulated_lab, temporary_home
from fernsight.replay.sources import gaze_messages
from fernsight_biometrics import Gaze
from fernsight_biometrics.simulation import simulate_gaze

FRAME_S = 1 / 120
# A process of its own starts the command, or Linux would count this one's memory towards the command's peak.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def write_pldata(path, data):
    with path.open("wb") as file:
        file.writelines(msgpack.packb((datum["topic"], msgpack.packb(datum))) for datum in data)


def two_eyes(gaze: Gaze, real: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """240 messages a second, as Pupil makes them of two 120 Hz eyes."""
    for simulated in gaze_messages(gaze):
        t = simulated["timestamp"]
        for frames in ((t, t + FRAME_S / 2), (t + FRAME_S, t + FRAME_S / 2)):
            eyes = [real["base_data"][eye] | simulated["base_data"][eye] | {"timestamp": frames[eye]} for eye in (0, 1)]
            yield real | simulated | {"timestamp": sum(frames) / 2, "base_data": eyes}


def player_table(messages: Iterator[dict[str, Any]], real_export: Path, path: Path) -> None:
    real = pd.read_csv(real_export, nrows=1)
    names = ["gaze_timestamp", "confidence", "base_data", "gaze_point_3d_x", "gaze_point_3d_y", "gaze_point_3d_z"]
    rows = [
        (
            message["timestamp"],
            message["confidence"],
            " ".join(f"{eye['timestamp']:.6f}-{eye['id']}" for eye in message["base_data"]),
            *message["gaze_point_3d"],
        )
        for message in messages
    ]
    table = pd.DataFrame(rows, columns=names).assign(**real.drop(columns=names).iloc[0])
    table[real.columns].to_csv(path, index=False)


def run(what: str, *arguments: str | Path) -> None:
    began = time.perf_counter()
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "fernsight", *map(os.fspath, arguments)]
    cpu, megabytes = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    print(f"{what}: {time.perf_counter() - began:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB", flush=True)


def merging(real: dict[str, Any]) -> None:
    payloads = map(msgpack.packb, list(two_eyes(simulate_gaze(OWNER, 60), real)))
    tenths, stream = [list(islice(payloads, 24)) for _ in range(600)], GazeStream()
    began = time.process_time()
    for tenth in tenths:
        for payload in tenth:
            stream.add(payload)
        stream.take()
    print(f"decoding and merging 240 messages a second: {(time.process_time() - began) / 60:.2%} of a core")


def main(data: Path) -> None:
    formats = data / "formats"
    real = unpack_datum(next(read_pldata(formats / "pupil-core-gaze-pldata" / "binocular_only_gaze.pldata"))[1])
    merging(real)
    with temporary_home(), tempfile.TemporaryDirectory() as folder:
        enrol_simulated_lab()
        pldata, export = Path(folder) / "gaze.pldata", Path(folder) / "gaze_positions.csv"
        for minutes in (3, 60):
            gaze = simulate_gaze(OWNER, 60 * minutes, seed=1)
            write_pldata(pldata, two_eyes(gaze, real))
            player_table(two_eyes(gaze, real), formats / "pupil-player-export-tutorial" / export.name, export)
            for path in (pldata, export):
                size = f"{minutes} min of {path.name}, {path.stat().st_size / 1e6:.0f} MB"
                run(f"verify, {size}", "verify", "simulated owner", path)
        write_pldata(pldata, two_eyes(simulate_gaze(9, 300), real))
        run("enroll, 5 min of gaze.pldata", "enroll", "new", pldata)
        run("profiles, 6 enrolled", "profiles")
        run("key", "key")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
