"""Schedules a search in blocks over the chunks of a Dask array."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from dask.system import CPU_COUNT

from . import _abi
from ._blocks import BlockSearch
from ._dask_blocks import Blocks, check_sizes, file_behind
from ._file import File
from ._find import search
from ._maps import Form, broadcasts, filled, map_view, mask_view, with_maps_replaced
from ._masked import with_holes
from ._peaks import Peaks
from ._stream import describe
from ._views import View, as_numpy, flags_of, view_of
from ._wrappers import unwrap, zero_filled


class _UnexpectedMaskError(Exception):
    """A chunk has masked voxels, though its array does not say that it may."""


@dataclass(frozen=True)
class _Round:
    """One pass over the blocks."""

    search: BlockSearch
    statistics: bytes  # of the round before
    collect: bool
    map_numbers: list[int]  # of the arrays that follow the image and its mask
    block_count: int

    def visit(
        self, origin: Sequence[int], core: Sequence[range], voxels: Any, *others: Any
    ) -> bytes:
        if np.ma.is_masked(voxels):
            raise _UnexpectedMaskError
        # Given enough blocks, the scheduler keeps every core busy by itself.
        threads = 1 if self.block_count >= CPU_COUNT else 0
        mask, *chunks_of_maps = others if self.search.masked else (None, *others)
        maps = dict(zip(self.map_numbers, chunks_of_maps, strict=True))
        return self.search.visit(
            self.collect, self.statistics, voxels, mask, maps, origin, core, threads
        )


def _chunked(view: View, image: Any) -> Any:
    """Like the image, along the axes that they share."""
    array = np.atleast_1d(as_numpy(view))
    if not broadcasts(array.shape, image.shape):
        return da.from_array(array, -1, name=False)  # to be refused
    sides = zip(array.shape, image.chunks[-array.ndim :], strict=True)
    return da.from_array(
        array, tuple((1,) if side == 1 else own for side, own in sides), name=False
    )


def _lazy_mask(mask: Any, image: Any) -> Any:
    mask = unwrap(mask)
    if isinstance(mask, da.Array):
        mask = mask.map_blocks(zero_filled, dtype=mask.dtype)
    else:
        mask = _chunked(mask_view(mask), image)
    if not broadcasts(mask.shape, image.shape):
        raise ValueError(
            f"mask has shape {mask.shape}, which does not broadcast to the image's, {image.shape}"
        )
    return mask


def _lazy_map(array: Any, number: int, name: str, image: Any) -> Any:
    array = unwrap(array)
    if not isinstance(array, da.Array):
        return _chunked(map_view(array, number, name), image)
    check_sizes(array, name)
    meta = da.utils.meta_from_array(array)
    if isinstance(meta, np.ma.MaskedArray):
        array = array.map_blocks(filled, number, meta=filled(meta, number))
    return da.atleast_1d(array)


def search_chunks(
    image: Any, mask: Any = None, backend: str | None = None, **options: Any
) -> Peaks:
    check_sizes(image, "the image")
    if image.size == 0:
        empty = view_of(np.empty(image.shape, image.dtype), "image")
        return search(empty, "cpu", mask=mask, **options)
    if options.get("footprint") is not None:
        options["footprint"] = as_numpy(flags_of(options["footprint"], "footprint"))
    if mask is not None:
        mask = _lazy_mask(mask, image)
    if not isinstance(da.utils.meta_from_array(image), np.ma.MaskedArray):
        # Reductions and delayed readers give masked chunks without saying so.
        with contextlib.suppress(_UnexpectedMaskError):
            return _search(image, mask, backend, options)
    present = ~da.ma.getmaskarray(image)
    mask = present if mask is None else da.logical_and(present, mask)
    bare = np.ma.getdata if options.get("filter") is None else with_holes
    meta = bare(np.empty((0,) * image.ndim, image.dtype))
    return _search(image.map_blocks(bare, meta=meta), mask, backend, options)


def _search(image: Any, mask: Any, backend: str | None, options: dict[str, Any]) -> Peaks:
    maps: dict[int, Any] = {}

    def set_aside(array: Any, number: int, name: str) -> Form:
        lazy = maps[number] = _lazy_map(array, number, name, image)
        return Form(lazy.shape, lazy.dtype.name)

    options = with_maps_replaced(options, set_aside)
    steps = BlockSearch(image.shape, image.dtype.name, options, mask is not None, backend)
    halo = steps.halo()
    file = file_behind(image)
    if options.get("prominence") is not None and options.get("batch"):
        # Each item becomes one chunk, so a chunk that is to keep its size must have fewer.
        image = image.rechunk({0: max(math.prod(image.chunksize) // math.prod(image.shape[1:]), 1)})
    blocks = Blocks(image, halo)

    def run(statistics: bytes, collect: bool, arrays: list[Any], numbers: list[int]) -> bytes:
        one = _Round(steps, statistics, collect, numbers, math.prod(blocks.counts))
        return blocks.run(one.visit, steps.merge, [*arrays, *(maps[at] for at in numbers)])

    measured = arrays = [image] if mask is None else [image, mask]
    numbers = [_abi.MAP_THRESHOLD] if _abi.MAP_THRESHOLD in maps else []
    if numbers and options.get("snr") is None and options.get("relative") is None:
        # Only the map is measured, so the image need not be read for it.
        measured = [da.zeros_like(array) for array in arrays]

    # In one graph, the scheduler would keep every chunk from one round for the next.
    data = b""
    while not steps.is_settled(data):
        data = run(data, False, measured, numbers)
    peaks = steps.select(run(data, True, arrays, list(maps)))
    if file is not None:
        _describe_file(peaks, file, options.get("spacing"), [*arrays[1:], *maps.values()])
    return peaks


def _describe_file(peaks: Peaks, file: File, spacing: Any, maps: list[Any]) -> None:
    """Unless its channels, frames or rows have played another part than in its own search."""
    channel = file._places["C"]
    if channel is not None and (file.ndim > 2 if peaks._batch else "T" not in file.axes):
        files = [each for each in map(file_behind, maps) if each is not None]
        describe(peaks, file, channel, spacing, files)
