"""The calls that return an array of the image's shape."""

import ctypes
from typing import Any

import numpy as np

from . import _abi
from ._find import search
from ._masked import with_holes
from ._options import PerAxisFloat, PerAxisInt, choice, exact, integer, real, zyx
from ._views import View, as_numpy, as_type, copy_to, on_host, result_of, view_of
from ._wrappers import load


def local_max3(
    image: Any,
    radius: PerAxisInt = 1,
    threshold: float | None = None,
    *,
    backend: str | None = None,
) -> Any:
    """An array of the image's shape and type, with its value at each peak and 0 elsewhere.

    The peaks are those that `find_peaks` gives for these options and `ties="last"`.
    """
    image = load(image)
    source = view_of(image, "image")
    radii = _abi.Int3(*zyx(radius, "radius", source.axes, integer))
    level, remainder = (_abi.UNSET, 0) if threshold is None else exact(threshold, "threshold")
    is_masked = isinstance(image, np.ma.MaskedArray)
    if is_masked or remainder:  # vxp_local_max3 takes neither
        given = {"radius": radius, "threshold": threshold, "ties": "last", "order": "index"}
        peaks = search(source, backend, mask=~image.mask if is_masked else None, **given)
        return _only_at(source, on_host(peaks.indices, "indices"))
    shape, dtype, mark = source.elements.shape, source.elements.dtype, _abi.library.vxp_local_max3
    return result_of(source.home, shape, dtype, backend, mark, source, radii, level)


def _only_at(source: View, indices: Any) -> Any:
    """It works on the elements' bits, since NumPy lacks bfloat16."""
    dtype = source.elements.dtype
    bits = as_numpy(as_type(source, "uint16") if dtype == "bfloat16" else source)
    marked = np.zeros(bits.shape, bits.dtype)
    marked.flat[indices] = bits.flat[indices]
    return copy_to(source.home, as_type(view_of(marked, "the result"), dtype))


def filter(
    image: Any,
    filter: _abi.Filter,
    sigma: PerAxisFloat,
    *,
    spacing: PerAxisFloat | None = None,
    batch: bool = False,
    backend: str | None = None,
) -> Any:
    """The filtered image, as float32. The arguments mean what they do in `find_peaks`."""
    image = load(image)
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
