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

from ._blocks import BlockSearch
from ._find import search
from ._masked import with_holes
from ._peaks import Peaks
from ._views import as_numpy, flags_of, view_of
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

    def visit(self, voxels: Any, mask: Any = None, block_id: Sequence[int] = ()) -> Any:
        if np.ma.is_masked(voxels):
            raise _UnexpectedMaskError
        core = [range(*edges[at : at + 2]) for edges, at in zip(self.edges, block_id, strict=True)]
        origin = [max(side.start - halo, 0) for side, halo in zip(core, self.halo, strict=True)]
        # Given enough chunks, the scheduler keeps every core busy by itself.
        chunks = math.prod(len(edges) - 1 for edges in self.edges)
        threads = 1 if chunks >= len(os.sched_getaffinity(0)) else 0
        data = self.blocks.visit(self.collect, self.statistics, voxels, mask, origin, core, threads)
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


def _whole_mask(mask: Any, image: Any, batch: bool) -> Any:
    mask = unwrap(mask)
    if isinstance(mask, da.Array):
        mask = mask.map_blocks(zero_filled, dtype=mask.dtype)
    else:
        flags = as_numpy(flags_of(mask, "mask"))
        chunks = image.chunks[-flags.ndim :] if flags.shape == image.shape[-flags.ndim :] else -1
        mask = da.from_array(flags, chunks, name=False)
    if mask.shape not in (image.shape, image.shape[batch:]):
        raise ValueError(f"mask has shape {mask.shape}, but image has shape {image.shape}")
    return da.broadcast_to(mask, image.shape)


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
        mask = _whole_mask(mask, image, bool(options.get("batch")))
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
    blocks = BlockSearch(image.shape, image.dtype.name, options, mask is not None, backend)
    halo, rounds = blocks.plan()

    chunks = tuple(map(_widen, image.chunks, halo))
    halo = [width if len(sides) > 1 else 0 for width, sides in zip(halo, chunks, strict=True)]
    arrays = [image] if mask is None else [image, mask]
    arrays = [da.overlap.overlap(array.rechunk(chunks), tuple(halo), "none") for array in arrays]
    edges = [list(itertools.accumulate(sides, initial=0)) for sides in chunks]

    # In one graph, the scheduler would keep every chunk from one round for the next.
    data = b""
    for number in range(rounds + 1):
        data = _Round(blocks, edges, halo, data, collect=number == rounds).run(arrays)
    return blocks.select(data)
