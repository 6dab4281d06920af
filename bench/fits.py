"""Times the Gaussian fit beside Picasso's gaussmle."""

import argparse
import importlib
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from from_python import median_ms, print_row
from scipy.special import ndtr

import voxpeak

SPOTS, PITCH, SIGMA, LEVEL = 40000, 16, 1.3, 10
PICASSO_BOX, PICASSO_TOLERANCE, PICASSO_STEPS = 7, 0.001, 100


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
    parser.add_argument("--backend", choices=("cpu", "cuda"), default="cpu")
    backend = parser.parse_args().backend
    warnings.simplefilter("ignore", DeprecationWarning)
    for photons in (400, 2000):
        report_picasso(photons, backend)


if __name__ == "__main__":
    main()
