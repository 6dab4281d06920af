"""The steps of the library's search in blocks, which may run in different processes."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _abi
from ._abi import library
from ._context import call
from ._homes import NUMPY
from ._lists import PeakList
from ._maps import Form, map_view
from ._options import find_options
from ._peaks import Peaks
from ._views import View, flags_of, view_of


def _borrow(data: bytes) -> _abi.Bytes:
    return _abi.Bytes(ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), len(data))


@dataclass(frozen=True)
class BlockSearch:
    """All that a step needs to know of the whole search. It is small, and pickles."""

    shape: tuple[int, ...]
    dtype: str
    options: dict[str, Any]  # those of find_peaks, less the mask and the back end; maps as Forms
    masked: bool
    backend: str | None

    def _whole(self, dtype: str) -> View:
        return Form(self.shape, dtype).view("image")

    def _call(
        self, backend: str | None, function: Callable[..., int], *arguments: Any, threads: int = 0
    ) -> None:
        options = find_options(self.options, len(self.shape))
        if self.masked:
            options.mask = _abi.ArrayPointer(self._whole("uint8"))
        call(backend, function, self._whole(self.dtype), options, *arguments, threads=threads)

    def _call_for_bytes(
        self, backend: str | None, function: Callable[..., int], *arguments: Any, threads: int = 0
    ) -> bytes:
        made = _abi.Bytes()
        try:
            self._call(backend, function, *arguments, made, threads=threads)
            # ctypes.string_at stops at 2 GiB.
            return bytes((ctypes.c_char * made.size).from_address(made.data or 0))
        finally:
            library.vxp_bytes_release(made)

    def halo(self) -> list[int]:
        plan = _abi.BlockPlan()
        self._call("cpu", library.vxp_blocks_plan, plan)
        return list(plan.halo[: len(self.shape)])

    def is_settled(self, statistics: bytes) -> bool:
        """Whether the candidates can follow these merged statistics, which are empty at first."""
        is_settled = ctypes.c_int32()
        self._call("cpu", library.vxp_blocks_is_settled, _borrow(statistics), is_settled)
        return bool(is_settled.value)

    def visit(
        self,
        collect: bool,
        statistics: bytes,
        voxels: Any,
        mask: Any,
        maps: Mapping[int, Any],
        origin: Sequence[int],
        core: Sequence[range],
        threads: int,
    ) -> bytes:
        """One block's candidates or, without `collect`, its statistics for the next round."""
        view = view_of(voxels, "a chunk")
        if _abi.TYPES[view.elements.dtype] != _abi.TYPES[self.dtype]:
            raise TypeError(
                f"the image's dtype is {self.dtype}, but a chunk has {view.elements.dtype}: "
                "give Dask the right one where the array is made"
            )
        views = {number: map_view(chunk, number, "a chunk") for number, chunk in maps.items()}
        numbered = [views.get(number, _abi.Array()) for number in range(max(views, default=0) + 1)]
        block = _abi.Block(
            maps=(_abi.Array * len(numbered))(*numbered),
            voxels=view,
            mask=_abi.ArrayPointer(flags_of(mask, "mask")) if self.masked else None,
            origin=tuple(origin),
            core_origin=tuple(side.start for side in core),
            core_shape=tuple(map(len, core)),
        )
        step = library.vxp_blocks_collect if collect else library.vxp_blocks_measure
        return self._call_for_bytes(self.backend, step, _borrow(statistics), block, threads=threads)

    def merge(self, parts: Sequence[bytes]) -> bytes:
        borrowed = (_abi.Bytes * len(parts))(*map(_borrow, parts))
        return self._call_for_bytes("cpu", library.vxp_blocks_merge, borrowed, len(parts))

    def select(self, candidates: bytes) -> Peaks:
        peak_list = PeakList()
        self._call("cpu", library.vxp_blocks_select, _borrow(candidates), peak_list.handle)
        peak_list.note_filled()
        return Peaks(peak_list, NUMPY, len(self.shape), self.options)
