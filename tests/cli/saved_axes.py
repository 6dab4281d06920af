"""Tests of --axes, NDTiff, folders and ImageJ's calibration."""

import gzip
import itertools
import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
from support import GREY, VOXPEAK, main, needs, noise, reads, refuses

PLAIN = {"metadata": None, **GREY}


def reads_as(path, array, axes, given=None):
    reads(path, array, axes, boxes=3, given=given or axes)


def test_axes_of_a_plain_tiff():
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 2, 3, 5, 9, 11)
    pages = array.reshape(30, 9, 11)
    for options in [PLAIN, {"compression": "zlib"}, {"truncate": True}, {"imagej": True}]:
        tifffile.imwrite("in.tif", pages, **options)
        for axes in ["TYX", "CYX", "ZYX"]:
            reads_as("in.tif", pages, axes)
        for a, b, c in itertools.permutations("TZC"):
            reads_as("in.tif", array, f"{a}{b}{c}YX", f"{a}2{b}{c}5YX")
        for given in ["YX", "ZCYX", "ZC4YX", "T2Z3YX", "TY8X", "T31ZYX"]:
            refuses("in.tif", "--axes does not fit the shape 30,9,11", given)


def test_axes_in_place_of_those_described():
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 5, 2, 9, 11)
    for kind in [{"imagej": True}, {"ome": True}, {}]:
        tifffile.imwrite("in.tif", array, metadata={"axes": "ZCYX"}, **kind)
        reads_as("in.tif", array, "TZYX")
        reads_as("in.tif", array.reshape(10, 9, 11), "TYX", "T10YX")
        refuses("in.tif", "does not fit the shape 5,2,9,11", "TYX")
    tifffile.imwrite("in.tif", array[None])
    refuses("in.tif", "name them with --axes")
    reads_as("in.tif", array, "ZCYX")
    reads_as("in.tif", array[None], "TZCYX")
    tifffile.imwrite("in.tif", array[:, 0], metadata={"axes": "HYX"})
    refuses("in.tif", "axes HYX")
    reads_as("in.tif", array[:, 0], "YXC")
    with tifffile.TiffWriter("in.tif") as file:
        for piece in array:
            file.write(piece)
    reads_as("in.tif", array, "TZYX", "TZ2YX")


def test_axes_beside_colours():
    tifffile = needs("tifffile", "tiff")
    array = noise("u1", 5, 9, 11, 3)
    os.mkdir("in")
    for i, plane in enumerate(array):
        tifffile.imwrite(f"in/{i}.tif", plane)
    tifffile.imwrite("in.tif", array)
    tifffile.imwrite("plain.tif", array, metadata=None)
    for path, given in itertools.product(["in", "in.tif", "plain.tif"], ["TYX", "TYXC", "TYXS"]):
        reads_as(path, array, "TYXC", given)
    tifffile.imwrite("in.tif", array[:3, ..., 0], photometric="rgb", planarconfig="separate")
    reads_as("in.tif", array[:3, ..., 0], "ZYX")


def test_axes_of_npy_and_raw():
    array = noise("u2", 2, 3, 4, 5, 6)
    for order, axes in itertools.product("CF", ["TZCYX", "CTZYX", "TZYXC", "XYZCT"]):
        np.save("in.npy", np.asarray(array, order=order))
        reads_as("in.npy", array, axes)
    refuses("in.npy", "Fortran order", "T24YX")
    np.save("in.npy", array.reshape(24, 5, 6))
    reads_as("in.npy", array, "TZCYX", "t, z=3, c=4, y, x")
    array.tofile("in.raw")
    raw = ["in.raw", "--shape", "24,5,6", "--type", "uint16"]
    from_npy, from_raw = (
        subprocess.check_output([VOXPEAK, "find", "-q", *path, "--axes", "TZ4YX"])
        for path in [["in.npy"], raw]
    )
    assert from_raw == from_npy
    assert from_raw.startswith(b"frame,z,y,x,value\n")
    assert b"frames    24" in subprocess.check_output([VOXPEAK, "info", *raw, "--axes", "TYX"])
    for given in ["", "ZY", "ZZYX", "QYX", "Z0YX", "5YX"]:
        run = subprocess.run([VOXPEAK, "info", *raw, "--axes", given], capture_output=True)
        assert (run.returncode, b"--axes" in run.stderr) == (2, True), given


def test_mrc_stacks_are_frames():
    mrcfile = needs("mrcfile", "zlib")
    array = noise("f4", 6, 5, 7)
    mrcfile.new("in.mrc", array).close()
    for name in ["in.mrcs", "in.ST", "in.ali", "in.st.gz", "IN.MRCS.GZ"]:
        pack = gzip.compress if name.lower().endswith(".gz") else bytes
        Path(name).write_bytes(pack(Path("in.mrc").read_bytes()))
        reads(name, array, "TYX")
        reads_as(name, array, "ZYX")
    reads_as("in.mrc", array.reshape(3, 2, 5, 7), "ZCYX", "ZC2YX")
    refuses("in.mrc", "has to end in YX", "YXZ")
    mrcfile.new("volumes.mrc", array.reshape(3, 2, 5, 7)).close()
    reads_as("volumes.mrc", array.reshape(3, 2, 5, 7), "CTYX")
    reads_as("volumes.mrc", array, "ZYX", "Z6YX")


def test_a_mask_follows_the_axes_of_its_image():
    mask = np.zeros((3, 4, 5), "u1")
    mask[1, 2, 3] = 1
    np.save("mask.npy", mask)
    np.save("in.npy", mask + 1)
    command = [VOXPEAK, "find", "-q", "in.npy", "--axes", "TYX", "--mask", "mask.npy"]
    assert subprocess.check_output([*command, "--threshold", "0"]) == b"frame,y,x,value\n1,2,3,2\n"


def test_signs_of_private_axes():
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 6, 9, 11)
    signs = [{"extratags": [(tag, "s", 0, "{private}")]} for tag in [51123, 34412, 4864, 65331]]
    signs += [{"software": name} for name in ["MetaSeries", "PerkinElmer-QPI", "SI.LINE_FORMAT"]]
    signs += [{"description": text} for text in ['{"nFrames": 3}', "<a><SizeC>2</SizeC></a>"]]
    for sign in signs:
        tifffile.imwrite("in.tif", array, **PLAIN, **sign)
        refuses("in.tif", "say what its pages are with --axes")
        reads_as("in.tif", array.reshape(3, 2, 9, 11), "TCYX", "TC2YX")
        tifffile.imwrite("in.tif", array[0], **PLAIN, **sign)
        reads("in.tif", array[0], boxes=1)
    tifffile.imwrite("in.tif", array, description="channels=1, slices=6", **PLAIN)
    reads("in.tif", array, boxes=1)
    tifffile.imwrite("in.tif", array, imagej=True, metadata={"axes": "TYX"}, **signs[0])
    reads("in.tif", array, "TYX", boxes=1)
    tifffile.imwrite("in.stk", array[0], extratags=[(33629, 5, 6, (1,) * 12)], **PLAIN)
    with open("in.stk", "ab") as file:
        file.write(array[1:].tobytes())
    reads_as("in.stk", array, "TYX")


def save_ndtiff(images, folder="in", per_file=4, version=(3, 3)):
    """Takes pairs of axes and pixels. The files lack the directories, which the index replaces."""
    shutil.rmtree("in", ignore_errors=True)
    os.makedirs(folder)
    summary = b'{"Camera": {"PixelSize_um": 9}, "PixelSize_um": 0.5, "z-step_um": -2}'
    words = (0, 483729, *version, 2355492, len(summary))
    index = b""
    for i, (axes, pixels) in enumerate(images):
        name = f"a_NDTiffStack{f'_{i // per_file}' if i >= per_file else ''}.tif"
        with open(f"{folder}/{name}", "ab") as file:
            if file.tell() == 0:
                file.write(b"II*\0" + struct.pack(f"<{len(words)}I", *words) + summary)
            for text in [json.dumps(axes), name]:
                index += struct.pack("<I", len(text)) + text.encode()
            kind = 2 if pixels.ndim == 3 else pixels.itemsize - 1
            index += struct.pack("<8I", file.tell(), *pixels.shape[1::-1], kind, 0, 0, 0, 0)
            file.write(pixels.tobytes() + b"{}")
    Path(folder, "NDTiff.index").write_bytes(index)


def ndtiff_images(array, **values):
    places = np.ndindex(array.shape[: len(values)])
    return [
        ({name: values[name][at[i]] for i, name in enumerate(values)}, array[at]) for at in places
    ]


def test_ndtiff_over_several_files():
    array = noise("u2", 3, 2, 4, 9, 11)
    images = ndtiff_images(array, time=range(3), channel=['G"FP', "DAPI"], z=range(-2, 2))
    save_ndtiff(images)
    for path in ["in", "in/a_NDTiffStack.tif", "in/a_NDTiffStack_5.tif"]:
        reads(path, array, "TCZYX", boxes=3)
    assert b"2,0.5,0.5 um" in subprocess.check_output([VOXPEAK, "info", "in"])
    for name in ["in/NDTiff.index", "in/a_NDTiffStack_2.tif"]:
        command = [VOXPEAK, "find", "in/a_NDTiffStack.tif", "--channel=0", "--format=csv", "-o"]
        assert b"replace an input" in subprocess.run([*command, name], capture_output=True).stderr
    again = [(images[5][0], images[0][1]), *images[3::-1], *images[4:]]
    save_ndtiff([images[0], *again], "in/Full resolution", version=(2,))
    reads("in", array, "TCZYX", boxes=1)
    colours = noise("u1", 3, 9, 11, 3)
    save_ndtiff(ndtiff_images(colours[None], position=[7], time=range(3)))
    reads("in", colours, "TYXC", boxes=3)


def test_ndtiff_that_is_not_whole():
    array = noise("u2", 3, 2, 9, 11)
    images = ndtiff_images(array, time=range(3), z=range(2))
    save_ndtiff(images[:-1])
    run = subprocess.run([VOXPEAK, "info", "in"], capture_output=True, check=True)
    assert b"frames    2" in run.stdout
    assert b"leaving out frame 2" in run.stderr
    save_ndtiff(images[:3] + images[4:])
    refuses("in", "no image for z 1, time 1")
    save_ndtiff(ndtiff_images(array, position=["A", "B", "C"], z=range(2)))
    refuses("in", 'has the axis "position"')
    reads_as("in", array, "TZYX")
    save_ndtiff(images)
    shutil.copy("in/a_NDTiffStack.tif", "in/other.tif")
    refuses("in/other.tif", "does not list this file")
    os.truncate("in/a_NDTiffStack_1.tif", 300)
    refuses("in", "a_NDTiffStack_1.tif: the file is truncated")
    os.remove("in/a_NDTiffStack_1.tif")
    refuses("in", "a_NDTiffStack_1.tif: cannot read")
    os.truncate("in/NDTiff.index", 100)
    refuses("in", "the index is truncated")
    os.remove("in/NDTiff.index")
    refuses("in/a_NDTiffStack.tif", "NDTiff.index, which is not beside it")


def save_folder(names, array):
    shutil.rmtree("in", ignore_errors=True)
    os.mkdir("in")
    for name, plane in zip(names, array.reshape(-1, *array.shape[-2:]), strict=True):
        np.save(f"in/{name}.npy", plane)


def test_folders_by_their_labels():
    array = noise("u2", 3, 4, 5)
    guid = "-3E85-4358-AE51-A465AF87386F"
    forms = {
        "C": ["a_w{}", "a_ch{}_z5", "img_channel00{}_position000_time000000000_z000", "C{}-a"],
        "T": ["a_t00{}", "img_channel000_time00000000{}_z000", "img_00000000{}_GFP_000", "aT{}"],
        "Z": ["{}", "a_t1_z{}_c2", "uCT_{}", "WT{}", "sample_C_00{}", "a_ch1000{}", "slice {}"],
    }
    forms["C"] += ["a_s1_w{0}{0}5F8F51A" + guid, "r01c01f01p01-ch{}sk1", "a_w{0}Cy{0}"]
    forms["T"] += ["frame_{}", "t={}", "frames_000{}", "movie000{}", "day{}"]
    forms["Z"] += ["img_000000000_GFP_00{}", "r01c01f01p0{}-ch1sk1", "z{0}_t{0}7", "a{0}_{0}.5"]
    forms["T"] += ["a_{}min", "a_00d0{}h00m", "timelapse_000{}", "C001Z001T00{}", "a_t1234{}"]
    forms["Z"] += ["a_ch00000{}", "Series003000{}", "Pos1000{}", "z_pos_{}", "Z-series_{}", "{}um"]
    for axis, patterns in forms.items():
        for pattern in patterns:
            save_folder([pattern.format(i + 1) for i in range(3)], array)
            reads("in", array, axis + "YX", boxes=1)
    save_folder(["w405", "w488", "w640"], array)
    reads("in", array, "CYX", boxes=1)
    for names in [
        ["a_s1", "a_s2", "a_s3"],
        ["Pos0", "Pos1", "Pos2"],
        ["HEK293T_0001", "HEK293T_0002", "HEK293T_0003"],
        ["embryo_t10000", "embryo_t10001", "embryo_t10002"],
        ["1_DAPI", "2_GFP", "3_RFP"],
        ["1_c1", "2_c2", "3_c1"],
        ["a_400", "a_500", "a_600"],
        ["a_10", "a_27", "a_50"],
        ["dapi1", "gfp1", "rfp1"],
    ]:
        save_folder(names, array)
        refuses("in", "--axes")
        reads_as("in", array, "CYX")
    save_folder(["dapi", "gfp", "rfp"], array)
    reads_as("in", array, "CYX")


def test_folders_along_several_axes():
    array = noise("u2", 2, 11, 3, 4, 5)
    places = list(np.ndindex(2, 11, 3))
    save_folder(["t{}_z{}_c{}".format(*at) for at in places], array)
    reads("in", array, "TZCYX", boxes=3)
    reads_as("in", array, "CTZYX")
    for lost in ["t0_z0_c0", "t0_z4_c1", "t1_z0_c0", "t1_z10_c2"]:
        os.rename(f"in/{lost}.npy", "lost")
        refuses("in", "a file is missing")
        refuses("in", "a file is missing", "T2ZC3YX")
        os.rename("lost", f"in/{lost}.npy")
    save_folder([f"{('DAPI', 'GFP')[c]}_{t}_{z}" for c, t, z in places], array)
    refuses("in", "--axes")
    reads_as("in", array, "CTZYX")
    save_folder(map(str, range(66)), array)
    reads_as("in", array, "TZCYX", "T2ZC3YX")


def test_folders_whose_ome_xml_is_elsewhere():
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 3, 9, 11)

    def save(label, *xml):
        shutil.rmtree("in", ignore_errors=True)
        os.mkdir("in")
        for i, (plane, text) in enumerate(zip(array, itertools.cycle(xml))):
            tifffile.imwrite(f"in/{label}{i}.tif", plane, description=f"<OME>{text}</OME>")

    for name, label in [("lost.ome.tif", "z"), ("a.companion.ome", "")]:
        save(label, f'<BinaryOnly MetadataFile="{name}"/>')
        refuses("in", f"OME-XML is in {name}")
        reads_as("in", array, "TYX")
    reads_as("in/0.tif", array[0], "YX")
    save("t", '<BinaryOnly MetadataFile="a.companion.ome"/>')
    reads("in", array, "TYX", boxes=1)
    save("", '<BinaryOnly MetadataFile="1.tif"/>', '<Pixels SizeC="3"/>')
    reads("in", array, "CYX", boxes=1)
    save("t", '<Pixels SizeZ="3"/>')
    refuses("in", "described as Z=3")
    save("", "<Pixels/>" * 3)
    refuses("in", "several images")


def test_imagej_calibration():
    tifffile = needs("tifffile", "tiff")
    signed = noise("i2", 5, 9, 11)
    stored = (signed.astype("i4") + 32768).astype("u2")
    real = stored.astype("f8")
    small = stored.astype("u1")
    offset = {"cf": 0, "c0": -32768.0, "c1": 1.0}
    cases = [
        (stored, offset, signed),
        (signed, offset, signed),
        (real.astype("f4"), offset, real.astype("f4")),
        (stored, {**offset, "c0": 0}, stored),
        (stored, {**offset, "cf": 22}, stored),
        (stored, {**offset, "zeroclip": "true"}, signed.clip(0).astype("f4")),
        (signed, {**offset, "c0": -33792}, (real - 33792).astype("f4")),
        (
            stored,
            {"cf": 1, "c0": 3, "c1": -0.5, "c2": 2},
            (3 - real / 2 + 2 * real**2).astype("f4"),
        ),
        (small, {"cf": 0, "c0": 1, "c1": -0.25}, 1 - small.astype("f4") / 4),
    ]
    for (array, keys, shown), method in itertools.product(cases, [None, "zlib"]):
        metadata = {"axes": "ZYX", **keys}
        tifffile.imwrite("in.tif", array, imagej=True, metadata=metadata, compression=method)
        reads("in.tif", shown, boxes=3)
    os.mkdir("in")
    for z, plane in enumerate(stored):
        tifffile.imwrite(f"in/{z}.tif", plane, imagej=True, metadata=offset)
    reads("in", signed, boxes=3)
    for keys in [{**offset, "cf": 7}, {"cf": 21}]:
        tifffile.imwrite("in.tif", small, imagej=True, metadata=keys)
        refuses("in.tif", "ImageJ calibrates its values")


if __name__ == "__main__":
    sys.exit(main(globals()))
