"""Times the search for blobs beside scikit-image's or cuCIM's."""

import argparse
import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from from_python import median_ms, print_row
from simulations import scatter, tiled

import voxpeak

LEAST, MOST, THRESHOLD = 2, 8, 0.15
PEERS = {"cpu": ("scikit-image", "skimage.feature"), "cuda": ("cuCIM", "cucim.skimage.feature")}


def report_peer(planes: int, backend: str, place: Callable[[Any], Any]) -> None:
    """`find_peaks` gets about as many scales as the peer takes by default."""
    title, module = PEERS[backend]
    peer, shape = importlib.import_module(module), (planes, 512, 512)
    light = sum(scatter(shape, 100000, sigma, sigma) for sigma in (3, 5, 8))
    noisy: Any = np.random.default_rng(1).normal(light, 0.05)
    image = place(tiled(noisy.astype("f4"), shape))
    arguments = {"min_sigma": LEAST, "max_sigma": MOST, "threshold": THRESHOLD}
    options: dict[str, Any] = {"sigma": LEAST, "max_sigma": MOST, "backend": backend}
    searches: dict[str, dict[str, Any]] = {
        "log": {"filter": "log", "threshold": THRESHOLD},
        "dog": {"filter": "dog", "threshold": 0.6 * THRESHOLD, "scales_per_octave": 1},
    }
    for kind, own in searches.items():
        calls = {
            f"{title}'s blob_{kind}": partial(getattr(peer, f"blob_{kind}"), image, **arguments),
            f"voxpeak.blob_{kind}": partial(getattr(voxpeak, f"blob_{kind}"), image, **arguments),
            f"find_peaks, {kind}": partial(voxpeak.find_peaks, image, **options, **own),
        }
        times: list[float] = []
        for name, call in calls.items():
            ms, count = timed(call, 1 if backend == "cpu" and not times else 5)
            times.append(ms)
            print_row(f"{name}: {count} blobs", ms, times[0] / ms, "x as fast")


def timed(call: Callable[[], Any], runs: int) -> tuple[float, int]:
    counts = []
    return median_ms(lambda: counts.append(len(call())), runs), counts[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=PEERS, default="cpu", help="cuda needs CuPy")
    parser.add_argument("--planes", type=int, default=128, help="of 512 x 512")
    options = parser.parse_args()
    place = importlib.import_module("cupy" if options.backend == "cuda" else "numpy").asarray
    report_peer(options.planes, options.backend, place)


if __name__ == "__main__":
    main()
