"""The search that returns a list."""

from typing import Any, Literal

import numpy as np

from ._abi import library
from ._context import call, spare_lists
from ._homes import is_instance
from ._options import PerAxisFloat, PerAxisInt, find_options
from ._peaks import PeakList, Peaks
from ._views import View, as_numpy, flags_of, view_of


def search(image: View, backend: str = "auto", **given: Any) -> Peaks:
    options = find_options(given, image.axes)
    try:
        peak_list = spare_lists.pop()
    except IndexError:
        peak_list = PeakList()
    function = library.vxp_find_peaks_into if peak_list.handle else library.vxp_find_peaks
    call(backend, function, image, options, peak_list.handle)
    return Peaks(peak_list, image.home, image.axes, bool(options.batch))


def _with_own_mask(image: Any, mask: Any) -> Any:
    present = ~np.ma.getmaskarray(image)
    return present if mask is None else np.logical_and(present, as_numpy(flags_of(mask, "mask")))


def find_peaks(
    image: Any,
    *,
    radius: PerAxisInt = 1,
    threshold: float | None = None,
    relative: float | None = None,
    snr: float | None = None,
    minima: bool = False,
    ties: Literal["last", "all", "none", "center"] = "last",
    footprint: Any = None,
    mask: Any = None,
    border: PerAxisInt = 0,
    filter: Literal["gaussian", "dog", "log"] | None = None,
    sigma: PerAxisFloat | None = None,
    spacing: PerAxisFloat | None = None,
    min_distance: float | None = None,
    norm: float = 2,
    top: int | None = None,
    refine: Literal["parabola", "centroid"] | None = None,
    order: Literal["value", "index"] = "value",
    batch: bool = False,
    backend: str = "auto",
) -> Peaks:
    """Finds the voxels that are above a threshold, and that nothing in their window beats.

    An option that is per axis takes one number for all axes, or one for each in the image's order.

    Args:
        image: 1 to 3 axes, from NumPy, CuPy, PyTorch, JAX or Dask, or anything that
            `numpy.asarray` takes. NaN is never a peak, and never beats one.
        radius: The window reaches this many voxels, per axis.
        threshold: Peaks are strictly above the highest of this and the next two. With none of
            them, they are above the lowest value.
        relative: This share of the way from the lowest value to the highest.
        snr: This many times the noise above the median.
        minima: Finds minima, strictly below the threshold.
        ties: Among equal voxels in a window, the "last" wins, or "all" or "none" do. With "center",
            a plateau is one peak, at its middle.
        footprint: A window of any form with odd sides, in place of `radius`.
        mask: Voxels are ignored where this is 0. It has the shape of the image, or of one item.
        border: Drops the peaks in this many outer voxels, per axis.
        filter: Searches this filter's response, in place of the image.
        sigma: The filter's width, per axis, in the unit of `spacing`.
        spacing: A voxel's size, per axis; 1 by default.
        min_distance: Drops peaks nearer than this to a stronger one that was kept, in the unit of
            `spacing`.
        norm: The p of that distance's p-norm, from 1 to infinity.
        top: Keeps only the strongest this many, of each item.
        refine: Places positions between voxels.
        order: By "value", strongest first, or by rising "index".
        batch: One more axis, in front, counts items that are searched apart.
        backend: "auto" searches data where it lies; or "cpu", "cuda" or "cuda:N".
    """
    # Converting all the defaults would take as long as searching a small image.
    given = {name: value for name, value in locals().items() if value is not _DEFAULTS.get(name)}
    given.pop("image", None)
    if is_instance(image, "numpy.ma", "MaskedArray"):
        given["mask"] = _with_own_mask(image, mask)
    if is_instance(image, "dask.array", "Array"):
        from ._dask import search_chunks

        return search_chunks(image, **given)
    return search(view_of(image, "image"), **given)


_DEFAULTS = dict(find_peaks.__kwdefaults__ or {})
