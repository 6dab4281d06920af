"""scikit-image's threshold, which follows NumPy's rules for mixing types."""

import math
from typing import Any

import numpy as np

from .._abi import INT64_MAX
from .._find import search
from .._sample import read_at
from .._views import View, on_host

_STAND_INS = {"bool": "uint8", "bfloat16": "float32"}
_WITHIN_FLOAT16 = 65000


def _voxel(image: View, coords: Any) -> Any:
    return on_host(read_at(image, coords), "a voxel")[0]


def _extreme(image: View, dtype: np.dtype[Any], lowest: bool) -> Any:
    """It is the one peak of a window that spans the image. NaN is passed over."""
    beyond = math.inf if lowest else -math.inf
    peaks = search(image, radius=INT64_MAX, minima=lowest, threshold=beyond, ties="last")
    if len(peaks) == 0:
        return dtype.type(beyond)
    # The list's own value is a double, which cannot hold every 64-bit integer.
    return dtype.type(_voxel(image, peaks.coords))


def _relative(image: View, dtype: np.dtype[Any], absolute: Any, share: Any) -> Any:
    level = _scalar(share) * _extreme(image, dtype, lowest=False)
    if absolute is not None:
        return max(_scalar(absolute), level)
    # Any voxel under the level spares the search for the lowest.
    if _voxel(image, np.zeros((1, image.axes))) <= level:
        return level
    return max(_extreme(image, dtype, lowest=True), level)


def _scalar(number: Any) -> Any:
    if isinstance(number, np.ndarray):
        if number.size != 1:
            raise TypeError("threshold_abs and threshold_rel are numbers, not arrays")
        return number.reshape(())[()]
    return (
        number if isinstance(number, np.generic) or not hasattr(number, "item") else number.item()
    )


def threshold_of(image: View, absolute: Any, relative: Any) -> float:
    """A number that gives the same peaks when compared exactly. It is an int for integer images."""
    dtype = np.dtype(_STAND_INS.get(image.elements.dtype, image.elements.dtype))
    is_usual = relative is None and type(absolute) is float and dtype.kind == "f"
    if is_usual and abs(absolute) < _WITHIN_FLOAT16:  # so it needs no errstate, which is slow
        return float(dtype.type(absolute))
    with np.errstate(over="ignore", invalid="ignore"):
        if relative is not None:
            threshold = _relative(image, dtype, absolute, relative)
        elif absolute is not None:
            threshold = _scalar(absolute)
        else:
            threshold = _extreme(image, dtype, lowest=True)
        if math.isnan(threshold):
            return math.inf
        if dtype.kind == "f":
            return float(np.result_type(dtype, threshold).type(threshold))
    if isinstance(threshold, (int, np.integer)):
        return int(threshold)
    return math.floor(threshold) if math.isfinite(threshold) else float(threshold)
