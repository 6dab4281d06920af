"""Many values of `snr`, from one search."""

import ctypes
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _abi
from ._abi import library
from ._context import call
from ._file import is_path, open
from ._find import find_peaks
from ._lists import PeakList, spare_lists
from ._options import find_options, real
from ._peaks import Peaks

# The steps that need the whole list are left out of the search, and done for each level.
_DEFERRED = ("min_distance", "top_per_label", "top")
_OF_SELECTING = (*_DEFERRED, "spacing", "norm", "order", "batch", "overlap")


class Sweep:
    """How many peaks each value of `snr` leaves, with the candidates that give any of the lists.

    Attributes:
        snr: The levels: a NumPy array of float64.
        counts: The peaks that `find_peaks` finds at each, in all items: a NumPy array of int64.
    """

    __module__ = "voxpeak"

    def __init__(
        self, peaks: Callable[[float], Peaks], levels: list[float], to_the_last: bool
    ) -> None:
        self._peaks, counts = peaks, []
        for level in levels:
            counts.append(len(peaks(level)))
            if counts[-1] == 0 and not to_the_last:
                break
        self.snr, self.counts = np.array(levels[: len(counts)]), np.array(counts, np.int64)

    def peaks(self, snr: float) -> Peaks:
        """What `find_peaks` gives at any `snr` from the lowest level up."""
        return self._peaks(real(snr, "snr"))

    def __reduce__(self) -> Any:
        raise TypeError("a Sweep cannot be pickled: keep its snr and counts, or its peaks()")

    def __repr__(self) -> str:
        rows = (f"{snr:8g}{count:12}" for snr, count in zip(self.snr, self.counts, strict=True))
        return "\n".join(["<voxpeak.Sweep>", f"{'snr':>8}{'peaks':>12}", *rows])


def _select(candidates: PeakList, given: dict[str, Any], image_axes: int) -> PeakList:
    selected, options = PeakList(), find_options(given, image_axes)
    call("cpu", library.vxp_select_peaks, candidates.handle, options, selected.handle)
    selected.note_filled()
    return selected


def _peaks_from(image: Any, lowest: float, options: dict[str, Any]) -> Callable[[float], Peaks]:
    """Searches, and returns what gives the peaks of that level or a higher one."""
    searched = {name: value for name, value in options.items() if name not in _DEFERRED}
    at_lowest: dict[str, Any] = {"snr": lowest, "order": "index"}
    if options.get("max_sigma") is not None:
        at_lowest["overlap"] = 1
    spare_lists.clear()  # a result does not keep a list that has far too much room
    found = find_peaks(image, **searched | at_lowest)
    if not hasattr(found, "_list") or not library.vxp_peaks_are_selectable(found._list.handle):
        others = {name: value for name, value in options.items() if name != "snr"}
        return lambda snr: find_peaks(image, snr=snr, **others)
    home, axes = found._home, found._axes + found._batch
    given = {name: options[name] for name in _OF_SELECTING if name in options}
    # A GPU's candidates cross to the host once, and not for each level.
    kept = _select(found._list, at_lowest, axes)
    batch, of_the_image = {"batch": found._batch}, found._of_the_image()  # a file's frames are one

    def peaks_at(snr: float) -> Peaks:
        peaks = Peaks(
            _select(kept, given | batch | {"snr": snr}, axes), home, axes, options | batch
        )
        vars(peaks).update(of_the_image)
        return peaks

    return peaks_at


def round_levels(image: Any, lowest: Any) -> list[float]:
    voxels = math.prod(np.shape(image))
    levels = (ctypes.c_double * _abi.SWEEP_LEVELS)()
    first = _abi.UNSET if lowest is None else real(lowest, "snr")
    # The search refuses a Dask array whose size is NaN.
    call("cpu", library.vxp_sweep_levels, 0 if math.isnan(voxels) else voxels, first, levels)
    return list(levels)


def sweep(image: Any, levels: Iterable[float] | None = None, **options: Any) -> Sweep:
    """Counts the peaks at many values of `snr`, for about the price of one search.

    Args:
        image: As for `find_peaks`.
        levels: The values of `snr`. By default they are round numbers, up to the first that leaves
            no peak. Those start at the option `snr`, or else at 0, or higher if the image is so
            large that its noise would fill the memory with candidates.
        **options: Those of `find_peaks`.
    """
    if is_path(image):
        image = open(image)
    if levels is None:
        numbers = round_levels(image, options.get("snr"))
    elif options.get("snr") is not None:
        raise TypeError("sweep() takes levels, or snr for the lowest of them, but not both")
    else:
        numbers = [real(level, "a level") for level in levels]
    if not numbers:
        raise ValueError("levels is empty")
    return Sweep(_peaks_from(image, min(numbers), options), numbers, to_the_last=levels is not None)
