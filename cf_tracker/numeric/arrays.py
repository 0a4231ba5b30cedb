"""Names for the array types that pass between modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]
    """C-contiguous unless a function says otherwise."""
    Frame = NDArray[np.uint8]
    """(height, width) grey or (height, width, 3) BGR, with any strides."""
    Patch = NDArray[np.uint32]
    """(height, width), C-contiguous; blue, green and red in each word from the low byte up."""
    Array = NDArray[Any]
else:
    Floats = Frame = Patch = Array = np.ndarray
