"""The scene worker, which the identity worker starts on request: world frames in, labels out."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fernsight.errors import bad_input
from fernsight.formats.typed_messages import typed
from fernsight.scene.labeller import Labeller, label_at, pixel_shares
from fernsight.scene.messages import ModelChoice, Problem, Seen, WorldFrame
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
            choice = typed(greeting, ModelChoice)
            _label_frames(Labeller(choice.model, Path(choice.map) if choice.map else None), messages, channel)
    except bad_input() as error:
        # It stays, idle: a restart would load PyTorch again and again, only to fail in the same way.
        channel.send(Problem(str(error)))
        for _ in messages:
            pass


def _label_frames(labeller: Labeller, frames: Iterator[Message], channel: Channel) -> None:
    labeller.label(np.zeros((64, 64, 3), np.uint8))  # loads the model, before the worker counts as ready
    for message in frames:
        frame = typed(message, WorldFrame)
        labels = labeller.label(np.frombuffer(frame.bgr, np.uint8).reshape(frame.shape))
        label = frame.norm_pos and label_at(labels, *frame.norm_pos)
        channel.send(Seen(label, pixel_shares(labels).tolist()))
