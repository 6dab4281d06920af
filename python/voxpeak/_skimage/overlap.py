"""scikit-image's rule for blobs that overlap: the larger stays, and of equal ones the weaker.

A blob that has been dropped drops no other, so in a chain of overlaps the order of the pairs
counts. scikit-image's is that of a Python set of all pairs that are near. The same set is made
here, unless it would be very large.
"""

import itertools
import math
from typing import Any

import numpy as np

_MOST_BLOBS_IN_SET, _MOST_PAIRS_IN_SET = 20_000, 1_000_000
_AT_ONCE = 256  # blobs, so that too many pairs show early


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


def _in_order(pairs: list[tuple[int, int]], coords: Any, reach: float) -> list[tuple[int, int]]:
    """As they come in a set of the pairs within reach of each other, each with its lower first."""
    by_rows = {(min(pair), max(pair)): pair for pair in pairs}
    near: list[tuple[int, int]] = []
    for first in range(0, len(coords) if len(coords) <= _MOST_BLOBS_IN_SET else 0, _AT_ONCE):
        lower, higher = _near_pairs(coords[first : first + _AT_ONCE], coords, reach)
        lower += first
        is_near = (lower < higher) & (
            np.linalg.norm(coords[lower] - coords[higher], axis=1) <= reach
        )
        near += zip(lower[is_near].tolist(), higher[is_near].tolist(), strict=True)
        if len(near) > _MOST_PAIRS_IN_SET:
            near = []
            break
    return [by_rows[rows] for rows in {*near, *by_rows} if rows in by_rows]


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
    winners, losers = np.hstack(rivalries)
    overlaps = list(zip(winners.tolist(), losers.tolist(), strict=True))
    if np.isin(winners, losers).any():
        overlaps = _in_order(overlaps, coords, 2 * sigmas[scales].max() * math.sqrt(axes))
    for winner, loser in overlaps:
        if stays[winner]:
            stays[loser] = False
    return stays
