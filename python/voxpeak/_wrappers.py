"""The array inside a wrapper. A mask that the wrapper carries comes along, as NumPy's."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ._dlpack import is_on_gpu
from ._homes import module_of

NUMBERS = {bool, int, float}


def _of_masked_array(array: Any) -> Any:
    voxels = np.asarray(array)  # without a unit, or other ways of a subclass
    return np.ma.masked_array(voxels, array.mask) if np.ma.is_masked(array) else voxels


def _with_mask(wrapped: Any, mask: Any) -> Any:
    """astropy's masks are not 0 where a voxel is bad, and may be a single flag."""
    voxels = unwrap(wrapped)
    if mask is None:
        return voxels
    is_lazy = module_of(voxels.__class__) == "dask.array"
    arrays = sys.modules["dask.array"] if is_lazy else np
    absent = arrays.broadcast_to(arrays.asarray(mask).astype(bool, copy=False), voxels.shape)
    return unwrap(arrays.ma.masked_array(voxels, mask=absent))


def _of_sequence(parts: Any) -> Any:
    if NUMBERS.issuperset(map(type, parts)):
        return parts
    parts = [load(part) for part in parts]
    return np.ma.stack(parts) if any(map(np.ma.isMaskedArray, parts)) else parts


def _of_other(array: Any) -> Any:
    if isinstance(array, (list, tuple)):
        return _of_sequence(array)
    if not hasattr(array, "__array__") or is_on_gpu(array):
        return array
    return unwrap(np.asanyarray(array))  # netCDF's variables, for one, give a masked array


_UNWRAPPERS: dict[str, Callable[[Any], Any]] = {
    "numpy.ma": _of_masked_array,
    "astropy.nddata": lambda array: _with_mask(array.data, array.mask),
    "astropy.utils.masked": lambda array: _with_mask(array.unmasked, array.mask),
    "xarray": lambda array: unwrap(array.data),
    "": _of_other,
}


def unwrap(array: Any) -> Any:
    """What `view_of` can read, a Dask array, or a masked array with something masked."""
    module = module_of(array.__class__)
    return _UNWRAPPERS[module](array) if module in _UNWRAPPERS else array


def load(array: Any) -> Any:
    """Unwraps, and computes a Dask array."""
    if array.__class__ is np.ndarray:
        return array
    array = unwrap(array)
    return unwrap(array.compute()) if module_of(array.__class__) == "dask.array" else array


def load_positions(positions: Any) -> Any:
    positions = load(positions)
    if isinstance(positions, np.ma.MaskedArray):
        raise ValueError("some of the positions are masked: leave those out")
    return positions


def zero_filled(array: Any) -> Any:
    """Loads flags or labels, which are 0 where they are masked."""
    array = load(array)
    return array.filled(0) if isinstance(array, np.ma.MaskedArray) else array
