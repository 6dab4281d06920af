"""Tests of OME-TIFF sets and series, LSM, MetaMorph and ScanImage."""

import os
import struct
import sys
from pathlib import Path
from typing import Any

from support import GREY, info, main, needs, noise, reads, refuses

PLAIN = {"metadata": None, **GREY}


def run(name: str, attributes: str = "") -> str:
    return f'<TiffData {attributes}><UUID FileName="{name}">urn:{name}</UUID></TiffData>'


def ome(*images: str, root: str = "") -> str:
    """Images of 2 channels of 3 planes, each with these runs."""
    sizes = 'SizeX="11" SizeY="9" SizeZ="3" SizeC="2" SizeT="1" DimensionOrder="XYZCT"'
    pixels = "".join(f"<Image><Pixels {sizes}>{runs}</Pixels></Image>" for runs in images)
    return f'<?xml version="1.0"?><OME {root}>{pixels}</OME>'


def referral(name: str) -> str:
    return f'<OME><BinaryOnly MetadataFile="{name}"/></OME>'


def test_ome_over_several_files() -> None:
    tifffile = needs("tifffile", "tiff", "expat", "zlib")
    array = noise("u2", 2, 3, 9, 11)
    os.makedirs("set/under")
    names = ["a.tif", "b.tif", "under/c.tif"]
    places = [(c, z, name) for c in range(2) for z, name in enumerate(names)]
    xml = ome("".join(run(name, f'IFD="{c}" FirstC="{c}" FirstZ="{z}"') for c, z, name in places))
    Path("set/all.companion.ome").write_text(xml)
    for master, options in [("a.tif", {}), ("all.companion.ome", {"compression": "zlib"})]:
        for z, name in enumerate(names):
            text = xml if name == master else referral(master)
            order = "<>"[z % 2]
            tifffile.imwrite(
                f"set/{name}", array[:, z], description=text, byteorder=order, **PLAIN, **options
            )
        for name in [master, "b.tif"]:
            reads(f"set/{name}", array, "CZYX", boxes=4)
    reads("set/all.companion.ome", array, "TZYX", boxes=1, given="TZYX")
    reads("set/b.tif", array[:, 1], "TYX", boxes=1, given="TYX")
    tifffile.imwrite("set/under/c.tif", array[:, 0, :5], **PLAIN)
    refuses("set/b.tif", "c.tif: the planes differ in size: page 0")
    tifffile.imwrite("set/under/c.tif", array[0, 0])
    refuses("set/b.tif", "lists 6 planes, but the files have 5")
    os.remove("set/under/c.tif")
    refuses("set/b.tif", "under/c.tif, which is missing")
    os.remove("set/all.companion.ome")
    refuses("set/b.tif", "all.companion.ome, which is missing")


def test_ome_names_stay_in_the_folder() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 6, 9, 11)
    os.mkdir("set")
    tifffile.imwrite("outside.tif", array, description=ome(""), **PLAIN)
    os.symlink("../outside.tif", "set/link.tif")
    for name in ["../outside.tif", str(Path("outside.tif").resolve()), "link.tif"]:
        Path("set/in.ome").write_text(ome(run(name)))
        refuses("set/in.ome", "leads out")
        tifffile.imwrite("set/in.tif", array, description=referral(name), **PLAIN)
        refuses("set/in.tif", "leads out")
    Path("in.ome").write_text("<OME>" + "<a>" * 300)
    refuses("in.ome", "deep")


def test_ome_series() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    series = [(noise("u2", 2, 9, 11), "CYX"), (noise("f4", 3, 20, 7), "ZYX")]
    series += [(noise("u1", 5, 6, 3), "YXS")]
    with tifffile.TiffWriter("in.ome.tif") as file:
        for array, axes in series:
            kind = "rgb" if "S" in axes else "minisblack"
            file.write(array, metadata={"axes": axes}, photometric=kind)
    for number, (array, axes) in enumerate(series):
        reads("in.ome.tif", array, axes.replace("S", "C"), boxes=2, series=number)
    assert "reading series 0 of 3" in info("in.ome.tif")
    refuses("in.ome.tif", "series", series=3)


def test_micro_manager_positions() -> None:
    tifffile = needs("tifffile", "tiff", "expat")
    array = noise("u2", 3, 2, 3, 9, 11)
    for i, position in enumerate(array):
        text = referral("0.tif") if i else ome(*(run(f"{n}.tif") for n in range(3)))
        imagej = (270, "s", 0, "ImageJ=1.51\nchannels=2\nslices=3\norder=zct\n")
        tifffile.imwrite(
            f"{i}.tif", position, description=text, **PLAIN, extratags=[(271, *imagej[1:], True)]
        )
        data = Path(f"{i}.tif").read_bytes()
        Path(f"{i}.tif").write_bytes(data.replace(b"\x0f\1\2\0", b"\x0e\1\2\0", 1))
    for i, position in enumerate(array):
        reads(f"{i}.tif", position, "CZYX", boxes=1)
    reads("1.tif", array[2], "CZYX", boxes=1, series=2)
    os.rename("0.tif", "renamed.tif")
    refuses("renamed.tif", "renamed")
    reads("1.tif", array[1], "CZYX", boxes=1)


def lsm(array: Any, encode: Any = None, scan: int = 6) -> None:
    """Saves positions of frames of planes of 2 channels, with thumbnails and Zeiss's liberties."""
    positions, frames, planes, _, height, width = array.shape
    data = bytearray(b"II*\0\0\0\0\0" + struct.pack("<2H", 16, 16) + bytes(512))
    struct.pack_into("<2I5i", data, 12, 0x0400494C, 512, width, height, planes, 2, frames)
    struct.pack_into("<3d24xH", data, 12 + 40, 0.25e-6, 0.5e-6, 2e-6, scan)
    struct.pack_into("<i", data, 12 + 264, positions)
    link = 4
    for page in array.reshape(-1, 2, height, width):
        for is_thumbnail, image in enumerate([page, page[:, :1, :1]]):
            strips = [encode(part.tobytes()) if encode else part.tobytes() for part in image]
            start = len(data) + 16
            data += struct.pack("<4I", start, start + len(strips[0]), *[image[0].nbytes] * 2)
            data += b"".join(strips)
            entries = [(254, 4, 1, is_thumbnail), (256, 4, 1, image.shape[2])]
            entries += [
                (257, 4, 1, image.shape[1]),
                (258, 3, 2, 8),
                (259, 3, 1, 5 if encode else 1),
            ]
            entries += [(262, 3, 1, 2), (273, 4, 2, start - 16), (277, 3, 1, 2)]
            entries += [(279, 4, 2, start - 8), (284, 3, 1, 2)] + [(34412, 1, 512, 12)] * (
                link == 4
            )
            struct.pack_into("<I", data, link, len(data))
            data += struct.pack("<H", len(entries))
            data += b"".join(struct.pack("<2H2I", *entry) for entry in entries) + bytes(4)
            link = len(data) - 4
    Path("in.lsm").write_bytes(data)


def test_lsm() -> None:
    codecs = needs("imagecodecs", "tiff")
    array = noise("u2", 2, 3, 4, 2, 19, 21)
    array[1, 2, 3] = 0
    for encode in [None, codecs.lzw_encode]:
        lsm(array, encode)
        for series, position in enumerate(array):
            reads("in.lsm", position, "TZCYX", boxes=2, series=series)
    assert "2,0.5,0.25 um" in info("in.lsm")
    lsm(array[:1], scan=4)
    refuses("in.lsm", "--axes")
    reads("in.lsm", array[0], "TZCYX", boxes=1, given="TZ4C2YX")


def stk(array: Any, steps: list[int], wavelengths: list[int]) -> None:
    tifffile = needs("tifffile", "tiff")
    start = 4096
    keys = (3, 1, 4, start, 5, start + 8, 6, start + 16)
    calibration = struct.pack("<5I3s", 1, 4, 1, 2, 3, b"um")
    planes = b"".join(struct.pack("<6i", step, 10, 0, 0, 0, 0) for step in steps)
    colours = [number for each in wavelengths for number in (each, 1)]
    tags = [(33628, 4, 8, keys), (33629, 5, len(steps), [1] * 2 * len(steps))]
    tifffile.imwrite(
        "in.stk", array[0], extratags=[*tags, (33630, 5, len(steps), colours)], **PLAIN
    )
    data = bytearray(Path("in.stk").read_bytes() + array[1:].tobytes()).ljust(start, b"\0")
    struct.pack_into(
        "<I", data, data.index(struct.pack("<2H", 33629, 5)) + 8, start + len(calibration)
    )
    Path("in.stk").write_bytes(data + calibration + planes)


def test_metamorph_stk() -> None:
    array = noise("u2", 3, 9, 11)
    stk(array, [-3] * 3, [488] * 3)
    reads("in.stk", array, "ZYX", boxes=2)
    assert "0.3,0.5,0.25 um" in info("in.stk")
    stk(array, [0] * 3, [488] * 3)
    reads("in.stk", array, "TYX", boxes=2)
    stk(array, [0] * 3, [488, 561, 640])
    refuses("in.stk", "--axes")


def test_metaseries() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("u2", 3, 9, 11)
    cases = [("ZYX", [5, 4.5, 4], "AAA"), ("TYX", [5] * 3, "AAA")]
    for axes, heights, lights in [*cases, ("", [5] * 3, "ABC"), ("", [5, 6, 5], "AAA")]:
        with tifffile.TiffWriter("in.tif") as file:
            for plane, z, light in zip(array, heights, lights, strict=True):
                text = f'<prop id="z-position" value="{z}"/><prop id="wavelength" value="{light}"/>'
                file.write(plane, description=f"<MetaData>{text}", software="MetaSeries", **PLAIN)
        reads("in.tif", array, axes, boxes=1) if axes else refuses("in.tif", "--axes")


def test_scanimage() -> None:
    tifffile = needs("tifffile", "tiff")
    array = noise("i2", 24, 9, 11)

    def save(settings: str, description: str = "frameNumbers = 1", pages: int = 24) -> None:
        software = "".join(f"SI.{line}\n" for line in settings.split(",")) if settings else False
        tifffile.imwrite(
            "in.tif", array[:pages], software=software, description=description, **PLAIN
        )

    old = ["numberOfChannelsSave=2", "numberOfZSlices=3", "numberOfFrames=8", "numAvgFramesSave=2"]
    save("", "".join(f"state.acq.{line}\r" for line in old))
    reads("in.tif", array.reshape(3, 4, 2, 9, 11), "ZTCYX", boxes=1)
    save(
        "", "Frame Tag = 1\nscanimage.SI4.channelsSave = [1;2;4]\nscanimage.SI4.stackNumSlices = 1"
    )
    reads("in.tif", array.reshape(8, 3, 9, 11), "TCYX", boxes=1)
    stack = (
        "hChannels.channelSave = [1 3],hStackManager.numSlices = 3,hStackManager.framesPerSlice = 1"
    )
    save(f"{stack},hStackManager.enable = false")
    reads("in.tif", array.reshape(12, 2, 9, 11), "TCYX", boxes=1)
    fast = f"{stack},hFastZ.enable = true,hFastZ.numFramesPerVolume = 4"
    save(fast)
    reads("in.tif", array.reshape(3, 4, 2, 9, 11)[:, :3], "TZCYX", boxes=1)
    reads("in.tif", array, "TYX", boxes=1, given="TYX")
    save(fast, pages=20)
    assert "leaving out the last 4 pages" in info("in.tif")
    save(fast, "frameNumbers = 103")
    refuses("in.tif", "--axes")
    save(stack, pages=20)
    refuses("in.tif", "--axes")


if __name__ == "__main__":
    sys.exit(main(globals()))
