"""What a layer holds, what its axes are, and how large its voxels are."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._file import File, open

Layer = Any  # napari's Image or Labels

_BY_NAME = {"time": "T", "frame": "T", "channel": "C", "plane": "Z", "row": "Y", "column": "X"}
_BY_NAME |= {letter.lower(): letter for letter in "TCZYX"}
_USUAL = {2: "YX", 3: "ZYX", 4: "TZYX", 5: "TCZYX"}


def voxels_of(layer: Layer) -> Any:
    """At full resolution."""
    return layer.data[0] if layer.multiscale else layer.data


def shape_of(layer: Layer) -> tuple[int, ...]:
    return tuple(map(int, voxels_of(layer).shape))


def is_rgb(layer: Layer) -> bool:
    """Its array then has one more axis than napari shows."""
    return bool(getattr(layer, "rgb", False))


def file_of(layer: Layer, axes: str | None = None) -> File | None:
    """The file that the layer came from, if it has one that voxpeak reads."""
    try:
        return None if layer.source.path is None else open(layer.source.path, axes=axes)
    except (OSError, ValueError):
        return None


def _axes_in_file(layer: Layer) -> str | None:
    """A file names its axes, but not the order in which another reader gives them."""
    file, shape = file_of(layer), shape_of(layer)[: layer.ndim]
    if file is None:
        return None
    sides = dict(zip(file.axes, file.shape, strict=True))
    # ImageJ's order comes first. A reader may also have made a layer of each channel.
    for letters in ("TZC", "TZ"):
        for leading in itertools.permutations(letter for letter in letters if letter in sides):
            axes = "".join(leading) + "YX"
            if tuple(sides[letter] for letter in axes) == shape:
                return axes
    return None


def guess_axes(layer: Layer) -> str:
    """A letter for each axis of the array: from their labels, the file, or their number."""
    axes = "".join(_BY_NAME.get(str(label).lower(), "?") for label in layer.axis_labels)
    if "?" in axes:
        axes = _axes_in_file(layer) or _USUAL.get(layer.ndim, "")
    return axes + "C" * is_rgb(layer)


def checked_axes(text: str, layer: Layer) -> str:
    axes, count = "".join(text.replace(",", " ").split()).upper(), len(shape_of(layer))
    if len(axes) != count or len(set(axes) & set("TCZYX")) != count or not set("YX") <= set(axes):
        raise ValueError(
            f'The axes are "{text}", but {layer.name} needs {count} different letters of T, C, Z, '
            "Y and X, with Y and X among them."
        )
    if is_rgb(layer) and axes[-1] != "C":
        raise ValueError(f"The last axis of {layer.name} has colours, so it must be C.")
    return axes


def steps_of(layer: Layer) -> list[float]:
    """A voxel's length along each axis that napari shows, in that axis's unit."""
    origin = np.asarray(layer.data_to_world(np.zeros(layer.ndim)))
    return [
        float(np.linalg.norm(layer.data_to_world(step) - origin)) for step in np.eye(layer.ndim)
    ]


def micrometres_in(unit: Any) -> float | None:
    """None if this unit of pint's is not a length, as a pixel is not."""
    return float((1.0 * unit).m_as("um")) if unit.is_compatible_with("um") else None


class Part(NamedTuple):
    """The voxels of a layer that are searched: `array[key]`, with its axes then put in `order`."""

    layer: Layer
    key: tuple[int | slice | None, ...]
    order: tuple[int, ...]

    @classmethod
    def of(cls, layer: Layer, axes: str, searched: str, channel: int) -> "Part":
        """`axes` are the layer's own. It gains a side of 1 for each searched one that it lacks."""
        lacking = [letter for letter in searched if letter not in axes]
        key = [
            slice(None) if letter in searched else channel if side > 1 else 0
            for letter, side in zip(axes, shape_of(layer), strict=True)
        ]
        left = [letter for letter in (*lacking, *axes) if letter in searched]
        return cls(layer, (*[None] * len(lacking), *key), tuple(map(left.index, searched)))

    @classmethod
    def of_map(cls, layer: Layer, sides: dict[str, int], searched: str, channel: int) -> "Part":
        """A mask or labels, for an image with these `sides` by letter."""
        shape, every = shape_of(layer), "".join(sides)
        # napari lines up the last axes. But a segmenter's output has no channels, and may be flat.
        for letters in (every, every.replace("C", ""), searched, searched.replace("Z", "")):
            axes = letters[-len(shape) :]
            if not is_rgb(layer) and _fits(shape, [sides[letter] for letter in axes]):
                return cls.of(layer, axes, searched, channel)
        raise ValueError(
            f"{layer.name} has the shape {shape}, which does not fit the image's, "
            f"{tuple(sides.values())}."
        )

    @property
    def is_stored(self) -> bool:
        """In chunks, as by Zarr or HDF5, which read all that is indexed unless Dask wraps them."""
        return hasattr(voxels_of(self.layer), "chunks")

    def array(self) -> Any:
        """Of NumPy or Dask. Nothing is read or copied."""
        voxels = voxels_of(self.layer)
        if self.is_stored:
            import dask.array as da

            return da.asarray(voxels)[self.key].transpose(self.order)
        return np.asanyarray(voxels)[self.key].transpose(self.order)


def _fits(shape: Sequence[int], sides: Sequence[int]) -> bool:
    return len(shape) == len(sides) and all(
        own in (1, side) for own, side in zip(shape, sides, strict=True)
    )
