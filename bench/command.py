"""Times the command on cached TIFF files of 512 MiB, against the same work done in memory."""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import tifffile
from jobs import JOBS, Backend

# The job, how its file is written, and the command's form of its options.
FILES: dict[str, tuple[str, dict[str, Any], str]] = {
    "deflated": ("bare", {"compression": "zlib"}, "--threshold 155"),
    "plain": ("spots", {}, "--dog 2,1.5,1.5 --snr 6 --refine parabola"),
    "movie": (
        "movie",
        {"imagej": True, "metadata": {"axes": "TYX"}},
        "--dog 1.3 --snr 5 --refine parabola",
    ),
}


def report(name: str, program: str, folder: Path, backend: Backend) -> None:
    job, layout, options = FILES[name]
    image, path, table = backend.simulate(JOBS[job].image), folder / "in.tif", folder / "out.csv"
    tifffile.imwrite(path, image, **layout)
    command = [program, "find", str(path), *options.split(), "--backend", "cpu", "-o", str(table)]
    ms = backend.median_ms(partial(subprocess.run, command, check=True, capture_output=True))
    count, theirs = backend.search(image, JOBS[job].options)
    if len(table.read_bytes().splitlines()) != count + 1:
        raise SystemExit(f"{name}: the command does not list the {count} peaks of the array")
    against = "the search in memory"
    if "compression" in layout:
        against, theirs = "tifffile's read", backend.median_ms(partial(tifffile.imread, path))
    print(
        f"{name:<10}{ms:9.0f} ms, {ms / theirs:.2f} times {against} ({theirs:.0f} ms)", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="an installed voxpeak: libtool's wrapper starts slowly")
    parser.add_argument("--only", nargs="+", choices=FILES, default=list(FILES))
    arguments = parser.parse_args()
    backend = Backend("cpu")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            report(name, arguments.program, Path(folder), backend)


if __name__ == "__main__":
    main()
