"""Times whole jobs beside what a user would run instead.

That is cuCIM with CuPy on a GPU, and scikit-image with SciPy, or trackpy, on the CPU. The peers
take one noise for the whole image, from a sample, and only trackpy refines positions.
"""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from jobs import JOBS, Backend, parser_for

PEERED = ("bare", "spots", "nuclei", "movie", "particles")
MODULES = {
    "cpu": ("scipy.ndimage", "skimage.feature"),
    "cuda": ("cupyx.scipy.ndimage", "cucim.skimage.feature"),
}


def filter_and_find(backend: Backend, image: Any, options: dict[str, Any]) -> Any:
    ndimage, feature = map(importlib.import_module, MODULES[backend.name])
    arrays, in_planes = backend.arrays, options.get("batch", False)
    if "filter" in options:
        sigma = [0, options["sigma"], options["sigma"]] if in_planes else options["sigma"]
        blur = partial(ndimage.gaussian_filter, image.astype("f4"))
        image = blur(sigma) - blur([1.6 * side for side in sigma])
    threshold = options.get("threshold")
    if threshold is None:
        sample = image.ravel()[::257]
        level = arrays.median(sample)
        threshold = float(level + options["snr"] * 1.4826 * arrays.median(abs(sample - level)))
    return feature.peak_local_max(
        image,
        min_distance=options.get("min_distance", 1),
        threshold_abs=threshold,
        footprint=arrays.ones((1 if in_planes else 3, 3, 3), bool),
        exclude_border=False,
        p_norm=2,
    )


def locate_in_frames(frames: Any) -> Any:
    trackpy = importlib.import_module("trackpy")
    trackpy.quiet()
    return trackpy.batch(frames, 7, minmass=180, characterize=False)


def report(name: str, backend: Backend, share: int) -> None:
    job = JOBS[name]
    planes, rows, columns = job.image.shape
    by_planes = job.options.get("batch", False)
    shape = (planes // share, rows, columns) if by_planes else (planes, rows // share, columns)
    image = backend.simulate(replace(job.image, shape=shape))
    count, ms = backend.search(image, job.options)
    print(f"{name:<12}{'voxpeak':<14}{count:9} peaks{ms:11.2f} ms")
    title = "cuCIM" if backend.name == "cuda" else "scikit-image"
    peer: Callable[[], Any] = partial(filter_and_find, backend, image, job.options)
    if by_planes and backend.name == "cpu":
        title, peer = "trackpy", partial(locate_in_frames, image)
    # The first call imports and compiles.
    count = len(peer())
    theirs = backend.ms(peer)
    print(f"{'':<12}{title:<14}{count:9} peaks{theirs:11.2f} ms{theirs / ms:8.0f} x", flush=True)


def main() -> None:
    parser = parser_for(__doc__, PEERED)
    parser.add_argument("--share", type=int, default=1, help="8 takes an eighth of the 512 MiB")
    arguments = parser.parse_args()
    backend = Backend(arguments.backend)
    for name in arguments.only:
        report(name, backend, arguments.share)


if __name__ == "__main__":
    main()
