"""scikit-image's rule for blobs that overlap: the larger stays, and of equal ones the weaker."""

import itertools
import math
from typing import Any

import numpy as np


def _near_pairs(few: Any, many: Any, reach: Any) -> tuple[Any, Any]:
    """The rows of two arrays of coordinates whose cells, `reach` wide, are the same or touch."""
    own, others = (np.floor(at / np.maximum(reach, 1)).astype(np.int64) + 1 for at in (few, many))
    sides = np.maximum(own.max(axis=0), others.max(axis=0)) + 2
    strides = np.array([math.prod(sides[axis + 1 :]) for axis in range(len(sides))], np.int64)
    keys = others @ strides
    order = np.argsort(keys)
    # Three cells along the last axis are one run of that order.
    offsets = [(*step, 0) for step in itertools.product((-1, 0, 1), repeat=len(sides) - 1)]
    middles = ((own @ strides)[:, None] + offsets @ strides).ravel()
    starts, ends = np.searchsorted(keys[order], (middles - 1, middles + 2))
    lengths = ends - starts
    runs = np.repeat(np.arange(len(starts)), lengths)
    return runs // len(offsets), order[np.arange(len(runs)) + (ends - np.cumsum(lengths))[runs]]


def _cap(distance: Any, axes: int) -> Any:
    """The part of a ball beyond a plane that is so many radii from its centre."""
    held = np.clip(distance, -1, 1)
    if axes == 2:
        return (np.arccos(held) - held * np.sqrt(1 - held**2)) / np.pi
    return (1 - held) ** 2 * (2 + held) / 4


def _shared_part(small: Any, apart: Any, axes: int) -> Any:
    """Of balls of radius `small` with one of radius 1. With one axis too, they are spheres."""
    with np.errstate(divide="ignore", invalid="ignore"):
        from_large = (apart**2 + 1 - small**2) / (2 * apart)
    volume = small ** (2 if axes == 2 else 3)
    part = _cap((apart - from_large) / small, axes) + _cap(from_large, axes) / volume
    return np.where(apart <= 1 - small, 1, part)


def unrivalled(coords: Any, scales: Any, sigmas: Any, overlap: float) -> Any:
    """Whether each blob stays. They come strongest first, and each scale has a row of `sigmas`."""
    (count, axes), sigmas = coords.shape, sigmas.astype(np.float64)
    stays, sizes = np.ones(count, bool), sigmas[scales, -1]
    if overlap >= 1:
        return stays
    ranks = np.argsort(np.argsort(sizes, kind="stable"))
    rivalries = []
    for scale in np.unique(scales):
        own, radii = np.flatnonzero(scales == scale), sigmas[scale] * math.sqrt(axes)
        others = np.flatnonzero(sizes <= sigmas[scale, -1])
        # To share over a half, the smaller must have its centre in the larger.
        rows = _near_pairs(coords[own], coords[others], radii * (1 if overlap >= 0.5 else 2))
        pairs = np.stack([own[rows[0]], others[rows[1]]])
        large, small = pairs = pairs[:, ranks[pairs[0]] > ranks[pairs[1]]]
        apart = np.linalg.norm((coords[large] - coords[small]) / radii, axis=1)
        shared = _shared_part(sizes[small] / sizes[large], apart, axes)
        rivalries.append(pairs[:, shared > overlap])
    pairs = np.hstack(rivalries)
    for winner, loser in pairs[:, np.argsort(-ranks[pairs[0]])].T.tolist():
        if stays[winner]:
            stays[loser] = False
    return stays
