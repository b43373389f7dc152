"""Images that are copies of one another, though their bytes differ."""

import numpy as np

from qbench.arrays import Floats, Ints

PICTURE_SIZE = "original size"
_LEAST_CORRELATION = 0.95
_NEIGHBOUR = 10
_NEARER = 0.2
_BLOCK = 512


def lookalikes(X: Floats) -> Ints:
    """A near-copy of each image, or else the image itself: one saved anew, resized or brightened.

    Aligned scans all correlate highly, so a copy must also be far nearer than the tenth neighbour.
    """
    unit, found = (X - X.mean(axis=1, keepdims=True)).astype(np.float32), np.arange(len(X))
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-12)
    neighbour = min(_NEIGHBOUR, len(X) // 5)
    for start in range(0, len(X), _BLOCK):
        own = np.arange(start, min(start + _BLOCK, len(X)))
        distances = 1 - unit[own] @ unit.T
        distances[own - start, own] = np.inf
        usual = np.partition(distances, neighbour, axis=1)[:, [neighbour]]
        alike = distances < np.minimum(1 - _LEAST_CORRELATION, _NEARER * usual)
        found[own] = np.where(alike.any(axis=1), alike.argmax(axis=1), own)
    return found
