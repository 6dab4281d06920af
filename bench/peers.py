"""Times the libraries that people use for this job, beside voxpeak and on its very input.

Each peer takes a maximum filter, compares, and lists the voxels that pass, with the data already in
its own memory.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHAPE = (512, 512, 512)
THRESHOLD = 0.3

# Searches at a radius, and returns the number of peaks once the work is complete.
Search = Callable[[int], int]


def opencv(volume: Any) -> list[Search]:
    cv2, np = importlib.import_module("cv2"), importlib.import_module("numpy")
    cv2.setNumThreads(1)
    pool = ThreadPoolExecutor(os.cpu_count())
    planes = np.empty_like(volume)

    def search(radius: int) -> int:
        side = 2 * radius + 1
        square, column = np.ones((side, side), np.uint8), np.ones((side, 1), np.uint8)

        def dilate_plane(z: int) -> None:
            cv2.dilate(volume[z], square, dst=planes[z])

        def list_slice(y: int) -> int:
            voxels = volume[:, y]
            highest = cv2.dilate(planes[:, y], column)
            return len(np.flatnonzero((voxels == highest) & (voxels > THRESHOLD)))

        list(pool.map(dilate_plane, range(SHAPE[0])))
        return sum(pool.map(list_slice, range(SHAPE[1])))

    return [search]


def scikit_image(volume: Any) -> list[Search]:
    find = importlib.import_module("skimage.feature").peak_local_max
    return [lambda radius: len(find(volume, radius, threshold_abs=THRESHOLD, exclude_border=False))]


def cupy(volume: Any) -> list[Search]:
    cp, ndimage = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.ndimage")
    voxels = cp.asarray(volume)

    def search(radius: int) -> int:
        highest = ndimage.maximum_filter(voxels, size=2 * radius + 1, mode="nearest")
        found = cp.nonzero((voxels == highest) & (voxels > THRESHOLD))
        cp.cuda.Device().synchronize()
        return len(found[0])

    return [search]


def pytorch(volume: Any) -> list[Search]:
    torch = importlib.import_module("torch")
    voxels = torch.from_numpy(volume).cuda()[None, None]

    def search_by(passes: list[tuple[int, int, int]]) -> int:
        highest = voxels
        for radii in passes:
            highest = torch.nn.functional.max_pool3d(highest, [2 * r + 1 for r in radii], 1, radii)
        found = torch.nonzero((voxels == highest) & (voxels > THRESHOLD))
        torch.cuda.synchronize()
        return len(found)

    def separable(radius: int) -> int:
        return search_by([(0, 0, radius), (0, radius, 0), (radius, 0, 0)])

    def direct(radius: int) -> int:
        # Its cost grows with the window's volume, so it only stands a chance when that is small.
        return search_by([(radius, radius, radius)]) if radius <= 2 else separable(radius)

    return [separable, direct]


@dataclass(frozen=True)
class Peer:
    name: str
    backend: str
    prepare: Callable[[Any], list[Search]]  # its ways to search, of which the fastest counts
    slow: bool = False


PEERS = (
    Peer("OpenCV", "cpu", opencv),
    Peer("scikit-image", "cpu", scikit_image, slow=True),
    Peer("CuPy", "cuda", cupy),
    Peer("PyTorch", "cuda", pytorch),
)


def time_search(search: Search, radius: int, runs: int) -> tuple[float, int]:
    """The median in ms, and the number of peaks. A single run gets no warm-up."""
    times, count = [], 0
    for _ in range(runs + (runs > 1)):
        start = time.perf_counter()
        count = search(radius)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[-runs:]), count


def print_line(name: str, unit: str, numbers: list[float], style: str) -> None:
    print(f"{name:<14}{unit:>10}", *(format(number, style).rjust(9) for number in numbers))


def report_peer(peer: Peer, volume: Any, ours: dict[int, float], options: Any) -> None:
    if peer.slow and not options.slow:
        print(f"{peer.name:<14}left out: it is slow, and --slow takes it in")
        return
    try:
        ways = peer.prepare(volume)
    except ImportError as error:
        print(f"{peer.name:<14}missing: {error}")
        return
    except (AssertionError, RuntimeError) as error:  # a build without CUDA, or an unusable GPU
        print(f"{peer.name:<14}cannot run: {error}")
        return
    radii = list(ours)[:1] if peer.slow else list(ours)
    runs = 1 if peer.slow else options.runs
    results = {radius: min(time_search(way, radius, runs) for way in ways) for radius in radii}
    print_line(peer.name, "ms", [ms for ms, _ in results.values()], ".3f")
    print_line("", "x voxpeak", [ms / ours[radius] for radius, (ms, _) in results.items()], ".1f")
    print_line("", "peaks", [count for _, count in results.values()], "d")


def run_voxpeak(selection: list[str], options: Any) -> tuple[dict[str, float], Any]:
    """Our times by column, and the program's input as a flat array."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "input")
        settings = ["type=float32", f"runs={options.runs}", "format=tsv", f"save={saved}"]
        command = [options.program, *selection, *settings]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        voxels = importlib.import_module("numpy").fromfile(saved, "float32")
    rows = [line.split("\t") for line in output.splitlines() if not line.startswith("#")]
    return {row[2]: float(row[3]) for row in rows}, voxels


def report_backend(backend: str, options: Any) -> bool:
    """Returns whether voxpeak could run."""
    peers = [peer for peer in PEERS if peer.backend == backend]
    print(f"\npeers on {backend}, spots float32")
    selection = [f"backend={backend}", "group=spots", f"radius={options.radius}"]
    try:
        times, voxels = run_voxpeak(selection, options)
    except subprocess.CalledProcessError as error:
        reason = error.stderr.strip() or "voxpeak gave a wrong result"
        print(f"{', '.join(peer.name for peer in peers)} left out: {reason}")
        return False
    ours = {int(radius): ms for radius, ms in times.items()}
    print_line("", "radius", list(ours), "d")
    print_line("voxpeak", "ms", list(ours.values()), ".3f")
    for peer in peers:
        report_peer(peer, voxels.reshape(SHAPE), ours, options)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of voxpeak-bench")
    parser.add_argument("--backend", choices=("cpu", "cuda"), help="default: both")
    parser.add_argument("--radius", default="1,3,8,16", help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=9, help="default: %(default)s")
    parser.add_argument("--slow", action="store_true", help="also scikit-image, once")
    options = parser.parse_args()
    if importlib.util.find_spec("numpy") is None:
        print("\npeers left out: NumPy is missing")
        return 0
    backends = [options.backend] if options.backend else ["cpu", "cuda"]
    ran = [report_backend(backend, options) for backend in backends]
    return int(not any(ran))


if __name__ == "__main__":
    sys.exit(main())
