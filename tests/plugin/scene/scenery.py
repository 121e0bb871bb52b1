"""Simulated scenes: a street of flat colours, a map, and a model that knows the colours."""

import av
import cv2
import numpy as np

from fernsight.formats.camera import Camera
from fernsight.replay.sources import gaze_messages
from fernsight_biometrics.gaze import SCENE_CLASSES

from ..formats.pupil_messages import write_intrinsics, write_pldata

CAMERA = Camera([[200, 0, 160], [0, 200, 120], [0, 0, 1]], [0] * 5, (320, 240))
BLUE_GREEN_RED = np.array([SCENE_CLASSES.index(name) for name in ("sky", "vegetation", "car")], np.uint8)


class ColourModel:
    def __init__(self, name):
        pass

    def label(self, bgr, shape):
        return BLUE_GREEN_RED[cv2.resize(bgr, shape[::-1], interpolation=cv2.INTER_NEAREST).argmax(axis=2)]


def street(car=False):
    """Sky above; below, vegetation or a car."""
    bgr = np.zeros((240, 320, 3), np.uint8)
    bgr[:120, :, 0] = bgr[120:, :, 2 if car else 1] = 200
    return bgr


def drawn_map(seed):
    dice, gray = np.random.default_rng(seed), np.full((450, 600), 235, np.uint8)
    for _ in range(60):
        x, y, far_x, far_y, shade = dice.integers([600, 450, 600, 450, 200]).tolist()
        cv2.rectangle(gray, (x, y), (x + far_x // 10, y + far_y // 10), shade, -1)
        cv2.line(gray, (far_x, y), (x, far_y), 255 - shade // 2, 2, cv2.LINE_AA)
        cv2.putText(gray, f"{chr(65 + x % 26)}{y} St", (far_x, far_y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 2)
    return gray


def paste(gray, reference, corners):
    """`gray` with the reference warped onto the four corners."""
    height, width = reference.shape
    homography = cv2.getPerspectiveTransform(
        np.float32([[0, 0], [width, 0], [width, height], [0, height]]), np.float32(corners)
    )
    blurred = cv2.GaussianBlur(reference, (0, 0), 1)
    return cv2.warpPerspective(blurred, homography, gray.shape[::-1], gray.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def write_world_video(path, frames, start, rate_hz=10, codec="mpeg4"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate_hz)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.bit_rate = "yuvj422p" if codec == "mjpeg" else "yuv420p", 4_000_000
        for bgr in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(bgr, "bgr24")))
        container.mux(stream.encode())
    np.save(path.with_name(f"{path.stem}_timestamps.npy"), start + np.arange(len(frames)) / rate_hz)


def write_recording(folder, gaze, frame_at=lambda t: street(), rate_hz=10):
    folder.mkdir(parents=True)
    write_pldata(folder / "gaze.pldata", gaze_messages(gaze))
    write_intrinsics(folder, CAMERA)
    frames = [frame_at(t) for t in np.arange(0, gaze.duration, 1 / rate_hz)]
    write_world_video(folder / "world.mp4", frames, gaze.t[0], rate_hz)
    return folder
