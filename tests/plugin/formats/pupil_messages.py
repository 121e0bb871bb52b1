"""Gaze messages laid out as Pupil sends them."""

import math

import msgpack

FRAME_S = 1 / 120


def gaze_datum(frames, x=0.0, confidence=1.0, pupil=4.0, **eye_fields):
    """3D gaze `x` degrees to the right, from the frames {eye: timestamp}."""
    return {
        "topic": f"gaze.3d.{''.join(map(str, frames))}.",
        "timestamp": sum(frames.values()) / len(frames),
        "confidence": confidence,
        "gaze_point_3d": [500 * math.sin(math.radians(x)), 0.0, 500 * math.cos(math.radians(x))],
        "base_data": [{"id": eye, "timestamp": t, "diameter_3d": pupil, **eye_fields} for eye, t in frames.items()],
    }


def binocular(start, frames, **fields):
    """Two eyes half a frame apart. Pupil pairs each frame with both of its neighbours in the other eye."""
    for frame in range(frames):
        t = start + frame * FRAME_S
        yield gaze_datum({0: t, 1: t + FRAME_S / 2}, **fields)
        yield gaze_datum({0: t + FRAME_S, 1: t + FRAME_S / 2}, **fields)


def monocular(eye, start, frames, **fields):
    return (gaze_datum({eye: start + (frame + eye / 2) * FRAME_S}, **fields) for frame in range(frames))


def as_2d(datum, norm_pos=(0.5, 0.5)):
    eyes = [{**eye, "diameter": 40.0} for eye in datum["base_data"]]
    flat = {key: value for key, value in datum.items() if key != "gaze_point_3d"}
    return {**flat, "topic": datum["topic"].replace("3d", "2d"), "norm_pos": list(norm_pos), "base_data": eyes}


def write_intrinsics(folder, camera):
    (folder / "world.intrinsics").write_bytes(msgpack.packb({"version": 1, str(camera.resolution): camera.to_pupil()}))


def write_pldata(path, data):
    path.write_bytes(b"".join(msgpack.packb((datum["topic"], msgpack.packb(datum))) for datum in data))
