"""Pretrained models that give each pixel of a scene a Cityscapes class. Only this needs the `scene` extra."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fernsight.errors import InputError
from fernsight.scene import NO_CLASS
from fernsight_biometrics.gaze import SCENE_CLASSES

DEFAULT_MODEL = "facebook/mask2former-swin-tiny-cityscapes-semantic"
MIN_BOX_SCORE = 0.7

# What COCO, ADE20K and Pascal VOC call some of the classes.
_SYNONYMS = {
    "pedestrian": "person",
    "stop sign": "traffic sign",
    "motorbike": "motorcycle",
    "minibike": "motorcycle",
    "van": "car",
    "pavement": "sidewalk",
    "house": "building",
    "tree": "vegetation",
    "plant": "vegetation",
    "grass": "terrain",
}


def class_table(names: dict[int, str]) -> np.ndarray:
    """For each of a model's class numbers, the index into SCENE_CLASSES or NO_CLASS."""
    table = np.full(max(names) + 1, NO_CLASS, np.uint8)
    for number, name in names.items():
        name = name.lower().replace("_", " ").strip()
        name = _SYNONYMS.get(name, name)
        if name in SCENE_CLASSES and name != "map":
            table[number] = SCENE_CLASSES.index(name)
    return table


def paint_boxes(boxes: np.ndarray, classes: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A label image from boxes (left, top, right, bottom). A small box is taken to be in front of a large one."""
    labels = np.full(shape, NO_CLASS, np.uint8)
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    for index in np.argsort(-areas):
        if classes[index] != NO_CLASS:
            left, top, right, bottom = np.rint(boxes[index]).astype(int).clip(0)
            labels[top:bottom, left:right] = classes[index]
    return labels


def _require_extra() -> None:
    for package in ("torch", "transformers"):
        if importlib.util.find_spec(package) is None:
            raise InputError(
                f"labelling the scene needs Fernsight's `scene` extra ({package} is missing): "
                f'in the checkout, run  "{sys.executable}" -m pip install ".[scene]"'
            )


class SceneModel:
    """A segmentation or detection model of the transformers library, by its Hugging Face name or folder."""

    def __init__(self, name: str) -> None:
        if name.startswith((".", "/", "~")) and not Path(name).is_dir():
            raise InputError(f"there is no folder {name} with a scene model")
        _require_extra()
        import torch

        try:
            self._processor, self._model = _load(name)
        except Exception as error:  # the hub, the weights and each architecture have errors of their own
            where = "that folder" if Path(name).is_dir() else "Hugging Face, and there is no folder of that name"
            cause = (str(error).strip() or repr(error)).splitlines()[0]
            raise InputError(f"cannot load the scene model {name} from {where}: {cause}") from error
        self._classes = class_table(self._model.config.id2label)
        if (self._classes == NO_CLASS).all():
            raise InputError(f"the scene model {name} shares no class with Cityscapes")
        self._model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def label(self, bgr: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """A uint8 image of `shape` (height, width) that holds indices into SCENE_CLASSES, or NO_CLASS."""
        import torch

        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        inputs = self._processor(images=rgb, input_data_format="channels_last", return_tensors="pt")
        with torch.inference_mode():
            outputs = self._model(**inputs.to(self._model.device))
        if getattr(outputs, "pred_boxes", None) is None:
            numbers = self._processor.post_process_semantic_segmentation(outputs, target_sizes=[shape])[0]
            return self._classes[numbers.cpu().numpy()]
        found = self._processor.post_process_object_detection(outputs, threshold=MIN_BOX_SCORE, target_sizes=[shape])[0]
        return paint_boxes(found["boxes"].cpu().numpy(), self._classes[found["labels"].cpu().numpy()], shape)


def _load(name: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    for architectures, loader in (
        (transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING, transformers.AutoModelForObjectDetection),
        (transformers.MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING, transformers.AutoModelForSemanticSegmentation),
        (transformers.MODEL_FOR_UNIVERSAL_SEGMENTATION_MAPPING, transformers.AutoModelForUniversalSegmentation),
    ):
        if type(config) in architectures:
            # Safetensors only, and none of the model's own code: loading a model must not run anything.
            model, loading = loader.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
            # The library would fill a missing head with random weights, and its labels would be noise.
            if missing := [key for key in loading["missing_keys"] if "class" in key]:
                raise InputError(f"it has no trained weights for {min(missing)}")
            return transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False), model
    raise InputError(f"{config.model_type} neither segments nor detects")
