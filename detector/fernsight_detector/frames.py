"""Brings a caller's image to the one form that the kernels read."""

import numpy as np

from fernsight_detector.errors import InputError

Roi = tuple[int, int, int, int]
"""(min x, min y, max x, max y), inclusive, as Pupil gives it."""

MAX_SIDE_PX = 16384


def prepare(image: np.ndarray, roi: Roi | None) -> tuple[np.ndarray, int, int]:
    """The region as contiguous, read-only uint8, and its left and top in the image."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"the image must be a numpy array, not {type(image).__name__}; was the file read?")
    if image.ndim != 2 and not (image.ndim == 3 and image.shape[2] in (1, 3, 4)):
        raise InputError(f"the image must be grey (height, width) or colour (height, width, 3), not {image.shape}")
    height, width = image.shape[:2]
    if not (0 < height <= MAX_SIDE_PX and 0 < width <= MAX_SIDE_PX):
        raise InputError(f"each side of the image must be 1 to {MAX_SIDE_PX} px, not {width}x{height}")
    left = top = 0
    if roi is not None:
        left, top, right, bottom = max(int(roi[0]), 0), max(int(roi[1]), 0), int(roi[2]), int(roi[3])
        if left > min(right, width - 1) or top > min(bottom, height - 1):
            raise InputError(f"the roi {tuple(roi)} holds no pixel of the {width}x{height} image")
        image = image[top : bottom + 1, left : right + 1]
    if image.dtype != np.uint8 or image.ndim != 2:
        image = to_gray(image)
    region = np.ascontiguousarray(image).view()
    region.flags.writeable = False  # as live frames are, or each kernel would be compiled for both kinds
    return region, left, top


def to_gray(image: np.ndarray) -> np.ndarray:
    """A grey or colour image of 8 or 16 bits, as one channel of 8."""
    if image.dtype.kind != "u" or image.itemsize > 2:
        raise InputError(f"the image must be uint8 or uint16, not {image.dtype}")
    if image.ndim == 3:
        # An even mean is right for RGB and BGR alike, and a near-infrared image has no colour to weigh.
        channels = image[..., :3]
        image = (channels.sum(axis=2, dtype=np.uint32) // channels.shape[2]).astype(image.dtype)
    # Cameras put 10, 12 or 16 bits into uint16.
    return (image >> max(int(image.max()).bit_length() - 8, 0)).astype(np.uint8)
