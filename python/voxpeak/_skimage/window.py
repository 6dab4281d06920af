"""scikit-image's window, and its rule for flat images."""

import math
from typing import Any

import numpy as np

from .._find import search
from .._options import integer
from .._views import as_numpy, flags_of, view_of


class Window:
    """SciPy's maximum filter: its footprint may have even sides or no centre, and edges repeat."""

    def __init__(self, footprint: Any, min_distance: Any, axes: int) -> None:
        self.margins = (0,) * axes
        self.has_centre = True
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
        if members.all():  # a box sees nothing new in a repeated edge
            self.options = {"radius": reach}
        else:
            self.options, self.margins = {"footprint": members}, reach
            self.has_centre = members[reach]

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


def _beside(flags: Any) -> list[Any]:
    """The flags of each voxel, and of its neighbours across each face."""
    padded, inner = np.pad(flags, 1), (slice(1, -1),) * flags.ndim
    rolled = [np.roll(padded, step, axis) for axis in range(flags.ndim) for step in (-1, 1)]
    return [flags] + [each[inner] for each in rolled]


def _thin_parts(members: Any) -> Any:
    """What a morphological opening removes."""
    return members & ~np.any(_beside(np.all(_beside(members), axis=0)), axis=0)


def _is_flat(image: Any, window: Window, members: Any) -> bool:
    """Whether every member is a maximum."""
    if image.dtype.kind == "f" and (image == -math.inf).any():  # no threshold admits that
        ranks = np.unique(image, return_inverse=True)[1].reshape(image.shape)
        image = np.where(np.isnan(image), math.nan, ranks)
    return bool(np.all(window.maxima(image, -math.inf), where=members))


def peak_flags(image: Any, window: Window, threshold: float, members: Any = True) -> Any:
    """A flat image has no peaks, and a flat label has those of its thin parts."""
    above = (image > threshold) if image.dtype.kind != "f" else image > np.float64(threshold)
    above &= members
    if window.is_point or image.size == 1:
        return above
    flags = window.maxima(image, threshold) & above
    if flags.any() and np.array_equal(flags, above) and _is_flat(image, window, members):
        return above & (False if members is True else _thin_parts(members))
    return flags
