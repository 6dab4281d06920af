"""Times the command on cached, uncompressed files that are far larger than its memory limit.

First comes a raw file, which with a tenth more should fit in the system's cache. Then comes a
smaller file of each kind, as NumPy, mrcfile and tifffile write it. Every list is checked against
the peaks that were put in.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import mrcfile
import numpy as np
import tifffile
from numpy.typing import NDArray
from runs import THRESHOLD, Run, aside, search, usual

MIB = 1 << 20
VOXELS_A_PEAK = 1 << 18
FRAME_SIDE = 512  # of a time series, as a camera gives it
READ_SIZES = (MIB // 8, 32 * MIB)  # the first stays in the processor's cache

Volume = NDArray[Any]
Writer = Callable[[Path, Volume], list[str]]  # returns the options that the file needs


@dataclass
class Stack:
    path: Path
    options: list[str]
    rows: list[str]  # of the list that it must give, sorted


def draw(volume: Volume) -> list[str]:
    """Fills it with noise under 256 and bright voxels that do not touch. Returns their rows."""
    random = np.random.default_rng(1)
    planes, height, width = volume.shape
    volume[:] = random.integers(256, size=(height, width))
    rows = []
    for z in range(planes):
        lines = np.arange(z % 2 * 2, height, 4)
        for y in random.choice(lines, max(height * width // VOXELS_A_PEAK, 1), replace=False):
            x, value = random.integers(width), random.integers(THRESHOLD + 1, 1 << 15)
            volume[z, y, x] = value
            rows.append(f"{z},{y},{x},{value}")
    return sorted(rows)


def raw_options(volume: Volume) -> list[str]:
    return ["--shape", ",".join(map(str, volume.shape)), "--type", "uint16"]


def write_npy(path: Path, volume: Volume, dtype: str = "<u2", fortran: bool = False) -> list[str]:
    np.lib.format.open_memmap(path, "w+", dtype, volume.shape, fortran)[:] = volume
    return []


def write_mrc(path: Path, volume: Volume, dtype: str = "<u2") -> list[str]:
    mrcfile.write(path, volume.astype(dtype))
    return []


def write_tiff(path: Path, volume: Volume, **options: Any) -> list[str]:
    tifffile.imwrite(path, volume, metadata={"axes": "ZYX"}, **options)
    return []


def write_pages(path: Path, volume: Volume) -> list[str]:
    """With a directory between each two planes, and short strips."""
    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for plane in volume:
            file.write(plane, metadata=None, rowsperstrip=16)
    return []


def write_hyperstack(path: Path, volume: Volume) -> list[str]:
    channels = np.broadcast_to(volume[:, None], (len(volume), 2, *volume.shape[1:]))
    tifffile.imwrite(path, channels, imagej=True, byteorder=">", metadata={"axes": "ZCYX"})
    return ["--channel", "1"]


def write_frames(path: Path, volume: Volume) -> list[str]:
    """A time series of images. Its rows are a volume's, with the frame for z."""
    tifffile.imwrite(path, volume, imagej=True, byteorder=">", metadata={"axes": "TYX"})
    return []


def write_folder(path: Path, volume: Volume) -> list[str]:
    path.mkdir()
    for z, plane in enumerate(volume):
        tifffile.imwrite(path / f"z{z}.tif", plane)
    return []


KINDS: dict[str, Writer] = {
    "mrc": write_mrc,
    "mrc-big-endian": partial(write_mrc, dtype=">u2"),
    "npy": write_npy,
    "npy-big-endian": partial(write_npy, dtype=">u2"),
    "npy-fortran": partial(write_npy, fortran=True),
    "tiff": write_tiff,
    "tiff-imagej": partial(write_tiff, imagej=True, byteorder=">"),
    "tiff-tiled": partial(write_tiff, tile=(256, 256)),
    "tiff-pages": write_pages,
    "tiff-channel": write_hyperstack,
    "tiff-frames": write_frames,
    "tiff-folder": write_folder,
}


def read(stack: Stack, size: int) -> float:
    buffer = bytearray(size)
    paths = list(stack.path.iterdir()) if stack.path.is_dir() else [stack.path]
    start = time.perf_counter()
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return time.perf_counter() - start


def measure(command: str, stacks: list[Stack], runs: int) -> tuple[list[Run], float]:
    """Each stack's median search, with the most memory of any, and the faster read of the last.

    They take turns, so that a busy spell slows them alike.
    """
    searches: list[list[Run]] = [[] for _ in stacks]
    reads: dict[int, list[float]] = {size: [] for size in READ_SIZES}
    for _ in range(runs):
        for stack, own in zip(stacks, searches, strict=True):
            own.append(
                search(command, stack.path, [*stack.options, "--memory", "512M"], stack.rows)
            )
        for size, times in reads.items():
            times.append(read(stacks[-1], size))
    return list(map(usual, searches)), min(map(statistics.median, reads.values()))


def report(name: str, value: float) -> None:
    print(f"{name:56}{value:8.2f}")


def write_raw(path: Path, shape: tuple[int, int, int]) -> Stack:
    volume = np.memmap(path, "<u2", "w+", shape=shape)
    return Stack(path, raw_options(volume), draw(volume))


def write_kind(folder: Path, kind: str, shape: tuple[int, int, int]) -> Stack:
    volume = np.empty(shape, "u2")
    rows = draw(volume)
    return Stack(folder / kind, KINDS[kind](folder / kind, volume), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the voxpeak to run")
    parser.add_argument("kinds", nargs="*", help=f"raw, {', '.join(KINDS)} (all)")
    parser.add_argument("--gib", type=float, default=16, help="the raw file's size (16)")
    parser.add_argument("--kind-gib", type=float, default=2, help="a channel's, in the others (2)")
    parser.add_argument("--side", type=int, default=2048, help="of a plane (2048)")
    parser.add_argument("--folder", help="where to write them ($TMPDIR)")
    parser.add_argument("--runs", type=int, default=9, help="timed runs (9)")
    given = parser.parse_intermixed_args()
    for unknown in set(given.kinds) - {"raw", *KINDS}:
        parser.error(f"{unknown} is no kind of file")

    def shape(gib: float, times: int = 1, side: int = given.side) -> tuple[int, int, int]:
        return times * max(round(gib * (1 << 29) / side**2), 2), side, side

    for kind in given.kinds or ["raw", *KINDS]:
        with tempfile.TemporaryDirectory(dir=given.folder) as name:
            folder = Path(name)
            if kind == "raw":
                stacks = [
                    aside(write_raw, folder / f"{n}.raw", shape(given.gib / 10, n)) for n in (1, 10)
                ]
            else:
                side = FRAME_SIDE if kind == "tiff-frames" else given.side
                stacks = [aside(write_kind, folder, kind, shape(given.kind_gib, side=side))]
            searches, read_seconds = measure(given.command, stacks, given.runs)
        seconds = searches[-1].seconds
        report(
            f"{kind}: {seconds:.3f} s over a read's {read_seconds:.3f} s", seconds / read_seconds
        )
        if kind == "raw":
            report("raw: over a tenth of the voxels", seconds / searches[0].seconds)
            report("raw: MiB resident with --memory 512M, at most", searches[1].resident_mib)


if __name__ == "__main__":
    main()
