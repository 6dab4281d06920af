"""NumPy's indexing, in two steps: which places to read on each axis, and what to take of those."""

import operator
from typing import Any

import numpy as np


def _plain(part: Any) -> Any:
    if part is None or part is Ellipsis or isinstance(part, slice):
        return part
    array = np.asarray(part)
    if array.size == 0 and not isinstance(part, np.ndarray):
        return array.astype(np.intp)
    if array.dtype.kind not in "biu":
        raise IndexError(f"{part!r} is no index: use integers, slices, None, ... or arrays")
    return array


def _axes_taken(part: Any) -> int:
    if part is None or part is Ellipsis:
        return 0
    return 1 if isinstance(part, slice) or part.dtype != bool else int(part.ndim)


def _split(part: Any, length: int) -> tuple[Any, Any]:
    if isinstance(part, slice):
        places = range(length)[part]
        return (places, slice(None)) if places.step > 0 else (places[::-1], slice(None, None, -1))
    if part.size > 0 and not -length <= int(part.min()) <= int(part.max()) < length:
        raise IndexError(f"index {part} is out of bounds for an axis of {length}")
    if part.ndim == 0:
        return [operator.index(part) % length], 0
    wanted = part.astype(np.intp) % length
    distinct = np.unique(wanted)
    return distinct, np.searchsorted(distinct, wanted)


def split_key(key: Any, shape: tuple[int, ...]) -> tuple[list[Any], tuple[Any, ...]]:
    """The rising places on each axis, and the key that takes the result from just those."""
    parts = [_plain(part) for part in (key if isinstance(key, tuple) else (key,))]
    left_out = len(shape) - sum(map(_axes_taken, parts))
    if left_out < 0 or sum(part is Ellipsis for part in parts) > 1:
        raise IndexError(f"too many indices for an array of {len(shape)} axes")
    wanted: list[Any] = []
    rest = []
    for part in parts:
        if part is Ellipsis:
            wanted += map(range, shape[len(wanted) : len(wanted) + left_out])
        if _axes_taken(part) == 0:
            rest.append(part)
            continue
        indices = (part,)
        if not isinstance(part, slice) and part.dtype == bool:
            if part.shape != shape[len(wanted) : len(wanted) + part.ndim]:
                raise IndexError(f"a boolean index of shape {part.shape} does not fit {shape}")
            indices = part.nonzero()
        for index in indices:
            places, taken = _split(index, shape[len(wanted)])
            wanted.append(places)
            rest.append(taken)
    return [*wanted, *map(range, shape[len(wanted) :])], tuple(rest)
