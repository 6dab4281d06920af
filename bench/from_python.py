"""Times the Python package beside scikit-image, and beside the C program on its very input."""

import argparse
import importlib
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import SHAPE, THRESHOLD, run_voxpeak

import voxpeak

# The program's groups, and the same search from Python.
WORK: dict[str, tuple[list[str], dict[str, Any]]] = {
    "spots": (["group=spots"], {"threshold": THRESHOLD}),
    "noise": (["group=unthresholded", "input=noise"], {"threshold": -math.inf, "order": "index"}),
}

WARM_UP_SECONDS = 0.5

# How each library comes by a NumPy array, by back end.
LIBRARIES: dict[str, dict[str, Callable[[Any, Any], Any]]] = {
    "cpu": {"numpy": lambda _, voxels: voxels},
    "cuda": {
        "cupy": lambda cupy, voxels: cupy.asarray(voxels),
        "torch": lambda torch, voxels: torch.from_numpy(voxels).cuda(),
        "jax": lambda jax, voxels: jax.device_put(voxels, jax.devices("cuda")[0]),
    },
}


def median_ms(call: Callable[[], object], runs: int) -> float:
    """A single run gets no warm-up."""
    times = []
    for _ in range(runs + 2 * (runs > 1)):
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[-runs:])


def print_row(name: str, ms: float, ratio: float | None = None, unit: str = "") -> None:
    print(f"{name:<52}{ms:10.4f} ms", "" if ratio is None else f"{ratio:8.2f} {unit}", flush=True)


def report_scikit_image(title: str, image: Any, runs: int, peer_runs: int, **options: Any) -> None:
    peer = importlib.import_module("skimage.feature").peak_local_max
    results: list[Any] = []
    theirs = median_ms(lambda: results.append(peer(image, **options)), peer_runs)
    if not np.array_equal(voxpeak.peak_local_max(image, **options), results[-1]):
        raise SystemExit(f"{title}: peak_local_max differs from scikit-image's")
    print_row(f"\n{title}: scikit-image".ljust(53), theirs)
    calls = {"peak_local_max": lambda: voxpeak.peak_local_max(image, **options)}
    if "labels" not in options:
        plain: dict[str, Any] = {"threshold": options.get("threshold_abs")}
        calls["find_peaks and its coords"] = lambda: voxpeak.find_peaks(image, **plain).coords
    for name, call in calls.items():
        ours = median_ms(call, runs)
        print_row(f"  {name}", ours, theirs / ours, "times as fast")


def report_watershed(shape: tuple[int, ...], runs: int) -> None:
    """The seeds for splitting objects that touch: the peaks of their distance transform."""
    ndimage = importlib.import_module("scipy.ndimage")
    field = ndimage.gaussian_filter(np.random.default_rng(1).standard_normal(shape), 5)
    objects = field > field.std()
    distance = ndimage.distance_transform_edt(objects)
    labels, count = ndimage.label(objects)
    footprint, size = np.ones((3,) * len(shape)), " x ".join(map(str, shape))
    for title, options in {
        "one label": {"labels": objects, "footprint": footprint},
        f"{count} labels": {"labels": labels, "footprint": footprint},
        "7 apart": {"labels": labels, "min_distance": 7},
    }.items():
        report_scikit_image(f"watershed, {size}, {title}", distance, runs, 3, **options)


def report_library(name: str, image: Any, search: dict[str, Any], c_ms: float, runs: int) -> None:
    # A library that has just started or uploaded keeps threads busy for a while.
    warm = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm:
        voxpeak.find_peaks(image, **search)
    alone = median_ms(lambda: len(voxpeak.find_peaks(image, **search)), runs)
    print_row(f"  {name}", alone, alone / c_ms, "times C's time")
    with_coords = median_ms(lambda: voxpeak.find_peaks(image, **search).coords, runs)
    print_row(f"  {name}, and its coords", with_coords, with_coords / c_ms, "times C's time")


def report_work(work: str, options: Any) -> None:
    selection, search = WORK[work]
    search = {**search, "ties": "last"}  # as those groups do
    times, voxels = run_voxpeak([f"backend={options.backend}", "radius=1", *selection], options)
    voxels = voxels.reshape(SHAPE).copy()  # with huge pages, as the program's has
    print_row(f"\n{work} on {options.backend}: C".ljust(53), times["1"])
    for name, put in LIBRARIES[options.backend].items():
        try:
            image = put(importlib.import_module(name), voxels)
        except ImportError as error:
            print(f"  {name} is missing: {error}")
            continue
        report_library(name, image, search, times["1"], options.runs)
    if work == "spots" and options.slow:
        report_scikit_image("spots", voxels, options.runs, 1, threshold_abs=THRESHOLD)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", help="the path of voxpeak-bench, for the large cases")
    parser.add_argument("--backend", choices=LIBRARIES, default="cpu", help="default: cpu")
    parser.add_argument("--runs", type=int, default=21, help="default: %(default)s")
    parser.add_argument("--slow", action="store_true", help="also scikit-image on spots, once")
    options = parser.parse_args()
    small = np.random.default_rng(1).random((64, 64), np.float32)
    report_scikit_image("64 x 64 noise", small, 2001, 2001)
    report_scikit_image("64 x 64 noise over 0.99", small, 2001, 2001, threshold_abs=0.99)
    report_watershed((1024, 1024), options.runs)
    report_watershed((64, 192, 192), options.runs)
    for work in WORK if options.program else ():
        report_work(work, options)


if __name__ == "__main__":
    main()
