"""The peaks of each region of a label image, which scikit-image searches one by one.

A call for each region would cost more than its search. So regions of about one size are cut out as
the items of a batch, each with its own voxels as the mask. What is known of the regions comes from
their runs along the last axis, which are far fewer than their voxels.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._find import search
from .._views import view_of
from .window import Window, peak_flags, strongest, thin_parts

_BATCH_VOXELS = 2**18  # few enough to stay in the cache
_CALL_VOXELS = 2**14  # that take as long as the fixed work of a batch
_PROBES = 8


def _unravelled(indices: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """As np.unravel_index, whose divisions take several times as long."""
    if len(shape) == 1:
        return (indices,)
    rows = indices // shape[-1]
    return (*_unravelled(rows, shape[:-1]), indices - rows * shape[-1])


class _Regions:
    """The positive labels, rising, each with the smallest box that holds its voxels."""

    def __init__(self, image: Any, labels: Any) -> None:
        self.image, self.labels = image, labels
        is_start = np.empty(labels.shape, bool)
        is_start[..., 0] = True
        np.not_equal(labels[..., 1:], labels[..., :-1], out=is_start[..., 1:])
        indices = np.append(np.flatnonzero(is_start), labels.size)
        names = labels[_unravelled(indices[:-1], labels.shape)]
        runs = np.flatnonzero(names > 0)
        runs = runs[np.argsort(names[runs], kind="stable")]
        names, starts = names[runs], indices[runs]
        firsts = np.flatnonzero(np.append(len(names) > 0, names[1:] != names[:-1]))
        self.names, lengths = names[firsts], indices[runs + 1] - starts
        *rows, xs = _unravelled(starts, labels.shape)
        self.origins = np.transpose([np.minimum.reduceat(at, firsts) for at in (*rows, xs)])
        lasts = [np.maximum.reduceat(at, firsts) for at in (*rows, xs + lengths - 1)]
        self.sides = np.transpose(lasts) + 1 - self.origins
        # Whether two voxels side by side were seen to differ, at the starts of a few runs.
        counts = np.diff(firsts, append=len(runs))
        probes = firsts + counts * np.arange(_PROBES)[:, np.newaxis] // _PROBES
        *rows, xs = (at[probes] for at in (*rows, xs))
        self.slopes = (image[(*rows, xs)] != image[(*rows, xs + (lengths[probes] > 1))]).any(0)

    def _box(self, numbers: Any) -> int:
        """The voxels of one that can hold each of them."""
        return math.prod(self.sides[numbers].max(0).tolist())

    def _voxels(self, numbers: Any) -> int:
        return len(numbers) * self._box(numbers)

    def batches(self, numbers: Any) -> Iterator[Any]:
        """Those whose sides are within a factor of 2, and not too many at a time.

        Kinds are joined where larger boxes cost less than a further call.
        """
        sides = self.sides[numbers]
        octaves = np.ceil(np.log2(np.maximum(sides, 16))) @ 64.0 ** np.arange(self.image.ndim)
        kinds: list[Any] = []
        for own in sorted((numbers[octaves == one] for one in np.unique(octaves)), key=self._box):
            both = np.append(kinds[-1], own) if kinds else own
            apart = self._voxels(kinds[-1]) + self._voxels(own) + _CALL_VOXELS if kinds else 0
            if self._voxels(both) < apart:
                kinds[-1] = both
            else:
                kinds.append(own)
        for alike in kinds:
            count = max(_BATCH_VOXELS // self._box(alike), 1)
            yield from (alike[at : at + count] for at in range(0, len(alike), count))

    def cut_out(self, batch: Any) -> tuple[Any, Any, Any]:
        """The origins of boxes of one shape that hold them, the image there, and their masks."""
        shape = self.sides[batch].max(0)
        origins = np.minimum(self.origins[batch], self.image.shape - shape)
        patches, labels = (_boxes(array, origins, shape) for array in (self.image, self.labels))
        return origins, patches, labels == self.names[batch].reshape(-1, *[1] * len(shape))


def _boxes(array: Any, origins: Any, shape: Any) -> Any:
    if len(origins) == 1:  # as a view
        return array[(np.newaxis, *map(slice, origins[0], origins[0] + shape))]
    return np.lib.stride_tricks.sliding_window_view(array, shape)[tuple(origins.T)]


def _flags_one_by_one(patches: Any, members: Any, window: Window, threshold: float) -> Any:
    """As scikit-image, which fills a region's own box with the lowest finite value."""
    lowest = (np.finfo if patches.dtype.kind == "f" else np.iinfo)(patches.dtype).min
    flags = np.zeros(members.shape, bool)
    for patch, own, found in zip(patches, members, flags, strict=True):
        box = tuple(slice(at.min(), at.max() + 1) for at in np.nonzero(own))
        region = np.where(own[box], patch[box], patches.dtype.type(lowest))
        found[box] = peak_flags(region, window, threshold, own[box])
    return flags


def _flags(patches: Any, members: Any, window: Window, threshold: float) -> Any:
    """The peaks of regions that may be flat, and perhaps voxels under the threshold."""
    # A mask does as well as that filling, unless a voxel is lower or the box's edges can matter.
    if not window.is_solid or (patches.dtype.kind == "f" and (patches == -math.inf).any()):
        return _flags_one_by_one(patches, members, window, threshold)
    view, options = view_of(patches, "image"), {"ties": "all", "order": "index", **window.options}
    maxima = search(view, batch=True, mask=members, threshold=-math.inf, **options)
    flags = np.zeros(members.shape, bool)
    flags.reshape(len(flags), -1)[maxima.items, maxima.indices] = True
    is_flat = (flags == members).reshape(len(flags), -1).all(1)
    flags[is_flat] = thin_parts(members[is_flat], members.ndim - 1)
    return flags


def peaks_by_label(image: Any, labels: Any, window: Window, threshold: float, limits: Any) -> Any:
    """By rising label. `limits` are the options of find_peaks that thin each region's peaks."""
    regions = _Regions(image, labels)
    # One search does for a region that cannot be flat, since the window sees one of its slopes.
    is_plain = (regions.slopes & window.is_solid & window.reaches_along_rows) | window.is_point
    options = {"batch": True, "threshold": threshold, **limits}
    coords, numbers = [np.empty((0, image.ndim), np.int64)], [np.empty(0, int)]
    for batch in (
        *regions.batches(np.flatnonzero(is_plain)),
        *regions.batches(np.flatnonzero(~is_plain)),
    ):
        origins, patches, members = regions.cut_out(batch)
        if is_plain[batch[0]]:
            view = view_of(patches, "image")
            peaks = search(view, mask=members, ties="all", **window.options, **options)
        else:
            peaks = strongest(patches, _flags(patches, members, window, threshold), **options)
        coords.append(peaks.coords + origins[peaks.items])
        numbers.append(batch[peaks.items])
    return np.concatenate(coords)[np.argsort(np.concatenate(numbers), kind="stable")]
