"""NumPy and MRC files, as NumPy and mrcfile save them."""

from __future__ import annotations

import gzip
import itertools
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from support import TYPES, main, needs, noise, reads


def test_npy_types_and_orders() -> None:
    for dtype, (bytes_order, order) in itertools.product(TYPES, ["<F", ">C"]):
        array = np.asarray(noise(bytes_order + dtype, 5, 6, 71), order=order)
        np.save(f"{dtype}{order}.npy", array)
        reads(f"{dtype}{order}.npy", array)


def test_npy_transposed_in_squares() -> None:
    shapes = [(37, 3, 300), (19, 16), (19, 33), (16, 13), (9, 7), (5, 3)]
    for dtype, shape in itertools.product(["u1", "u2", "f4", "i8"], shapes):
        array = np.asfortranarray(noise(dtype, *shape))
        np.save("in.npy", array)
        reads("in.npy", array)


def test_npy_versions_and_shapes() -> None:
    for version, shape in enumerate([(9,), (4, 5), (1, 1, 3, 4, 5)], 1):
        array = noise("u1", *shape) > 100
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, np.asfortranarray(array), (version, 0))
        reads("in.npy", array.squeeze().astype("u1"))


def test_npy_with_long_runs_and_wide_gaps() -> None:
    shapes = [(3, 90, 1500), (1500, 3, 90), (1, 2, 200000), (2, 9000, 35), (5000, 1, 33)]
    for shape, order in itertools.product(shapes, "CF"):
        array = np.asarray(noise(">f8", *shape), order=order)
        np.save("in.npy", array)
        reads("in.npy", array)


def test_mrc_modes_and_extended_headers() -> None:
    mrcfile = needs("mrcfile")
    for dtype, order in itertools.product(["i1", "i2", "u2", "f2", "f4"], "<>"):
        array = noise(order + dtype, 4, 5, 6)
        with mrcfile.new(f"{dtype}.mrc", array, overwrite=True) as file:
            file.set_extended_header(np.full(333, 7, "u1"))
        reads(f"{dtype}.mrc", array)
    mrcfile.new("volumes.mrcs", noise("f4", 2, 3, 4, 5)).close()
    reads("volumes.mrcs", noise("f4", 2, 3, 4, 5), "TZYX")


def test_mrc_axes_in_every_order() -> None:
    mrcfile = needs("mrcfile")
    array = noise("f4", 70, 67, 90)
    for order in itertools.permutations("ZYX"):
        with mrcfile.new("in.map", array, overwrite=True) as file:
            file.header.maps, file.header.mapr, file.header.mapc = ("_XYZ".index(a) for a in order)
        reads("in.map", array, "".join(order))


def test_mrc_with_packed_and_inverted_rows() -> None:
    def save(stored: NDArray[Any], columns: int, mode: int, row_axis: int) -> None:
        header = np.zeros(256, "<i4")
        header[[0, 1, 2, 3, 16, 17, 18]] = columns, *stored.shape[1::-1], mode, 1, row_axis, 3
        Path("a.mrc").write_bytes(header.tobytes() + stored.tobytes())

    pixels = noise("u1", 3, 7, 22) >> 4
    for columns, row_axis in (22, 2), (21, 2), (21, -2):
        save(pixels[..., ::2] | pixels[..., 1::2] << 4, columns, 101, row_axis)
        reads("a.mrc", pixels[:, :: row_axis // 2, :columns], boxes=200)
    wide = noise("<u2", 2, 6, 5000)
    save(wide, 5000, 6, -2)
    reads("a.mrc", wide[:, ::-1])


def test_gzip_of_several_members_with_padding() -> None:
    mrcfile = needs("mrcfile", "zlib")
    array = noise("i2", 9, 400, 500)
    mrcfile.new("in.mrc", array).close()
    stored = Path("in.mrc").read_bytes()
    parts = (stored[: 1 << 20], b"", stored[1 << 20 : 2500000], stored[2500000:])
    Path("in.gz").write_bytes(b"".join(gzip.compress(part, 1) for part in parts) + bytes(100))
    reads("in.gz", array)


if __name__ == "__main__":
    sys.exit(main(globals()))
