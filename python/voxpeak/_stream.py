"""The search of a file, which the C library reads in blocks.

It runs on a thread of its own. Python raises KeyboardInterrupt only on the main one, where it would
be lost in a function that C has called. So the caller's thread just waits, and shows the progress.
"""

import concurrent.futures
import ctypes
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _abi, _io_abi
from ._abi import library
from ._context import Context, error_of
from ._file import File, Handle, is_path, open_map
from ._homes import NUMPY
from ._io_abi import check, io
from ._lists import PeakList
from ._maps import Form, broadcasts, with_maps_replaced
from ._options import find_options, integer, per_axis, real
from ._peaks import Peaks
from ._progress import Bar, bar_for
from ._source import has_column

Progress = bool | Callable[[float], object] | None

_MASK = -1  # among the numbers of maps
_MAPS_TO_AN_IMAGE = 4  # in the memory for decoded chunks
_SECONDS_BETWEEN_DRAWINGS = 0.2


def _bytes_of(memory: int | str | None) -> int:
    if memory is None:
        return 0
    if not isinstance(memory, str):
        size = integer(memory, "memory")
    elif match := re.fullmatch(r"\s*(\d*\.?\d+)\s*([KMGT])(I?B)?\s*", memory.upper()):
        size = integer(int(float(match[1]) * 1024 ** ("KMGT".index(match[2]) + 1)), "memory")
    else:
        size = 0
    if size < 1:
        raise ValueError(f"memory is {memory!r}, but must be bytes, or a size such as '512M'")
    return size


def _channel_of(image: File, channel: int | None) -> int:
    own = image._places["C"]
    if own is not None and image._lengths[1] > 1 and channel not in (None, own):
        raise ValueError(f"channel is {channel}, but {image.path} was opened for channel {own}")
    chosen = own if channel is None else image._place("channel", channel, image._lengths[1])
    if chosen is None:
        raise ValueError(f"{image.path} has {image._lengths[1]} channels: choose one with channel=")
    return chosen


class _FileMap:
    """A mask or map in a file. It broadcasts as an array does, but its frames meet the image's."""

    def __init__(self, file: Any, number: int, name: str, image: File) -> None:
        self.file = file if isinstance(file, File) else open_map(file, image)
        self.number, self.shape = number, self.file.shape
        if "C" in self.file.axes:
            raise ValueError(f"{name} has several channels: choose one with voxpeak.open")
        self.lacks_planes = self.file.axes == "TYX" and "Z" in image.axes
        if self.lacks_planes and "T" in image.axes:
            self.shape = (self.shape[0], 1, *self.shape[1:])
        elif self.lacks_planes or (self.file.axes[0] == "T" and "T" not in image.axes):
            raise ValueError(f"{name} has frames: choose one with voxpeak.open")
        # Fiji, for one, saves labels as floats.
        self.is_rounded = number == _abi.MAP_LABELS and self.file.dtype.kind == "f"
        self.dtype = "int64" if self.is_rounded else self.file.dtype.name
        self.form = Form(self.shape, "uint8" if number == _MASK else self.dtype)

    def fill(self, origin: Any, block: _abi.Array) -> None:
        """A mask's block has the image's axes, and a map's its own."""
        shape, own = block.shape[: block.axes], len(self.shape)
        sides = zip(origin[: block.axes][-own:], shape[-own:], self.shape, strict=True)
        key = [slice(at, at + count) if side > 1 else slice(1) for at, count, side in sides]
        if self.lacks_planes:
            part = self.file[key[0], None, key[2], key[3]]
        else:
            part = self.file[tuple(key)]
        if self.is_rounded and not np.all(
            (abs(part.astype(float)) < 2**63) & (part == part.round())
        ):
            raise ValueError(f"labels must be integers, but {self.file.path} has other numbers")
        dtype = np.dtype(self.form.dtype)
        memory = (ctypes.c_uint8 * (math.prod(shape) * dtype.itemsize)).from_address(block.data)
        elements = np.ctypeslib.as_array(memory).view(dtype).reshape(shape)
        elements[...] = part != 0 if self.number == _MASK else part


class _Search:
    def __init__(self, image: File, channel: int, given: dict[str, Any]) -> None:
        self.image, self.handle = image, image._opened()
        self.done, self.is_stopped = 0.0, False
        self.raised: list[BaseException] = []
        frame = image._places["T"]
        frame = _io_abi.ALL_FRAMES if frame is None else frame
        self.channel = _io_abi.Channel(self.handle.pointer, frame, channel)
        self.whole, self.reader = _abi.Array(), _abi.Reader(ctypes.sizeof(_abi.Reader))
        check(io().vxp_file_reader(self.channel, self.whole, self.reader))
        self.reader.progress = _abi.ProgressFunction(self._note_progress)
        self.maps: dict[int, _FileMap] = {}
        self.options = find_options(self._with_files_as_forms(given), self.whole.axes)

    def _with_files_as_forms(self, given: dict[str, Any]) -> dict[str, Any]:
        def as_form(array: Any, number: int, name: str) -> Any:
            if not (is_path(array) or isinstance(array, File)):
                return array
            self.maps[number] = _FileMap(array, number, name, self.image)
            self.reader.parallel = 0
            return self.maps[number].form

        if is_path(given.get("threshold")):
            given = given | {"threshold": open_map(given["threshold"], self.image)}
        given = with_maps_replaced(given, as_form)
        self.reader.read_map = _abi.ReadMapFunction(self._read_map)
        if isinstance(mask := as_form(given.get("mask"), _MASK, "mask"), Form):
            whole = tuple(self.whole.shape[: self.whole.axes])
            if not broadcasts(mask.shape, whole):
                raise ValueError(f"mask has shape {mask.shape}, but the image has {whole}")
            self.reader.read_mask = _abi.ReadFunction(self._read_mask)
            del given["mask"]
        return given

    def _note_progress(self, _: object, done: float) -> bool:
        self.done = done
        return self.is_stopped

    def _read_map(self, _: object, number: int, origin: Any, block: Any) -> int:
        try:
            self.maps[number].fill(origin, block.contents)
        except Exception as error:
            self.raised.append(error)
            return 1
        return 0

    def _read_mask(self, user: object, origin: Any, block: Any) -> int:
        return self._read_map(user, _MASK, origin, block)

    def _limit_files(self, threads: int, memory: int) -> None:
        handles: list[tuple[Handle, int]] = [(self.handle, memory)]
        handles += [(it.file._opened(), memory // _MAPS_TO_AN_IMAGE) for it in self.maps.values()]
        for handle, share in handles:
            io().vxp_file_set_limits(handle.pointer, threads, share)

    def run(self, backend: str | None, memory: int) -> PeakList:
        context, peak_list = Context(backend, 0, gets_signals=False), PeakList()
        cancel = _abi.CancelFunction(lambda _: self.is_stopped)
        library.vxp_context_set_cancel(context.handle, cancel, None)
        library.vxp_context_set_memory_limit(context.handle, memory)
        threads = library.vxp_context_threads(context.handle)
        self._limit_files(threads, library.vxp_context_memory_limit(context.handle))
        status = library.vxp_find_peaks_streamed(
            context.handle, self.whole, self.options, self.reader, peak_list.handle
        )
        self._limit_files(0, 0)
        if self.raised:
            raise self.raised[0]
        if status == _abi.ERROR_READ:
            check(status, self.handle.pointer)
        if status:
            raise error_of(status, context.handle)
        peak_list.note_filled()
        return peak_list


def _watched(search: _Search, backend: str | None, memory: int, progress: Progress) -> PeakList:
    show = progress if callable(progress) else bar_for(progress)
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        try:
            if show and progress:  # a bar that was not asked for spares a quick search
                show(0.0)
            result = thread.submit(search.run, backend, memory)
            while not concurrent.futures.wait([result], _SECONDS_BETWEEN_DRAWINGS).done:
                if show:
                    show(search.done)
            peak_list = result.result()
            if callable(progress):
                progress(1.0)
            return peak_list
        finally:
            search.is_stopped = True
            if isinstance(show, Bar):
                show.erase()


def describe(peaks: Peaks, image: File, channel: int, spacing: Any, maps: list[File]) -> None:
    """Gives the peaks their file's name, spacing and place in space."""
    source = image._source(channel, peaks._batch and "T" not in image.axes)
    source["read"] += [each._whole_path for each in maps]
    if spacing is not None:
        steps = per_axis(spacing, "spacing", peaks._axes, real)
        source["spacing"] = (source["spacing"][0], *steps)[-3:]
    peaks._source = source
    peaks._spacing = source["spacing"][-peaks._axes :] if has_column(source, "x_um") else None
    peaks._world = tuple(f"world_{axis}" for axis in "xyz" if has_column(source, f"world_{axis}"))


def search_file(
    image: File,
    channel: int | None = None,
    memory: int | str | None = None,
    progress: Progress = None,
    backend: str | None = None,
    **given: Any,
) -> Peaks:
    slices = bool(given.get("batch")) and "T" not in image.axes
    if slices and "Z" not in image.axes:
        raise ValueError(f"batch needs frames or planes, but {image.path} is one image")
    given["batch"] = slices or "T" in image.axes
    chosen = _channel_of(image, channel)
    search = _Search(image, chosen, given)
    try:
        peak_list = _watched(search, backend, _bytes_of(memory), progress)
    finally:
        del search.reader  # its functions refer to the search, which would keep the files open
    peaks = Peaks(peak_list, NUMPY, search.whole.axes, given)
    maps = [each.file for each in search.maps.values()]
    describe(peaks, image, chosen, given.get("spacing"), maps)
    return peaks
