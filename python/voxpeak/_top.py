"""The best k peaks of heat maps, in arrays of a fixed shape."""

import ctypes
import functools
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from . import _abi
from ._context import call
from ._dlpack import Elements
from ._homes import home_of
from ._options import PerAxisInt, choice, exact, integer, zyx
from ._views import View, view_of, view_of_elements
from ._wrappers import load

Refine = Literal["parabola", "centroid"]
_REFINES = (None, *get_args(Refine))
_NO_BYTES = view_of_elements(Elements(None, 0, "uint8", (0,), (1,), None), "workspace")


class Request(NamedTuple):
    """The options as plain numbers."""

    k: int
    axes: int
    across: int
    radius: tuple[int, ...]
    refine: int
    threshold: float
    threshold_remainder: int

    @classmethod
    def of(
        cls, k: Any, axes: Any, across: Any, radius: Any, threshold: Any, refine: Any
    ) -> "Request":
        axes = integer(axes, "axes")
        return cls(
            integer(k, "k"),
            axes,
            integer(across, "across"),
            zyx(radius, "radius", axes, integer) if 1 <= axes <= 3 else (0, 0, 0),
            choice(refine, "refine", _REFINES),
            *((_abi.UNSET, 0) if threshold is None else exact(threshold, "threshold")),
        )


@functools.lru_cache
def plan(request: Request, like: Elements) -> tuple[_abi.TopOptions, int]:
    """Checks a request for maps of this layout, and gives the bytes of its workspace too."""
    options = _abi.TopOptions(ctypes.sizeof(_abi.TopOptions), *request)
    size = ctypes.c_int64()
    call("cpu", _abi.library.vxp_top_peaks_workspace, view_of_elements(like, "maps"), options, size)
    return options, size.value


def _on_stream(context: ctypes.c_void_p, stream: int, maps: View, *arguments: Any) -> int:
    """The context serves other calls next, which expect its own stream."""
    try:
        _abi.library.vxp_context_set_stream(context, maps.device, stream)
        status: int = _abi.library.vxp_top_peaks(context, maps, *arguments)
        return status
    finally:
        _abi.library.vxp_context_set_stream(context, maps.device, None)


def _with_nan(maps: Any) -> Any:
    if maps.dtype.kind != "f":
        raise TypeError(f"maps is a masked array of {maps.dtype}: convert it to floats")
    return maps.filled(np.nan)


def top_peaks(
    maps: Any,
    k: int,
    *,
    axes: int = 2,
    across: int = 0,
    radius: PerAxisInt = 1,
    threshold: float | None = None,
    refine: Refine | None = None,
    backend: str | None = None,
) -> tuple[Any, Any]:
    """The k strongest peaks of each item, as `values` and `positions` of a fixed shape.

    For CuPy and PyTorch, the work is queued on the current stream and the call does not wait, so a
    CUDA graph can capture it. `voxpeak.torch.top_peaks` can also be compiled and exported.

    Args:
        maps: Heat maps, such as (N, C, H, W). The axes before `across` and `axes` count items.
        k: The places in each item, up to 16,384.
        axes: How many of the last axes form a map, from 1 to 3.
        across: How many axes before those share the k places, as classes do. Their maps are
            searched apart.
        radius: The window is the other voxels within this many, on each axis of a map. An equal
            voxel in it wins if its index is higher.
        threshold: Peaks are strictly above this. The default is the type's lowest value, or -inf.
        refine: Places each peak between voxels, as in `find_peaks`.
        backend: As in `find_peaks`.

    Returns:
        `values` has the shape (..., k) and the type of `maps`. `positions` has the shape
        (..., k, across + axes), and is float32. The strongest peak comes first, and equal ones by
        rising index. Unused places hold -inf, or the type's lowest value, and -1.
    """
    request = Request.of(k, axes, across, radius, threshold, refine)
    maps = load(maps)
    maps = _with_nan(maps) if isinstance(maps, np.ma.MaskedArray) else maps
    home = home_of(maps)
    stream = home.keep_to_stream()
    source = view_of(maps, "maps", home)
    _, _, dtype, shape, strides, gpu = source.elements
    options, size = plan(request, Elements(None, 0, dtype, shape, strides, gpu))
    item_axes = request.across + request.axes
    places = (*shape[:-item_axes], request.k)
    layouts = [(places, dtype), ((*places, item_axes), "float32")]
    if stream is not None and size > 0:
        layouts.append(((size,), "uint8"))
    arrays, elements = zip(*[home.empty(*layout) for layout in layouts], strict=True)
    views = [view_of_elements(each, "the result") for each in elements]
    if stream is None:
        call(backend, _abi.library.vxp_top_peaks, source, options, *views, None)
        return home.hand_over(arrays[0]), home.hand_over(arrays[1])
    workspace = views[2] if size > 0 else _NO_BYTES
    call(backend, _on_stream, stream, source, options, views[0], views[1], workspace)
    return home.hold_together(arrays[0], arrays), home.hold_together(arrays[1], arrays)
