"""Times the Gaussian fit: what it adds to whole jobs, and beside Picasso's gaussmle."""

import argparse
import importlib
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from from_python import median_ms, print_row
from scipy import ndimage
from scipy.special import ndtr

import voxpeak

# For each job on 512 MiB: its shape, the voxels for each spot, their sigma and height, and `snr`.
JOBS = {
    "stack": ((64, 2048, 2048), 13000, (2, 1.5, 1.5), 60, 6),
    "movie": ((4096, 256, 256), 1300, (0, 1.3, 1.3), 100, 5),
}

SPOTS, PITCH, SIGMA, LEVEL = 40000, 16, 1.3, 10
PICASSO_BOX, PICASSO_TOLERANCE, PICASSO_STEPS = 7, 0.001, 100


def report_job(name: str, backend: str, place: Callable[[Any], Any]) -> None:
    shape, one_in, sigma, height, snr = JOBS[name]
    random = np.random.default_rng(1)
    points = random.random(np.minimum(shape, (128, 384, 384))) < 1 / one_in
    photons = height * np.prod([np.sqrt(2 * np.pi) * width for width in sigma if width])
    light = photons * ndimage.gaussian_filter(points.astype("f4"), sigma, mode="wrap")
    part = random.poisson(100 + light).astype("u2")
    image = place(np.pad(part, [(0, more) for more in np.subtract(shape, part.shape)], "wrap"))
    batch = sigma[0] == 0

    def search(**options: Any) -> voxpeak.Peaks:
        options.update(filter="dog", sigma=sigma[batch:], snr=snr, batch=batch, backend=backend)
        return voxpeak.find_peaks(image, **options)

    read = median_ms(
        lambda: voxpeak.find_peaks(image, threshold=6e4, batch=batch, backend=backend), 9
    )
    without = median_ms(lambda: search(refine="parabola"), 5)
    print_row(f"{name}: a search that finds nothing", read)
    print_row(f"{name}: {len(search())} spots, with a parabola", without, without / read, "x that")
    for title, gain in (("least squares", None), ("maximum likelihood", 1)):
        added = median_ms(partial(search, refine="gaussian", gain=gain), 5) - without
        print_row(f"{name}: added by {title}", added, added / read, "x that")


def report_picasso(photons: float, backend: str) -> None:
    """Both fit two widths on a flat ground, on all cores. Picasso gets its boxes ready cut."""
    gaussmle = importlib.import_module("picasso.gaussmle").gaussmle
    random = np.random.default_rng(1)
    truth = PITCH // 2 + random.uniform(-0.5, 0.5, (SPOTS, 2))
    shares = np.diff(ndtr((np.arange(PITCH + 1) - 0.5 - truth[..., np.newaxis]) / SIGMA))
    light = LEVEL + photons * shares[:, 0, :, np.newaxis] * shares[:, 1, np.newaxis]
    frames = random.poisson(light).astype("u2")
    starts = np.column_stack([np.arange(SPOTS), np.full((SPOTS, 2), PITCH // 2)])
    first = PITCH // 2 - PICASSO_BOX // 2
    boxes = frames[:, first : first + PICASSO_BOX, first : first + PICASSO_BOX].astype("f4")
    cores = len(os.sched_getaffinity(0))

    def ours() -> Any:
        options: dict[str, Any] = {"width": SIGMA, "gain": 1, "background": "flat"}
        return voxpeak.fit(frames, starts, batch=True, backend=backend, **options).positions

    def theirs() -> Any:
        def fit_part(part: Any) -> Any:
            return gaussmle(part, PICASSO_TOLERANCE, PICASSO_STEPS)[0][:, 1::-1]

        with ThreadPoolExecutor(cores) as pool:
            return first + np.concatenate(list(pool.map(fit_part, np.array_split(boxes, cores))))

    times = []
    for name, fit in (("voxpeak", ours), ("Picasso", theirs)):
        error = np.sqrt(np.mean((fit() - truth) ** 2))
        times.append(min(median_ms(fit, 1) for _ in range(3)))
        title = f"{photons} photons, {name}: off by {error:.4f}"
        print_row(title, times[-1], times[-1] / times[0], "x voxpeak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("cpu", "cuda"), default="cpu", help="cuda needs CuPy")
    parser.add_argument("--only", choices=(*JOBS, "picasso"))
    options = parser.parse_args()
    place = importlib.import_module("cupy" if options.backend == "cuda" else "numpy").asarray
    for name in JOBS:
        if options.only in (None, name):
            report_job(name, options.backend, place)
    if options.only in (None, "picasso"):
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            for photons in (400, 2000):
                report_picasso(photons, options.backend)
        except ImportError as error:
            print(f"Picasso is missing: {error}")


if __name__ == "__main__":
    main()
