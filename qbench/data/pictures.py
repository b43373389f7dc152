"""Images that are copies of one another, though their bytes differ."""

import numpy as np

from qbench.arrays import Floats, Ints

PICTURE_SIZE = "original size"
_ALIKE = 0.995  # the correlation of pixels
_COARSE = 64
_BLOCK = 1024


def _unit_rows(X: Floats) -> Floats:
    centred = X - X.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def lookalikes(X: Floats) -> Ints:
    """Each image's first copy: the same scan, saved anew, resized or made brighter."""
    unit, first = _unit_rows(X).astype(np.float32), np.arange(len(X))
    for start in range(0, len(X), _BLOCK):
        block = slice(start, start + _BLOCK)
        alike = unit[block] @ unit[: block.stop].T > _ALIKE
        first[block] = np.where(alike.any(axis=1), alike.argmax(axis=1), first[block])
    return first
