"""Finds a flat reference, such as a printed map, in a frame: SIFT features and a homography."""

from pathlib import Path

import cv2
import numpy as np

from fernsight.errors import InputError
from fernsight.formats.eye_video import read_image

MIN_INLIERS = 12
_LONGEST_SIDE_PX = 1280
_MAX_FEATURES = 3000
_LOWE_RATIO = 0.8
_INLIER_PX = 4.0
_MIN_AREA_PX = 400
# SIFT gives up on a steep slant, so the reference is also described squeezed along each axis.
_VIEWS = ((1.0, 1.0), (0.45, 1.0), (1.0, 0.45))


class MapFinder:
    def __init__(self, reference: np.ndarray) -> None:
        """`reference`: a gray uint8 image, cropped to the map."""
        self._sift = cv2.SIFT.create(_MAX_FEATURES)
        reference, _ = _shrunk(reference, _LONGEST_SIDE_PX // 2)
        height, width = reference.shape
        self._corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], float)
        self._views = []
        for squeeze in _VIEWS:
            size = np.ceil(np.multiply((width, height), squeeze)).astype(int)
            points, descriptors = self._describe(cv2.resize(reference, tuple(size), interpolation=cv2.INTER_AREA))
            self._views.append((points * (width, height) / size, descriptors))
        if len(self._views[0][0]) < 2 * MIN_INLIERS:
            raise InputError("the map's image has too little detail to be found again")

    @classmethod
    def from_file(cls, path: Path) -> "MapFinder":
        return cls(read_image(path))

    def outline(self, gray: np.ndarray) -> np.ndarray | None:
        """The map's four corners in the frame's pixels, shape (4, 2), or None if it is not there."""
        gray, scale = _shrunk(gray, _LONGEST_SIDE_PX)
        points, descriptors = self._describe(gray)
        if len(points) < MIN_INLIERS:
            return None
        pairs = []
        for view_points, view_descriptors in self._views:
            if len(view_points) >= 2:
                for best, second in cv2.BFMatcher().knnMatch(descriptors, view_descriptors, k=2):
                    if best.distance < _LOWE_RATIO * second.distance:
                        pairs.append((*view_points[best.trainIdx], *points[best.queryIdx]))
        corners = self._fit(np.array(pairs).reshape(-1, 4))
        return None if corners is None else corners / scale

    def _describe(self, gray: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keypoints, descriptors = self._sift.detectAndCompute(gray, None)
        return np.array([keypoint.pt for keypoint in keypoints]).reshape(-1, 2), descriptors

    def _fit(self, pairs: np.ndarray) -> np.ndarray | None:
        """`pairs`: rows of x and y in the reference, then in the frame."""
        if len(pairs) < MIN_INLIERS:
            return None
        homography, inliers = cv2.findHomography(pairs[:, :2], pairs[:, 2:], cv2.USAC_MAGSAC, _INLIER_PX)
        if homography is None:
            return None
        # One spot that matches many times, as in a repeated pattern, counts once.
        spots = np.rint(pairs[inliers.ravel() > 0] / _INLIER_PX)
        if min(len(np.unique(spots[:, :2], axis=0)), len(np.unique(spots[:, 2:], axis=0))) < MIN_INLIERS:
            return None
        projected = np.column_stack([self._corners, np.ones(4)]) @ homography.T
        if not (projected[:, 2] * projected[0, 2] > 0).all():  # a corner behind the camera
            return None
        corners = (projected[:, :2] / projected[:, 2:]).astype(np.float32)
        # The signed area is negative for a mirror image.
        return corners if cv2.contourArea(corners, oriented=True) > _MIN_AREA_PX else None


def _shrunk(gray: np.ndarray, longest_side: int) -> tuple[np.ndarray, float]:
    scale = min(longest_side / max(gray.shape), 1.0)
    size = (max(round(gray.shape[1] * scale), 1), max(round(gray.shape[0] * scale), 1))
    return cv2.resize(gray, size, interpolation=cv2.INTER_AREA), scale
