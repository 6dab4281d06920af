"""Times the jobs that the manual tells people to run, each on 512 MiB, against a plain read."""

import argparse
import ctypes
import functools
import importlib
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from simulations import Photons, Scores, Simulation

import voxpeak

STACK = Photons((64, 2048, 2048), 13000, (2, 1.5, 1.5), 60)
NUCLEI = Photons((256, 1024, 1024), 33000, (3, 8, 8), 200)
MOVIE = Photons((4096, 256, 256), 1300, (0, 1.3, 1.3), 100)
TOMOGRAM = Scores((256, 720, 720))


@dataclass(frozen=True)
class Job:
    image: Simulation
    options: dict[str, Any]

    def but(self, **options: Any) -> "Job":
        return Job(self.image, self.options | options)


SPOTS = Job(STACK, {"filter": "dog", "sigma": STACK.sigma, "snr": 6, "refine": "parabola"})
FRAMES = Job(MOVIE, SPOTS.options).but(batch=True, sigma=1.3, snr=5)
SIGMA_3 = Job(NUCLEI, {"filter": "dog", "sigma": 3, "threshold": 10})
JOBS = {
    "bare": Job(STACK, {"threshold": 155}),
    "spots": SPOTS,
    "spots-fit": SPOTS.but(refine="gaussian"),
    "sigma-3": SIGMA_3,
    "nuclei": SIGMA_3.but(sigma=NUCLEI.sigma, min_distance=12),
    "saturated": Job(replace(NUCLEI, full_well=220), {"threshold": 200, "ties": "center"}),
    "blobs": SIGMA_3.but(filter="log", max_sigma=12, threshold=30),
    "prominence": Job(NUCLEI, {"filter": "gaussian", "sigma": 2, "prominence": 30}),
    "movie": FRAMES,
    "movie-fit": FRAMES.but(refine="gaussian"),
    "particles": Job(TOMOGRAM, {"snr": 3, "min_distance": 11}),
    "greedy": Job(TOMOGRAM, {"radius": 0, "min_distance": 11, "top": 5000}),
}


class Backend:
    """Keeps images in a back end's memory, and times work on them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arrays = importlib.import_module("cupy" if name == "cuda" else "numpy")
        self.runs = 9 if name == "cuda" else 3
        self.simulate = functools.lru_cache(1)(lambda image: self.arrays.asarray(image.simulate()))

    def ms(self, work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        if self.name == "cuda":
            self.arrays.cuda.Device().synchronize()
        return 1e3 * (time.perf_counter() - start)

    def median_ms(self, work: Callable[[], object]) -> float:
        return statistics.median(self.ms(work) for _ in range(self.runs))

    def search(self, image: Any, options: dict[str, Any]) -> tuple[int, float]:
        """Returns the number of peaks, and the time of a warm call."""
        find = functools.partial(voxpeak.find_peaks, image, **{"backend": self.name, **options})
        return len(find()), self.median_ms(find)


def read_ms(module: str, image: Any) -> float:
    """The fastest plain read."""
    read = ctypes.CDLL(module).fastest_read_ms
    read.restype = ctypes.c_double
    on_gpu = hasattr(image.data, "ptr")
    address = image.data.ptr if on_gpu else image.ctypes.data
    return float(read(ctypes.c_void_p(address), ctypes.c_size_t(image.nbytes), on_gpu))


def parser_for(description: str | None, names: Any) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--backend", choices=("cpu", "cuda"), default="cpu", help="cuda needs CuPy")
    parser.add_argument("--only", nargs="+", choices=names, default=list(names), metavar="JOB")
    return parser


def main() -> None:
    parser = parser_for(__doc__, JOBS)
    parser.add_argument("reads", help="the module bench/.libs/reads.so")
    arguments = parser.parse_args()
    backend = Backend(arguments.backend)
    print(f"{'Whole jobs, ' + backend.name:<20}{'peaks':>9}{'ms':>11}{'a read':>9}{'reads':>8}")
    for name in arguments.only:
        image = backend.simulate(JOBS[name].image)
        count, ms = backend.search(image, JOBS[name].options)
        read = read_ms(arguments.reads, image)
        print(f"{name:<20}{count:9}{ms:11.2f}{read:9.3f}{ms / read:8.1f}", flush=True)


if __name__ == "__main__":
    main()
