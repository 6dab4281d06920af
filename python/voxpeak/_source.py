"""What a list's file says of the image that was searched. It is plain data, so that it pickles."""

import ctypes
import os
from typing import Any

import numpy as np

from . import _io_abi
from ._io_abi import io

# The members of a vxp_list_source, with the first `frame` searched and the paths that were `read`.
Source = dict[str, Any]

PEAK = np.dtype(
    [("item", "i8"), ("index", "i8"), ("voxel", "i8", 3), ("position", "f8", 3), ("value", "f8")]
)


def _plain(value: Any) -> Any:
    if isinstance(value, ctypes.Structure):
        return tuple(_plain(getattr(value, field[0])) for field in value._fields_)
    return tuple(map(_plain, value)) if isinstance(value, ctypes.Array) else value


def source_of_file(
    info: _io_abi.FileInfo, path: str, read: list[str], frame: int, channel: int, slices: bool
) -> Source:
    names = ("axes", "frames", "channels", "shape", "spacing", "world", "is_y_inverted")
    source = {name: _plain(getattr(info, name)) for name in names}
    source |= {"path": os.fsencode(path), "channel": channel, "slices": slices}
    return source | {"frame": frame, "read": read}


def source_of_array(
    shape: tuple[int, ...], spacing: tuple[float, ...] | None, batch: bool
) -> Source:
    """`shape` is that of one item. A line is an image of one row, as it is to the command."""
    steps = (0.0, 0.0, 0.0) if spacing is None else (0.0, spacing[0], *spacing)[-3:]
    source = {"axes": b"TZYX", "frames": 1 + batch, "channels": 1, "spacing": steps}
    return source | {"shape": (1, 1, *shape)[-3:], "frame": 0, "read": []}


def c_source(source: Source) -> _io_abi.ListSource:
    members = {name: value for name, value in source.items() if name not in ("frame", "read")}
    return _io_abi.ListSource(ctypes.sizeof(_io_abi.ListSource), **members)


def records_of(items: Any, positions: Any, values: Any) -> Any:
    """As many members of vxp_peak as a list's file needs."""
    records = np.zeros(len(items), PEAK)
    records["item"], records["value"] = items, values
    records["position"][:, 3 - positions.shape[1] :] = positions
    return records


def derived_column(source: Source, name: str, records: Any) -> Any:
    """The values of a column that follows from the positions, or None if there is no such."""
    values = np.empty(len(records))
    rows = (records.ctypes.data, len(records), values.ctypes.data)
    return None if io().vxp_list_column(c_source(source), name.encode(), *rows) else values


def has_column(source: Source, name: str) -> bool:
    return derived_column(source, name, np.zeros(0, PEAK)) is not None
