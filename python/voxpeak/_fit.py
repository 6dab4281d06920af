"""Gaussian fits at positions that were found some other way."""

from typing import Any

from ._abi import Background, library
from ._context import call
from ._homes import module_of
from ._lists import PeakList
from ._masked import with_own_mask
from ._options import PerAxisFloat, find_options
from ._peaks import Peaks
from ._views import as_numpy, view_of
from ._wrappers import load_positions, unwrap


def fit(
    image: Any,
    positions: Any,
    *,
    width: PerAxisFloat | None = None,
    fixed_width: bool = False,
    background: Background = "plane",
    gain: float | None = None,
    offset: float = 0,
    read_noise: float = 0,
    minima: bool = False,
    mask: Any = None,
    blank: float | None = None,
    spacing: PerAxisFloat | None = None,
    batch: bool = False,
    backend: str | None = None,
) -> Peaks:
    """Fits a Gaussian at each position, as `find_peaks` does at a peak with refine="gaussian".

    The result has a row for each position, in their order. Where `fit_ok` is 0, the position is as
    it was given.

    Args:
        image: 1 to 3 axes, and one more with `batch`.
        positions: Of shape (n, image.ndim), in voxels. With `batch`, each starts with its item.
        width: The spots' sigma, per axis, in the unit of `spacing`. It is needed.

    The other arguments are those of `find_peaks`.
    """
    given = dict(locals())
    for name in ("image", "positions", "backend"):
        del given[name]
    image, places = unwrap(image), view_of(load_positions(positions), "positions")
    module = module_of(image.__class__)
    if module == "numpy.ma":
        given["mask"] = with_own_mask(image, mask)
    elif module == "dask.array":
        from ._dask_fit import fit_chunks

        return fit_chunks(fit, image, as_numpy(places), backend, **given)
    source, peak_list = view_of(image, "image"), PeakList()
    options = find_options(given, source.axes)
    call(backend, library.vxp_fit, source, places, options, peak_list.handle)
    peak_list.note_filled()
    return Peaks(peak_list, source.home, source.axes, given)
