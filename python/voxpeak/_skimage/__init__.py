"""scikit-image's peak_local_max, with its conventions laid over the library's search."""

import functools
import math
import warnings
from typing import Any

import numpy as np

from .._abi import FindOptions, library
from .._lists import list_peaks, spare_lists
from .._options import exact, find_options, integer, real
from .._views import View, as_numpy, from_numpy, on_host, view_of
from .._wrappers import NUMBERS, load, zero_filled
from .labels import peaks_by_label
from .threshold import threshold_of
from .window import Window, peak_flags, strongest


def _border_of(exclude_border: Any, min_distance: Any, axes: int) -> tuple[int, ...]:
    if isinstance(exclude_border, (bool, np.bool_)):
        exclude_border = integer(min_distance, "min_distance") if exclude_border else 0
    if not isinstance(exclude_border, tuple):
        border = (integer(exclude_border, "exclude_border"),) * axes
    elif all(isinstance(width, (int, np.integer)) for width in exclude_border):
        border = tuple(map(int, exclude_border))
    else:
        border = ()
    if len(border) != axes or min(border) < 0:
        raise ValueError(f"the border is {exclude_border}, but must be {axes} integers, 0 or more")
    return border


def _top_of(count: Any, name: str) -> int | None:
    return int(count) if math.isfinite(real(count, name)) else None


def _check_labels(labels: Any, shape: tuple[int, ...]) -> None:
    if not np.can_cast(labels.dtype, int) and labels.dtype.kind != "u":
        raise TypeError(f"labels has type {labels.dtype}, but must have integers")
    if labels.shape != shape:
        raise ValueError(f"labels has shape {labels.shape}, but image has shape {shape}")


class _Rules:
    """What the arguments, other than the threshold and the labels, mean for one shape of image."""

    def __init__(
        self,
        shape: tuple[int, ...],
        min_distance: Any,
        exclude_border: Any,
        num_peaks: Any,
        p_norm: Any,
        footprint: Any,
    ) -> None:
        if not 1 <= len(shape) <= 3:
            raise ValueError(f"image has {len(shape)} axes, but peak_local_max takes 1 to 3")
        self.window = Window(footprint, min_distance, len(shape))
        border = _border_of(exclude_border, min_distance, len(shape))
        self.inner = tuple(slice(cut, side - cut) for cut, side in zip(border, shape, strict=True))
        self.is_all_border = any(side.start >= side.stop for side in self.inner)
        self.top = _top_of(num_peaks, "num_peaks")
        self.apart = {"min_distance": min_distance, "norm": p_norm} if min_distance > 1 else {}
        given = {"ties": "all", "border": border, "top": self.top, **self.apart}
        self.one_search = find_options(given | self.window.options, len(shape))


# Working them out takes as long as searching a small image, and images come in series.
_remembered_rules = functools.lru_cache(typed=True)(_Rules)


def _search_once(source: View, rules: _Rules, threshold: float | None) -> Any:
    """The usual call, for a plain window. It works where the image lies."""
    options = FindOptions.from_buffer_copy(rules.one_search)
    if threshold is not None:
        options.threshold, options.threshold_remainder = exact(threshold, "threshold")
    found, shape = list_peaks(source, options), source.elements.shape
    is_flat = library.vxp_peaks_candidates(found.handle) == math.prod(shape) > 1
    if is_flat and not rules.window.is_point:
        found.count = 0  # so that none is read
    coords = found.column(source.home, "voxel", "int64", len(shape))
    spare_lists.append(found)
    return coords


def _filled_with_lowest(image: Any) -> Any:
    """Its masked voxels then beat no other, and move no threshold."""
    present = image.compressed()
    return image.filled(np.fmin.reduce(present) if present.size else 0)


def peak_local_max(
    image: Any,
    min_distance: int = 1,
    threshold_abs: float | None = None,
    threshold_rel: float | None = None,
    exclude_border: bool | int | tuple[int, ...] = True,
    num_peaks: float = math.inf,
    footprint: Any = None,
    labels: Any = None,
    num_peaks_per_label: float = math.inf,
    p_norm: float = math.inf,
) -> Any:
    """The result of scikit-image 0.26's `skimage.feature.peak_local_max`, for 1 to 3 axes.

    It is an int64 array with the coordinates of one peak in each row, strongest first.

    Args:
        image: An array that `find_peaks` takes.
        min_distance: The window's radius, and the least distance between two peaks.
        threshold_abs: Peaks are above this; by default, above the lowest value.
        threshold_rel: They are also above this times the highest value.
        exclude_border: How many outer voxels have no peaks, per axis. True means `min_distance`.
        num_peaks: Keeps only the strongest this many.
        footprint: A window of any form.
        labels: Each positive integer marks a region, and the regions are searched one by one.
        num_peaks_per_label: Keeps only the strongest this many of each region.
        p_norm: The p of the distance's p-norm.
    """
    image, absent = load(image), None
    if isinstance(image, np.ma.MaskedArray):
        image, absent = _filled_with_lowest(image), image.mask
    source = view_of(image, "image")
    shape = source.elements.shape
    numbers = (min_distance, exclude_border, num_peaks, p_norm)
    is_usual = footprint is None and NUMBERS.issuperset(map(type, numbers))
    rules = (_remembered_rules if is_usual else _Rules)(shape, *numbers, footprint)
    window = rules.window
    if window.is_point and min_distance < 1:
        message = "with a min_distance under 1, every voxel above the threshold is a peak"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    if rules.is_all_border:
        return from_numpy(source.home, np.empty((0, len(shape)), np.int64))

    is_plain = window.is_plain and labels is None and absent is None
    if is_plain and threshold_abs is None and threshold_rel is None:
        return _search_once(source, rules, None)
    threshold = threshold_of(source, threshold_abs, threshold_rel)
    if is_plain:
        return _search_once(source, rules, threshold)

    inner, top, apart = rules.inner, rules.top, rules.apart
    voxels = as_numpy(source)
    voxels = voxels.view(np.uint8) if voxels.dtype == bool else voxels
    flags = np.zeros(shape, bool)
    if labels is None:
        flags[inner] = peak_flags(voxels, window, threshold)[inner]
        if absent is not None:
            flags[absent] = False
    else:
        regions = on_host(zero_filled(labels), "labels")
        _check_labels(regions, shape)
        if absent is not None:
            regions = regions * ~absent
        limits = {"top": _top_of(num_peaks_per_label, "num_peaks_per_label"), **apart}
        coords = peaks_by_label(voxels[inner], regions[inner], window, threshold, limits)
        coords += [side.start for side in inner]
        if top is None or len(coords) <= top:
            return from_numpy(source.home, coords)
        flags[tuple(coords.T)] = True
    return from_numpy(source.home, strongest(voxels, flags, top=top, **apart).coords)
