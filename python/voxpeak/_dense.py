"""The calls that return an array of the image's shape."""

import ctypes
from typing import Any

import numpy as np

from . import _abi
from ._masked import with_holes
from ._options import PerAxisFloat, PerAxisInt, choice, integer, real, zyx
from ._views import result_of, view_of


def local_max3(
    image: Any,
    radius: PerAxisInt = 1,
    threshold: float | None = None,
    *,
    backend: str | None = None,
) -> Any:
    """An array of the image's shape and type, with its value at each peak and 0 elsewhere.

    The peaks are those that `find_peaks` gives for these options.
    """
    source = view_of(image, "image")
    radii = _abi.Int3(*zyx(radius, "radius", source.axes, integer))
    level = _abi.UNSET if threshold is None else real(threshold, "threshold")
    shape, dtype, mark = source.elements.shape, source.elements.dtype, _abi.library.vxp_local_max3
    return result_of(source.home, shape, dtype, backend, mark, source, radii, level)


def filter(
    image: Any,
    filter: _abi.Filter,
    sigma: PerAxisFloat,
    *,
    spacing: PerAxisFloat | None = None,
    batch: bool = False,
    backend: str | None = None,
) -> Any:
    """The float32 response that `find_peaks` searches with these options."""
    source = view_of(with_holes(image) if np.ma.isMaskedArray(image) else image, "image")
    axes = source.axes - bool(batch)
    options = _abi.FilterOptions(
        size=ctypes.sizeof(_abi.FilterOptions),
        filter=choice(filter, "filter", _abi.FILTERS),
        batch=bool(batch),
        sigma=zyx(sigma, "sigma", axes, real),
        spacing=zyx(1 if spacing is None else spacing, "spacing", axes, real),
    )
    shape, apply = source.elements.shape, _abi.library.vxp_apply_filter
    return result_of(source.home, shape, "float32", backend, apply, source, options)
