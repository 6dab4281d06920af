"""Choosing rows of a list's arrays.

The libraries' own indexing will not do: PyTorch takes no negative step, CuPy wraps an index that is
out of range, and JAX clamps it and narrows 64-bit numbers.
"""

from typing import Any

import numpy as np

from ._dlpack import Elements
from ._homes import NUMPY
from ._sample import read_at
from ._views import copy_to, from_numpy, on_host, view_of, view_of_elements
from ._wrappers import load


def rows_of(key: Any, count: int) -> Any:
    """The numbers of the rows that NumPy would take for this key, which may be of any library."""
    if isinstance(key, slice):
        return np.arange(*key.indices(count))
    if isinstance(key, tuple):
        if len(key) != 1:  # as nonzero() gives
            raise IndexError(f"peaks take one index, not {len(key)}: pass a list of rows")
        return rows_of(key[0], count)
    key = load(key)
    if isinstance(key, np.ma.MaskedArray):
        key = key.filled(False) if key.dtype == bool else key.compressed()
    if getattr(key, "ndim", None) == 0:
        key = key.item()
    keys = np.atleast_1d(on_host(key, "the index of peaks"))
    if keys.ndim > 1:
        raise IndexError(f"the index of peaks has {keys.ndim} axes, but must have 1")
    return np.arange(count)[keys.astype(np.int64) if isinstance(key, list) and not key else keys]


def take(array: Any, rows: Any) -> Any:
    """Those rows of an array in C order, on its device."""
    view = view_of(array, "a column")
    if view.home is NUMPY:
        return array[rows]
    count, *row = view.elements.shape
    if len(rows) == 0:
        return from_numpy(view.home, np.empty((0, *row), view.elements.dtype))
    # A row is a patch of the flat array, round its middle element.
    width = row[0] if row else 1
    flat = view.elements._replace(shape=(count * width,), strides=view.elements.strides[-1:])
    middles = rows[:, np.newaxis] * width + width // 2
    return read_at(view_of_elements(flat, "a column", view.home), middles, tuple(row))


def column_of(matrix: Any, number: int) -> Any:
    """A copy of matrix[:, number], on its device."""
    view = view_of(matrix, "a column")
    keeper, address, dtype, shape, strides, gpu = view.elements
    column = Elements(keeper, address + number * strides[1], dtype, shape[:1], strides[:1], gpu)
    return copy_to(view.home, view_of_elements(column, "a column"))
