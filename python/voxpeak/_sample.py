"""Reading an image at a list of positions."""

from typing import Any, Literal

import numpy as np

from . import _abi
from ._options import PerAxisInt, choice, integer, per_axis, real
from ._views import View, result_of, view_of
from ._wrappers import load, load_positions

Interpolation = Literal["nearest", "linear"]
Edge = Literal["constant", "clamp", "mirror"]


def read_at(
    source: View,
    positions: Any,
    patch: tuple[int, ...] = (),
    interpolation: Interpolation = "nearest",
    edge: Edge = "constant",
    outside: float = 0,
    backend: str | None = None,
) -> Any:
    points = view_of(positions, "positions")
    return result_of(
        source.home,
        (points.shape[0], *patch),
        source.elements.dtype if interpolation == "nearest" else "float32",
        backend,
        _abi.library.vxp_array_extract if patch else _abi.library.vxp_array_sample,
        source,
        choice(edge, "edge", _abi.EDGES),
        real(outside, "outside"),
        points,
        choice(interpolation, "interpolation", _abi.INTERPOLATIONS),
    )


def _read_with_mask(
    image: Any,
    source: View,
    positions: Any,
    patch: tuple[int, ...],
    interpolation: Interpolation,
    edge: Edge,
    outside: float,
    backend: str | None,
) -> Any:
    """A value is masked if a masked voxel has any weight in it."""
    positions = load_positions(positions)
    values = read_at(source, positions, patch, interpolation, edge, outside, backend)
    if not isinstance(image, np.ma.MaskedArray):
        return values
    weights = read_at(
        view_of(image.mask, "mask"), positions, patch, interpolation, edge, 0, backend
    )
    return np.ma.masked_array(values, weights != 0)


def sample(
    image: Any,
    positions: Any,
    *,
    interpolation: Interpolation = "linear",
    edge: Edge = "constant",
    outside: float = 0,
    backend: str | None = None,
) -> Any:
    """The image's value at each position, as an array of shape (n,).

    Args:
        image: 1 to 3 axes. If it has masked voxels, the values that draw on them are masked.
        positions: Of shape (n, axes), in voxels, such as those of `Peaks`.
        interpolation: "linear" gives float32, and "nearest" the image's own type.
        edge: Beyond the image lies a "constant", the nearest voxel ("clamp") or a "mirror" image.
        outside: That constant.
        backend: As for `find_peaks`.
    """
    image = load(image)
    source = view_of(image, "image")
    return _read_with_mask(image, source, positions, (), interpolation, edge, outside, backend)


def extract(
    image: Any,
    positions: Any,
    size: PerAxisInt,
    *,
    interpolation: Interpolation = "nearest",
    edge: Edge = "constant",
    outside: float = 0,
    backend: str | None = None,
) -> Any:
    """A patch round each position, as an array of shape `(n, *size)`.

    A patch's element `size // 2` lies at the position. The other arguments are those of `sample`.
    """
    image = load(image)
    source = view_of(image, "image")
    patch = per_axis(size, "size", source.axes, integer)
    if any(side < 0 for side in patch):
        raise ValueError(f"size is {size}, but cannot be negative")
    return _read_with_mask(image, source, positions, patch, interpolation, edge, outside, backend)
