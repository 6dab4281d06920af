"""Runs a plan in steps that report their progress, and keeps what gives the points of any snr.

A time series goes in runs of frames. Frames are searched apart, so the runs' lists, end to end, are
the list of the whole.
"""

import itertools
import math
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._context import cancelled_when
from .._peaks import Peaks
from .._sweep import round_levels, sweep
from .layers import is_rgb
from .plan import PRESETS, Plan

_LOWEST_SNR = 2.0  # shows the fall of the noise, with few of its peaks to keep
_RUN_VOXELS = 2**24
_WHOLE_VOXELS = 2**28  # past which a filter's response would take over 1 GiB
_DASK_PASSES = 2


class CancelledError(Exception):
    pass


class Progress:
    """Shared by the thread that works and the one that shows it. It pickles, for a Dask cluster."""

    def __init__(self) -> None:
        self.done = 0.0  # from 0 to 1
        self.is_cancelled = False

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError


class Points(NamedTuple):
    snr: float
    data: Any  # in the voxels of the image's layer, with a column for each of its axes
    features: dict[str, Any]
    diameters: Any  # in the layer's units


def _watched(image: Any, progress: Progress, end: float) -> Any:
    """A Dask array whose reads move the progress towards `end`, and stop once it is cancelled."""
    import dask.array as da

    if not isinstance(image, da.Array):
        image = da.from_array(image, name=False)
    step = (end - progress.done) / (_DASK_PASSES * image.npartitions + 1)

    def watch(chunk: Any) -> Any:
        progress.check()
        progress.done = min(progress.done + step, end)
        return chunk

    meta = da.utils.meta_from_array(image)
    return image.map_blocks(watch, name=f"voxpeak-watch-{uuid.uuid4().hex}", meta=meta)


def _first_frames(image: Any) -> list[int]:
    """Of each run. No chunk is split between two."""
    chunks = image.chunks[0] if hasattr(image, "chunks") else [1] * len(image)
    firsts, frame_voxels = [0], math.prod(image.shape[1:])
    for edge in itertools.accumulate(chunks[:-1]):
        if (edge - firsts[-1]) * frame_voxels >= _RUN_VOXELS:
            firsts.append(edge)
    return firsts


def _runs(plan: Plan, progress: Progress) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each run's first frame, and its arguments of find_peaks."""
    arrays = {name: part.array() for name, part in plan.arrays.items()}
    length = len(arrays["image"])
    firsts = _first_frames(arrays["image"]) if "T" in plan.searched else [0]
    for first, end in itertools.pairwise([*firsts, length]):
        progress.check()
        progress.done = first / length
        run = {name: it[first:end] if len(it) > 1 else it for name, it in arrays.items()}
        if (
            any(part.is_stored for part in plan.arrays.values())
            or run["image"].size > _WHOLE_VOXELS
        ):
            run["image"] = _watched(run["image"], progress, end / length)
        yield first, run | plan.options


class Search:
    """Both the constructor and `points` may take long. They fail once `progress` is cancelled.

    Attributes:
        levels, counts: The sweep, summed over the frames.
    """

    def __init__(self, plan: Plan, progress: Progress) -> None:
        self.plan = plan
        self._kept: list[tuple[int, Callable[[float], Peaks]]] = []
        image = plan.arrays["image"].array()
        levels = round_levels(image, max(round_levels(image, None)[0], _LOWEST_SNR))
        counts = np.zeros(len(levels), np.int64)
        with cancelled_when(lambda: progress.is_cancelled):
            for first, arguments in _runs(plan, progress):
                swept = sweep(**arguments, snr=levels[0])
                self._kept.append((first, swept.peaks))
                counts[: len(swept.counts)] += swept.counts
        # Up to the first that leaves no peak, but always as far as the levels that people try.
        shown = max(np.count_nonzero(counts), np.searchsorted(levels, 5 * levels[0])) + 1
        self.levels, self.counts = np.array(levels[:shown]), counts[:shown]

    def _lists(self, snr: float, progress: Progress) -> Iterator[tuple[int, Peaks]]:
        for number, (first, peaks) in enumerate(self._kept):
            progress.check()
            progress.done = number / len(self._kept)
            yield first, peaks(snr)

    def points(self, snr: float, progress: Progress) -> Points:
        with cancelled_when(lambda: progress.is_cancelled):
            tables = [_table(peaks, first) for first, peaks in self._lists(snr, progress)]
        columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        return Points(snr, _places(self.plan, columns), columns, _diameters(self.plan, columns))


def _table(peaks: Peaks, first_frame: int) -> dict[str, Any]:
    table = {name: peaks[name] for name in peaks.columns}
    return table | {name: table[name] + first_frame for name in ("item", "frame") if name in table}


def _places(plan: Plan, columns: dict[str, Any]) -> Any:
    image = plan.arrays["image"]
    places: Any = np.empty((len(columns["x"]), len(plan.axes)))
    for number, (axis, fixed) in enumerate(zip(plan.axes, image.key, strict=True)):
        name = "frame" if axis == "T" else axis.lower()
        places[:, number] = columns[name] if axis in plan.searched else fixed
    return places[:, :-1] if is_rgb(image.layer) else places


def _diameters(plan: Plan, columns: dict[str, Any]) -> Any:
    if "sigma_x" in columns:
        return columns["sigma_x"] * plan.x_step * PRESETS["blobs"].sigmas
    return np.full(len(columns["x"]), float(plan.choices.size))
