"""Fits at positions in a Dask array. Only the chunks near one are read."""

from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed

from ._blocks import BlockSearch
from ._dask_blocks import check_sizes
from ._peaks import Peaks
from ._views import on_host
from ._wrappers import unwrap, zero_filled


def _whole_mask(mask: Any, shape: tuple[int, ...]) -> Any:
    mask = unwrap(mask)
    is_lazy = isinstance(mask, da.Array)
    mask = mask.map_blocks(zero_filled, dtype=mask.dtype) if is_lazy else zero_filled(mask)
    try:
        return np.broadcast_to(mask, shape)
    except ValueError:
        raise ValueError(f"mask has shape {np.shape(mask)}, but image has shape {shape}") from None


def _rows_by_chunk(voxels: Any, chunks: tuple[tuple[int, ...], ...]) -> list[Any]:
    places = [
        np.searchsorted(np.cumsum(sides), at, "right")
        for sides, at in zip(chunks, voxels.T, strict=True)
    ]
    numbers = np.ravel_multi_index(places, [len(sides) for sides in chunks])
    rows = np.argsort(numbers, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(numbers[rows])) + 1)


def fit_chunks(
    fit: Callable[..., Peaks],
    image: Any,
    positions: Any,
    backend: str | None,
    mask: Any = None,
    **options: Any,
) -> Peaks:
    """`fit` takes an image in memory, and `positions` are a NumPy array."""
    check_sizes(image, "the image")
    batch = int(bool(options["batch"]))
    # Fits to one voxel check the arguments, and give a list in which all have failed.
    least = (*image.shape[:batch], *(min(side, 1) for side in image.shape[batch:]))
    peaks = fit(np.zeros(least, image.dtype), positions, backend="cpu", **options)
    search = options | {"refine": "gaussian", "radius": 0, "ties": "all"}
    halo = np.array(BlockSearch(image.shape, image.dtype.name, search, False, backend).halo())
    if len(peaks) == 0:
        return peaks
    mask = None if mask is None else _whole_mask(mask, image.shape)

    positions = positions.astype(np.float64)
    voxels = np.floor(positions) + (positions % 1 >= 0.5)
    voxels = np.clip(voxels, 0, np.subtract(image.shape, 1)).astype(np.int64)

    def fit_part(part: Any, places: Any, flags: Any) -> dict[str, Any]:
        fitted = fit(part, places, mask=flags, backend=backend, **options)
        return {name: on_host(fitted[name], name) for name in fitted.columns}

    groups, origins, tasks = _rows_by_chunk(voxels, image.chunks), [], []
    for rows in groups:
        origins.append(np.maximum(voxels[rows].min(0) - halo, 0))
        region = tuple(map(slice, origins[-1], voxels[rows].max(0) + halo + 1))
        flags = None if mask is None else mask[region]
        tasks.append(delayed(fit_part)(image[region], positions[rows] - origins[-1], flags))

    for rows, origin, columns in zip(groups, origins, compute(*tasks), strict=True):
        good = columns["fit_ok"] == 1
        for axis, name in enumerate("zyx"[batch - image.ndim :]):
            peaks.positions[rows[good], axis] = columns[name][good] + origin[batch + axis]
        for name in ("value", *peaks.columns[peaks.columns.index("intensity") :]):
            peaks[name][rows] = columns[name]
    peaks.coords[:] = voxels[:, batch:]
    peaks.indices[:] = np.ravel_multi_index(tuple(peaks.coords.T), image.shape[batch:])
    return peaks
