"""The regions of a label image."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def boxes_of(labels: Any) -> Iterator[tuple[int, tuple[slice, ...]]]:
    """Each positive label, rising, with the smallest box that holds its voxels."""
    # Only the two ends of each run along the last axis can bound a box.
    ends = labels > 0
    middle = labels[..., 1:-1]
    ends[..., 1:-1] &= (middle != labels[..., :-2]) | (middle != labels[..., 2:])
    names = labels[ends]
    order = np.argsort(names, kind="stable")
    names, starts = np.unique(names[order], return_index=True)
    voxels = np.argwhere(ends)[order]
    firsts, lasts = np.minimum.reduceat(voxels, starts), np.maximum.reduceat(voxels, starts)
    for name, first, end in zip(names, firsts.tolist(), (lasts + 1).tolist(), strict=True):
        yield name, tuple(map(slice, first, end))
