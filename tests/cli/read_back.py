"""Usage: read_back.py VOXPEAK CHECK. Each check imports the one reader that it needs."""

import itertools
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

Array = NDArray[Any]
SHAPE = (5, 6, 7)
TYPES = [f"{kind}int{bits}" for kind in ("", "u") for bits in (8, 16, 32, 64)]
TYPES += ["float16", "float32", "float64"]


def find(image: Array, *options: str, name: str = "in.raw") -> None:
    """Searches an image, a volume or, as a stack of MRC volumes, a series of int16."""
    with open(name, "wb") as file:
        if image.ndim == 4:
            header = np.zeros(256, np.int32)
            frames, planes, rows, columns = image.shape
            header[:4] = columns, rows, frames * planes, 1
            header[[9, 16, 17, 18, 22]] = planes, 1, 2, 3, 401
            header.tofile(file)
        else:
            order = "be" if sys.byteorder == "big" else "le"
            options += ("--shape", str(image.shape), "--type", image.dtype.name + order)
        image.tofile(file)
    subprocess.run([sys.argv[1], "find", "--quiet", *options, "--", name], check=True)


def noise(shape: tuple[int, ...], dtype: str = "int16") -> Array:
    """Positive values that use all of an integer type's bits."""
    random = np.random.default_rng(1)
    if dtype.startswith("float"):
        return (1 + random.random(shape)).astype(dtype)
    return random.integers(1, np.iinfo(dtype).max, shape, dtype)


def maxima(image: Array, axes: int) -> Array:
    """The voxels that no other equals or beats, within 1 on the last axes; 0 elsewhere."""
    kept = image.copy()
    padded = np.pad(image, [(0, 0)] * (image.ndim - axes) + [(1, 1)] * axes)
    for corner in itertools.product(range(3), repeat=axes):
        if corner != (1,) * axes:
            window = (
                slice(at, at + side) for at, side in zip(corner, image.shape[-axes:], strict=True)
            )
            kept[padded[(..., *window)] >= image] = 0
    return kept


def searches(*options: str) -> Iterator[Array]:
    """Searches each arrangement of axes, and yields the dense form of what must be found."""
    for shape, slices in [
        (SHAPE[1:], 0),
        (SHAPE, 0),
        (SHAPE, 1),
        ((2, *SHAPE), 0),
        ((2, *SHAPE), 1),
    ]:
        image = noise(shape)
        find(image, "--ties=none", "--order=index", *["--slices"] * slices, *options)
        yield maxima(image, 2 if slices else min(image.ndim, 3))


def rows_of(dense: Array) -> Array:
    return np.column_stack([np.argwhere(dense), dense[dense != 0]])


def tables() -> None:
    import pandas as pd

    for dense in searches("-o", "a.tsv"):
        assert_array_equal(pd.read_csv("a.tsv", sep="\t"), rows_of(dense))
    for dense in searches("-o", "a.csv", "--format", "napari"):
        table = pd.read_csv("a.csv")
        assert list(table) == ["index", *(f"axis-{i}" for i in range(dense.ndim)), "value"]
        assert_array_equal(table["index"], range(len(table)))
        assert_array_equal(table.iloc[:, 1:], rows_of(dense))
    for name in "a.csv", "a.npy":
        find(noise(SHAPE), "--dog=1", "--refine=parabola", "--spacing=0.1", "-o", name)
    assert_array_equal(pd.read_csv("a.csv", float_precision="round_trip"), np.load("a.npy"))


def digits() -> None:
    """Doubles of any size, short decimals and fractions, and the neighbours of round numbers."""
    random = np.random.default_rng(1)
    powers = random.integers(-16, 35, 3000)
    doubles = np.ldexp(1 + random.random(powers.size), powers)
    counts = random.integers(0, 1 << 30, powers.size)
    round_ones = np.concatenate([10.0 ** np.arange(-6, 18), 2.0 ** np.arange(-16, 55)])
    kinds = [doubles, doubles.astype("f4"), counts / 10.0 ** (powers % 12), counts / 2.0**powers]
    kinds += [round_ones, np.nextafter(round_ones, 0), np.nextafter(round_ones, np.inf), [0]]
    values = np.concatenate(kinds)
    values = np.concatenate([values, -values[values > 0]])
    find(values[None], "--radius", "0", "--threshold=-inf", "--order", "index", "-o", "list.csv")
    texts = np.loadtxt("list.csv", str, delimiter=",", skiprows=1)[:, -1]
    for value, text in zip(values, texts, strict=True):
        tried = (f"{value:.{count}g}" for count in (15, 16, 17))
        assert text == next(each for each in tried if float(each) == value), text


def napari_axes() -> None:
    """napari shows the array that tifffile or mrcfile reads, so a point must index that array."""
    import mrcfile
    import pandas as pd
    import tifffile

    def check(name: str, array: Array, *options: str) -> None:
        command = [sys.argv[1], "find", "-q", name, "--format=napari", "-o", "a.csv", *options]
        subprocess.run(command, check=True)
        table = pd.read_csv("a.csv")
        assert len(table) > 0
        assert_array_equal(array[tuple(table.filter(like="axis-").T.values)], table["value"])

    sides = {"T": 2, "Z": 5, "C": 6, "Y": 8, "X": 9, "S": 3}
    for axes, how in [
        *((axes, {"imagej": True}) for axes in ("TZCYX", "ZCYX", "CYX", "TCYX")),
        *((axes, {"ome": True}) for axes in ("TCZYX", "CZYX", "CTZYX", "ZTCYX")),
        *((axes, {}) for axes in ("CZYX", "ZTCYX", "ZYXC", "YXZ")),
        ("ZSYX", {"photometric": "rgb", "planarconfig": "separate"}),
        ("ZYXS", {"photometric": "rgb"}),
    ]:
        image = noise(tuple(sides[axis] for axis in axes), "uint16")
        tifffile.imwrite("a.tif", image, metadata={"axes": axes}, **how)
        shown = tifffile.imread("a.tif")
        channel = "--channel=0" if axes == "YXZ" else "--channel=2"
        check("a.tif", shown[..., 2] if axes == "ZYXS" else shown, channel)
    with mrcfile.new("a.mrc", noise(SHAPE)) as file:
        file.header.mapc, file.header.mapr, file.header.maps = 3, 1, 2
    check("a.mrc", mrcfile.read("a.mrc"))


def npy_lists() -> None:
    for dense in searches("-o", "a.npy"):
        assert_array_equal(np.load("a.npy"), rows_of(dense))
    find(noise(SHAPE), "--top=0", "-o", "a.npy")
    assert np.load("a.npy").shape == (0, 4)


def star_lists() -> None:
    import starfile

    for dense in searches("-o", "a.star"):
        table, rows = starfile.read("a.star"), rows_of(dense)
        axes = "ZYX" if "rlnCoordinateZ" in table else "YX"
        columns = [f"rlnCoordinate{axis}" for axis in axes] + ["rlnAutopickFigureOfMerit"]
        assert_array_equal(table[columns], rows[:, -len(columns) :])
        stack = dense.shape[: -len(axes)]
        names = ["in.raw"] * len(rows)
        if stack:
            places = np.ravel_multi_index(tuple(rows.T[: len(stack)]), stack)
            names = [f"{place + 1:06}@in.raw" for place in places]
        assert list(table["rlnMicrographName"]) == names
        if axes == "ZYX":
            assert list(table["rlnTomoName"]) == [name.removesuffix(".raw") for name in names]
    for name in "a b.raw", "#1 µ;$.raw", "_x", "data_1", "loop_", "007", "1e5", "nan", "NA", "None":
        find(noise(SHAPE), "--top=1", "-o", "a.star", name=name)
        assert starfile.read("a.star")["rlnMicrographName"][0] in (name, "./" + name), name
    for name in "a b", "#1 µ;$", "a#b", "_x", "data_1", "loop_", ";", "TS+1@2.tomostar":
        find(noise(SHAPE), "--top=1", "-o", "a.star", "--name", name)
        table = starfile.read("a.star")
        assert table["rlnMicrographName"][0] == table["rlnTomoName"][0] == name, name
    find(noise(SHAPE), "--top=0", "-o", "a.star")
    assert len(starfile.read("a.star")) == 0


def dense_forms(name: str, types: list[str]) -> Iterator[Array]:
    yield from searches("-o", "list.csv", "--dense", name)
    for dtype in types:
        image = noise(SHAPE, dtype)
        find(image, "--ties=none", "--spacing=3,2,1nm", "-o", "list.csv", "--dense", name)
        yield maxima(image, 3)


def dense_npy() -> None:
    for dense in dense_forms("a.npy", TYPES):
        assert_array_equal(np.load("a.npy"), dense, strict=True)
    # Files are read about four million voxels at a time: planes, rows, or a part of a row.
    for shape in (5, 1000, 1100), (2100, 2100), (2, 4400000):
        image = np.zeros(shape, np.uint8)
        image[..., ::9, ::7] = noise(image[..., ::9, ::7].shape, "uint8")
        find(image, "--radius=0", "-o", "list.npy", "--dense", "a.npy")
        assert np.array_equal(np.load("a.npy"), image)
    find(noise(SHAPE), "--log=1", "--order=index", "-o", "list.npy", "--dense", "a.npy")
    assert np.load("a.npy").dtype == np.float32
    assert_array_equal(rows_of(np.load("a.npy")), np.load("list.npy"))


def dense_mrc() -> None:
    import mrcfile

    for dense in dense_forms("a.mrc", ["int8", "uint8", "uint16", "float16", "float32"]):
        assert mrcfile.validate("a.mrc")
        assert_array_equal(mrcfile.read("a.mrc"), dense)
    with mrcfile.open("a.mrc") as file:
        assert_allclose(file.voxel_size.item(), (10, 20, 30))


def dense_tiff() -> None:
    import tifffile

    for dense in dense_forms("a.tif", TYPES):
        assert_array_equal(tifffile.imread("a.tif"), dense, strict=True)
    for dtype in TYPES:
        find(noise(SHAPE, dtype), "--spacing=3,2,1nm", "-o", "list.csv", "--dense", "a.tif")
        with tifffile.TiffFile("a.tif") as file:
            assert file.series[0].axes == "ZYX"
            assert file.is_imagej == (dtype in ("uint8", "uint16", "int16", "float32")), dtype
            assert_allclose(
                file.pages.first.resolution, (1000, 500) if file.is_imagej else (1e7, 5e6)
            )
            if file.is_ome:
                pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
                assert [pixels[f"PhysicalSize{axis}"] for axis in "ZYX"] == [0.003, 0.002, 0.001]
            else:
                assert (file.imagej_metadata or file.shaped_metadata[0])["spacing"] == 0.003
    for dtype, spacing in ("float16", "0.003,0.002,0.001"), ("int64", "50,25,20"):
        find(noise(SHAPE, dtype), f"--spacing={spacing}", "-o", "list.csv", "--dense", "a.tif")
        assert f" {spacing} um" in subprocess.check_output(
            [sys.argv[1], "info", "a.tif"], text=True
        )
    for dtype in "uint16", "int32", "int64":
        series = noise((2, *SHAPE), dtype)
        tifffile.imwrite("in.tif", series, photometric="minisblack", metadata={"axes": "TZYX"})
        subprocess.run(
            [sys.argv[1], "find", "in.tif", "--ties=none", "--dense=a.tif"],
            check=True,
            capture_output=True,
        )
        with tifffile.TiffFile("a.tif") as file:
            assert file.series[0].axes == "TZYX"
            assert_array_equal(file.asarray(), maxima(series, 3))


def previews() -> None:
    from PIL import Image

    def look(image: Array, *options: str) -> tuple[Array, Array]:
        find(image, "-o", "list.csv", "--preview", "a.png", *options)
        pixels = np.asarray(Image.open("a.png").convert("RGB"))
        return (pixels == 255).all(axis=2), (pixels == (255, 150, 0)).all(axis=2)

    def centre(marked: Array) -> Array:
        return np.asarray(np.argwhere(marked).mean(axis=0))

    # A voxel is 6 pixels wide and 12 deep, and the views are 6 pixels apart.
    volume = np.zeros((20, 100, 128), np.float32)
    volume[4, 30, 90], volume[9, 9, 9], volume[2, 0, 0] = 7, np.nan, np.inf
    white, ring = look(volume, "--spacing=2,1,1", "--border=1")
    assert white.shape == (600 + 6 + 240, 768 + 6 + 240)
    views = np.s_[:600, :768], np.s_[606:, :768], np.s_[:600, 774:]
    for view, place in zip(views, [(183, 543), (54, 543), (183, 54)], strict=True):
        assert_allclose([centre(white[view]), centre(ring[view])], [place] * 2, atol=0.5)
    white, ring = look(-volume[4], "--minima")
    assert_allclose([centre(~white), centre(ring)], [(183, 543)] * 2, atol=0.5)

    # The ring of a blob outlines its ball, which is round in each view.
    z, y, x = np.ogrid[:20, :100, :128]
    blob = np.exp(-((2 * z - 20) ** 2 + (y - 50) ** 2 + (x - 60) ** 2) / 2 / 5**2)
    _, ring = look(blob, "--spacing=2,1,1", "--log=2,4,4", "--max-sigma=6", "--threshold=0.2")
    for view, place in zip(views, [(303, 363), (126, 363), (303, 126)], strict=True):
        radii = np.linalg.norm(np.argwhere(ring[view]) - place, axis=1)
        assert_allclose([radii.min(), radii.max()], 6 * 5 * np.sqrt(3), atol=2)

    # One pixel survives shrinking by 2, from the second part that is read.
    image = np.zeros((1600, 3200), np.uint8)
    image[1501, 2001] = 1
    white, ring = look(image)
    assert white.shape == (800, 1600)
    assert_array_equal([centre(white), centre(ring)], [(750, 1000)] * 2)
    signal = np.zeros((1, 4800000), np.uint8)
    signal[0, 4500000] = 1
    white, ring = look(signal)
    assert_allclose([centre(white), centre(ring)], [(7.5, 1500)] * 2, atol=0.5)


if __name__ == "__main__":
    globals()[sys.argv[2]]()
