"""The iris model's file."""

from pathlib import Path
from typing import Any, NamedTuple

from fernsight_detector import model_file
from fernsight_detector.iris.rays import CHANNELS
from fernsight_detector.iris.ring_network import DILATIONS, WIDTH, RingNetwork

SHIPPED_IRIS_MODEL = Path(__file__).with_name("shipped.iris")
FORMAT = model_file.Format("fernsight-iris-model", 1)
MASK_ROWS = 12
MENDING_GAIN = 10


class IrisModel(NamedTuple):
    finder: RingNetwork
    """From the wide look to the limbus's log radius on each ray."""
    masker: RingNetwork
    """From the close look to MENDING_GAIN times the error of that, and the logit that each mask row is clear iris."""
    recipe: str

    def to_bytes(self) -> bytes:
        return FORMAT.pack(self)

    @classmethod
    def load(cls, path: str | Path = SHIPPED_IRIS_MODEL) -> "IrisModel":
        with FORMAT.unpacking(Path(path)) as (finder, masker, recipe):
            return cls(_network(1, *finder), _network(1 + MASK_ROWS, *masker), str(recipe))


def _network(outputs: int, *packed: dict[str, Any]) -> RingNetwork:
    shapes = (CHANNELS + 1, WIDTH), (len(DILATIONS), 3 * WIDTH + 1, WIDTH), (WIDTH + 1, outputs)
    return RingNetwork(*(model_file.array(one, "<f4", shape) for one, shape in zip(packed, shapes, strict=True)))
