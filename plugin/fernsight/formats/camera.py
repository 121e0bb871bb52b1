"""The world camera's intrinsics, which turn places in its image into directions of gaze."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from fernsight.errors import InputError
from fernsight.storage.files import read_limited

MAX_INTRINSICS_BYTES = 1_000_000
_ANGLES_OFF_AXIS = np.radians(np.linspace(0, 85, 1701))


def direction_degrees(right: ArrayLike, down: ArrayLike, forward: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Azimuth and elevation (up is positive) of vectors in camera space."""
    return np.degrees(np.arctan2(right, forward)), -np.degrees(np.arctan2(down, np.hypot(right, forward)))


class Camera:
    """OpenCV's radial or fisheye lens, without the tangential terms (a few tenths of a degree).

    The lens is inverted through a table. OpenCV's iteration returns nonsense towards the corners of Pupil's
    wide-angle lens, where the fitted polynomial folds back; here those places are NaN.
    """

    def __init__(
        self, matrix: ArrayLike, distortion: ArrayLike, resolution: tuple[int, int], fisheye: bool = False
    ) -> None:
        self.matrix = np.array(matrix, float).reshape(3, 3)
        self.distortion = np.array(distortion, float).ravel()
        width, height = self.resolution = (int(resolution[0]), int(resolution[1]))
        self.fisheye = fisheye
        numbers = np.concatenate([self.matrix.ravel(), self.distortion])
        if not (np.all(np.abs(numbers) < 1e6) and min(self.matrix[0, 0], self.matrix[1, 1]) >= 1):
            raise InputError("the focal lengths must be positive and all numbers finite")
        if not (0 < width < 1e5 and 0 < height < 1e5):
            raise InputError(f"{width}x{height} is no resolution")
        radii = self._distorted_radii()
        rising = int(np.argmin(np.append(np.diff(radii) > 0, False))) + 1
        self._radii, self._angles = radii[:rising], _ANGLES_OFF_AXIS[:rising]

    @classmethod
    def from_pupil(cls, entry: Any) -> "Camera":
        """From one resolution's entry in a `.intrinsics` file."""
        try:
            fisheye = entry["cam_type"] == "fisheye"
            return cls(entry["camera_matrix"], entry["dist_coefs"], entry["resolution"], fisheye)
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"these are not a camera's intrinsics ({error})") from error

    def to_pupil(self) -> dict[str, Any]:
        return {
            "camera_matrix": self.matrix.tolist(),
            "dist_coefs": [self.distortion.tolist()],
            "resolution": list(self.resolution),
            "cam_type": "fisheye" if self.fisheye else "radial",
        }

    def degrees(self, norm_x: ArrayLike, norm_y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Azimuth and elevation of Pupil's `norm_pos`, which starts at the bottom left."""
        (focal_x, _, centre_x), (_, focal_y, centre_y), _ = self.matrix
        right = (np.asarray(norm_x) * self.resolution[0] - centre_x) / focal_x
        down = ((1 - np.asarray(norm_y)) * self.resolution[1] - centre_y) / focal_y
        radius = np.hypot(right, down)
        angle = np.interp(radius, self._radii, self._angles, right=np.nan)
        scale = np.sin(angle) / np.maximum(radius, 1e-12)
        return direction_degrees(right * scale, down * scale, np.cos(angle))

    def norm_pos(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `degrees`."""
        (focal_x, _, centre_x), (_, focal_y, centre_y), _ = self.matrix
        azimuth, elevation = np.radians(x), np.radians(y)
        right, down = np.cos(elevation) * np.sin(azimuth), -np.sin(elevation)
        sideways = np.hypot(right, down)
        angle = np.arctan2(sideways, np.cos(elevation) * np.cos(azimuth))
        scale = np.interp(angle, self._angles, self._radii, right=np.nan) / np.maximum(sideways, 1e-12)
        width, height = self.resolution
        return (right * scale * focal_x + centre_x) / width, 1 - (down * scale * focal_y + centre_y) / height

    def _distorted_radii(self) -> np.ndarray:
        k = np.append(self.distortion, np.zeros(8))
        polynomial = np.polynomial.polynomial.polyval
        if self.fisheye:
            return _ANGLES_OFF_AXIS * polynomial(_ANGLES_OFF_AXIS**2, [1, *k[:4]])
        radius = np.tan(_ANGLES_OFF_AXIS)
        return radius * polynomial(radius**2, [1, k[0], k[1], k[4]]) / polynomial(radius**2, [1, *k[5:8]])


# What Pupil itself assumes of a camera that it does not know.
DUMMY_CAMERA = Camera([[1000, 0, 640], [0, 1000, 360], [0, 0, 1]], [0, 0, 0, 0, 0], (1280, 720))


def recording_folder(path: Path) -> Path:
    """The recording that a file or folder belongs to; Player keeps what it makes two levels down."""
    folder = (path if path.is_dir() else path.parent).absolute()
    return folder.parent.parent if folder.parent.name in ("exports", "offline_data") else folder


def find_camera(path: Path) -> Camera | None:
    """The world camera of the recording that `path` belongs to, if its intrinsics are there."""
    for folder in (path if path.is_dir() else path.parent, recording_folder(path)):
        for name, read in (("world.intrinsics", _pupil_camera), ("scene_camera.json", _cloud_camera)):
            if (folder / name).is_file():
                try:
                    return read(folder / name)
                except (msgspec.DecodeError, ValueError, LookupError, TypeError, RecursionError) as error:
                    raise InputError(f"cannot read {folder / name}: {error}") from error
    return None


def _pupil_camera(path: Path) -> Camera:
    entries = msgspec.msgpack.decode(read_limited(path, MAX_INTRINSICS_BYTES), type=dict[str, Any])
    cameras = [Camera.from_pupil(entry) for name, entry in entries.items() if name != "version"]
    if not cameras:
        raise InputError("it holds no camera")
    # Capture writes the one resolution that it recorded; Player may add others after it.
    return cameras[0]


def _cloud_camera(path: Path) -> Camera:
    entry = msgspec.json.decode(read_limited(path, MAX_INTRINSICS_BYTES), type=dict[str, Any])
    is_neon = "distortion_coefficients" in entry
    distortion = entry["distortion_coefficients" if is_neon else "dist_coefs"]
    return Camera(entry["camera_matrix"], distortion, (1600, 1200) if is_neon else (1088, 1080))
