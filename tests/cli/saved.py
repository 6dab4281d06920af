"""NumPy, MRC and TIFF files as other people's libraries save them."""

from __future__ import annotations

import gzip
import itertools
import os
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from support import (
    GREY,
    READ_BOXES,
    TYPES,
    VOXPEAK,
    main,
    needs,
    noise,
    reads,
    refuses,
)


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


def test_tiff_with_the_users_own_metadata() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 2, 5, 9, 11)
    own = {"note": 'a "} \\', "of": "axes", "camera": {"axes": "TZYX", "shape": [9, 11]}}
    for description, big in itertools.product([None, "my stack", '{"shape": [7]}'], [False, True]):
        metadata = {**own, "axes": "CZYX"}
        tifffile.imwrite("in.tif", array, description=description, metadata=metadata, bigtiff=big)
        reads("in.tif", array, "CZYX", boxes=1)


def test_tiff_with_any_axes_and_short_sides() -> None:
    tifffile = needs("tifffile", "tiff")
    for axes, shape in itertools.product(
        ["ZYX", "YXZ", "XYZ", "TYX", "YCX"], itertools.product([1, 3, 5], [1, 4, 6], [1, 3, 7])
    ):
        array = noise("u2", *shape)
        tifffile.imwrite(f"{axes}{shape}.tif", array, metadata={"axes": axes}, byteorder=">")
        reads(f"{axes}{shape}.tif", array, axes, boxes=2)
    array = noise("f4", 6, 2, 5, 7, 3)
    tifffile.imwrite("in.tif", array, metadata={"axes": "XCTZY"})
    reads("in.tif", array, "XCTZY")
    for options in [{"compression": "zlib"}, {"tile": (16, 16)}]:
        tifffile.imwrite("in.tif", array[0, 0], metadata={"axes": "ZYX"}, **options)
        refuses("in.tif", "the pages of this ZYX array are not its planes")
        tifffile.imwrite("in.tif", array[0, 0], metadata={"axes": "ZYX"}, **options, **GREY)
        reads("in.tif", array[0, 0])


def test_tiff_with_axes_named_loosely() -> None:
    tifffile = needs("tifffile", "tiff")
    for axes, colours in itertools.product(["YX", "ZYX", "TYX"], [1, 3]):
        array = noise("u2", *(5, 9, 11)[-len(axes) :], colours)
        for names in [axes, list(axes.lower() + "c")]:
            tifffile.imwrite("in.tif", array, metadata={"axes": names})
            reads("in.tif", array, axes + "C", boxes=1)
    tifffile.imwrite("in.tif", array[..., 0] > 0, metadata={"axes": "YXZ"})
    refuses("in.tif", "are compressed, tiled or packed")


def test_a_footprint_in_tiff_has_no_colours() -> None:
    tifffile = needs("tifffile", "tiff")
    np.save("in.npy", noise("f4", 9, 11, 13))
    for shape in [(3, 3, 3), (3, 5, 5), (5, 5, 3), (5, 1, 1), (5, 3, 1), (1, 3, 1), (3, 5)]:
        footprint = (noise("u1", *shape) > 60).astype("u1")
        np.save("footprint.npy", footprint)
        tifffile.imwrite("footprint.tif", footprint)
        from_npy, from_tiff = (
            subprocess.check_output([VOXPEAK, "find", "-q", "in.npy", "--footprint", name])
            for name in ["footprint.npy", "footprint.tif"]
        )
        assert from_tiff == from_npy, shape


def test_tiff_saved_piece_by_piece() -> None:
    tifffile = needs("tifffile", "tiff")

    def save(pieces: Any, axes: str, contiguous: bool = False) -> None:
        with tifffile.TiffWriter("in.tif") as file:
            for piece in pieces:
                file.write(piece, metadata={"axes": axes} if axes else {}, contiguous=contiguous)

    array = noise("u2", 6, 3, 9, 11)
    for contiguous in [False, True]:
        save(array[:, 0], "YX", contiguous)
        reads("in.tif", array[:, 0], boxes=1)
        save(array, "CYX", contiguous)
        reads("in.tif", array, "ZCYX", boxes=1)
    for axes in ["ZYX", "TYX"]:
        save(array[:, :1], axes)
        reads("in.tif", array[:, 0], axes, boxes=1)
        save(array, axes)
        refuses("in.tif", "if stacks were appended")
        reads("in.tif", array[4], axes, boxes=1, series=4)
    refuses("in.tif", "0 to 5", series=6)
    unlike = [array[0, 0], noise("f4", 5, 6, 7)]
    save(unlike, "")
    for series, piece in enumerate(unlike):
        reads("in.tif", piece, boxes=1, series=series)
    save(array[:, :1, None], "TZYX")
    refuses("in.tif", "if stacks were appended")
    save(array, "YXZ")
    refuses("in.tif", "does not fit its pages")


def test_tiff_with_a_copied_description() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 5, 2, 9, 11)
    for kind in ["imagej", "ome"]:
        tifffile.imwrite("old.tif", array, metadata={"axes": "ZCYX"}, **{kind: True})
        text = tifffile.tiffcomment("old.tif")
        for metadata in [{}, {"axes": "ZCYX"}]:
            tifffile.imwrite("in.tif", array, description=text, metadata=metadata)
            reads("in.tif", array, "ZCYX", boxes=1)
        for pieces, axes in [(array.reshape(10, 9, 11), "YX"), (array, "CYX")]:
            with tifffile.TiffWriter("in.tif") as file:
                for piece in pieces:
                    file.write(piece, description=text, metadata={"axes": axes})
            reads("in.tif", array, "ZCYX", boxes=1)
        swapped = array.swapaxes(0, 1)
        tifffile.imwrite("in.tif", swapped, description=text, metadata={"axes": "CZYX"})
        refuses("in.tif", "two descriptions disagree")
        tifffile.imwrite("in.tif", swapped, metadata={"axes": "CZYX", "source": text})
        reads("in.tif", array, "ZCYX", boxes=1)


def test_tiff_whose_saver_was_not_told_of_z() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 2, 5, 9, 11)
    metadata = {"axes": "TZYX", "unit": "um"}
    tifffile.imwrite("in.tif", array, imagej=True, resolution=(4, 4), metadata=metadata)
    assert b"unknown,0.25,0.25 um" in subprocess.check_output([VOXPEAK, "info", "in.tif"])
    tifffile.imwrite("in.tif", array[0], imagej=True)
    run = subprocess.run([VOXPEAK, "find", "in.tif"], capture_output=True, check=False)
    assert b"if they are planes, give --axes ZYX" in run.stderr


def test_imagej_hyperstacks() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 2, 3, 4, 9, 11)
    for options in [{}, {"truncate": True, "byteorder": ">"}, {"compression": "zlib"}]:
        tifffile.imwrite("in.tif", array, imagej=True, metadata={"axes": "TZCYX"}, **options)
        reads("in.tif", array, "TZCYX", boxes=5)


def test_imagej_hyperstack_past_4_gb() -> None:
    tifffile = needs("tifffile", "tiff")
    options = {"imagej": True, "truncate": True, "metadata": {"axes": "TZCYX"}}
    sparse = tifffile.memmap("in.tif", shape=(5000, 4, 2, 256, 256), dtype="u2", **options)
    sparse[4999, 3, 1, 20, 30] = 7
    sparse.flush()
    command = [VOXPEAK, "find", "-q", "in.tif", "--frame", "4999", "--channel", "1"]
    assert subprocess.check_output(command) == b"frame,z,y,x,value\n4999,3,20,30,7\n"


def test_ome_in_every_dimension_order() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 2, 3, 4, 9, 11)
    for order in itertools.permutations("TZC"):
        axes = "".join(order) + "YX"
        tifffile.imwrite(f"{axes}.ome.tif", array, metadata={"axes": axes}, **GREY)
        reads(f"{axes}.ome.tif", array, axes, boxes=2)
    array = noise("u1", 2, 4, 9, 11, 3)
    tifffile.imwrite("rgb.ome.tif", array, metadata={"axes": "TZYXS"}, photometric="rgb")
    reads("rgb.ome.tif", array, "TZYXC", boxes=2)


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


def test_folder_of_colour_tiffs() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u1", 12, 9, 11, 3)
    os.mkdir("in µ")
    for z, plane in enumerate(array):
        tifffile.imwrite(f"in µ/z{z}.TIF", plane)
    reads("in µ", array, "ZYXC")


def test_folder_of_ome_planes() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 2, 9, 11)
    sizes = 'SizeX="11" SizeY="9" SizeZ="2" SizeC="1" SizeT="1" DimensionOrder="XYZCT"'
    spacing = 'PhysicalSizeX="0.5" PhysicalSizeY="0.25"'
    os.mkdir("in")
    for z, xml in enumerate([f"<Image><Pixels {sizes} {spacing}/></Image>", "<BinaryOnly/>"]):
        tifffile.imwrite(f"in/z{z}.ome.tif", array[z], description=f"<OME>{xml}</OME>", ome=False)
    reads("in", array)
    assert b"unknown,0.25,0.5 um (from the OME" in subprocess.check_output([VOXPEAK, "info", "in"])
    refuses("in/z0.ome.tif", "name their folder")


def test_folder_of_ome_frames_or_channels() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 3, 9, 11)
    os.mkdir("in")
    for (z, c, t), axis in {
        (1, 1, 1): "Z",
        (3, 4, 5): "Z",
        (1, 3, 1): "C",
        (1, 2, 9): "T",
        (1, 3, 3): None,
        (2, 2, 1): None,
    }.items():
        xml = f'<OME><Image><Pixels SizeZ="{z}" SizeC="{c}" SizeT="{t}"/></Image></OME>'
        for i, plane in enumerate(array):
            tifffile.imwrite(f"in/{i}.tif", plane, description=xml)
        if axis is None:
            refuses("in", "these 3 files are not one volume")
        else:
            reads("in", array, axis + "YX")


def test_folder_of_ome_planes_that_say_where_they_lie() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 3, 9, 11)
    os.mkdir("in")
    for axis in "ZCT":
        runs = (f'<TiffData First{axis}="{i + 1}"><UUID>{i}</UUID></TiffData>' for i in range(3))
        pixels = f'<Pixels SizeZ="4" SizeC="5" SizeT="6">{"".join(runs)}</Pixels>'
        for i, plane in enumerate(array):
            tifffile.imwrite(f"in/{i}.tif", plane, description=f'<OME UUID="{i}">{pixels}</OME>')
        reads("in", array, axis + "YX")


def test_folder_of_planes_that_kept_the_description_of_their_stack() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 5, 19, 21)
    os.mkdir("in")
    for axes, imagej, method in itertools.product(["ZYX", "TYX"], [False, True], [None, "zlib"]):
        tifffile.imwrite("old.tif", array, imagej=imagej, metadata={"axes": axes})
        options = {"description": tifffile.tiffcomment("old.tif"), "metadata": None}
        for i, plane in enumerate(array):
            tifffile.imwrite(f"in/{i}.tif", plane, compression=method, **options)
        reads("in", array, axes, boxes=1)
    tifffile.imwrite("in/2.tif", array, imagej=True, truncate=True, metadata={"axes": "ZYX"})
    refuses("in", "this is a stack")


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
