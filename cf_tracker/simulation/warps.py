"""Placing a picture in an image. In both, (0, 0) is the top-left corner of the first pixel."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.numeric.arrays import Frame

_FROM_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


def warped(
    image: Frame, placement: NDArray[np.float64], width: int, height: int, border: int
) -> Frame:
    """`placement` is the 2x3 transform from `image` to the result."""
    # OpenCV puts (0, 0) at the first pixel's centre, not its corner.
    matrix = placement.copy()
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
    inverse = cv2.invertAffineTransform(matrix)
    if border == cv2.BORDER_WRAP:
        # Its source coordinates are 16-bit, which a long flight would overflow.
        inverse[0, 2] %= image.shape[1]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, inverse, (width, height), None, flags, border))


def projected(image: Frame, inverse: NDArray[np.float64], width: int, rows: range) -> Frame:
    """`rows` of a view of a repeating `image`; `inverse` is the homography from the view to it."""
    from_rows = np.array([[1, 0, 0], [0, 1, rows.start], [0, 0, 1]])
    matrix = np.linalg.inv(_FROM_CENTRES) @ inverse @ from_rows @ _FROM_CENTRES
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (width, len(rows))
    return np.asarray(cv2.warpPerspective(image, matrix, size, None, flags, cv2.BORDER_WRAP))
