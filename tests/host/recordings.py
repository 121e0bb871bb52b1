"""Writes the files that Pupil plays."""

import json
import uuid

import av
import msgpack
import numpy as np


def write_video(path, frames, rate_hz=120, start=1000.0):
    """A lossless video of gray frames, with the timestamps and intrinsics that Pupil wants beside it."""
    frames = list(frames)
    height, width = frames[0].shape
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=rate_hz, options={"qp": "0", "preset": "ultrafast"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuvj420p"
        for gray in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(gray), "gray")))
        container.mux(stream.encode())
    np.save(path.with_name(f"{path.stem}_timestamps.npy"), start + np.arange(len(frames)) / rate_hz)
    focal_length = 1.47 * width  # that of Pupil Core's eye camera
    camera = {
        "camera_matrix": [[focal_length, 0, width / 2], [0, focal_length, height / 2], [0, 0, 1]],
        "dist_coefs": [[0.0] * 5],
        "resolution": [width, height],
        "cam_type": "radial",
    }
    path.with_suffix(".intrinsics").write_bytes(msgpack.packb({"version": 1, str((width, height)): camera}))
    return path


def write_recording(folder, eyes, rate_hz=120, start=1000.0):
    """A recording that Player opens: eye videos from {eye id: frames}, a blank world video and no data."""
    for eye_id, frames in eyes.items():
        write_video(folder / f"eye{eye_id}.mp4", frames, rate_hz, start)
    duration = max(map(len, eyes.values())) / rate_hz
    write_video(folder / "world.mp4", [np.full((240, 320), 90, np.uint8)] * round(duration * 30), 30, start)
    info = {
        "duration_s": duration,
        "meta_version": "2.3",
        "min_player_version": "2.0",
        "recording_name": folder.name,
        "recording_software_name": "Pupil Capture",
        "recording_software_version": "3.5.1",
        "recording_uuid": str(uuid.uuid4()),
        "start_time_synced_s": start,
        "start_time_system_s": 1.7e9,
        "system_info": "",
    }
    (folder / "info.player.json").write_text(json.dumps(info))
    return folder
