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
    """Finds the voxels that are above a threshold, and that nothing in their window beats.

    An option that is per axis takes one number for all axes, or one for each in the image's order.
    The arrays of `threshold`, `mask`, `labels` and `sample` broadcast to the image, as in NumPy.

    Args:
        image: 1 to 3 axes, from NumPy, CuPy, PyTorch, JAX or Dask, or anything that
            `numpy.asarray` takes. A voxel that is NaN or masked is never a peak, and never beats
            one. Or a file, as a path or from `voxpeak.open`, which is read in blocks. Its frames
            are a batch, its spacing and its place in space add columns, and its `mask`, `labels`
            and the like may be files too.
        radius: The window reaches this many voxels, per axis.
        threshold: Peaks are strictly above the highest of this and the next two. With none of
            them, they are above the lowest value. It is a number, or an array with one for each
            voxel.
        relative: This share of the way from the lowest value to the highest.
        snr: This many times the noise above the background. It adds the column "snr".
        noise: Where that noise is taken: "local" round each peak, "pixel" likewise but from voxel
            to voxel, for objects that fill the image, or "global". "auto" is local with a filter.
        minima: Finds minima, strictly below the threshold. `relative` then counts from the highest
            value, and `snr` downwards.
        ties: What equal voxels in a window do. With "merge", a plateau is one peak at its middle,
            and no two equal peaks share a window; "center" does only the first. Or the "last" of
            them wins, or "all" or "none" do.
        footprint: A window of any form with odd sides, in place of `radius`.
        mask: Voxels are ignored where this is 0.
        blank: Voxels of this value have no data, and act as NaN. With `snr`, "auto" takes 0 for
            that where it is padding.
        border: Drops the peaks in this many outer voxels, per axis.
        labels: Integers. A peak gets its voxel's in the column "label", and is dropped on 0.
        filter: Searches this filter's response, in place of the image.
        sigma: The filter's width, per axis, in the unit of `spacing`.
        max_sigma: Finds blobs of every size from `sigma` up to this along x, with "dog" or "log".
            The other axes keep their proportion. It adds the columns `sigma_x` and so on.
        scales_per_octave: The number of steps in which that search doubles sigma.
        overlap: Of two blobs that share more than this part of the smaller, the weaker is dropped.
        spacing: A voxel's size, per axis; 1 by default.
        prominence: Keeps the peaks from which one must descend at least this far to reach higher
            ground. It adds the column "prominence".
        min_distance: Drops peaks nearer than this to a stronger one that was kept, in the unit of
            `spacing`.
        norm: The p of that distance's p-norm, from 1 to infinity.
        top_per_label: Keeps only the strongest this many, of each label in each item.
        top: Keeps only the strongest this many, of each item.
        refine: Places positions between voxels. "gaussian" fits the image round each peak, and adds
            the columns `intensity`, `background`, `width_x`, `error_x` and so on, and `fit_ok`.
        width: The sigma that the fit starts from, per axis, in the unit of `spacing`. By default
            it is `sigma`.
        fixed_width: Keeps the widths there.
        background: The spot stands on a "plane" that may slope, or on a "flat" one.
        gain: The camera's counts for each photon. With it the fit is Poisson maximum likelihood and
            counts photons, and without it least squares.
        offset: The camera's counts in the dark.
        read_noise: Its noise in the dark, in electrons, which needs `gain`.
        sample: Up to 16 arrays, whose values at the peaks' voxels become columns of these names.
        order: By "value", strongest first, or by rising "index".
        batch: One more axis, in front, counts items that are searched apart.
        channel: For a file: the channel to search, counted from 0, if it has several.
        memory: For a file: the most that the search may use, in bytes or as "512M" or "2G". By
            default, half of what the machine, the container or the job has.
        progress: For a file: whether to draw a bar; by default, on a terminal or in a notebook. Or
            a function, which is told the share that is done.
        backend: "cpu", "cuda", "cuda:N", or "auto" for whichever should be quicker. By default,
            $VOXPEAK_BACKEND or "auto". The result is the same, and lies where the image does.
    """
    return _search_any(locals())


_DEFAULTS = (object(), *(find_peaks.__kwdefaults__ or {}).values())  # the image has none
_OF_FILES = frozenset(("channel", "memory", "progress"))


def _search_any(arguments: dict[str, Any]) -> Peaks:
    # Converting the options that were left alone would take as long as a small search.
    is_given = map(operator.is_not, arguments.values(), _DEFAULTS)
    given = dict(itertools.compress(arguments.items(), is_given))
    image = given.pop("image")
    if image.__class__ is not np.ndarray and (is_path(image) or isinstance(image, File)):
        return search_file(image if isinstance(image, File) else open(image), **given)
    if not _OF_FILES.isdisjoint(given):
        raise TypeError(f"{min(_OF_FILES & given.keys())} is for a file, but the image is an array")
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
