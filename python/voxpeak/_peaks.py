"""What a search returns."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from ._abi import library
from ._homes import Home
from ._lists import PeakList, spare_lists
from ._views import as_numpy, from_numpy, view_of

Value = TypeVar("Value")

# The list of each result that lives. weakref.finalize does the same, at five times the cost.
_lent: dict[object, PeakList] = {}


def _take_back(result: object) -> None:
    spare_lists.append(_lent.pop(result))


class _Lazy(Generic[Value]):
    """functools.cached_property, less the lock that all instances share before Python 3.12."""

    def __init__(self, read: Callable[["Peaks"], Value]) -> None:
        self.read, self.__doc__ = read, read.__doc__

    def __get__(self, peaks: "Peaks", owner: type | None = None) -> Value:
        if peaks is None:
            return self
        value: Value = vars(peaks).setdefault(self.read.__name__, self.read(peaks))
        return value


class Peaks:
    """The peaks that `find_peaks` found. Its arrays are of the image's library, and on its device.

    Each array is made when it is first used, since that can take longer than the search.
    """

    __module__ = "voxpeak"  # pickles name it, and must outlast this file's name

    def __init__(self, peak_list: PeakList, home: Home, image_axes: int, batch: bool) -> None:
        self._list, self._home, self._batch = peak_list, home, batch
        self._axes = image_axes - batch
        self._count = peak_list.count
        # A few peaks must not keep hold of the memory of millions.
        if peak_list.room > 4 * self._count + 2**16:
            self._read_all()
            del self._list
        else:
            # With __del__, the collector of a cycle would destroy the list as it was handed on.
            _lent[weakref.ref(self, _take_back)] = peak_list

    def _read_all(self) -> None:
        for name, member in vars(Peaks).items():
            if isinstance(member, _Lazy):
                getattr(self, name)

    def __getstate__(self) -> dict[str, Any]:
        self._read_all()
        return {name: value for name, value in vars(self).items() if name not in ("_list", "_home")}

    def __len__(self) -> int:
        return self._count

    def _per_item(self, read: Callable[[ctypes.c_void_p, int], float]) -> Any:
        handle = self._list.handle
        if not self._batch:
            return read(handle, 0)
        numbers = np.array([read(handle, item) for item in range(library.vxp_peaks_items(handle))])
        return from_numpy(self._home, numbers)

    @_Lazy
    def candidates(self) -> int:
        """How many voxels passed the threshold and their window, before later steps dropped any."""
        count: int = library.vxp_peaks_candidates(self._list.handle)
        return count

    @_Lazy
    def coords(self) -> Any:
        """Each peak's voxel: int64, of shape (n, axes)."""
        return self._list.column(self._home, "voxel", "int64", self._axes)

    @_Lazy
    def positions(self) -> Any:
        """Each peak's position in voxels, refined if that was asked for: float64, (n, axes)."""
        return self._list.column(self._home, "position", "float64", self._axes)

    @_Lazy
    def values(self) -> Any:
        """The image at each peak, or its response if there was a filter: float64, (n,)."""
        return self._list.column(self._home, "value", "float64")

    @_Lazy
    def items(self) -> Any:
        """Each peak's item of the batch, and otherwise 0: int64, (n,)."""
        return self._list.column(self._home, "item", "int64")

    @_Lazy
    def indices(self) -> Any:
        """The place of each peak's voxel in C order, within its item: int64, (n,)."""
        return self._list.column(self._home, "index", "int64")

    @_Lazy
    def threshold(self) -> Any:
        """The threshold that was used: a float or, for a batch, an array with one for each item."""
        return self._per_item(library.vxp_peaks_threshold)

    @_Lazy
    def median(self) -> Any:
        """The median that `snr` drew the threshold from, in the same form; NaN without it."""
        return self._per_item(library.vxp_peaks_median)

    @_Lazy
    def noise(self) -> Any:
        """The noise that `snr` drew the threshold from, in the same form; NaN without it."""
        return self._per_item(library.vxp_peaks_noise)

    @_Lazy
    def backend(self) -> str:
        """The back end that made the list: "cpu" or "cuda:N"."""
        name: bytes = library.vxp_peaks_backend(self._list.handle)
        return name.decode()

    def _table(self, rows: slice) -> dict[str, Any]:
        def on_host(array: Any) -> Any:
            return as_numpy(view_of(array[rows], "a column"))

        table = {"item": on_host(self.items)} if self._batch else {}
        table.update(zip("zyx"[-self._axes :], on_host(self.positions).T, strict=True))
        return table | {"value": on_host(self.values)}

    def to_pandas(self) -> Any:
        """A DataFrame with `item` for a batch, the positions as `z`, `y` and `x`, and `value`."""
        import pandas

        return pandas.DataFrame(self._table(slice(None)))

    def __repr__(self) -> str:
        shown = 5
        detail = f"{len(self.threshold)} items" if self._batch else f"threshold {self.threshold:g}"
        lines = [f"<voxpeak.Peaks: {len(self):,} on {self.backend}, {detail}>"]
        if len(self) > 0:
            table = self._table(slice(shown))
            rows = zip(*table.values(), strict=True)
            lines.append("".join(f"{name:>14}" for name in table))
            lines += ["".join(f"{number:14.7g}" for number in row) for row in rows]
        if len(self) > shown:
            lines.append(f"{'...':>14}")
        return "\n".join(lines)
