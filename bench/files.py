"""Times the command on a raw file that is far larger than its memory limit.

The file and a tenth more should fit in the system's cache. Every list is checked against the peaks
that were put in.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
SIDE = 2048
PLANE_BYTES = 2 * SIDE * SIDE
PEAKS_A_PLANE = 16
THRESHOLD = 1000
READ_SIZES = (MIB // 8, 32 * MIB)  # the first stays in the processor's cache


@dataclass
class Stack:
    path: Path
    planes: int
    rows: set[str]  # of the list that it must give


@dataclass
class Search:
    seconds: float
    cpu_seconds: float
    resident_mib: float


def write_stack(path: Path, planes: int) -> Stack:
    """uint16 noise under 256, with single bright voxels that no two planes in a row share."""
    draw = random.Random(1)
    noise = bytearray(PLANE_BYTES)
    noise[::2] = draw.randbytes(SIDE * SIDE)
    rows = set()
    with path.open("wb") as file:
        for z in range(planes):
            plane = noise.copy()
            for y in draw.sample(range(z % 2 * 2, SIDE, 4), PEAKS_A_PLANE):
                x, value = draw.randrange(SIDE), draw.randrange(THRESHOLD + 1, 1 << 16)
                start = 2 * (y * SIDE + x)
                plane[start : start + 2] = value.to_bytes(2, "little")
                rows.add(f"{z},{y},{x},{value}")
            file.write(plane)
        os.fsync(file.fileno())
    return Stack(path, planes, rows)


def read(stack: Stack, size: int) -> float:
    buffer = bytearray(size)
    start = time.perf_counter()
    with stack.path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
    return time.perf_counter() - start


def search(command: str, stack: Stack) -> Search:
    options = f"--shape {stack.planes},{SIDE},{SIDE} --type uint16 --threshold {THRESHOLD}"
    arguments = [command, "find", str(stack.path), *options.split(), "--memory", "512M", "--quiet"]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen(arguments, stdout=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        if status != 0 or sorted(output.read().split()[1:]) != sorted(stack.rows):
            sys.exit(f"WRONG list for {stack.planes} planes")
    return Search(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def summarise(stack: Stack, searches: list[Search]) -> Search:
    """The median times, and the most memory of any."""
    usual = Search(
        statistics.median(one.seconds for one in searches),
        statistics.median(one.cpu_seconds for one in searches),
        max(one.resident_mib for one in searches),
    )
    gib = stack.planes * PLANE_BYTES / (1 << 30)
    print(f"search of {gib:.1f} GiB: {usual.seconds:.3f} s, {usual.cpu_seconds:.3f} s of CPU")
    return usual


def measure(command: str, stacks: list[Stack], runs: int) -> tuple[list[Search], float]:
    """A search of each stack, and the faster way to read the last.

    They take turns, so that a busy spell slows them alike.
    """
    searches: list[list[Search]] = [[] for _ in stacks]
    reads: dict[int, list[float]] = {size: [] for size in READ_SIZES}
    for _ in range(runs):
        for stack, own in zip(stacks, searches, strict=True):
            own.append(search(command, stack))
        for size, times in reads.items():
            times.append(read(stacks[-1], size))
    for size, times in reads.items():
        print(f"read in pieces of {size >> 10} KiB: {statistics.median(times):.3f} s")
    return list(map(summarise, stacks, searches)), min(map(statistics.median, reads.values()))


def report(name: str, value: float, target: float) -> None:
    print(f"{name:36}{value:8.2f}  {target:<5g}{'met' if value <= target else 'missed'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the voxpeak to run")
    parser.add_argument("--gib", type=float, default=16, help="the file's size (16)")
    parser.add_argument("--folder", help="where to write it ($TMPDIR)")
    parser.add_argument("--runs", type=int, default=9, help="timed runs (9)")
    given = parser.parse_args()
    tenth = max(round(given.gib * (1 << 30) / PLANE_BYTES / 10), 1)
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        stacks = [write_stack(Path(folder) / f"{n}.raw", n * tenth) for n in (1, 10)]
        (small, large), read_seconds = measure(given.command, stacks, given.runs)
    report("MiB resident with --memory 512M", large.resident_mib, 768)
    report("x the time of reading the file", large.seconds / read_seconds, 1.5)
    report("x the time of a tenth of the voxels", large.seconds / small.seconds, 11)


if __name__ == "__main__":
    main()
