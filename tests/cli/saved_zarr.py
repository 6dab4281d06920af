"""Zarr and OME-Zarr stores as zarr-python writes them, whole and damaged."""

from __future__ import annotations

import gzip
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
from numpy.typing import NDArray
from support import TYPES, VOXPEAK, main, needs, noise, reads, refuses

LITTLE = {"name": "bytes", "configuration": {"endian": "little"}}
BIG = {"name": "bytes", "configuration": {"endian": "big"}}
CRC = {"name": "crc32c"}
ZSTD = {"name": "zstd", "configuration": {"level": 1, "checksum": True}}
GZIP = {"name": "gzip", "configuration": {"level": 1}}
BLOSC = {"name": "blosc", "configuration": {"cname": "lz4", "clevel": 1, "shuffle": "shuffle"}}
VOLUME = noise("u2", 6, 9, 11)


def zarr() -> Any:
    module = needs("zarr", "jansson", "blosc", "zstd", "libdeflate")
    if module.__version__ < "3":
        raise SkipTest("zarr-python is older than 3")
    return module


def save(array: NDArray[Any], path: str = "a.zarr", **options: Any) -> Any:
    options.setdefault("chunks", tuple((side + 1) // 2 + 1 for side in array.shape))
    return zarr().create_array(path, data=array, overwrite=True, **options)


def save_with(array: NDArray[Any], chunks: tuple[int, ...], *codecs: Any) -> None:
    options = {"chunks": chunks, "dtype": array.dtype, "codecs": list(codecs), "overwrite": True}
    zarr().create(array.shape, store="a.zarr", **options)[...] = array


def transpose(*order: int) -> dict[str, Any]:
    return {"name": "transpose", "configuration": {"order": order}}


def sharding(chunks: tuple[int, ...], *codecs: Any, **settings: Any) -> dict[str, Any]:
    settings = {"chunk_shape": chunks, "codecs": codecs, "index_codecs": [LITTLE, CRC], **settings}
    return {"name": "sharding_indexed", "configuration": settings}


def edit(path: str = "a.zarr/zarr.json", **changes: Any) -> None:
    Path(path).write_text(json.dumps({**json.loads(Path(path).read_text()), **changes}))


def save_group(path: str, version: int, **ome: Any) -> None:
    attributes = ome if version == 2 else {"ome": {"version": "0.5", **ome}}
    zarr().open_group(path, mode="a", zarr_format=version).attrs.put(attributes)


def steps(scale: list[float], translation: list[float] | None = None) -> dict[str, Any]:
    moves = [{"type": "translation", "translation": translation}] if translation else []
    return {"coordinateTransformations": [{"type": "scale", "scale": scale}, *moves]}


def save_image(
    path: str, levels: list[NDArray[Any]], names: str = "zyx", version: int = 3, **image: Any
) -> None:
    kinds = {"t": {"type": "time"}, "c": {"type": "channel"}}
    axes = [{"name": n, **kinds.get(n, {"type": "space", "unit": "micrometer"})} for n in names]
    datasets = [{"path": f"s{i}", **steps([0.5 * 2**i] * len(names))} for i in range(len(levels))]
    save_group(path, version, multiscales=[{"axes": axes, "datasets": datasets, **image}])
    for i, level in enumerate(levels):
        save(level, f"{path}/s{i}", zarr_format=version)


def run(*arguments: str, status: int = 0) -> str:
    done = subprocess.run([VOXPEAK, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return " ".join((done.stdout + done.stderr).split())


def spot(value: int, *shape: int) -> NDArray[Any]:
    array = np.zeros(shape, "u1")
    array[(1, 2, 3)[-len(shape) :]] = value
    return array


def strongest(*arguments: str) -> dict[str, float]:
    names, values = run("find", "-q", "--top", "1", *arguments).split()[:2]
    return dict(zip(names.split(","), map(float, values.split(",")), strict=True))


def test_types_in_both_versions_and_byte_orders() -> None:
    for i, dtype in enumerate(TYPES):
        array = noise(dtype, 3, 5, 7)
        if i % 2 == 0:
            save(array.astype("<>"[i // 2 % 2] + dtype), zarr_format=2, order="CF"[i // 4 % 2])
        else:
            save_with(array, (2, 3, 4), (BIG, LITTLE)[i // 2 % 2])
        reads("a.zarr", array, boxes=3)
    for version in 2, 3:
        save(VOLUME > 30000, zarr_format=version)
        reads("a.zarr", (VOLUME > 30000).astype("u1"))


def test_compressors_and_separators_of_version_2() -> None:
    blosc = [{"id": "blosc", "cname": name, "shuffle": 2} for name in ("blosclz", "zlib", "zstd")]
    others = [None, {"id": "zlib"}, {"id": "gzip"}, {"id": "zstd", "checksum": True}]
    array = noise("u2", 6, 40, 40) >> 12
    for compressor, separator in zip(blosc + others, itertools.cycle("./")):
        keys = {"name": "v2", "separator": separator}
        save(array, zarr_format=2, compressors=compressor, chunk_key_encoding=keys)
        reads("a.zarr", array)


def test_folders_of_chunks_that_the_metadata_does_not_tell_of() -> None:
    save(VOLUME, zarr_format=2, chunk_key_encoding={"name": "v2", "separator": "/"})
    edit("a.zarr/.zarray", dimension_separator=None)
    reads("a.zarr", VOLUME)
    edit("a.zarr/.zarray", dimension_separator=".")
    refuses("a.zarr", 'have the separator "/"')


def test_codecs_and_keys_of_version_3() -> None:
    for codecs in (
        [LITTLE, CRC],
        [transpose(2, 0, 1), BIG, GZIP, CRC],
        [transpose(1, 0, 2), transpose(0, 2, 1), LITTLE, CRC, ZSTD, CRC, CRC],
        [transpose(2, 1, 0), LITTLE, BLOSC],
    ):
        save_with(VOLUME, (4, 5, 6), *codecs)
        reads("a.zarr", VOLUME)
    for name, separator in itertools.product(["default", "v2"], "./"):
        save(VOLUME, chunk_key_encoding={"name": name, "separator": separator})
        reads("a.zarr", VOLUME, boxes=0)
    save_with(VOLUME, VOLUME.shape, LITTLE, GZIP)
    members = [gzip.compress(part.tobytes()) for part in (VOLUME[:2], VOLUME[2:])]
    Path("a.zarr/c/0/0/0").write_bytes(b"".join(members))
    reads("a.zarr", VOLUME)


def test_shards() -> None:
    array = VOLUME.copy()
    array[:2, :3] = array[4:, 6:] = 0
    for codecs in (
        [sharding((2, 3, 4), LITTLE, ZSTD)],
        [sharding((2, 3, 4), transpose(1, 2, 0), BIG, CRC, index_location="start")],
        [sharding((4, 2, 8), LITTLE, index_codecs=[BIG])],
    ):
        save_with(array, (4, 6, 8), *codecs)
        reads("a.zarr", array)
    # The same files hold the array that is turned one way, with shards that are turned back.
    save(array.transpose(2, 0, 1), shards=(8, 4, 6), chunks=(4, 2, 3))
    for file in [path for path in Path("a.zarr/c").rglob("*") if path.is_file()]:
        x, z, y = file.parts[2:]
        file.rename(f"a.zarr/c.{z}.{y}.{x}")
    shutil.rmtree("a.zarr/c")
    edit(
        shape=array.shape,
        chunk_grid={"name": "regular", "configuration": {"chunk_shape": (4, 6, 8)}},
        chunk_key_encoding={"name": "default", "configuration": {"separator": "."}},
        codecs=[transpose(2, 0, 1), sharding((4, 2, 3), LITTLE, ZSTD)],
    )
    reads("a.zarr", array)


def test_missing_chunks_are_the_fill_value() -> None:
    fills = [("u8", 2**64 - 1), ("i8", -(2**63)), ("i1", -7), (">u2", 258), ("f2", 0.1)]
    fills += [("f4", np.nan), ("f8", -np.inf), ("f8", 0.1)]
    for (dtype, fill), version in zip(fills, itertools.cycle((2, 3))):
        array = np.full((2, 3, 4), fill, dtype)
        array[0, 0, 0] = 1
        save(array, chunks=(1, 2, 3), fill_value=fill, zarr_format=version)
        assert len(list(Path("a.zarr").rglob("*1"))) == 0
        reads("a.zarr", array, boxes=3)
    edit(fill_value="0x3fb999999999999a")
    reads("a.zarr", array)
    shutil.rmtree("a.zarr/c")
    assert "has no chunks" in run("info", "a.zarr")


def test_axes_of_plain_arrays() -> None:
    array = noise("u1", 2, 3, 4, 5, 6)
    for names in "tczyx", "zxcty":
        save(array, dimension_names=list(names))
        reads("a.zarr", array, names.upper())
    save(array[0], zarr_format=2, attributes={"_ARRAY_DIMENSIONS": ["time", "Y", "X", "channel"]})
    reads("a.zarr", array[0], "TYXC")
    save(array[0])
    refuses("a.zarr", "name them with --axes")
    reads("a.zarr", array[0], "ZCYX", given="ZCYX")
    refuses("a.zarr", "cannot share out", "T2Z6YX")
    save(array[0, 0], dimension_names=["band", "y", "x"])
    refuses("a.zarr", "name them with --axes")
    save(array[:1, :1])
    reads("a.zarr", array[0, 0])
    reads("a.zarr", array[0, 0], "TYX", given="TYX")
    save(array[0, 0, 0, 0])
    reads("a.zarr", array[0, 0, 0, 0])


def test_ome_axes_and_levels() -> None:
    array = noise("u1", 2, 3, 4, 6)
    for version, names in (2, "tcyx"), (3, "czyx"), (3, "txyz"):
        shutil.rmtree("a.zarr", ignore_errors=True)
        save_image("a.zarr", [array, array[..., ::2, ::2]], names, version)
        reads("a.zarr", array, names.upper())
        reads("a.zarr/s1", array[..., ::2, ::2], names.upper())
    assert "shape 3,2,3 (z,y,x)" in run("info", "a.zarr", "--level", "1")
    assert "spacing 1,1,1 um" in run("info", "a.zarr", "--level", "1")
    assert "0 to 1" in run("info", "a.zarr", "--level", "2", status=2)
    shutil.rmtree("a.zarr/s0")
    refuses("a.zarr", "level 0 is missing")
    save_group("old.zarr", 2, multiscales=[{"version": "0.2", "datasets": [{"path": "0"}]}])
    save(array[None], "old.zarr/0", zarr_format=2)
    reads("old.zarr", array[None], "TCZYX")


def test_scale_and_translation_give_world_coordinates() -> None:
    units = {"z": "micrometer", "y": "nanometer", "x": "nanometer"}
    axes = [{"name": name, "type": "space", "unit": unit} for name, unit in units.items()]
    datasets = [{"path": "s0", **steps([0.5, 100, 50], [3, -1000, 20])}]
    whole = steps([1, 1, 2], [0, 0, 5])
    save_image("a.zarr", [spot(9, 3, 4, 5)], axes=axes, datasets=datasets, **whole)
    assert "spacing 0.5,0.1,0.1 um" in run("info", "a.zarr")
    assert "45,-1000,3000 nanometer" in run("info", "a.zarr")
    peak = strongest("a.zarr")
    assert np.allclose([peak[f"world_{axis}"] for axis in "xyz"], [345, -800, 3500])
    save_image("b.zarr", [spot(9, 3, 4, 5)])
    assert "world_x" not in strongest("b.zarr")
    save_image("c.zarr", [spot(9, 4, 5)], "yx", axes=["y", "x"], **steps([4, 4], [10, 20]))
    assert "spacing unknown" in run("info", "c.zarr")
    assert (strongest("c.zarr")["world_x"], strongest("c.zarr")["world_y"]) == (26, 14)


def test_series_and_members() -> None:
    save_group("converted.zarr", 2, **{"bioformats2raw.layout": 3})
    save_group("plate.zarr", 3, plate={"wells": [{"path": "A/1"}, {"path": "B/2"}]})
    for well, fields in ("A/1", "0"), ("B/2", "01"):
        save_group(f"plate.zarr/{well}", 3, well={"images": [{"path": name} for name in fields]})
    for i, field in enumerate(["A/1/0", "B/2/0", "B/2/1"]):
        save_image(f"converted.zarr/{i}", [spot(10 + i, 4, 5)], "yx", 2)
        save_image(f"plate.zarr/{field}", [spot(10 + i, 4, 5)], "yx")
    for store in "converted.zarr", "plate.zarr":
        assert "reading series 0 of 3" in run("info", store)
        assert strongest(store, "--series", "2")["value"] == 12
        assert "0 to 2" in run("info", store, "--series", "3", status=2)
    assert strongest("plate.zarr", "--dataset", "B/2/0")["value"] == 11
    save_group("converted.zarr/OME", 2, series=["2", "0"])
    assert strongest("converted.zarr", "--series", "0")["value"] == 12

    save_group("a.zarr", 3)
    refuses("a.zarr", "holds no image")
    save(np.arange(5), "a.zarr/x")
    save(VOLUME, "a.zarr/raw")
    reads("a.zarr", VOLUME)
    save(spot(7, 4, 5), "a.zarr/labels")
    assert "with --dataset" in run("info", "a.zarr", status=2)
    assert strongest("a.zarr", "--dataset", "/labels")["value"] == 7


def test_labels_groups() -> None:
    save_image("a.zarr", [spot(9, 3, 4, 5)])
    for value, name in enumerate(["cells", "nuclei"], 1):
        save_image(f"a.zarr/labels/{name}", [spot(value, 3, 4, 5)])
    save_group("a.zarr/labels", 3, labels=["nuclei"])
    assert strongest("a.zarr", "--labels", "a.zarr/labels")["label"] == 2
    save_group("a.zarr/labels", 3, labels=["nuclei", "cells"])
    assert "has 2 images" in run("find", "a.zarr", "--labels", "a.zarr/labels", status=2)
    assert strongest("a.zarr", "--labels", "a.zarr/labels/cells")["label"] == 1


def test_previews_follow_the_chunks() -> None:
    array = noise("u2", 21, 90, 70)
    np.save("a.npy", array)
    save(array, chunks=(8, 32, 16))
    for memory in "1G", "64K":
        for name in "a.npy", "a.zarr":
            run(
                "find", name, "--threshold", "65535", "--memory", memory, "--preview", f"{name}.png"
            )
        assert Path("a.npy.png").read_bytes() == Path("a.zarr.png").read_bytes()


def test_links_stay_within_the_store() -> None:
    save(VOLUME, "other")
    for path in "../other", "s0/../../other", "../nothing":
        save_image("a.zarr", [VOLUME], datasets=[{"path": path}])
        refuses("a.zarr", "leads out of its folder")
    save(VOLUME)
    os.symlink("a.zarr", "staged.zarr")
    os.rename("a.zarr/c/1", "a.zarr/annex")
    os.symlink("../annex", "a.zarr/c/1")
    reads("staged.zarr", VOLUME)
    for link, target, words in (
        ("c/1", "../../other/c/1", "leads out of its folder"),
        ("c/1", "../nothing", "leads nowhere"),
        ("c/0/0/0", os.path.abspath("other/c/0/0/0"), "leads out of its folder"),
        ("zarr.json", "../other/zarr.json", "leads out of its folder"),
    ):
        os.remove(f"a.zarr/{link}")
        os.symlink(target, f"a.zarr/{link}")
        refuses("a.zarr", words)


def test_what_is_not_read_is_refused_by_name() -> None:
    save(VOLUME)
    original = Path("a.zarr/zarr.json").read_text()
    inner = sharding((1, 1, 1), LITTLE)
    for name, changes in {
        "complex64": {"data_type": "complex64"},
        "numpy.datetime64": {"data_type": {"name": "numpy.datetime64"}},
        "rectilinear": {"chunk_grid": {"name": "rectilinear"}},
        "hashed": {"chunk_key_encoding": {"name": "hashed"}},
        "numcodecs.delta": {"codecs": [{"name": "numcodecs.delta"}, LITTLE]},
        "numcodecs.lzma": {"codecs": [LITTLE, {"name": "numcodecs.lzma"}]},
        '"gzip" after another': {"codecs": [LITTLE, ZSTD, GZIP]},
        '"zstd" on whole shards': {"codecs": [inner, ZSTD]},
        "within a shard": {"codecs": [sharding((1, 1, 1), inner)]},
        "manifest": {"storage_transformers": [{"name": "manifest"}]},
        "novelty": {"novelty": {"must_understand": True}},
        "version 4": {"zarr_format": 4},
        "fill_value": {"fill_value": 65536},
        "order": {"codecs": [transpose(0, 1, 1), LITTLE]},
        "is empty": {"shape": [0, 9, 11]},
    }.items():
        edit(**changes)
        refuses("a.zarr", name)
        Path("a.zarr/zarr.json").write_text(original)
    edit(novelty={"must_understand": False}, attributes={"window": [np.nan, -np.inf, 10**30]})
    reads("a.zarr", VOLUME)
    save(VOLUME, zarr_format=2, filters=[needs("numcodecs").Delta("u2")])
    refuses("a.zarr", '"delta"')
    save_image("b.zarr", [VOLUME], coordinateTransformations=[{"type": "affine"}])
    refuses("b.zarr", '"affine"')
    save_image("c.zarr", [VOLUME], version=2)
    edit("c.zarr/.zattrs", ome={"version": "0.6"})
    refuses("c.zarr", "version 0.6 of OME-Zarr")


def test_damaged_chunks_are_refused() -> None:
    file = Path("a.zarr/c/0/0/0")
    checked = [[LITTLE, CRC], [LITTLE, ZSTD], [LITTLE, GZIP], [LITTLE, CRC, BLOSC]]
    checked += [[sharding((3, 9, 11), LITTLE, CRC, index_location=at)] for at in ("start", "end")]
    unchecked = [[LITTLE], [LITTLE, BLOSC], [sharding((3, 9, 11), LITTLE, index_codecs=[LITTLE])]]
    for codecs in checked + unchecked:
        save_with(VOLUME, VOLUME.shape, *codecs)
        whole = file.read_bytes()
        places = (20, len(whole) - 5) if codecs in checked else ()
        flipped = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in places]
        for damaged in b"", whole[:-1], *flipped:
            file.write_bytes(damaged)
            refuses("a.zarr", "truncated")
    save(VOLUME, chunks=VOLUME.shape)
    edit(data_type="uint32")
    assert "does not decompress" in run("find", "a.zarr", "-o", "out.csv", status=1)
    assert not Path("out.csv").exists()


def test_a_damaged_frame_that_is_not_searched_does_no_harm() -> None:
    save(noise("u2", 5, 400, 400), chunks=(1, 400, 400), dimension_names=["t", "y", "x"])
    Path("a.zarr/c/4/0/0").write_bytes(b"")
    options = ["-q", "--threads", "3", "--top", "1"]
    assert "damaged" not in run("find", "a.zarr", *options, "--frame", "3")
    assert "c/4/0/0: a chunk is truncated" in run("find", "a.zarr", *options, status=1)


def test_metadata_past_its_limits_is_refused() -> None:
    save(VOLUME)
    edit(shape=[10**5] * 3)
    refuses("a.zarr", "more than the limit")
    edit(shape=[10**4] * 3)
    refuses("a.zarr", "chunks, more than the limit")
    edit(chunk_grid={"name": "regular", "configuration": {"chunk_shape": [2000] * 3}})
    refuses("a.zarr", "limit of 2 GiB")
    for words, text in {
        "nested more than 64 deep": '{"a":' + "[" * 10**5,
        "more than 2000000 values": '{"a":[' + "0," * 2000001,
        "not valid JSON": '{"zarr_format": 3',
    }.items():
        Path("a.zarr/zarr.json").write_text(text)
        refuses("a.zarr", words)
    os.truncate("a.zarr/zarr.json", 65 << 20)
    refuses("a.zarr", "more than 64 MiB")
    save_group("b.zarr", 3, labels=["."])
    refuses("b.zarr", "nested more than 16 deep")


def bytes_read(*arguments: str) -> tuple[int, bytes]:
    """What a search reads from files, and its list. A shell counts its children's reads."""
    command = ["sh", "-c", '"$@" && cat /proc/$$/io >&2', "sh", VOXPEAK, "find", "-q", *arguments]
    done = subprocess.run(command, capture_output=True, check=True)
    return int(done.stderr.split(b"rchar:")[1].split()[0]), done.stdout


def test_a_search_decodes_each_chunk_once() -> None:
    """Chunks are read just to be decoded, so the bytes that are read count the decodes."""
    if not Path("/proc/self/io").exists():
        raise SkipTest("the system does not count a process's reads")
    array = noise("u2", 128, 120, 192)
    np.save("a.npy", array)
    np.save("small.npy", array[:3, :3, :3])
    options = ["--threshold", "65400", "--memory", "3M", "--threads", "3", "--backend", "cpu"]
    start = bytes_read("small.npy", *options)[0]

    def check(path: str, *more: str) -> None:
        count, peaks = bytes_read(path, *options, *more)
        files = [Path(path), *Path(path).rglob("*")]
        passes = (count - start) / sum(file.stat().st_size for file in files if file.is_file())
        assert 0.95 < passes < 1.1, (path, more, passes)
        assert peaks == bytes_read("a.npy", *options, *more)[1]

    for layout, more in (
        ({"chunks": (64, 64, 64)}, []),
        ({"chunks": (16, 32, 32), "shards": (64, 128, 128)}, []),
        ({"chunks": (128, 64, 64)}, []),  # of which a block holds a part
        ({"chunks": (1, 120, 192)}, []),
        ({"chunks": (32, 64, 64)}, ["--slices"]),
    ):
        save(array, **layout)
        check("a.zarr", *more)


def test_compressed_tiff_is_read_in_chunks_too() -> None:
    tifffile = needs("tifffile", "tiff", "zlib")
    array = noise("u2", 2, 600, 1100)
    options = {"compression": "zlib", "compressionargs": {"level": 1}, "photometric": "minisblack"}
    os.mkdir("planes")
    for z, plane in enumerate(array):
        tifffile.imwrite(f"planes/z{z}.tif", plane, rowsperstrip=(50, 600)[z], **options)
    reads("planes", array, boxes=5)
    for layout in {"rowsperstrip": 50}, {"tile": (512, 256)}:
        tifffile.imwrite("a.tif", array, **layout, **options)
        reads("a.tif", array, boxes=5)


if __name__ == "__main__":
    sys.exit(main(globals()))
