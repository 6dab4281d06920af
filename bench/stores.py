"""Times the command on cached zstd Zarr stores, against zarr-python's read of them alone.

The voxels are noise with bright ones among them, and every list is checked against those.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import zarr
from runs import THRESHOLD, Run, aside, search, usual

PEAKS_A_PLANE = 4
LAYER = 256  # planes that are written at once, and the side of the largest chunk

Shape = tuple[int, int, int]

# zarr-python runs in a process of its own, which tells what the read alone has taken.
READ = """
import sys, time, zarr
array = zarr.open_array(sys.argv[1], mode="r")
start = time.perf_counter(), time.process_time()
array[...]
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


def layouts(side: int) -> dict[str, tuple[Shape, Shape | None]]:
    """Chunks, and shards."""
    return {
        "32": ((32, 32, 32), None),
        "32-sharded": ((32, 32, 32), (256, 256, 256)),
        "256": ((256, 256, 256), None),
        "256-sharded": ((256, 256, 256), (256, 512, 512)),
        "planes": ((1, side, side), None),
        "planes-sharded": ((1, side, side), (32, side, side)),
    }


def write(path: Path, shape: Shape, layout: str) -> list[str]:
    """Returns the rows of the list that the store must give."""
    chunks, shards = layouts(shape[2])[layout]
    array = zarr.create_array(path, shape=shape, dtype="u2", chunks=chunks, shards=shards)
    random = np.random.default_rng(1)
    noise = random.poisson(100, 2 * shape[1] * shape[2]).astype("u2")
    rows = []
    for first in range(0, shape[0], LAYER):
        layer = np.empty((min(LAYER, shape[0] - first), *shape[1:]), "u2")
        for z, plane in enumerate(layer, first):
            plane.ravel()[:] = noise[random.integers(plane.size) :][: plane.size]
            for y in random.choice(np.arange(z % 2 * 2, shape[1], 4), PEAKS_A_PLANE, replace=False):
                x, value = random.integers(shape[2]), random.integers(THRESHOLD + 1, 1 << 15)
                plane[y, x] = value
                rows.append(f"{z},{y},{x},{value}")
        array[first : first + LAYER] = layer
    return sorted(rows)


def read(path: Path) -> Run:
    return Run(*map(float, subprocess.check_output([sys.executable, "-c", READ, path]).split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the voxpeak to run")
    parser.add_argument("layouts", nargs="*", help=f"{', '.join(layouts(1))} (all)")
    parser.add_argument("--gib", type=float, default=8, help="the voxels' size (8)")
    parser.add_argument("--side", type=int, default=2048, help="of a plane (2048)")
    parser.add_argument("--memory", type=int, default=512, help="the limit, in MiB (512)")
    parser.add_argument("--folder", help="where to write the stores ($TMPDIR)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs (3)")
    given = parser.parse_intermixed_args()
    for unknown in set(given.layouts) - set(layouts(1)):
        parser.error(f"{unknown} is no layout")
    shape = max(round(given.gib * (1 << 29) / given.side**2), 2), given.side, given.side

    print(f"{'':16}{'seconds':>18}{'processor seconds':>20}{'MiB':>7}")
    print(f"{'chunks':16}{'voxpeak':>10}{'zarr':>8}{'voxpeak':>12}{'zarr':>8}")
    for layout in given.layouts or layouts(1):
        with tempfile.TemporaryDirectory(dir=given.folder) as folder:
            path = Path(folder, f"{layout}.zarr")
            rows = aside(write, path, shape, layout)
            turns = [
                (search(given.command, path, ["--memory", f"{given.memory}M"], rows), read(path))
                for _ in range(given.runs)
            ]
        ours, theirs = map(usual, zip(*turns, strict=True))
        print(
            f"{layout:16}{ours.seconds:10.2f}{theirs.seconds:8.2f}{ours.processor_seconds:12.2f}"
            f"{theirs.processor_seconds:8.2f}{ours.resident_mib:7.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
