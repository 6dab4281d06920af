"""Image files, as arrays that are read where they are sliced."""

import contextlib
import ctypes
import itertools
import math
import os
import uuid
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _abi, _io_abi
from ._io_abi import check, io
from ._maps import Form
from ._options import integer
from ._slicing import split_key
from ._source import Source, source_of_file
from ._views import widened

Path = str | bytes | os.PathLike[Any]

_LETTERS = "TCZYX"
_PIECE_VOXELS = 2**22  # that are read at once to pick some of them


def is_path(value: Any) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def c_text(text: Path | None, name: str) -> bytes | None:
    if text is None:
        return None
    if not is_path(text):
        raise TypeError(f"{name} is {text!r}, but must be a string")
    if b"\0" in os.fsencode(text):  # C would see only what comes before it
        raise ValueError(f"{name} {text!r} has a null character")
    return os.fsencode(text)


def _count(value: Any, name: str) -> int:
    if integer(value, name) < 0:
        raise ValueError(f"{name} is {value}, but counts from 0")
    return integer(value, name)


class Handle:
    """Owns a vxp_file. Whoever reads it holds it, so another thread cannot close it meanwhile."""

    def __init__(self, path: str, options: dict[str, Any], image: "Handle | None" = None) -> None:
        self.pointer = ctypes.POINTER(_io_abi.FileInfo)()
        self._close, self.process = io().vxp_file_close, os.getpid()
        series, shape, dtype = options["series"], options["shape"], options["dtype"]
        given = _io_abi.OpenOptions(
            ctypes.sizeof(_io_abi.OpenOptions),
            level=_count(options["level"], "level"),
            series=-1 if series is None else _count(series, "series"),
            dataset=c_text(options["dataset"], "dataset"),
            axes=c_text(options["axes"], "axes"),
            image=image.pointer if image else None,
        )
        if (shape is None) != (dtype is None):
            raise TypeError("a raw file needs both shape and dtype")
        if shape is not None:
            sides, dtype = tuple(integer(side, "shape") for side in shape), np.dtype(dtype)
            given.raw = _abi.ArrayPointer(Form(sides, dtype.name).view("a raw file"))
            given.is_big_endian = dtype.str[0] == ">"
        encoded = c_text(path, "the path")
        with contextlib.suppress(NotADirectoryError):  # a dataset's name may follow a file's
            os.stat(path)  # for Python's own exceptions
        check(io().vxp_file_open(encoded, given, self.pointer))
        self.info = self.pointer.contents

    def __del__(self) -> None:
        # A child shares the parent's places in files, which closing a stream may move.
        if self.pointer and self.process == os.getpid():
            self._close(self.pointer)

    def lengths(self) -> tuple[int, ...]:
        info = self.info
        return (info.frames, info.channels, info.shape.z, info.shape.y, info.shape.x)

    def type_name(self) -> str:
        name: bytes = _abi.library.vxp_type_name(self.info.type)
        return name.decode()

    def read(self, frame: int, channel: int, origin: Sequence[int], box: Any) -> None:
        region = _io_abi.Region(frame, channel, tuple(origin), box.shape)
        check(io().vxp_file_read(self.pointer, region, box.ctypes.data))

    def pick(self, frame: int, channel: int, places: Sequence[Any], picked: Any) -> None:
        """Fills `picked` with the voxels at rising places along z, y and x."""
        if all(along[-1] - along[0] + 1 == len(along) for along in places):
            self.read(frame, channel, [along[0] for along in places], picked)
            return
        planes, rows, columns = map(np.asarray, places)
        width = columns[-1] - columns[0] + 1
        bands = (rows - rows[0]) // max(_PIECE_VOXELS // width, 1)
        edges = [*np.unique(bands, return_index=True)[1], len(rows)]
        for (number, z), (first, end) in itertools.product(
            enumerate(planes), itertools.pairwise(edges)
        ):
            band = np.empty((1, rows[end - 1] - rows[first] + 1, width), picked.dtype)
            self.read(frame, channel, (z, rows[first], columns[0]), band)
            picked[number, first:end] = band[0][
                np.ix_(rows[first:end] - rows[first], columns - columns[0])
            ]


class File:
    """An image that `voxpeak.open` has opened. Slicing it, as in NumPy, reads just that part.

    It can be pickled, and then opens its file again, by the same absolute path, when it is read.

    Attributes:
        path: The path, as it was given.
        format: The name of the format, for people to read.
        axes: A letter of "TCZYX" for each axis, in that order. Only Y and X may have a length of 1.
        shape: The length of each axis.
        dtype: The NumPy type of the voxels.
        spacing: A voxel's size in micrometres, along Z, Y and X or along Y and X. It is None if it
            is unknown, and NaN for Z if only that is.
        chunks: The shape of the least part that reads well, or None.
        levels: How many levels of a pyramid the file has.
        series: How many images or stage positions it has.
    """

    __module__ = "voxpeak"

    def __init__(
        self, path: Path, options: dict[str, Any], image: "File | None" = None, **chosen: int | None
    ) -> None:
        self.path = os.fsdecode(path)
        is_absolute = os.path.isabs(self.path) or not self.path
        self._whole_path = self.path if is_absolute else os.path.join(os.getcwd(), self.path)
        self._options, self._image, self._token = options, image, uuid.uuid4().hex
        self._handle: Handle | None = None
        handle = self._handle = self._open()
        info = handle.info
        for line in info.warnings[: info.warning_count]:
            warnings.warn(_io_abi.in_our_words(line), stacklevel=3)
        self._lengths, self._type = handle.lengths(), handle.type_name()
        self._places = {"T": self._place("frame", chosen.get("frame"), info.frames)}
        self._places["C"] = self._place("channel", chosen.get("channel"), info.channels)
        self._places["Z"] = self._place("plane", None, info.shape.z)
        self.axes = "".join(axis for axis in _LETTERS if self._places.get(axis) is None)
        self.shape = self._on_own_axes(self._lengths)
        # NumPy has no bfloat16.
        self.dtype = np.dtype("float32" if self._type == "bfloat16" else self._type)
        self.format, self.levels, self.series = info.format.decode(), info.levels, info.series
        steps = (info.spacing.z or math.nan, info.spacing.y, info.spacing.x)
        self.spacing = steps["Z" not in self.axes :] if info.spacing.x else None
        grain = (1, 1, info.grain.z, info.grain.y, info.grain.x)
        self.chunks = self._on_own_axes(grain) if all(grain) else None

    def _place(self, name: str, chosen: int | None, length: int) -> int | None:
        """Where an axis is fixed, if it is."""
        if chosen is None:
            return 0 if length == 1 else None
        if _count(chosen, name) >= length:
            raise ValueError(f"{name} is {chosen}, but {self.path} has {length}, counted from 0")
        return _count(chosen, name)

    def _on_own_axes(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(numbers[_LETTERS.index(axis)] for axis in self.axes)

    def _open(self) -> Handle:
        image = None if self._image is None else self._image._opened()
        return Handle(self._whole_path, self._options, image)

    def _opened(self) -> Handle:
        handle = self._handle
        if handle is None or handle.process != os.getpid():
            handle = self._open()
            if (handle.lengths(), handle.type_name()) != (self._lengths, self._type):
                raise OSError(f"{self.path}: the file has changed since it was opened")
            self._handle = handle
        return handle

    def _source(self, channel: int, slices: bool) -> Source:
        handle = self._opened()
        frame = self._places["T"] or 0
        return source_of_file(handle.info, self.path, [self._whole_path], frame, channel, slices)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        wanted, rest = split_key(key, self.shape)
        on_axes = dict(zip(self.axes, wanted, strict=True))
        all_places: list[Any] = [
            on_axes[axis] if axis in on_axes else [self._places[axis]] for axis in _LETTERS
        ]
        frames, channels, *places = all_places
        is_halved = self._type == "bfloat16"
        picked = np.empty(tuple(map(len, all_places)), np.uint16 if is_halved else self.dtype)
        for t, c in np.ndindex(picked.shape[:2]) if picked.size else ():
            self._opened().pick(frames[t], channels[c], places, picked[t, c])
        if is_halved:
            picked = widened(picked)
        return picked.reshape(tuple(map(len, wanted)))[rest]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a file cannot become an array without being read")
        return np.asarray(self[...], dtype)

    def close(self) -> None:
        """Lets go of the file and of the chunks that are kept. A later read opens it again."""
        self._handle = None

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": None}

    def __dask_tokenize__(self) -> str:
        return self._token

    def __repr__(self) -> str:
        return (
            f"<voxpeak.File {self.path!r}: {self.format}, {self.axes} {self.shape}, {self.dtype}>"
        )


def open(
    path: Path,
    *,
    channel: int | None = None,
    frame: int | None = None,
    level: int = 0,
    series: int | None = None,
    dataset: str | None = None,
    axes: str | None = None,
    shape: Sequence[int] | None = None,
    dtype: Any = None,
) -> File:
    """Opens any file, store or folder of planes that the command reads, and reads no voxel yet.

    Args:
        path: The file or folder. Its format is told from its content.
        channel: Keeps only this channel, counted from 0, and drops the axis C.
        frame: Keeps only this time point, counted from 0.
        level: The level of a pyramid to read, where 0 is the finest.
        series: The image or stage position to read, counted from 0, in a file with several.
        dataset: The name of the array to read, in an HDF5 file or a Zarr group with several.
        axes: Says what the stored axes are, such as `"TYX"` or `"TZ5C2YX"`, in place of what the
            file says.
        shape: The shape of a raw file, as z, y, x or as y, x.
        dtype: The type of a raw file, such as `"uint16"`. For big-endian data, write `">f4"` in
            Python and `float32be` for the command.
    """
    options = {"level": level, "series": series, "dataset": dataset, "axes": axes}
    return File(path, options | {"shape": shape, "dtype": dtype}, frame=frame, channel=channel)


def open_map(path: Path, image: File) -> File:
    """Opens a mask or map, which takes after its image where its file leaves that open."""
    options = dict.fromkeys(("series", "dataset", "axes", "shape", "dtype"))
    return File(path, {"level": 0, **options}, image)
