"""The pages of TIFF files: their types, compressions and layouts, whole and damaged."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from support import READ_BOXES, TYPES, VOXPEAK, main, needs, noise, reads, refuses


def test_tiff_types() -> None:
    tifffile = needs("tifffile", "tiff")
    for dtype, (order, compression) in itertools.product(TYPES, [("<", None), (">", "zlib")]):
        array = noise(dtype, 2, 9, 11)
        predictor = compression is not None and dtype in TYPES[:6]
        options = {"byteorder": order, "compression": compression, "predictor": predictor}
        tifffile.imwrite(f"{dtype}.tif", array, rowsperstrip=4, **options)
        reads(f"{dtype}.tif", array)


def test_tiff_compressions_and_predictors() -> None:
    tifffile = needs("tifffile", "tiff")
    needs("imagecodecs")
    methods = ["lzw", "zlib", "lzma", "zstd"]
    for method, dtype, order, tile in itertools.product(
        methods, ["i2", "f4"], "<>", [None, (16, 16)]
    ):
        array = noise(dtype, 2, 19, 21, 3)
        name = f"{method}-{dtype}{order}{tile}.tif"
        tifffile.imwrite(
            name, array, compression=method, predictor=True, byteorder=order, tile=tile
        )
        reads(name, array, "ZYXC", boxes=5)
    for order, big in itertools.product("<>", [False, True]):
        options = {"compression": "packbits", "byteorder": order, "bigtiff": big}
        tifffile.imwrite("in.tif", array, **options)
        reads("in.tif", array, "ZYXC", boxes=5)
        tifffile.imwrite("in.tif", array, predictor=True, **options)
        refuses("in.tif", "has a predictor")
    tifffile.imwrite("in.tif", noise("f4", 4, 6), compression="zlib", predictor=34894)
    refuses("in.tif", "libtiff cannot decode")


def save_stream(array: NDArray[Any], method: str, stream: bytes) -> None:
    options = {"shape": array.shape, "dtype": array.dtype, "rowsperstrip": len(array)}
    needs("tifffile", "tiff").imwrite("in.tif", iter([stream]), compression=method, **options)


def refuses_damage(array: NDArray[Any], method: str, compress: Any, checksum: slice) -> None:
    """Flips bits of the stream, and then makes it longer than the strip with other voxels."""
    stream = compress(array.tobytes())
    save_stream(array, method, stream)
    reads("in.tif", array, boxes=1)
    for bit in np.random.default_rng(1).integers(8 * len(stream), size=30):
        damaged = bytearray(stream)
        damaged[bit // 8] ^= 1 << bit % 8
        save_stream(array, method, bytes(damaged))
        run = subprocess.run([READ_BOXES, "in.tif", "0"], capture_output=True, check=False)
        assert run.returncode == 1 or run.stdout.endswith(array.tobytes()), (method, bit)
    for surplus in [b""] if method == "lzma" else [b"", b"x"]:
        damaged = bytearray(compress((array + 1).tobytes() + surplus))
        damaged[checksum] = stream[checksum]
        save_stream(array, method, bytes(damaged))
        refuses("in.tif", "truncated or corrupt")


COUNTS = np.random.default_rng(0).poisson(100, (64, 128)).astype("u2")


def test_deflate_checksums() -> None:
    needs("tifffile", "tiff", "zlib")
    refuses_damage(COUNTS, "zlib", zlib.compress, slice(-4, None))
    save_stream(COUNTS, "zlib", zlib.compress(COUNTS.tobytes()) + bytes(3))
    reads("in.tif", COUNTS, boxes=1)
    large = np.zeros((4200, 1000))
    save_stream(large, "zlib", zlib.compress(large.tobytes() + b"x", 1)[:-4] + bytes(4))
    refuses("in.tif", "incorrect data check")


def test_lzma_checksums() -> None:
    refuses_damage(COUNTS, "lzma", needs("lzma").compress, slice(-32, -24))


def test_zstd_checksums() -> None:
    compress = needs("numcodecs", "zstd").Zstd(checksum=True).encode
    refuses_damage(COUNTS, "zstd", compress, slice(-4, None))

    def as_streamed(voxels: bytes) -> bytes:
        """With a window's size in the header, in place of the content's."""
        frame = bytes(compress(voxels))
        return frame[:4] + b"\x04\x58" + frame[7:]

    refuses_damage(COUNTS, "zstd", as_streamed, slice(-4, None))


def test_tiff_in_jpeg() -> None:
    tifffile = needs("tifffile", "tiff")
    needs("imagecodecs")
    for shape, tile in itertools.product([(2, 32, 48), (2, 32, 48, 3)], [None, (16, 16)]):
        flat = np.full(shape, 128, "u1")
        flat[1, 16:] = 192
        tifffile.imwrite("in.tif", flat, compression="jpeg", tile=tile)
        reads("in.tif", flat, "ZYXC"[: len(shape)], boxes=5)


def test_tiff_cut_inside_a_link_between_pages() -> None:
    tifffile = needs("tifffile", "tiff")
    image = needs("PIL.Image")
    first, second = (image.fromarray(plane) for plane in noise("u1", 2, 4, 5))
    first.save("in.tif", save_all=True, append_images=[second], compression="tiff_lzw")
    with tifffile.TiffFile("in.tif") as file:
        link = file.pages[0].offset + 2 + 12 * len(file.pages[0].tags)
    os.truncate("in.tif", link + 2)
    refuses("in.tif", "truncated")


def save_repeats(array: NDArray[Any], **options: Any) -> list[tuple[int, int, int]]:
    """Saves in.tif. Returns where each page's directory, strip offset and link lie."""
    tifffile = needs("tifffile", "tiff")
    tifffile.imwrite("in.tif", array, metadata=None, **options)
    with tifffile.TiffFile("in.tif") as file:
        count, entry = file.tiff.tagnosize, file.tiff.tagsize
        return [
            (page.offset, page.tags[273].valueoffset, page.offset + count + entry * len(page.tags))
            for page in file.pages
        ]


def patch(place: int, number: int, order: str = "<", size: int = 4) -> None:
    with open("in.tif", "r+b") as file:
        file.seek(place)
        file.write(np.array(number, f"{order}u{size}").tobytes())


def test_tiff_pages_that_repeat_in_any_order() -> None:
    array = noise("u2", 9, 7, 11)
    for order, size in itertools.product("<>", [4, 8]):
        pages = save_repeats(array, byteorder=order, bigtiff=size == 8)
        reads("in.tif", array, boxes=2)
        stored = Path("in.tif").read_bytes()
        patch(pages[4][1], stored.index(array[2].astype(f"{order}u2").tobytes()), order, size)
        for page, following in [(2, 6), (7, 3), (5, 8)]:
            patch(pages[page][2], pages[following][0], order, size)
        reads("in.tif", array[[0, 1, 2, 6, 7, 3, 2, 5, 8]], boxes=2)


def test_tiff_with_a_fault_among_pages_that_repeat() -> None:
    array = noise("u2", 9, 7, 11)
    for following in [0, 1, 3, 5]:
        pages = save_repeats(array)
        patch(pages[5][2], pages[following][0])
        refuses("in.tif", "truncated or corrupt")
    save_repeats(array)
    patch(pages[5][2], os.path.getsize("in.tif") - 20)
    refuses("in.tif", "truncated or corrupt")
    save_repeats(array)
    patch(pages[5][1], os.path.getsize("in.tif") - array[5].nbytes + 2)
    refuses("in.tif", "page 5 ")


def test_tiff_with_an_odd_page_among_those_that_repeat() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("i2", 9, 7, 11)

    def save(odd: NDArray[Any], **options: Any) -> None:
        with tifffile.TiffWriter("in.tif") as file:
            for z, plane in enumerate(array):
                file.write(odd if z == 5 else plane, metadata=None, **(options if z == 5 else {}))

    save(array[5].T)
    refuses("in.tif", "page 5 has 11,7")
    save(array[5].view("f2"))
    refuses("in.tif", "page 5 is unlike the first")
    save(array[5], subfiletype=1)
    reads("in.tif", np.delete(array, 5, 0), boxes=2)
    for options in [{"compression": "zlib"}, {"rowsperstrip": 2}, {"tile": (16, 16)}]:
        save(array[5], **options)
        reads("in.tif", array, boxes=2)


def test_metamorph_plane() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 4, 5)
    tifffile.imwrite("plane.tif", array, extratags=[(33629, 5, 1, (1, 1))])
    reads("plane.tif", array)


def test_tiff_samples() -> None:
    tifffile = needs("tifffile", "tiff")
    layouts = [{}, {"rowsperstrip": 4}, {"tile": (16, 32)}, {"truncate": True}]
    layouts.append({"tile": (32, 16), "byteorder": ">"})
    for layout, axes in itertools.product(layouts, ["ZCYX", "ZYXC"]):
        array = noise("u2", 2, 3, 37, 41) if axes == "ZCYX" else noise("u2", 2, 37, 41, 3)
        planar = "separate" if axes == "ZCYX" else "contig"
        tifffile.imwrite("in.tif", array, photometric="rgb", planarconfig=planar, **layout)
        reads("in.tif", array, axes)


def test_tiff_with_many_tiles_in_a_row() -> None:
    tifffile = needs("tifffile", "tiff")
    for planes, photometric in [(2, "minisblack"), (3, "rgb")]:
        array = noise("u2", planes, 37, 150)
        options = {"photometric": photometric, "planarconfig": "separate" if planes == 3 else None}
        tifffile.imwrite("in.tif", array, tile=(16, 16), metadata={"axes": "ZYX"}, **options)
        reads("in.tif", array)


def test_tiff_with_a_strip_too_large_to_keep() -> None:
    tifffile = needs("tifffile", "tiff")
    array = np.add.outer(np.arange(4500.0) * 1000, np.arange(1200) // 100)
    tifffile.imwrite("in.tif", array, compression="zlib", rowsperstrip=4500)
    reads("in.tif", array, boxes=12)


def test_pyramids_and_thumbnails() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 5, 65, 70)
    for name, first, level in [
        ("sub.ome.tif", {"subifds": 2, "metadata": {"axes": "ZYX"}}, {"subfiletype": 1}),
        ("sub.tif", {"subifds": 2}, {"subfiletype": 1}),
        ("marked.tif", {}, {"subfiletype": 1}),
        ("unmarked.tif", {"tile": (16, 16)}, {"tile": (16, 16)}),
    ]:
        with tifffile.TiffWriter(name) as file:
            file.write(array, **first)
            file.write(array[:, ::2, ::2], **level)
            file.write(array[:, ::4, ::4], **level)
        reads(name, array)
    with tifffile.TiffWriter("thumbnail.tif") as file:
        file.write(noise("u1", 8, 8, 3), subfiletype=1)
        file.write(array)
    reads("thumbnail.tif", array)
    with tifffile.TiffWriter("uneven.tif") as file:
        file.write(array[0], tile=(16, 16))
        file.write(array[1, :60, :60], tile=(16, 16))
    refuses("uneven.tif", "differ in size")


def test_tiff_from_pillow() -> None:
    image = needs("PIL.Image", "tiff")
    methods = [None, "tiff_lzw", "packbits", "tiff_adobe_deflate"]
    for dtype, method in itertools.product(["u1", "u2", "i4", "f4"], methods):
        array = noise(dtype, 3, 19, 21)
        first, *rest = (image.fromarray(plane) for plane in array)
        first.save(f"{dtype}-{method}.tif", save_all=True, append_images=rest, compression=method)
        reads(f"{dtype}-{method}.tif", array, boxes=5)
    bits = noise("u1", 19, 21) > 100
    for method in [None, "group4"]:
        image.fromarray(bits).save("bits.tif", compression=method)
        reads("bits.tif", bits.astype("u1"))


def test_tiff_as_bio_formats_writes_it() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 2, 9, 11)
    options = {"description": "ImageJ=\nimages=2\nslices=2\n", "software": "OME Bio-Formats 7.3.1"}
    os.mkdir("in")
    for z, plane in enumerate(array):
        ((_, _, link),) = save_repeats(plane, **options)
        patch(link, os.path.getsize("in.tif"))
        refuses("in.tif", "truncated or corrupt")
        os.rename("in.tif", f"in/{z}.tif")
    reads("in", array)
    options["description"] += "channels=3\n"
    tifffile.imwrite("in.tif", noise("u2", 6, 9, 11), metadata=None, **options)
    run = subprocess.run([VOXPEAK, "info", "in.tif"], capture_output=True, check=True)
    assert b"Bio-Formats has not recorded the order of the pages" in run.stderr


def test_threads_read_each_kind_at_once() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 40, 150, 170)
    os.mkdir("planes")
    for z, plane in enumerate(array):
        tifffile.imwrite(f"planes/{z}.tif", plane, tile=(64, 64) if z % 2 else None)
    tifffile.imwrite("tiles.tif", array, tile=(48, 64), byteorder=">")
    tifffile.imwrite("packed.tif", array, compression="zlib")
    np.save("fortran.npy", np.asfortranarray(array))
    one, *others = (
        subprocess.check_output([VOXPEAK, "find", "-q", path, "--threads", "4", "--mask", path])
        for path in ["packed.tif", "planes", "tiles.tif", "fortran.npy"]
    )
    assert one.count(b"\n") > 1000
    assert others == [one] * 3


def test_a_plane_that_changes_during_the_run() -> None:
    tifffile = needs("tifffile", "tiff", "png")
    os.mkdir("in")
    for compression in [None, "zlib"]:
        for z, plane in enumerate(noise("u2", 3, 300, 300)):
            tifffile.imwrite(f"in/{z}.tif", plane, compression=compression)
        # The picture of noise is more than the pipe holds, and the dense image comes after it.
        command = [VOXPEAK, "find", "in", "-o", "out.csv", "--preview", "-", "--dense", "out.npy"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            run.stdout.read(1)
            os.utime("in/1.tif", (0, 0))
            message = run.communicate()[1]
        assert message == b"voxpeak: in/1.tif: the file was changed while it was read\n", message
        assert (run.returncode, os.listdir()) == (1, ["in"])


if __name__ == "__main__":
    sys.exit(main(globals()))
