"""Times other libraries' filters alone, beside voxpeak's filter and search together."""

from __future__ import annotations

import argparse
import importlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from peers import SHAPE, print_line

SIGMA = 2.0
FILTERS = ("gaussian", "dog", "log")

# A function for each of FILTERS, which returns once the work is complete.
Filters = list[Callable[[], object]]


def ndimage_filters(ndimage: Any, voxels: Any, wait: Callable[[], object]) -> Filters:
    def blur(sigma: float) -> Any:
        return ndimage.gaussian_filter(voxels, sigma)

    return [
        lambda: (blur(SIGMA), wait()),
        lambda: (blur(SIGMA) - blur(1.6 * SIGMA), wait()),
        lambda: (ndimage.gaussian_laplace(voxels, SIGMA), wait()),
    ]


def scipy(volume: Any) -> Filters:
    return ndimage_filters(importlib.import_module("scipy.ndimage"), volume, lambda: None)


def cupy(volume: Any) -> Filters:
    cp, ndimage = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.ndimage")
    return ndimage_filters(ndimage, cp.asarray(volume), cp.cuda.Device().synchronize)


def opencv(volume: Any) -> Filters:
    cv2, np = importlib.import_module("cv2"), importlib.import_module("numpy")
    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(os.cpu_count())
    planes, response = np.empty_like(volume), np.empty_like(volume)
    narrow, wide = (
        cv2.getGaussianKernel(2 * int(4 * s + 0.5) + 1, s) for s in (SIGMA, 1.6 * SIGMA)
    )
    curved = narrow * (SIGMA**2 - (np.arange(len(narrow))[:, None] - len(narrow) // 2) ** 2)

    def add_term(z_taps: Any, y_taps: Any, x_taps: Any, is_first: bool) -> None:
        def filter_plane(z: int) -> None:
            cv2.sepFilter2D(volume[z], -1, x_taps, y_taps, planes[z], borderType=cv2.BORDER_REFLECT)

        def filter_slice(y: int) -> None:
            term = cv2.sepFilter2D(planes[:, y], -1, 1, z_taps, borderType=cv2.BORDER_REFLECT)
            response[:, y] = term if is_first else response[:, y] + term

        list(pool.map(filter_plane, range(volume.shape[0])))
        list(pool.map(filter_slice, range(volume.shape[1])))

    def add_up(*terms: list[Any]) -> None:
        for number, (z_taps, y_taps, x_taps) in enumerate(terms):
            add_term(z_taps, y_taps, x_taps, number == 0)

    return [
        lambda: add_up([narrow] * 3),
        lambda: add_up([narrow] * 3, [-wide, wide, wide]),
        lambda: add_up(
            [curved, narrow, narrow], [narrow, curved, narrow], [narrow, narrow, curved]
        ),
    ]


# Each peer with its number of runs, of which the fastest counts.
PEERS = {"cpu": [("SciPy", scipy, 1), ("OpenCV", opencv, 3)], "cuda": [("CuPy", cupy, 3)]}


def time_once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of voxpeak-bench")
    parser.add_argument("--backend", choices=tuple(PEERS), default="cpu")
    parser.add_argument(
        "--planes", type=int, default=SHAPE[0], help="time the peers on so many, and scale up"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "spots")
        selection = [f"backend={options.backend}", "group=filters", "voxels=finite"]
        command = [options.program, *selection, "format=tsv", f"save={saved}"]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        volume = importlib.import_module("numpy").fromfile(saved, "float32").reshape(SHAPE)
    ours = [float(line.split("\t")[3]) for line in output.splitlines() if not line.startswith("#")]
    slab = volume[: options.planes]
    print(f"peers on {options.backend}, at sigma {SIGMA:g}: {', '.join(FILTERS)}")
    print_line("voxpeak", "ms", ours, ".3f")
    for name, prepare, runs in PEERS[options.backend]:
        try:
            filters = prepare(slab)
        except ImportError as error:
            print(f"{name:<14}missing: {error}")
            continue
        scale = len(volume) / len(slab)
        times = [scale * min(time_once(work) for _ in range(runs)) for work in filters]
        print_line(name, "ms", times, ".3f")
        print_line("", "x voxpeak", [ms / ours[i] for i, ms in enumerate(times)], ".1f")


if __name__ == "__main__":
    main()
