"""The real scene worker, with a model that calls every red pixel a car and knows nothing else."""

import numpy as np

from fernsight.errors import InputError
from fernsight.scene import NO_CLASS, labeller
from fernsight.workers.scene import serve
from fernsight_biometrics.gaze import SCENE_CLASSES

__all__ = ["serve"]


class RedCars:
    def __init__(self, name):
        if name == "broken":
            raise InputError("no such model")

    def label(self, bgr, shape):
        return np.where(bgr[..., 2] > 100, SCENE_CLASSES.index("car"), NO_CLASS).astype(np.uint8)


labeller.SceneModel = RedCars
