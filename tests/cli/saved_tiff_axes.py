"""The axes of TIFF files and folders, as tifffile, ImageJ and OME describe them."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
from typing import Any

import numpy as np
from support import GREY, VOXPEAK, main, needs, noise, reads, refuses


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


if __name__ == "__main__":
    sys.exit(main(globals()))
