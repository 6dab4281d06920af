"""scikit-image's window, and its rule for flat images."""

import math
from typing import Any

import numpy as np

from .._find import search
from .._options import integer
from .._peaks import Peaks
from .._views import as_numpy, flags_of, view_of


def _falls_outwards(members: Any, axis: int) -> bool:
    lines = np.moveaxis(members, axis, 0)
    middle = len(lines) // 2
    return all((half[1:] <= half[:-1]).all() for half in (lines[middle:], lines[middle::-1]))


class Window:
    """SciPy's maximum filter: its footprint may have even sides or no centre, and edges repeat."""

    def __init__(self, footprint: Any, min_distance: Any, axes: int) -> None:
        self.margins = (0,) * axes
        self.has_centre = True
        self.is_solid = True  # it holds each step from a member towards its centre
        self.reaches_along_rows = True  # to both sides
        self.is_plain = True  # a point, or a box along every axis: a flat image is then constant
        if footprint is None:
            self.options: dict[str, Any] = {"radius": integer(min_distance, "min_distance")}
            self.is_point = min_distance == 0
            return
        members = as_numpy(flags_of(footprint, "footprint")) != 0
        self.is_point = members.size == 1
        if self.is_point:
            self.options = {"radius": 0}
            return
        if members.ndim != axes:
            raise ValueError(f"footprint has {members.ndim} axes, but image has {axes}")
        if not members.any():
            raise ValueError("footprint is 0 everywhere")
        members = np.pad(members, [(0, 1 - side % 2) for side in members.shape])
        reach = tuple(side // 2 for side in members.shape)
        self.is_plain = bool(members.all()) and all(reach)
        middle = members[reach[:-1]][max(reach[-1] - 1, 0) : reach[-1] + 2]
        self.reaches_along_rows = middle.sum() == 3
        if members.all():  # a box sees nothing new in a repeated edge
            self.options = {"radius": reach}
        else:
            self.options, self.margins = {"footprint": members}, reach
            self.has_centre = members[reach]
            self.is_solid = all(_falls_outwards(members, axis) for axis in range(axes))

    def maxima(self, image: Any, threshold: float) -> Any:
        """Flags the voxels above the threshold that equal the highest in their window."""
        if any(self.margins):
            image = np.pad(image, [(margin, margin) for margin in self.margins], mode="edge")
        flags = np.zeros(image.shape, bool)
        view = view_of(image, "image")
        options = {"threshold": threshold, "order": "index", **self.options}
        flags.reshape(-1)[search(view, ties="all", **options).indices] = True
        if not self.has_centre:
            flags.reshape(-1)[search(view, ties="none", **options).indices] = False
        return flags[tuple(slice(margin, -margin or None) for margin in self.margins)]


def _beside(flags: Any, axes: int) -> list[Any]:
    """The flags of each voxel, and of its neighbours across each face along the last axes."""
    padded = np.pad(flags, [(0, 0)] * (flags.ndim - axes) + [(1, 1)] * axes)
    inner: tuple[Any, ...] = (..., *[slice(1, -1)] * axes)
    rolled = [np.roll(padded, step, axis) for axis in range(-axes, 0) for step in (-1, 1)]
    return [flags] + [each[inner] for each in rolled]


def thin_parts(members: Any, axes: int) -> Any:
    """What a morphological opening removes."""
    return members & ~np.any(_beside(np.all(_beside(members, axes), axis=0), axes), axis=0)


def _is_flat(image: Any, window: Window, members: Any) -> bool:
    """Whether every member is a maximum."""
    if image.dtype.kind == "f" and (image == -math.inf).any():  # no threshold admits that
        ranks = np.unique(image, return_inverse=True)[1].reshape(image.shape)
        image = np.where(np.isnan(image), math.nan, ranks)
    return bool(np.all(window.maxima(image, -math.inf), where=members))


def strongest(image: Any, flags: Any, threshold: float = -math.inf, **options: Any) -> Peaks:
    """The flagged voxels, strongest first."""
    return search(view_of(image, "image"), mask=flags, radius=0, threshold=threshold, **options)


def peak_flags(image: Any, window: Window, threshold: float, members: Any = True) -> Any:
    """A flat image has no peaks, and a flat label has those of its thin parts."""
    above = (image > threshold) if image.dtype.kind != "f" else image > np.float64(threshold)
    above &= members
    if window.is_point or image.size == 1:
        return above
    flags = window.maxima(image, threshold) & above
    if flags.any() and np.array_equal(flags, above) and _is_flat(image, window, members):
        return above & (False if members is True else thin_parts(members, image.ndim))
    return flags
