"""The C library's peak lists."""

import collections
import ctypes
from typing import Any

import numpy as np

from ._abi import COLUMNS, FindOptions, library
from ._context import call, release_contexts
from ._dlpack import Allocation
from ._homes import Home
from ._views import View, as_numpy, from_numpy, result_of, view_of_elements


class PeakList:
    """Owns a vxp_peaks."""

    _destroy = library.vxp_peaks_destroy

    def __init__(self) -> None:
        self.handle = ctypes.c_void_p()
        self.count = 0
        self.room = 0  # the most peaks that it has held

    def __del__(self) -> None:
        self._destroy(self.handle)

    def note_filled(self) -> None:
        self.count = library.vxp_peaks_count(self.handle)
        if self.count > self.room:
            self.room = self.count

    def column(self, home: Home, name: str, dtype: str, *width: int) -> Any:
        shape, export = (self.count, *width), library.vxp_peaks_export_column
        return result_of(home, shape, dtype, "auto", export, self.handle, 0, COLUMNS.index(name))

    def columns(self, home: Home, but: set[str]) -> dict[str, Any]:
        """Each of the list's named columns, whatever the library has."""
        columns = {}
        for number in range(library.vxp_peaks_columns(self.handle)):
            name = library.vxp_peaks_column_name(self.handle, number)
            if name.decode() not in but:
                kind = library.vxp_peaks_column_type(self.handle, number)
                columns[name.decode()] = self._named(
                    home, name, library.vxp_type_name(kind).decode()
                )
        return columns

    def labels(self) -> Any:
        """The item and the label of each of the library's counts, as uint64 of shape (n, 2)."""
        rows = np.empty((library.vxp_peaks_labels(self.handle), 3), np.uint64)
        call("auto", library.vxp_peaks_count_by_label, self.handle, rows.ctypes.data)
        return rows[:, :2].copy()

    def _named(self, home: Home, name: bytes, dtype: str) -> Any:
        shape, export = (self.count,), (library.vxp_peaks_export_named, self.handle, 0, name)
        if dtype != "bfloat16":
            return result_of(home, shape, dtype, "auto", *export)
        halves = view_of_elements(Allocation(shape, dtype, None).elements(), "a column")
        call("auto", *export, halves)
        return from_numpy(home, as_numpy(halves))  # as float32, which every library has


# The list that was last let go of, for the next search to fill without allocating.
spare_lists: collections.deque[PeakList] = collections.deque(maxlen=1)


def list_peaks(image: View, options: FindOptions, backend: str | None = None) -> PeakList:
    try:
        peak_list = spare_lists.pop()
    except IndexError:
        peak_list = PeakList()
    function = library.vxp_find_peaks_into if peak_list.handle else library.vxp_find_peaks
    call(backend, function, image, options, peak_list.handle)
    peak_list.note_filled()
    return peak_list


def release_memory() -> None:
    """Gives back the host and GPU memory that is kept between calls to make the next one fast."""
    release_contexts()
    spare_lists.clear()
