"""Times runs that share the cores, and a run that has them to itself, as users start them.

Each job is timed with no OpenMP variable set, and in turn with OMP_WAIT_POLICY. Runs that share
cores are set against `passive`, whose threads sleep at once. A lone run is set against `active`,
which keeps whole teams spinning. It needs a machine that has nothing else to do.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tifffile

import voxpeak

Environment = dict[str, str]

# Shapes, with the frames first: many short parallel loops, and fewer long ones.
MOVIES = [(200, 256, 256), (40, 1024, 1024), (4, 64, 512, 512)]


def search_movie(path: Path) -> int:
    frames = tifffile.memmap(path, mode="r")
    return sum(
        len(voxpeak.find_peaks(frame, filter="dog", sigma=1.5, snr=5, backend="cpu"))
        for frame in frames
    )


def run_pool(path: Path, runs: int) -> None:
    """Prints the seconds that forked workers take, without Python's start, and their counts."""
    with multiprocessing.get_context("fork").Pool(runs) as pool:
        start = time.perf_counter()
        counts = pool.map(search_movie, [path] * runs, chunksize=1)
        print(time.perf_counter() - start, *counts)


def time_pool(path: Path, runs: int, environment: Environment) -> tuple[float, set[bytes]]:
    command = [sys.executable, __file__, "--pool", str(path), "--runs", str(runs)]
    seconds, *counts = subprocess.check_output(command, env=environment).split()
    return float(seconds), set(counts)


def time_commands(
    program: str, path: Path, runs: int, environment: Environment
) -> tuple[float, set[bytes]]:
    command = [program, "find", str(path), "--quiet"]
    command += ["--dog", "1.5", "--snr", "5", "--backend", "cpu", "-o"]
    lists = [path.with_name(f"{run}.csv") for run in range(runs)]
    start = time.perf_counter()
    children = [subprocess.Popen([*command, str(each)], env=environment) for each in lists]
    if any([child.wait() for child in children]):  # noqa: C419 (wait for all)
        raise SystemExit("the command failed")
    return time.perf_counter() - start, {each.read_bytes() for each in lists}


def compare(
    name: str, job: Callable[[Environment], tuple[float, set[bytes]]], runs: int, repeats: int
) -> None:
    plain = {key: value for key, value in os.environ.items() if "OMP_" not in key}
    policy = "active" if runs == 1 else "passive"
    pairs = [(job(plain), job({**plain, "OMP_WAIT_POLICY": policy})) for _ in range(repeats)]
    if len({result for pair in pairs for _, results in pair for result in results}) != 1:
        raise SystemExit(f"{name}: the results differ between runs")
    default, chosen = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    print(
        f"{name:28} {runs:4} {1e3 * default:10.0f} {1e3 * chosen:9.0f} {policy:8}"
        f" {default / chosen:5.2f}",
        flush=True,
    )


def write_movie(path: Path, shape: tuple[int, ...]) -> None:
    path.unlink(missing_ok=True)
    frame = np.random.default_rng(1).poisson(100, shape[-2:]).astype(np.uint16)
    frame[8::32, 8::32] = 2000
    metadata = {"axes": "TYX" if len(shape) == 3 else "TZYX"}
    tifffile.memmap(path, shape=shape, dtype=np.uint16, imagej=True, metadata=metadata)[:] = frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="voxpeak", help="the command")
    parser.add_argument("--runs", type=int, nargs="+", default=[1, 2, 4], help="at once")
    parser.add_argument("--movies", type=int, default=len(MOVIES), help="only the first few")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--pool", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.pool:
        run_pool(arguments.pool, arguments.runs[0])
        return
    print(f"--dog 1.5 --snr 5 on {len(os.sched_getaffinity(0))} cores")
    print(f"{'job':28} runs default ms policy ms policy   ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "movie.tif"
        for shape in MOVIES[: arguments.movies]:
            write_movie(path, shape)
            size = "x".join(map(str, shape))
            for runs in arguments.runs:
                commands = partial(time_commands, arguments.program, path, runs)
                compare(f"commands, {size}", commands, runs, arguments.repeats)
                compare(f"pool, {size}", partial(time_pool, path, runs), runs, arguments.repeats)


if __name__ == "__main__":
    main()
