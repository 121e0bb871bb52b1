"""The scene worker, which the identity worker starts on request: world frames in, labels out."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fernsight.scene.labeller import Labeller, label_at, pixel_shares
from fernsight.shims.framing import Message
from fernsight.workers.channel import Channel


def serve(channel: Channel) -> None:
    # Pupil and the verifier come first: one thread, and only time that nobody else wants.
    os.environ["OMP_NUM_THREADS"] = "1"
    if sys.platform != "win32":
        os.nice(19)
    messages = iter(channel)
    try:
        for greeting in messages:
            _label_frames(Labeller(greeting["model"], greeting["map"] and Path(greeting["map"])), messages, channel)
    except ValueError as error:
        # It stays, idle: a restart would load PyTorch again and again, only to fail in the same way.
        channel.send({"kind": "problem", "problem": str(error)})
        for _ in messages:
            pass


def _label_frames(labeller: Labeller, frames: Iterator[Message], channel: Channel) -> None:
    labeller.label(np.zeros((64, 64, 3), np.uint8))  # loads the model, before the worker counts as ready
    for frame in frames:
        labels = labeller.label(np.frombuffer(frame["bgr"], np.uint8).reshape(frame["shape"]))
        label = frame["norm_pos"] and label_at(labels, *frame["norm_pos"])
        channel.send({"kind": "seen", "label": label, "shares": pixel_shares(labels).tolist()})
