"""Content hashes that are the same in every process."""

import hashlib
import json
from typing import Any

import numpy as np


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        content = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return [value.dtype.str, value.shape, content]
    if isinstance(value, np.generic):
        return value.item()
    return repr(value)


def canonical(value: Any) -> str:
    """Text that is equal for equal JSON values and arrays. Anything else stands as its repr."""
    return json.dumps(value, sort_keys=True, default=_plain)


def digest(*values: Any) -> str:
    return hashlib.sha256(canonical(values).encode()).hexdigest()[:24]


def derived_seed(*sources: Any) -> int:
    """A seed below 2³¹, which every library accepts."""
    return int(digest(*sources)[:8], 16) >> 1
