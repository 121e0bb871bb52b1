"""usage: detect.py DATA    `fernsight detect` from process start, beside a process that only decodes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

CLIPS = {"pupil-core-192-a.avi": 10, "pupil-core-400/eye0.mp4": 100, "deepvog.mp4": 10}  # and their repeats
DECODE = """
import sys, av
with av.open(sys.argv[1]) as container:
    for frame in container.decode(video=0):
        pass
"""


def seconds(*arguments):
    """The best of three."""
    spent = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        spent.append(time.perf_counter() - began)
    return min(spent)


def repeat(clip, times, path):
    """The clip's own packets, so many times over. Returns the number of frames."""
    with av.open(str(clip)) as source, av.open(str(path), "w") as target:
        stream, count = target.add_stream_from_template(source.streams.video[0]), 0
        packets = [(bytes(packet), packet.is_keyframe) for packet in source.demux(video=0) if packet.size]
        for count, (content, is_keyframe) in enumerate(packets * times, 1):
            packet = av.Packet(content)
            packet.stream, packet.is_keyframe = stream, is_keyframe
            packet.time_base = 1 / source.streams.video[0].average_rate
            packet.pts = packet.dts = count - 1
            target.mux(packet)
    return count


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    detect = ["-m", "fernsight", "detect", "-o", folder / "out.csv"]
    for clip, repeats in CLIPS.items():
        for times in (1, repeats):
            video = folder / "video.mp4"
            frames = repeat(Path(sys.argv[1], "videos", clip), times, video)
            decoding, ours = seconds("-c", DECODE, video), seconds(*detect, video)
            print(f"{clip}, {frames} frames: {ours:.2f} s, {ours / decoding:.2f} times decoding ({decoding:.2f} s)")
    other = video.with_stem("other")
    other.write_bytes(video.read_bytes())
    print(f"two of the last at once: {seconds(*detect, video, other) / ours:.2f} times one")
