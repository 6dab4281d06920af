"""Schedules a search in blocks over the chunks of a Dask array."""

import contextlib
import itertools
import math
import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np

from . import _abi
from ._blocks import BlockSearch
from ._find import search
from ._maps import Form, broadcasts, filled, map_view, mask_view, with_maps_replaced
from ._masked import with_holes
from ._peaks import Peaks
from ._views import View, as_numpy, flags_of, view_of
from ._wrappers import unwrap, zero_filled

_MERGED_AT_ONCE = 16


class _UnexpectedMaskError(Exception):
    """A chunk has masked voxels, though its array does not say that it may."""


def _widen(chunks: Sequence[int], halo: int) -> tuple[int, ...]:
    """Joins chunks until each is as long as the halo, which Dask takes from neighbours alone."""
    joined, rest = [], 0
    for chunk in chunks:
        rest += chunk
        if rest >= max(halo, 1):
            joined.append(rest)
            rest = 0
    return (*joined[:-1], sum(joined[-1:]) + rest)


def _boxed(data: bytes, axes: int) -> Any:
    """Dask's tasks give arrays."""
    box = np.empty((1,) * axes, object)
    box.flat[0] = data
    return box


@dataclass(frozen=True)
class _Round:
    """One pass over the chunks."""

    blocks: BlockSearch
    edges: list[list[int]]  # of the chunks, on each axis
    halo: list[int]
    statistics: bytes  # of the round before
    collect: bool
    map_numbers: list[int]  # of the arrays that follow the image and its mask

    def visit(self, voxels: Any, *others: Any, block_id: Sequence[int] = ()) -> Any:
        if np.ma.is_masked(voxels):
            raise _UnexpectedMaskError
        core = [range(*edges[at : at + 2]) for edges, at in zip(self.edges, block_id, strict=True)]
        origin = [max(side.start - halo, 0) for side, halo in zip(core, self.halo, strict=True)]
        # Given enough chunks, the scheduler keeps every core busy by itself.
        chunks = math.prod(len(edges) - 1 for edges in self.edges)
        threads = 1 if chunks >= len(os.sched_getaffinity(0)) else 0
        mask, *chunks_of_maps = others if self.blocks.masked else (None, *others)
        maps = dict(zip(self.map_numbers, chunks_of_maps, strict=True))
        data = self.blocks.visit(
            self.collect, self.statistics, voxels, mask, maps, origin, core, threads
        )
        return _boxed(data, len(core))

    def merge(self, boxes: Any, axis: Any, keepdims: bool) -> Any:
        return _boxed(self.blocks.merge(list(boxes.flat)), boxes.ndim)

    def run(self, arrays: Sequence[Any]) -> bytes:
        axes, name = len(self.edges), f"voxpeak-{'collect' if self.collect else 'measure'}"
        meta = np.empty((0,) * axes, object)
        # Names of our own spare Dask from hashing the search.
        unique = f"{name}-{uuid.uuid4().hex}"
        boxes = da.map_blocks(self.visit, *arrays, name=unique, chunks=(1,) * axes, meta=meta)
        merged = da.reduction(
            boxes,
            chunk=_unchanged,
            aggregate=self.merge,
            keepdims=True,
            split_every=_MERGED_AT_ONCE,
            name="voxpeak-merge",
            dtype=object,
            meta=meta,
        )
        data: bytes = merged.compute().item()
        return data


def _unchanged(box: Any, axis: Any, keepdims: bool) -> Any:
    return box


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
    if math.isnan(array.size):
        raise ValueError(f"the chunks of {name} have unknown sizes: call its compute_chunk_sizes()")
    meta = da.utils.meta_from_array(array)
    if isinstance(meta, np.ma.MaskedArray):
        array = array.map_blocks(filled, number, meta=filled(meta, number))
    return da.atleast_1d(array)


def _with_halos(array: Any, chunks: Sequence[tuple[int, ...]], halo: Sequence[int]) -> Any:
    """A side of 1 stays one chunk, which Dask hands to every task along that axis."""
    array = array[(np.newaxis,) * (len(chunks) - array.ndim)]
    sides = zip(array.shape, chunks, halo, strict=True)
    own, widths = zip(*[((1,), 0) if side == 1 else rest for side, *rest in sides], strict=True)
    return da.overlap.overlap(array.rechunk(own), widths, "none")


def search_chunks(
    image: Any, mask: Any = None, backend: str | None = None, **options: Any
) -> Peaks:
    if math.isnan(image.size):
        raise ValueError("the image's chunks have unknown sizes: call its compute_chunk_sizes()")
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
    blocks = BlockSearch(image.shape, image.dtype.name, options, mask is not None, backend)
    halo = blocks.halo()

    chunks = tuple(map(_widen, image.chunks, halo))
    if options.get("prominence") is not None and options.get("batch"):
        # Each item becomes one chunk, so a chunk that is to keep its size must have fewer.
        items = max(math.prod(image.chunksize) // math.prod(image.shape[1:]), 1)
        chunks = (da.core.normalize_chunks(items, image.shape[:1])[0], *chunks[1:])
    halo = [width if len(sides) > 1 else 0 for width, sides in zip(halo, chunks, strict=True)]
    arrays = [image] if mask is None else [image, mask]
    arrays = [_with_halos(array, chunks, halo) for array in arrays]
    edges = [list(itertools.accumulate(sides, initial=0)) for sides in chunks]

    lazy_maps = {number: _with_halos(array, chunks, halo) for number, array in maps.items()}
    numbers = [_abi.MAP_THRESHOLD] if _abi.MAP_THRESHOLD in maps else []
    measured = arrays
    if numbers and options.get("snr") is None and options.get("relative") is None:
        # Only the map is measured, so the image need not be read for it.
        measured = [da.zeros_like(array) for array in arrays]
    measured = [*measured, *(lazy_maps[number] for number in numbers)]

    # In one graph, the scheduler would keep every chunk from one round for the next.
    data = b""
    while not blocks.is_settled(data):
        data = _Round(blocks, edges, halo, data, False, numbers).run(measured)
    last = _Round(blocks, edges, halo, data, True, list(maps))
    return blocks.select(last.run([*arrays, *lazy_maps.values()]))
