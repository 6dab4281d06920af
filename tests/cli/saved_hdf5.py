"""Tests of HDF5, Imaris and BigDataViewer."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from support import TYPES, VOXPEAK, info, main, needs, noise, reads, refuses


def create(path: str = "in.h5", **options: Any) -> Any:
    return needs("h5py", "hdf5").File(path, "w", **options)


def save(array: Any, path: str = "in.h5", **options: Any) -> None:
    with create(path) as file:
        file.create_dataset("image", data=array, **options)


def test_types_and_byte_orders() -> None:
    for i, dtype in enumerate(TYPES):
        array = noise("<>"[i % 3 == 0] + dtype, 5, 6, 7)
        save(array, **({"chunks": (2, 4, 5), "compression": 1, "shuffle": True} if i % 4 else {}))
        reads("in.h5", array, boxes=4)
    for options in [{}, {"fletcher32": True}]:
        save(array > 0, **options)
        reads("in.h5", (array > 0).astype("u1"), boxes=1)
    save(np.zeros((3, 3), "c8"))
    refuses("in.h5", "no image")
    refuses("in.h5", "complex", dataset="image")


def test_filters_and_layouts() -> None:
    h5py = needs("h5py", "hdf5")
    array = noise(">i2", 5, 6, 7)
    for options in [{}, {"fletcher32": True, "compression": 1}, {"scaleoffset": 0}]:
        save(array, chunks=(3, 4, 5), **options)
        reads("in.h5", array, boxes=4)
    for compression in [None, 1]:
        with create(userblock_size=2048, libver=("v110", "v110")) as file:
            image = file.create_dataset("a", (9, 7), "f4", fillvalue=3, compression=compression)
            image[0, 0] = 1
            expected = image[()]
        reads("in.h5", expected, boxes=2)
    with create() as file:
        image = file.create_dataset("a", (9, 8), "u2", chunks=(4, 4), fillvalue=3, compression=1)
        image.id.write_direct_chunk((4, 4), noise("u2", 4, 4).tobytes(), filter_mask=1)
        expected = image[()]
    reads("in.h5", expected, boxes=4)
    with create() as file:
        twelve_bits = h5py.h5t.STD_U16LE.copy()
        twelve_bits.set_precision(12)
        twelve_bits.set_offset(2)
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        h5py.h5d.create(file.id, b"a", twelve_bits, h5py.h5s.create_simple((9, 8)), compact)
        file["a"][()] = expected % 4096
    reads("in.h5", expected % 4096, boxes=2)


def test_filters_of_plugins() -> None:
    codecs = needs("imagecodecs", "blosc", "zstd", "lzf", "lz4")
    array = noise("u2", 40, 50)
    array[20:] = 0
    save(array, chunks=(10, 30), compression="lzf", shuffle=True)
    reads("in.h5", array, boxes=2)
    stored = {32001: codecs.blosc_encode(array), 32015: codecs.zstd_encode(array)}
    stored |= {32004: codecs.lz4h5_encode(array, blocksize=1200), 307: b"?"}
    for number, data in stored.items():
        with create() as file:
            options = {"chunks": array.shape, "compression": number, "allow_unknown_filter": True}
            image = file.create_dataset("a", array.shape, "u2", **options)
            image.id.write_direct_chunk((0, 0), data)
        if number != 307:
            reads("in.h5", array, boxes=2)
    refuses("in.h5", "307 (bzip2)")


def test_choosing_a_dataset() -> None:
    h5py = needs("h5py", "hdf5")
    array = noise("u1", 4, 5, 6)
    with create() as file:
        file.update({"a/b/raw": array, "times": [[1, 2, 3]], "alias": h5py.SoftLink("/a/b")})
    reads("in.h5", array, boxes=1)
    with h5py.File("in.h5", "a") as file:
        file.update({"label": array[0], "loop": h5py.SoftLink("loop")})
    refuses("in.h5", "--dataset: a/b/raw (4,5,6), label (5,6)", status=2)
    for name in ["/a/b/raw", "a", "alias/./raw"]:
        reads("in.h5", array, boxes=1, dataset=name)
    refuses("in.h5", "no dataset named label/raw", dataset="label/raw")
    refuses("in.h5", "circle", dataset="loop")


def test_axes_and_spacing() -> None:
    h5py = needs("h5py", "hdf5")
    array = noise("u1", 2, 3, 4, 5, 6)
    for options in [{}, {"chunks": (2, 2, 3, 3, 4)}]:
        save(array, **options)
        refuses("in.h5", "--axes")
        reads("in.h5", array, "CZTYX", boxes=1, given="CZTYX")
        with h5py.File("in.h5", "a") as file:
            for dimension, label in zip(
                file["image"].dims, ["time", "Channel", "", "row", ""], strict=True
            ):
                dimension.label = label
        reads("in.h5", array, "TCZYX", boxes=1)
        with h5py.File("in.h5", "a") as file:
            tags = [{"key": key, "typeFlags": 2, "description": '"key": "q"'} for key in "txyzc"]
            file["image"].attrs["axistags"] = json.dumps({"axes": tags}, indent=2)
            file["image"].attrs["element_size_um"] = [3, 2, 0.5]
        reads("in.h5", array, "TXYZC", boxes=2)
    assert "3,2,0.5 um" in info("in.h5")


def test_axes_of_scales_and_pictures() -> None:
    array = noise("u1", 4, 5, 3)
    with create() as file:
        file["image"] = array
        for axis, name in enumerate(["time", "lat", "lon"]):
            file[f"grid/{name}"] = np.arange(array.shape[axis])
            file["image"].dims[axis].attach_scale(file[f"grid/{name}"])
    reads("in.h5", array, "TYX", boxes=1)
    with create() as file:
        file.create_dataset("image", data=array).attrs["INTERLACE_MODE"] = b"INTERLACE_PIXEL"
    reads("in.h5", array, "YXC", boxes=1)


def test_axis_tags_that_cannot_be_read() -> None:
    array = noise("u1", 4, 5, 3)
    tags = json.dumps({"axes": [{"key": key} for key in "tyx"]})
    for text in [tags + " " * 9000, tags]:
        with create(userblock_size=512) as file:
            file.create_dataset("image", data=array).attrs["axistags"] = text
        reads("in.h5", array, "TYX", boxes=1) if text == tags else refuses("in.h5", "too long")
    whole = Path("in.h5").read_bytes()
    heap = whole.index(b"GCOL")
    free = heap + 32 + -(-len(tags) // 8) * 8
    for offset, size in [
        (heap + 8, 1 << 40),
        (heap + 24, 1 << 30),
        (heap + 24, 999),
        (free + 8, 0),
    ]:
        Path("in.h5").write_bytes(whole[:offset] + size.to_bytes(8, "little") + whole[offset + 8 :])
        refuses("in.h5", "corrupt")
    reads("in.h5", array, boxes=1, given="ZYX")


def test_a_map_names_its_dataset() -> None:
    with create() as file:
        file.update({"raw": np.diag([3, 0, 5]), "masks/a": np.diag([1, 0, 0])})
    command = [VOXPEAK, "find", "-q", "in.h5", "--dataset", "raw", "--threshold", "1", "--mask"]
    assert subprocess.check_output([*command, "in.h5/masks/a"]).split()[1:] == [b"0,0,3"]
    run = subprocess.run([*command, "in.h5"], capture_output=True, check=False)
    assert b"after the path" in run.stderr


def test_links_stay_in_the_folder() -> None:
    h5py = needs("h5py", "hdf5")
    array = noise("u2", 5, 6)
    os.makedirs("set/under")
    for path, values in [("outside.h5", array + 1), ("set/under/a.h5", array), ("set/b.h5", array)]:
        save(values, path, compression=1 if "under" in path else None)
        values.tofile(f"{path}.raw")
    os.symlink("../outside.h5", "set/link.h5")
    os.mkfifo("set/pipe.h5")
    outside = str(Path("outside.h5").resolve())
    cases = {"under/a.h5": "", "/moved/b.h5": "", "outside.h5": "missing", "pipe.h5": "pipe"}
    cases |= dict.fromkeys(["../outside.h5", outside, "link.h5"], "leads out")
    for name, words in cases.items():
        with create("set/in.h5") as file:
            file["image"] = h5py.ExternalLink(name, "/image")
        refuses("set/in.h5", words) if words else reads("set/in.h5", array, boxes=1)
    for name in ["under/a.h5.raw", "../outside.h5.raw", f"{outside}.raw"]:
        with create("set/in.h5") as file:
            file.create_dataset("image", array.shape, "u2", external=[(name, 0, array.nbytes)])
        refuses("set/in.h5", "leads out") if "outside" in name else reads(
            "set/in.h5", array, boxes=1
        )
    with create("set/in.h5") as file:
        layout = h5py.VirtualLayout(array.shape, "u2")
        layout[:] = h5py.VirtualSource(outside, "image", array.shape)
        file.create_virtual_dataset("image", layout)
    refuses("set/in.h5", "virtual dataset")


def test_a_linked_file_is_not_overwritten() -> None:
    h5py = needs("h5py", "hdf5")
    save(noise("u2", 5, 6), "peaks.csv", compression=1)
    with create() as file:
        file["image"] = h5py.ExternalLink("peaks.csv", "image")
    run = subprocess.run(
        [VOXPEAK, "find", "in.h5", "-o", "peaks.csv"], capture_output=True, check=False
    )
    assert run.returncode != 0
    assert h5py.is_hdf5("peaks.csv")


def test_damage() -> None:
    h5py = needs("h5py", "hdf5")
    for options in [{"compression": 1}, {"fletcher32": True}]:
        save(noise("u2", 30, 40), chunks=(30, 40), **options)
        with h5py.File("in.h5") as file:
            offset = file["image"].id.get_chunk_info(0).byte_offset
        with open("in.h5", "r+b") as raw:
            raw.seek(offset + 100)
            raw.write(b"damaged")
        refuses("in.h5", "corrupt")
    os.truncate("in.h5", offset)
    refuses("in.h5", "truncated")
    with create() as file:
        file.create_dataset("a", (1 << 20,) * 3, "u1", chunks=(8, 8, 8))
    refuses("in.h5", "far more than the file can hold")


def set_letters(group: Any, **attributes: Any) -> None:
    for name, value in attributes.items():
        group.attrs[name] = np.frombuffer(str(value).encode(), "S1")


def test_imaris() -> None:
    array = noise("u2", 2, 3, 6, 10, 12)
    levels = [array, array[..., ::2, ::2]]
    with create("in.ims") as file:
        extents = {"ExtMin0": 1000, "ExtMax0": 4000, "ExtMin1": 0, "ExtMax1": 5000}
        set_letters(file.create_group("DataSetInfo/Image"), Unit="nm", **extents)
        set_letters(file["DataSetInfo/Image"], ExtMin2=0, ExtMax2=12000)
        for level, t, c in np.ndindex(2, 2, 3):
            volume = levels[level][t, c]
            group = file.create_group(f"DataSet/ResolutionLevel {level}/TimePoint {t}/Channel {c}")
            set_letters(
                group, **{f"ImageSize{a}": n for a, n in zip("ZYX", volume.shape, strict=True)}
            )
            padded = np.pad(volume, (0, 5), constant_values=65535)
            group.create_dataset("Data", data=padded, chunks=(4, 8, 8 - c), compression=1)
    for level, expected in enumerate(levels):
        reads("in.ims", expected, "TCZYX", boxes=2, level=level)
    assert "2,0.5,0.25 um" in info("in.ims")
    assert "1.125,0.25,1 um" in info("in.ims")
    assert "2,1,0.5 um" in info("in.ims", "--level", "1")
    refuses("in.ims", "level", level=2)
    with needs("h5py").File("in.ims", "a") as file:
        set_letters(file["DataSet/ResolutionLevel 0/TimePoint 0/Channel 0"], ImageSizeX=99)
        file["DataSet1/ResolutionLevel 0"] = file["DataSet/ResolutionLevel 1"]
    refuses("in.ims", "but the image has 6,10,99", series=0)
    reads("in.ims", levels[1], "TCZYX", boxes=1, series=1)
    assert "spacing unknown" in " ".join(info("in.ims", "--series", "1").split())


def bdv_xml(loader: str, name: str) -> str:
    setups = "".join(
        f"<ViewSetup><id>{i}</id><voxelSize><unit>µm</unit><size>0.25 0.5 2</size></voxelSize>"
        f"<attributes><channel>{i // 2}</channel><tile>{i % 2}</tile></attributes></ViewSetup>"
        for i in range(4)
    )
    return (
        f'<SpimData><ImageLoader format="{loader}"><hdf5>{name}</hdf5></ImageLoader>'
        f"<ViewSetups>{setups}</ViewSetups></SpimData>"
    )


def test_bigdataviewer() -> None:
    needs("h5py", "expat")
    array = noise("u2", 2, 4, 3, 8, 10)
    with create() as file:
        for setup in range(4):
            file[f"s{setup:02}/resolutions"] = [[1.0, 1, 1], [2, 2, 1]]
            file[f"s{setup:02}/subdivisions"] = [[4, 4, 2]] * 2
        for t, setup, level in np.ndindex(2, 4, 2):
            cells = array[t, setup, :, :: level + 1, :: level + 1].view("i2")
            file.create_dataset(
                f"t{t + 5:05}/s{setup:02}/{level}/cells", data=cells, chunks=(2, 4, 4)
            )
    reads("in.h5", array, "TCZYX", boxes=1)
    Path("in.xml").write_text(bdv_xml("bdv.hdf5", "in.h5"), "utf-8")
    reads("in.h5", array[:, 1::2], "TCZYX", boxes=1, series=1)
    reads("in.xml", array[:, ::2, :, ::2, ::2], "TCZYX", boxes=1, series=0, level=1)
    assert "2,1,0.5 um" in info("in.xml", "--level", "1")
    assert "reading series 0 of 2" in info("in.xml")
    os.mkdir("under")
    Path("in.xml").write_text(bdv_xml("bdv.hdf5", "../in.h5"), "utf-8")
    refuses(shutil.move("in.xml", "under"), "leads out")
    Path("in.xml").write_text(bdv_xml("bdv.n5", ""), "utf-8")
    refuses("in.xml", "bdv.n5")


if __name__ == "__main__":
    sys.exit(main(globals()))
