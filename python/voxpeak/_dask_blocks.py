"""Cuts Dask arrays into blocks with halos, and builds the graph that visits them.

With a halo on every side, a chunk must wait in memory for its neighbours in the next layer, and
Dask's own `overlap` so holds several layers at once. Here a block ends where its chunk does, and
takes two halos from the chunks before it. Its core is moved back by one:

    chunks    |-------- 0 --------|-------- 1 --------|
    block 1                 [  :  .  .  .  .  .  .  :  ]
    its core                   [--------------------)

So a chunk can be searched as soon as it is read, and leaves only copies of its thin *tails*.
On a cluster, a file needs none: each task reads its whole block from it.
"""

import copy
import functools
import itertools
import math
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import concatenate3
from dask.base import get_scheduler
from dask.highlevelgraph import HighLevelGraph

from ._file import File

# A task costs Dask as long as searching a few megabytes, so smaller chunks are joined...
_LEAST_BLOCK_BYTES = 16 << 20
_LEAST_BLOCKS = 64  # ...as long as that leaves enough to share out
_TAIL_BYTES = 256 << 20  # that may wait, for each thread
_LEAST_COLUMN = 4  # in blocks along an axis, since its neighbours' chunks are read again
_MERGED_AT_ONCE = 16

Index = tuple[int, ...]
Visit = Callable[..., bytes]  # of a block's origin and core, and its voxels in each array
Merge = Callable[[Sequence[bytes]], bytes]


def _joined(sides: Sequence[int], least: int) -> tuple[int, ...]:
    joined, rest = [], 0
    for side in sides:
        rest += side
        if rest >= max(least, 1):
            joined.append(rest)
            rest = 0
    return (*joined[:-1], sum(joined[-1:]) + rest)


def _chunks_of_blocks(image: Any, halo: Sequence[int]) -> list[tuple[int, ...]]:
    """Each is as long as its tail. Small ones are joined along their shortest axis."""
    chunks = [_joined(sides, 2 * width) for sides, width in zip(image.chunks, halo, strict=True)]
    while math.prod(map(len, chunks)) > max(_LEAST_BLOCKS, image.nbytes // _LEAST_BLOCK_BYTES):
        cut = [axis for axis, sides in enumerate(chunks) if len(sides) > 1]
        axis = min(cut, key=lambda axis: image.shape[axis] / len(chunks[axis]))
        sides = chunks[axis]
        chunks[axis] = tuple(sum(sides[at : at + 2]) for at in range(0, len(sides), 2))
    return chunks


def _cluster_threads() -> int:
    """0 on a local scheduler."""
    client: Any = getattr(get_scheduler(), "__self__", None)
    return max(sum(client.nthreads().values()), 1) if hasattr(client, "nthreads") else 0


def check_sizes(array: Any, name: str) -> None:
    if math.isnan(array.size):
        raise ValueError(f"the chunks of {name} have unknown sizes: call its compute_chunk_sizes()")


def file_behind(array: Any) -> File | None:
    """Of an array that `da.from_array` made with no options, as its name then shows."""
    key = f"original-{array.name}"
    file = array.dask.layers.get(key, {}).get(key)
    is_plain = isinstance(file, File) and da.from_array(file, array.chunks).name == array.name
    return file if is_plain else None


def _read(file: File, region: tuple[slice, ...]) -> Any:
    # A worker keeps a task after it has run, and would so keep an open file's cache of chunks.
    with copy.copy(file) as own:
        return own[region]


def _tail(region: tuple[slice, ...], chunk: Any) -> Any:
    return chunk[region].copy()  # as a view would keep the whole chunk


def _assemble(shape: Index, pieces: list[Any]) -> Any:
    if len(pieces) == 1:
        return pieces[0]
    for side in reversed(shape[1:]):
        pieces = [pieces[at : at + side] for at in range(0, len(pieces), side)]
    return concatenate3(pieces)


def _after(*_: Any) -> None:
    pass


def _boxed(merge: Merge, parts: Sequence[bytes], _: None) -> Any:
    """The tasks of a Dask array give arrays."""
    return np.array([merge(parts)], object)


class Blocks:
    """The blocks of an image, and of the arrays that broadcast to it."""

    def __init__(self, image: Any, halo: Sequence[int]) -> None:
        self.chunks = _chunks_of_blocks(image, halo)
        self.counts = tuple(map(len, self.chunks))
        self.halo = [width * (count > 1) for width, count in zip(halo, self.counts, strict=True)]
        self.edges = [list(itertools.accumulate(sides, initial=0)) for sides in self.chunks]

    def run(self, visit: Visit, merge: Merge, arrays: Sequence[Any]) -> bytes:
        """One pass: what all blocks give, merged."""
        threads, image = _cluster_threads(), arrays[0]
        files = [
            file_behind(each) if threads and each.shape == image.shape else None for each in arrays
        ]
        sources = [
            self._aligned(each) if file is None else file
            for each, file in zip(arrays, files, strict=True)
        ]
        voxel_bytes = (
            sum(each.nbytes for each in sources if isinstance(each, da.Array)) / image.size
        )
        columns = self._columns(voxel_bytes, _TAIL_BYTES * max(threads, 2))
        parts = [self._run_column(visit, merge, sources, column) for column in columns]
        return parts[0] if len(parts) == 1 else merge(parts)

    def _aligned(self, array: Any) -> Any:
        array = array[(np.newaxis,) * (len(self.chunks) - array.ndim)]
        sides = zip(array.shape, self.chunks, strict=True)
        return array.rechunk(tuple((1,) if side == 1 else own for side, own in sides))

    def _columns(self, voxel_bytes: float, budget: int) -> Iterator[list[Index]]:
        """The blocks in C order, in columns so narrow that a layer of their tails fits."""
        first = next((axis for axis, width in enumerate(self.halo) if width), len(self.halo) - 1)
        sides = [max(own) + 2 * width for own, width in zip(self.chunks, self.halo, strict=True)]
        tail_bytes = voxel_bytes * math.prod(sides) * 2 * self.halo[first] / sides[first]
        layer = list(self.counts[first + 1 :])
        while max(layer, default=0) > _LEAST_COLUMN and math.prod(layer) * tail_bytes > budget:
            layer[layer.index(max(layer))] -= 1
        spans = [
            [own.tolist() for own in np.array_split(np.arange(count), math.ceil(count / most))]
            for count, most in zip(self.counts, (*self.counts[: first + 1], *layer), strict=True)
        ]
        return (list(itertools.product(*part)) for part in itertools.product(*spans))

    def _place(self, index: Index) -> tuple[list[int], list[range]]:
        """A block's origin and core."""
        origin, core = [], []
        for edges, width, at in zip(self.edges, self.halo, index, strict=True):
            start, stop = edges[at : at + 2]
            origin.append(max(start - 2 * width, 0))
            core.append(range(max(start - width, 0), stop - width * (stop < edges[-1])))
        return origin, core

    def _voxels(self, array: Any, index: Index, name: str, graph: dict[Any, Any]) -> Any:
        """The task that gives a block of an array. Those of its tails are added to the graph."""
        if isinstance(array, File):
            stops = [edges[at + 1] for edges, at in zip(self.edges, index, strict=True)]
            return (
                functools.partial(_read, array, tuple(map(slice, self._place(index)[0], stops))),
            )
        index = tuple(at * (side > 1) for at, side in zip(index, array.shape, strict=True))
        steps = [
            (1, 0) if at and width else (0,) for at, width in zip(index, self.halo, strict=True)
        ]
        pieces: list[Any] = []
        for back in itertools.product(*steps):
            piece = (array.name, *(at - step for at, step in zip(index, back, strict=True)))
            if any(back):
                widths = zip(self.halo, back, strict=True)
                region = tuple(slice(-2 * width * step, None) for width, step in widths)
                chunk, piece = piece, (name, *piece[1:], *back)
                graph[piece] = (functools.partial(_tail, region), chunk)
            pieces.append(piece)
        return (functools.partial(_assemble, tuple(map(len, steps))), pieces)

    def _run_column(
        self, visit: Visit, merge: Merge, arrays: Sequence[Any], indices: list[Index]
    ) -> bytes:
        token = uuid.uuid4().hex
        graph: dict[Any, Any] = {}
        keys: list[Any] = []
        # Dask starts on its longest chain of tasks. This one holds no other task up, but makes it
        # read the chunks in their order, so that none waits for its tails.
        turn = None
        for index in indices:
            voxels = [
                self._voxels(array, index, f"voxpeak-tail{number}-{token}", graph)
                for number, array in enumerate(arrays)
            ]
            keys.append((f"voxpeak-block-{token}", *index))
            graph[keys[-1]] = (functools.partial(visit, *self._place(index)), *voxels)
            before, turn = turn, (f"voxpeak-turn-{token}", *index)
            graph[turn] = (_after, before, keys[-1])
        while len(keys) > _MERGED_AT_ONCE:
            groups = [
                keys[at : at + _MERGED_AT_ONCE] for at in range(0, len(keys), _MERGED_AT_ONCE)
            ]
            keys = [(f"voxpeak-merge-{token}", len(groups), at) for at in range(len(groups))]
            graph.update((key, (merge, group)) for key, group in zip(keys, groups, strict=True))
        name = f"voxpeak-result-{token}"
        graph[name, 0] = (functools.partial(_boxed, merge), keys, turn)
        lazy = [array for array in arrays if isinstance(array, da.Array)]
        layers = HighLevelGraph.from_collections(name, graph, dependencies=lazy)
        data: bytes = da.Array(layers, name, ((1,),), meta=np.empty(0, object)).compute()[0]
        return data
