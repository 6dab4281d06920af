"""The C library of files and lists, and the parts of its headers that this package uses."""

import ctypes
import functools
import os
import re
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_uint64, c_void_p
from typing import Any, Literal

from . import _abi
from ._abi import ArrayPointer, Double3, Int3, NamedArray

ALL_FRAMES = -1
ListFormat = Literal["csv", "tsv", "npy", "star", "napari"]  # in the order of its enum

_Triple = c_double * 3


class World(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("unit", c_char_p),
        ("directions", _Triple * 3),
        ("steps", _Triple),
        ("start", _Triple),
        ("origin", _Triple),
    )


class FileInfo(ctypes.Structure):
    _fields_ = (
        ("path", c_char_p),
        ("format", c_char_p),
        ("type", c_int),
        ("is_y_inverted", c_int32),
        ("frames", c_int64),
        ("channels", c_int64),
        ("shape", Int3),
        ("axes", c_char_p),
        ("spacing", Double3),
        ("spacing_source", c_char_p),
        ("world", World),
        ("cell", c_int32 * 12),
        ("level", c_int64),
        ("levels", c_int64),
        ("series", c_int64),
        ("dataset", c_char_p),
        ("grain", Int3),
        ("is_cached", c_int64),
        ("parts", POINTER(c_uint64 * 2)),
        ("part_count", c_int64),
        ("warnings", POINTER(c_char_p)),
        ("warning_count", c_int64),
        ("has_separate_frames", c_int64),
    )


class OpenOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("level", c_int64),
        ("series", c_int64),
        ("dataset", c_char_p),
        ("axes", c_char_p),
        ("raw", ArrayPointer),
        ("is_big_endian", c_int32),
        ("is_footprint", c_int32),
        ("image", POINTER(FileInfo)),
    )


class Region(ctypes.Structure):
    _fields_ = (("frame", c_int64), ("channel", c_int64), ("origin", Int3), ("shape", Int3))


class Channel(ctypes.Structure):
    _fields_ = (("file", POINTER(FileInfo)), ("frame", c_int64), ("channel", c_int64))


class ListSource(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("path", c_char_p),
        ("name", c_char_p),
        ("input", c_int64),
        ("axes", c_char_p),
        ("frames", c_int64),
        ("channels", c_int64),
        ("channel", c_int64),
        ("shape", Int3),
        ("spacing", Double3),
        ("world", World),
        ("slices", c_int32),
        ("is_y_inverted", c_int32),
    )


class ListOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("format", c_int),
        ("has_file_column", c_int32),
        ("has_channel_column", c_int64),
        ("name", c_char_p),
        ("spool_folder", c_char_p),
    )


_file, _source, _list, _status = POINTER(FileInfo), POINTER(ListSource), c_void_p, c_int

_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "vxp_file_open": (_status, c_char_p, POINTER(OpenOptions), POINTER(_file)),
    "vxp_file_close": (None, _file),
    "vxp_file_error": (c_char_p, _file),
    "vxp_file_set_limits": (None, _file, c_int, c_int64),
    "vxp_file_read": (_status, _file, POINTER(Region), c_void_p),
    "vxp_file_reader": (_status, POINTER(Channel), ArrayPointer, POINTER(_abi.Reader)),
    "vxp_list_create": (_status, c_int, POINTER(ListOptions), POINTER(_list)),
    "vxp_list_begin": (_status, _list, _source),
    "vxp_list_warning": (c_char_p, _list),
    "vxp_list_add_rows": (_status, _list, c_int64, c_void_p, c_int64, POINTER(NamedArray), c_int),
    "vxp_list_finish": (_status, _list),
    "vxp_list_destroy": (None, _list),
    "vxp_list_column": (_status, _source, c_char_p, c_void_p, c_int64, c_void_p),
}


@functools.cache
def io() -> ctypes.CDLL:
    """It brings the formats' libraries with it, so it is loaded only when it is needed."""
    return _abi.load("libvoxpeak-io", _PROTOTYPES)


def in_our_words(line: bytes) -> str:
    """The library names options as the command does."""
    options = r"(?<!\S)--(axes|dataset|level|name|series|shape|spacing|type)\b(?![./-]\w)"
    return re.sub(options, lambda match: match[1].replace("type", "dtype"), os.fsdecode(line))


def check(status: int, file: Any = None) -> None:
    if status:
        kind = ValueError if status == _abi.ERROR_ARGUMENT else OSError
        raise kind(in_our_words(io().vxp_file_error(file)))
