"""What a search returns."""

import copy
import ctypes
import functools
import math
import os
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar, overload

import numpy as np

from ._abi import library
from ._file import Path
from ._homes import Home
from ._io_abi import ListFormat
from ._lists import PeakList, spare_lists
from ._options import per_axis, real
from ._rows import column_of, rows_of, take
from ._save import format_of, save
from ._source import Source, derived_column, records_of, source_of_array
from ._views import as_numpy, from_numpy, on_host, view_of

Value = TypeVar("Value")

_PICKLE_VERSION = 2
_WITH_A_ROW_FOR_EACH_PEAK = ("coords", "positions", "values", "items", "indices")

# The list of each result that lives. weakref.finalize does the same, at five times the cost.
_lent: dict[object, PeakList] = {}


def _take_back(result: object) -> None:
    spare_lists.append(_lent.pop(result))


def _upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """A pickle's state, as today's. Every version that was released must go on opening."""
    version = state.get("version", 1)
    if version > _PICKLE_VERSION:
        raise ValueError(
            f"these peaks were pickled in version {version} of the format, but this release of "
            f"voxpeak reads up to {_PICKLE_VERSION}: upgrade it"
        )
    if version < 2:
        state = state | {"_spacing": None, "_further": {}, "_has_labels": False, "_labels": None}
        noise = state["noise"]
        state["noise_range"] = (noise, noise)
        state["blank"] = noise * math.nan if state["_batch"] else None
    return {name: value for name, value in state.items() if name != "version"}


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

    `peaks["x"]` is one of the `columns`. `peaks[rows]` is a `Peaks` of the rows that a slice,
    indices or a boolean array choose.
    """

    __module__ = "voxpeak"  # pickles name it, and must outlast this file's name

    __iter__ = None  # or Python would go through __getitem__, and make a list of each peak

    # What was searched, as far as that is known.
    _shape: tuple[int, ...] | None = None
    _source: Source | None = None
    _world: tuple[str, ...] = ()

    def __init__(
        self, peak_list: PeakList, home: Home, image_axes: int, given: dict[str, Any]
    ) -> None:
        """`given` has the options of the search."""
        self._list, self._home, self._count = peak_list, home, peak_list.count
        self._batch = bool(given.get("batch"))
        self._axes = image_axes - self._batch
        self._has_labels = given.get("labels") is not None
        spacing = given.get("spacing")
        self._spacing = None if spacing is None else per_axis(spacing, "spacing", self._axes, real)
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
        state = {
            name: value for name, value in vars(self).items() if name not in ("_list", "_home")
        }
        return state | {"version": _PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_upgraded(state))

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
        """The background level that `snr` measured, for each item of a batch; NaN without `snr`."""
        return self._per_item(library.vxp_peaks_median)

    @_Lazy
    def noise(self) -> Any:
        """The noise that `snr` measured, for each item of a batch; NaN without `snr`."""
        return self._per_item(library.vxp_peaks_noise)

    @_Lazy
    def noise_range(self) -> tuple[Any, Any]:
        """The lowest and highest noise. If they differ, `noise` and `threshold` are typical."""
        lowest = self._per_item(library.vxp_peaks_lowest_noise)
        return lowest, self._per_item(library.vxp_peaks_highest_noise)

    @_Lazy
    def blank(self) -> Any:
        """The value that was taken for blank, or None. A batch has an array, with NaN for none."""
        blank = self._per_item(library.vxp_peaks_blank)
        return None if not self._batch and math.isnan(blank) else blank

    @_Lazy
    def backend(self) -> str:
        """The back end that made the list: "cpu" or "cuda:N"."""
        name: bytes = library.vxp_peaks_backend(self._list.handle)
        return name.decode()

    @_Lazy
    def _further(self) -> dict[str, Any]:
        """The library's columns, by name, less those that `positions` and `values` hold."""
        return self._list.columns(self._home, but={*self._axis_names(), "value"})

    @_Lazy
    def _labels(self) -> Any:
        """Each label that occurs in each item, with or without a peak; None if none were given."""
        return self._list.labels() if self._has_labels else None

    def _axis_names(self) -> str:
        return "zyx"[-self._axes :]

    def _along(self, axis: int) -> Any:
        return column_of(self.positions, axis)

    def _in_micrometres(self, axis: int, step: float) -> Any:
        voxels = view_of(self._along(axis), "a column")
        return from_numpy(voxels.home, as_numpy(voxels) * step)

    def _records(self) -> Any:
        return records_of(*map(on_host, (self.items, self.positions, self.values)))

    def _described(self) -> Source:
        if self._source is not None:
            return self._source
        shape = (2,) * self._axes if self._shape is None else self._shape[self._batch :]
        return source_of_array(shape, self._spacing, self._batch)

    def _in_the_world(self, name: str) -> Any:
        return derived_column(self._described(), name, self._records())

    def _readers(self, derived: bool = True) -> dict[str, Callable[[], Any]]:
        """What gives each column. `derived` adds those that only restate others."""
        axes = list(enumerate(self._axis_names()))
        readers: dict[str, Callable[[], Any]] = {"item": lambda: self.items} if self._batch else {}
        readers |= {name: functools.partial(self._along, axis) for axis, name in axes}
        readers["value"] = lambda: self.values
        if derived and self._batch:
            readers["frame"] = readers["item"]
        if derived and self._spacing is not None:
            for (axis, name), step in zip(axes, self._spacing, strict=True):
                readers[f"{name}_um"] = functools.partial(self._in_micrometres, axis, step)
        readers |= {name: functools.partial(self._further.get, name) for name in self._further}
        if derived:
            readers |= {name: functools.partial(self._in_the_world, name) for name in self._world}
        return readers

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that `peaks[name]` takes, and that `to_pandas()` has."""
        return tuple(self._readers())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """One object, as in an array of results. NumPy would take it for a sequence."""
        box = np.empty((), object)
        box.fill(self)
        return box

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: object) -> "Peaks": ...

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, str):
            readers = self._readers()
            if key not in readers:
                raise KeyError(f"there is no column {key!r}, only {', '.join(readers)}")
            return readers[key]()
        rows, chosen = rows_of(key, len(self)), copy.copy(self)
        chosen._count = len(rows)
        arrays = vars(chosen)
        arrays |= {name: take(arrays[name], rows) for name in _WITH_A_ROW_FOR_EACH_PEAK}
        arrays["_further"] = {name: take(array, rows) for name, array in self._further.items()}
        return chosen

    def counts(self) -> dict[str, Any]:
        """How many of these peaks each label has, those with none included.

        It is a table, as `pandas.DataFrame` takes it: NumPy arrays under "label" and "count" and,
        for a batch, "item". Rows are by rising item, and then by rising label.
        """
        if self._labels is None:
            raise ValueError("counts() needs a search with labels")
        own = on_host(self["label"])
        items, labels = self._labels[:, 0].astype(np.int64), self._labels[:, 1].astype(own.dtype)
        # Ranks, since labels may be too large to make one number with their item.
        distinct, ranks = np.unique(labels, return_inverse=True)
        keys = on_host(self.items) * len(distinct) + np.searchsorted(distinct, own)
        rows = np.searchsorted(items * len(distinct) + ranks, keys)
        table = {"label": labels, "count": np.bincount(rows, minlength=len(labels))}
        return {"item": items} | table if self._batch else table

    def to_pandas(self) -> Any:
        """A DataFrame of all the `columns`."""
        import pandas

        return pandas.DataFrame({name: on_host(read()) for name, read in self._readers().items()})

    def save(
        self, path: Path, *, format: ListFormat | None = None, name: str | None = None
    ) -> None:
        """Writes the file that the command would for these peaks, whole or not at all.

        Args:
            path: The file to write. Its extension gives the format: .csv, .tsv, .npy or .star.
            format: One of those, or "napari", in place of what the extension says.
            name: The name of the tomogram or micrograph in a STAR file. By default it comes from
                the file that was searched.
        """
        kind = format_of(os.fsdecode(path), format)
        is_centred = kind == "star" and self._axes == 3 and self._spacing is not None
        if is_centred and self._source is None and self._shape is None:
            raise ValueError("a STAR file needs the volume's shape, which these peaks do not know")
        further = {column: on_host(array) for column, array in self._further.items()}
        save(path, kind, name, self._described(), self._records(), further)

    def _of_the_image(self) -> dict[str, Any]:
        """The members that other peaks of the same image share."""
        return {name: getattr(self, name) for name in ("_shape", "_source", "_spacing", "_world")}

    def __repr__(self) -> str:
        shown = 5
        detail = f"{len(self.threshold)} items" if self._batch else f"threshold {self.threshold:g}"
        lines = [f"<voxpeak.Peaks: {len(self):,} on {self.backend}, {detail}>"]
        if len(self) > 0:
            first, readers = rows_of(slice(shown), len(self)), self._readers(derived=False)
            table = {name: on_host(take(read(), first)) for name, read in readers.items()}
            rows = zip(*table.values(), strict=True)
            lines.append("".join(f"{name:>14}" for name in table))
            lines += ["".join(f"{number:14.7g}" for number in row) for row in rows]
        if len(self) > shown:
            lines.append(f"{'...':>14}")
        return "\n".join(lines)
