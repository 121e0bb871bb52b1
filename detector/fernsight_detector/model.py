"""The model file: one msgpack map of plain arrays. All that a kernel will trust is checked here."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import numpy as np

from fernsight_detector.confidence import CLUES
from fernsight_detector.errors import InputError
from fernsight_detector.features import reach_of, to_taps
from fernsight_detector.ferns import Ferns
from fernsight_detector.network import BITS, OUTPUTS, FernNetwork, to_comparisons

SHIPPED_MODEL = Path(__file__).with_name("shipped.ferns")
FORMAT, VERSION = "fernsight-model", 1
MAX_FILE_BYTES = 64 * 2**20
_MAX_REACH, _MAX_AREA, _MAX_BITS, _MAX_WIDTH, _MAX_SEARCHES = 64, 640 * 480, 20, 256, 8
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
        body = msgpack.packb(self, default=_pack_array)
        return bytes(msgpack.packb({"format": FORMAT, "version": VERSION, "crc32": zlib.crc32(body), "body": body}))

    @classmethod
    def load(cls, path: str | Path = SHIPPED_MODEL) -> "Model":
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        try:
            return _parse(content)
        except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
            raise InputError(f"{path} is not a usable Fernsight model: {str(error) or 'it is damaged'}") from error


def _pack_array(array: np.ndarray) -> dict[str, Any]:
    little_endian = array.dtype.newbyteorder("<")
    return {"type": little_endian.str, "shape": array.shape, "data": array.astype(little_endian).tobytes()}


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise InputError(cause)


def _parse(content: bytes) -> Model:
    _require(len(content) <= MAX_FILE_BYTES, f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
    _require(FORMAT.encode() in content[:32], "it is another kind of file")
    envelope = msgpack.unpackb(content, max_array_len=0, max_map_len=8)
    _require(envelope["version"] == VERSION, f"its format is not version {VERSION}; upgrade Fernsight")
    _require(zlib.crc32(envelope["body"]) == envelope["crc32"], "its checksum is wrong")
    searches, networks, calibration = msgpack.unpackb(envelope["body"], max_array_len=_MAX_SEARCHES, max_map_len=3)
    model = Model(
        tuple(_parse_ferns(*fields) for fields in searches),
        tuple(_parse_network(*fields) for fields in networks),
        _parse_array(calibration, "<f4", (2, CLUES)),
    )
    _require(model.searches, "it has no voting ferns")
    if model.networks:
        _require((len(model.searches), len(model.networks)) == (1, 3), "it has the wrong number of stages")
        _require(model.searches[0].reach == model.networks[0].reach, "its first two stages differ in reach")
    return model


def _parse_array(packed: dict[str, Any], dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    _require(packed["type"] == dtype and tuple(packed["shape"]) == shape, "an array has the wrong type or shape")
    array = np.frombuffer(packed["data"], dtype).reshape(shape).copy()
    _require(dtype != "<f4" or (np.abs(array) < 1e6).all(), "an array holds numbers that are out of range")
    return array


def _parse_features(packed: dict[str, Any], reach: int) -> np.ndarray:
    ferns, bits, _ = packed["shape"]
    _require(0 < ferns <= _MAX_FERNS and 0 < bits <= _MAX_BITS, "it has too few or too many features")
    features = _parse_array(packed, "<f4", (ferns, bits, 4))
    _require(type(reach) is int and 0 < reach <= _MAX_REACH, "a stage's reach is out of range")
    _require(reach_of(to_taps(features)) <= reach, "a feature reads outside its patch")
    _require((np.abs(features[..., 3]) <= 127).all(), "a feature's margin is out of range")
    return features


def _parse_ferns(features: dict[str, Any], votes: dict[str, Any], reach: int, area: float) -> StoredFerns:
    checked = _parse_features(features, reach)
    ferns, bits, _ = checked.shape
    _require(ferns % 2 == 0, "its voting ferns are not in pairs")
    _require(16 <= area <= _MAX_AREA, "a search's area is out of range")
    return StoredFerns(checked, _parse_array(votes, "<i2", (ferns, 2**bits)), reach, float(area))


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
    _require(ferns % 4 == 0 and bits == BITS, "a network's ferns have the wrong number or size")
    _, width = vectors["shape"]
    _require(0 < width <= _MAX_WIDTH, "a network's width is out of range")
    _require(1 <= radius <= reach, "a network's radius is out of range")
    return StoredNetwork(
        checked,
        _parse_array(vectors, "|i1", (ferns * 2**BITS, width)),
        _parse_array(hidden, "<f4", (width + 2, width)),
        _parse_array(output, "<f4", (OUTPUTS, width + 1)),
        reach,
        float(radius),
    )
