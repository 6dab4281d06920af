"""The search that returns a list."""

import itertools
import operator
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ._abi import Background, Filter, Noise, Order, Refine, Ties
from ._file import File, is_path, open
from ._homes import module_of
from ._lists import list_peaks
from ._masked import with_holes, with_own_mask
from ._options import PerAxisFloat, PerAxisInt, find_options
from ._peaks import Peaks
from ._stream import Progress, search_file
from ._views import View, view_of
from ._wrappers import unwrap


def find_peaks(
    image: Any,
    *,
    radius: PerAxisInt = 1,
    threshold: Any = None,
    relative: float | None = None,
    snr: float | None = None,
    noise: Noise = "auto",
    minima: bool = False,
    ties: Ties = "merge",
    footprint: Any = None,
    mask: Any = None,
    blank: float | Literal["auto"] | None = "auto",
    border: PerAxisInt = 0,
    labels: Any = None,
    filter: Filter | None = None,
    sigma: PerAxisFloat | None = None,
    max_sigma: float | None = None,
    scales_per_octave: int = 4,
    overlap: float = 0.5,
    spacing: PerAxisFloat | None = None,
    prominence: float | None = None,
    min_distance: float | None = None,
    norm: float = 2,
    top_per_label: int | None = None,
    top: int | None = None,
    refine: Refine | None = None,
    width: PerAxisFloat | None = None,
    fixed_width: bool = False,
    background: Background = "plane",
    gain: float | None = None,
    offset: float = 0,
    read_noise: float = 0,
    sample: Mapping[str, Any] | None = None,
    order: Order = "value",
    batch: bool = False,
    channel: int | None = None,
    memory: int | str | None = None,
    progress: Progress = None,
    backend: str | None = None,
) -> Peaks:
    """Finds the peaks of an image: the voxels that are above a threshold and beat their neighbours.

    For spots, start from `find_peaks(image, filter="dog", sigma=1.5, snr=5, refine="parabola")`.

    An option that is per axis takes one number for all axes, or one for each in the image's order.
    The arrays of `threshold`, `mask`, `labels` and `sample` broadcast to the image, as in NumPy.

    Args:
        image: An array of 1 to 3 axes, from NumPy, CuPy, PyTorch, JAX or Dask, or anything that
            `numpy.asarray` takes. Voxels that are NaN or masked are ignored. It can also be a file,
            as a path or from `voxpeak.open`, which is read in blocks. A file's frames are searched
            as a batch, and its `mask`, `labels` and other maps may be files too.
        radius: A peak must beat all voxels within this many, per axis. Those voxels are its window.
        threshold: A peak must be strictly above this value. It can also be an array with a value
            for each voxel. With no threshold of any kind, a peak must only be above the lowest
            value.
        relative: A peak must be above this share of the way from the lowest value to the highest.
        snr: A peak must stand this many times the noise above the background. It adds the column
            `snr`.
        noise: Says how `snr` measures the noise. `"local"` measures it around each peak, and suits
            spots. `"pixel"` suits objects that fill the image, such as nuclei. `"global"` gives one
            threshold for the whole image. `"auto"` is local with a filter, and global without.
        minima: Finds dark objects in place of bright ones. Peaks must then be below the threshold,
            and `relative` and `snr` count downwards.
        ties: Says what happens where equal voxels share a window. With `"center"`, a flat top gives
            one peak at its middle. `"merge"` does that too, and lets no two equal peaks share a
            window. With `"last"`, `"all"` or `"none"`, the last, all or none of them are peaks.
        footprint: Gives the window any form, in place of `radius`. It is an array with odd sides,
            and the window is where it is not 0.
        mask: The search ignores the voxels where this array is 0.
        blank: Voxels of this value hold no data, and are treated as NaN. With `snr`, `"auto"`
            treats zeros in that way if they are padding.
        border: Drops the peaks in this many outer voxels, per axis.
        labels: An array of integers that numbers regions, such as cells. Each peak gets its
            region's number in the column `label`, and peaks on 0 are dropped.
        filter: Filters the image before the search. `"gaussian"` only smooths it. `"dog"`
            (difference of Gaussians) and `"log"` (Laplacian of Gaussian) also remove the
            background.
        sigma: The standard deviation of the filter, per axis, in the unit of `spacing`. It should
            match that of your spots, and 0 leaves an axis unfiltered.
        max_sigma: Finds blobs of every size from `sigma` up to this along x, with `"dog"` or
            `"log"`. The other axes keep their proportion. It adds the columns `sigma_x` and so on.
        scales_per_octave: With `max_sigma`, the number of scales for each doubling of sigma.
        overlap: With `max_sigma`, the weaker of two blobs is dropped if they share more than this
            part of the smaller.
        spacing: The size of a voxel, per axis. Without it, lengths count voxels. With it, `sigma`,
            `max_sigma`, `width` and `min_distance` are in its unit.
        prominence: Keeps only the peaks from which one must descend at least this far to reach
            higher ground. It adds the column `prominence`.
        min_distance: Drops each peak that is nearer than this to a stronger one that was kept. It
            is in the unit of `spacing`.
        norm: The p-norm in which `min_distance` is measured, from 1 to infinity. 2 is the ordinary
            distance.
        top_per_label: Keeps only this many of the strongest peaks of each label, in each image of a
            batch.
        top: Keeps only this many of the strongest peaks, in each image of a batch.
        refine: Gives sub-pixel positions. `"parabola"` is quick, and `"centroid"` takes the
            weighted mean of the window. `"gaussian"` fits each spot, and adds the columns
            `intensity`, `background`, `width_x`, `error_x` and so on, and `fit_ok`.
        width: The sigma that a Gaussian fit starts from, per axis, in the unit of `spacing`. It
            also sets how large a region is fitted. Without it, the fit uses `sigma`.
        fixed_width: Keeps the widths of a fit at their starting values.
        background: The background under a fitted spot is a `"plane"` that may slope, or is
            `"flat"`.
        gain: The camera's counts for each photon. With it, the fit is Poisson maximum likelihood
            and counts photons. Without it, the fit is least squares.
        offset: The camera's counts in the dark, which the fit's `background` leaves out.
        read_noise: The camera's noise in the dark, in electrons. It needs `gain`.
        sample: Adds a column with another image's value at each peak. It maps up to 16 column names
            to their images.
        order: Sorts the list by `"value"`, strongest first, or by `"index"`, the place in the
            array.
        batch: The first axis counts separate images, such as frames, and each is searched by
            itself.
        channel: The channel of a file to search, counted from 0. It is needed if there are several.
        memory: The most memory that the search of a file may use, in bytes or as `"512M"` or
            `"2G"`. Without it, that is half of what the computer, the container or the job has.
        progress: Whether the search of a file draws a progress bar. Without it, there is one on a
            terminal or in a notebook. It can also be a function, which is told the share that is
            done.
        backend: Where the search runs: `"cpu"`, `"cuda"`, `"cuda:N"`, or `"auto"` for whichever
            should be quicker. Without it, the variable `VOXPEAK_BACKEND` decides, or else `"auto"`.

    Returns:
        A `Peaks`, whose arrays are of the same kind as the image, and on the same device.
    """
    return _search_any(locals())


_DEFAULTS = (object(), *(find_peaks.__kwdefaults__ or {}).values())  # the image has none
_OF_FILES = ("channel", "memory", "progress")  # PyTorch 2.6 cannot compile past a frozenset


def _search_any(arguments: dict[str, Any]) -> Peaks:
    # Converting the options that were left alone would take as long as a small search.
    is_given = map(operator.is_not, arguments.values(), _DEFAULTS)
    given = dict(itertools.compress(arguments.items(), is_given))
    image = given.pop("image")
    if image.__class__ is not np.ndarray and (is_path(image) or isinstance(image, File)):
        return search_file(image if isinstance(image, File) else open(image), **given)
    for name in _OF_FILES:
        if name in given:
            raise TypeError(f"{name} is for a file, but the image is an array")
    image = unwrap(image)
    module = module_of(image.__class__)
    if module == "numpy.ma":
        given["mask"] = with_own_mask(image, given.get("mask"))
        if given.get("filter") is not None:
            image = with_holes(image)
    elif module == "dask.array":
        from ._dask import search_chunks

        peaks = search_chunks(image, **given)
        peaks._shape = image.shape
        return peaks
    return search(view_of(image, "image"), **given)


def search(image: View, backend: str | None = None, **given: Any) -> Peaks:
    options = find_options(given, image.axes)
    peak_list = list_peaks(image, options, backend)
    peaks = Peaks(peak_list, image.home, image.axes, given)
    peaks._shape = image.elements.shape
    return peaks
