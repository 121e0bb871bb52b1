"""The pupil detector's model. All that a kernel will trust is checked here."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fernsight_detector.confidence import CLUES
from fernsight_detector.features import reach_of, to_taps
from fernsight_detector.ferns import Ferns
from fernsight_detector.model_file import Format, array, require
from fernsight_detector.network import BITS, OUTPUTS, FernNetwork, to_comparisons

SHIPPED_MODEL = Path(__file__).with_name("shipped.ferns")
FORMAT = Format("fernsight-model", 1)
_MAX_REACH, _MAX_AREA, _MAX_BITS, _MAX_WIDTH = 64, 640 * 480, 20, 256
_MAX_FERNS = 2**16 // 2**BITS  # a network numbers its leaves in uint16


class StoredFerns(NamedTuple):
    features: np.ndarray
    """(ferns, bits, 4) float32."""
    votes: np.ndarray
    reach: int
    area: float
    """The number of cells that the frame is resampled to."""

    def ready(self) -> Ferns:
        return Ferns(to_taps(self.features), self.votes, self.reach, self.area)


class StoredNetwork(NamedTuple):
    features: np.ndarray
    """(ferns, BITS, 4) float32. The other fields are those of `FernNetwork`."""
    vectors: np.ndarray
    hidden: np.ndarray
    output: np.ndarray
    reach: int
    radius: float

    def ready(self) -> FernNetwork:
        return FernNetwork(to_comparisons(to_taps(self.features), self.reach), *self[1:])


class Model(NamedTuple):
    searches: tuple[StoredFerns, ...]
    """Voting ferns. The first search covers the frame; each later one, a window around the last one's answer."""
    networks: tuple[StoredNetwork, ...]
    """The sifter, fitter and polisher that follow a single search; none in the paper's recipe."""
    calibration: np.ndarray
    """(2, CLUES) float32, for `confidence.chance_of_hit`."""

    def to_bytes(self) -> bytes:
        return FORMAT.pack(self)

    @classmethod
    def load(cls, path: str | Path = SHIPPED_MODEL) -> "Model":
        with FORMAT.unpacking(Path(path)) as (searches, networks, calibration):
            model = cls(
                tuple(_parse_ferns(*fields) for fields in searches),
                tuple(_parse_network(*fields) for fields in networks),
                array(calibration, "<f4", (2, CLUES)),
            )
            require(model.searches, "it has no voting ferns")
            if model.networks:
                require((len(model.searches), len(model.networks)) == (1, 3), "it has the wrong number of stages")
                require(model.searches[0].reach == model.networks[0].reach, "its first two stages differ in reach")
        return model


def _parse_features(packed: dict[str, Any], reach: int) -> np.ndarray:
    ferns, bits, _ = packed["shape"]
    require(0 < ferns <= _MAX_FERNS and 0 < bits <= _MAX_BITS, "it has too few or too many features")
    features = array(packed, "<f4", (ferns, bits, 4))
    require(type(reach) is int and 0 < reach <= _MAX_REACH, "a stage's reach is out of range")
    require(reach_of(to_taps(features)) <= reach, "a feature reads outside its patch")
    require((np.abs(features[..., 3]) <= 127).all(), "a feature's margin is out of range")
    return features


def _parse_ferns(features: dict[str, Any], votes: dict[str, Any], reach: int, area: float) -> StoredFerns:
    checked = _parse_features(features, reach)
    ferns, bits, _ = checked.shape
    require(ferns % 2 == 0, "its voting ferns are not in pairs")
    require(16 <= area <= _MAX_AREA, "a search's area is out of range")
    return StoredFerns(checked, array(votes, "<i2", (ferns, 2**bits)), reach, float(area))


def _parse_network(
    features: dict[str, Any],
    vectors: dict[str, Any],
    hidden: dict[str, Any],
    output: dict[str, Any],
    reach: int,
    radius: float,
) -> StoredNetwork:
    checked = _parse_features(features, reach)
    ferns, bits, _ = checked.shape
    require(ferns % 4 == 0 and bits == BITS, "a network's ferns have the wrong number or size")
    _, width = vectors["shape"]
    require(0 < width <= _MAX_WIDTH, "a network's width is out of range")
    require(1 <= radius <= reach, "a network's radius is out of range")
    return StoredNetwork(
        checked,
        array(vectors, "|i1", (ferns * 2**BITS, width)),
        array(hidden, "<f4", (width + 2, width)),
        array(output, "<f4", (OUTPUTS, width + 1)),
        reach,
        float(radius),
    )
