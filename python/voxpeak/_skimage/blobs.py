"""scikit-image's blob_log and blob_dog, from the library's filters and its search.

Their scales, weights and rule for overlaps are not those of `max_sigma`, so the loop over the
scales is here. It works where the image lies, and holds the responses of two scales.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._abi import INT64_MAX, MAX_SIGMA
from .._dense import filter
from .._find import search
from .._options import PerAxisFloat, per_axis, real
from .._sample import read_at
from .._views import View, from_numpy, on_host, view_of
from .._wrappers import load
from .overlap import unrivalled

Border = bool | int | tuple[int, ...]

_MOST_SCALES = 1024


class _Arguments:
    """Those that both functions have, checked."""

    def __init__(self, image: Any, min_sigma: Any, max_sigma: Any, exclude_border: Any) -> None:
        self.image = load(image)
        source = view_of(self.image, "image")
        self.home, self.shape, dtype = source.home, source.elements.shape, source.elements.dtype
        if not 1 <= len(self.shape) <= 3:
            raise ValueError(f"image has {len(self.shape)} axes, but a search takes 1 to 3")
        self.dtype = np.float32 if dtype in ("float16", "bfloat16", "float32") else np.float64
        # Thresholds are for an image whose integer type reaches from 0 or -1 to 1.
        self.white = np.iinfo(dtype).max if "int" in dtype else 1
        if dtype in ("int8", "int16") and hasattr(self.image, "clip"):
            self.image = self.image.clip(-self.white, self.white)
        self.least = self._sigmas(min_sigma, "min_sigma")
        self.most = self._sigmas(max_sigma, "max_sigma")
        self.columns = 1 if np.isscalar(min_sigma) and np.isscalar(max_sigma) else len(self.shape)
        self.border = self._border(exclude_border)

    def _sigmas(self, given: Any, name: str) -> Any:
        sigmas: Any = np.array(per_axis(given, name, len(self.shape), real), self.dtype)
        if not np.all((sigmas > 0) & np.isfinite(sigmas)):
            raise ValueError(f"{name} is {given}, but must be positive and finite")
        if sigmas.max() > MAX_SIGMA:
            raise ValueError(f"{name} is {given}, but the limit is {MAX_SIGMA}")
        return sigmas

    def _border(self, given: Any) -> tuple[int, ...]:
        widths = given if isinstance(given, tuple) else (given,) * len(self.shape)
        is_whole = all(isinstance(width, (int, np.integer)) for width in widths)
        if len(widths) != len(self.shape) or not is_whole or min(widths) < 0:
            raise ValueError(
                f"exclude_border is {given}, but must be {len(self.shape)} integers, 0 or more"
            )
        return tuple(map(int, widths))


def _check_count(scales: float, name: str) -> None:
    if not 1 <= scales <= _MOST_SCALES:
        raise ValueError(f"there are {scales} scales by {name}, but must be 1 to {_MOST_SCALES}")


def _reach(sigma: float) -> int:
    """That of SciPy's taps."""
    return int(4 * sigma + 0.5)


def _is_cut_off(sigma: float) -> bool:
    """Whether the library's taps end where SciPy's do."""
    impulse = np.arange(4 * _reach(sigma) + 2) == 0
    return bool(filter(impulse.astype(np.float32), "gaussian", sigma)[_reach(sigma) + 1] == 0)


def _leak(sigma: float) -> float:
    """The sum of SciPy's taps for minus sigma squared times the second derivative."""
    squares = (np.arange(-_reach(sigma), _reach(sigma) + 1) / sigma) ** 2
    return float(1 - np.average(squares, weights=np.exp(-squares / 2)))


def _laplacian(image: Any, sigma: Any) -> Any:
    """SciPy's, negated and times the mean sigma squared.

    The library's weighs each axis by its own sigma, and has taps that sum to 0. SciPy's are cut
    off, and so let a little of the image through: round the voxel where the library's are cut off
    too, and from about 4 sigma away on a wide axis, where they are not.
    """
    sigma = sigma.astype(np.float64)
    weights = (sigma.mean() / sigma) ** 2
    leaking = [own if _is_cut_off(own) else min(3 * own, MAX_SIGMA) for own in sigma]
    response = filter(image, "gaussian", leaking)
    response *= float(weights @ [_leak(own) for own in sigma])
    if np.all(sigma == sigma[0]):
        response += filter(image, "log", sigma)
        return response
    for weight, along in zip(weights, np.diag(sigma), strict=True):
        response += float(weight) * filter(filter(image, "gaussian", sigma - along), "log", along)
    return response


def _differences(image: Any, sigmas: Any) -> Iterator[Any]:
    gaussians = (filter(image, "gaussian", sigma) for sigma in sigmas)
    for narrow, wide in itertools.pairwise(gaussians):
        narrow -= wide
        yield narrow


def _unbeaten(peaks: Any, other: View) -> Any:
    """`peaks` has a row of coordinates, scale and value for each. NaN beats nothing."""
    if len(peaks) == 0:
        return peaks
    windows = on_host(read_at(other, peaks[:, :-2], (3,) * other.axes, edge="clamp"))
    return peaks[~(windows.reshape(len(peaks), -1) > peaks[:, -1:]).any(axis=1)]


def _maxima(responses: Iterable[Any], border: Any, threshold: float, share: float | None) -> Any:
    """A row of coordinates, scale and value for each, strongest first."""
    found: list[Any] = []
    smaller, highest = None, -math.inf
    for scale, response in enumerate(responses):
        own = view_of(response, "a response")
        if share is not None:
            top = search(own, radius=INT64_MAX, threshold=-math.inf, ties="last").values
            highest = max([highest, *on_host(top)])
        so_far = share * highest if share is not None and share > 0 else -math.inf
        peaks = search(own, threshold=max(threshold, so_far), ties="all", border=border)
        columns = on_host(peaks.coords), np.full(len(peaks), scale), on_host(peaks.values)
        rows = np.column_stack(columns)
        if smaller is not None:
            rows, found[-1] = _unbeaten(rows, smaller), _unbeaten(found[-1], own)
        found.append(rows)
        smaller = own
    rows = np.concatenate(found)
    if len(rows) == len(found) * math.prod(own.elements.shape) > 1:  # all is flat
        return rows[:0]
    if share is not None:
        rows = rows[rows[:, -1] > share * highest]
    return rows[np.lexsort((*rows[:, -2::-1].T, -rows[:, -1]))]


def _blobs(
    given: _Arguments,
    sigmas: Any,
    responses: Iterable[Any],
    unit: float,
    threshold: float | None,
    threshold_rel: float | None,
    overlap: float,
) -> Any:
    """`unit` is what a response of 1 in scikit-image comes to in `responses`."""
    least = -math.inf if threshold is None else real(threshold, "threshold") * unit
    share = None if threshold_rel is None else real(threshold_rel, "threshold_rel")
    overlap = real(overlap, "overlap")
    # A side of 1 has no border in a search, but has one here.
    is_all_border = any(
        2 * cut >= side for cut, side in zip(given.border, given.shape, strict=True)
    )
    rows = () if is_all_border else _maxima(responses, given.border, least, share)
    if len(rows) == 0:
        return from_numpy(given.home, np.empty((0, len(given.shape) + given.columns)))
    rows = np.asarray(rows)
    coords, scales = rows[:, :-2], rows[:, -2].astype(np.intp)
    blobs = np.hstack([coords.astype(given.dtype), sigmas[scales, : given.columns]])
    return from_numpy(given.home, blobs[unrivalled(coords, scales, sigmas, overlap)])


def blob_log(
    image: Any,
    min_sigma: PerAxisFloat = 1,
    max_sigma: PerAxisFloat = 50,
    num_sigma: int = 10,
    threshold: float | None = 0.2,
    overlap: float = 0.5,
    log_scale: bool = False,
    *,
    threshold_rel: float | None = None,
    exclude_border: Border = False,
) -> Any:
    """The result of scikit-image 0.26's `skimage.feature.blob_log`, for 1 to 3 axes.

    Each row has a blob's coordinates, and then the sigma that found it, strongest first. There is
    a sigma for each axis if `min_sigma` or `max_sigma` has one.

    Args:
        image: An array that `find_peaks` takes. An integer type's highest value counts as 1.
        min_sigma: The first scale, per axis.
        max_sigma: The last scale, per axis.
        num_sigma: The number of scales.
        threshold: A blob's Laplacian of Gaussian is above this.
        overlap: The smaller of two blobs is dropped if more than this part of it is in the larger.
        log_scale: Spaces the scales evenly in the logarithm of sigma, and not in sigma.
        threshold_rel: The response is also above this times the highest of all scales.
        exclude_border: How many outer voxels have no blobs, per axis.
    """
    given = _Arguments(image, min_sigma, max_sigma, exclude_border)
    _check_count(num_sigma, "num_sigma")
    if log_scale:
        sigmas = np.logspace(np.log10(given.least), np.log10(given.most), num_sigma)
    else:
        sigmas = np.linspace(given.least, given.most, num_sigma)
    responses = (_laplacian(given.image, sigma) for sigma in sigmas)
    return _blobs(given, sigmas, responses, given.white, threshold, threshold_rel, overlap)


def blob_dog(
    image: Any,
    min_sigma: PerAxisFloat = 1,
    max_sigma: PerAxisFloat = 50,
    sigma_ratio: float = 1.6,
    threshold: float | None = 0.5,
    overlap: float = 0.5,
    *,
    threshold_rel: float | None = None,
    exclude_border: Border = False,
) -> Any:
    """The result of scikit-image 0.26's `skimage.feature.blob_dog`, for 1 to 3 axes.

    Each scale is `sigma_ratio` times the one before. Its response is its Gaussian less the next
    one's, over `sigma_ratio` - 1. The result and the other arguments are those of `blob_log`.
    """
    given = _Arguments(image, min_sigma, max_sigma, exclude_border)
    if not real(sigma_ratio, "sigma_ratio") > 1:
        raise ValueError(f"sigma_ratio is {sigma_ratio}, but must be above 1")
    count = int(np.mean(1 + np.log(given.most / given.least) / np.log(sigma_ratio)))
    _check_count(count, "min_sigma, max_sigma and sigma_ratio")
    sigmas = np.stack([given.least * sigma_ratio**step for step in range(count + 1)])
    responses, unit = _differences(given.image, sigmas), given.white * float(sigma_ratio - 1)
    return _blobs(given, sigmas, responses, unit, threshold, threshold_rel, overlap)
