"""Tests of FITS, NIfTI, PNG, EM and DeltaVision."""

import gzip
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
from support import VOXPEAK, info, main, needs, noise, reads, refuses


def cut(path: str, count: int) -> None:
    os.truncate(path, os.path.getsize(path) - count)


def patch(path: str, offset: int, data: bytes) -> None:
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def test_fits_types() -> None:
    fits = needs("astropy.io.fits", "cfitsio")
    for dtype in ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]:
        array = noise(dtype, 3, 17, 19)
        fits.writeto(f"{dtype}.fits", array)
        reads(f"{dtype}.fits", array, boxes=4)
    cut("f8.fits", -array.nbytes % 2880)
    reads("f8.fits", array, boxes=1)
    cut("f8.fits", 1)
    refuses("f8.fits", "truncated")
    os.truncate("f8.fits", 200)
    refuses("f8.fits", "truncated")


def test_fits_scaling_and_blanks() -> None:
    fits = needs("astropy.io.fits", "cfitsio")
    for dtype, scaled in [("i2", "f4"), ("i4", "f8")]:
        array = noise(dtype, 23, 29)
        for kind in [fits.ImageHDU, fits.CompImageHDU]:
            image = kind(array)
            image.header.update(BSCALE=0.5, BZERO=100, BLANK=int(array[1, 2]))
            image.writeto("in.fits", overwrite=True)
            expected = np.where(array == array[1, 2], np.nan, array * 0.5 + 100)
            reads("in.fits", expected.astype(scaled), boxes=4)


def test_fits_tiles() -> None:
    fits = needs("astropy.io.fits", "cfitsio")
    floats = noise("f4", 3, 20, 24)
    floats[1, 2, 3] = np.nan
    cases = [(noise("u2", 3, 20, 24), {"tile_shape": (2, 7, 9)}), (floats, {"quantize_method": 1})]
    cases += [(floats, {"compression_type": "GZIP_2", "quantize_level": 0})]
    cases += [(noise("i2", 20, 24), {"compression_type": "HCOMPRESS_1"})]
    cases += [(noise("u1", 20, 24), {"compression_type": "PLIO_1"})]
    for array, options in cases:
        fits.CompImageHDU(array, **options).writeto("in.fz", overwrite=True)
        stored = fits.getdata("in.fz")
        reads("in.fz", np.where(np.isnan(stored), np.nan, stored).astype(stored.dtype), boxes=8)
    array = noise("i2", 2, 3, 20, 24)
    fits.CompImageHDU(array).writeto("in.fz", overwrite=True, checksum=True)
    refuses("in.fz", "--axes")
    reads("in.fz", array, "ZTYX", boxes=4, given="ZTYX")
    patch("in.fz", os.path.getsize("in.fz") - 2880, b"damaged")
    refuses("in.fz", "DATASUM", "ZTYX")
    whole = Path("in.fz").read_bytes()
    for key in [b"ZTILE2  =", b"ZVAL1   ="]:
        Path("zero.fz").write_bytes(whole)
        patch("zero.fz", whole.index(key) + len(key), b"0".rjust(21))
        refuses("zero.fz", "no size")
    cut("in.fz", 2880)
    refuses("in.fz", "truncated", "ZTYX")


def test_fits_tiles_that_claim_too_much() -> None:
    fits = needs("astropy.io.fits", "cfitsio")
    array = noise("u1", 37, 24)
    for method, place in [("HCOMPRESS_1", 3), ("HCOMPRESS_1", 22), ("PLIO_1", 8), ("RICE_1", None)]:
        fits.CompImageHDU(array, compression_type=method).writeto("in.fz", overwrite=True)
        reads("in.fz", array, boxes=1)
        header = fits.getheader("in.fz", 1, disable_image_compression=True)
        table = 2880 + len(header.tostring())
        heap = table + header["NAXIS1"] * header["NAXIS2"]
        patch("in.fz", table if place is None else heap + place, b"\x7f")
        refuses("in.fz", "tile 1 claims a wrong size")
    fits.CompImageHDU(array, compression_type="NOCOMPRESS").writeto("in.fz", overwrite=True)
    refuses("in.fz", "NOCOMPRESS")


def test_fits_extensions_and_cubes() -> None:
    fits = needs("astropy.io.fits", "cfitsio")
    first, second = noise("f4", 5, 6), noise("i2", 2, 4, 1, 7, 8)
    table = fits.BinTableHDU.from_columns([fits.Column("a", "E", array=[1])])
    images = [fits.ImageHDU(first, name="SCI"), fits.ImageHDU(second, name="SCI", ver=2)]
    images[1].header["CTYPE5"] = "STOKES"
    fits.HDUList([fits.PrimaryHDU(), table, *images]).writeto("in.fits")
    assert "reading series 0 of 2" in info("in.fits")
    reads("in.fits", first, boxes=1, dataset="sci")
    for choice in [{"series": 1}, {"dataset": "SCI,2"}, {"dataset": "3"}]:
        reads("in.fits", second[:, :, 0], "CZYX", boxes=1, **choice)
    refuses("in.fits", "no image named ERR", dataset="ERR")
    refuses("in.fits", "series", series=2)
    table.writeto("table.fits")
    refuses("table.fits", "no image")


def test_fits_names_are_plain() -> None:
    fits = needs("astropy.io.fits", "cfitsio", "zlib")
    array = noise("i2", 5, 6)
    fits.writeto("in.fits", array + 1)
    fits.writeto("plain", array)
    os.mkdir("mem:")
    for name in ["in.fits[1:2,1:2]", "in.fits(out.fits)", "in.fits+1", "mem://in", "~", "stdin"]:
        Path(name).write_bytes(Path("plain").read_bytes())
        reads(name, array, boxes=1)
    assert not Path("out.fits").exists()
    fits.CompImageHDU(array).writeto("in.Z.fits.gz")
    reads("in.Z.fits.gz", array, boxes=4)


def test_nifti_versions_types_and_axes() -> None:
    nibabel = needs("nibabel", "nifti", "zlib")
    one, two = nibabel.Nifti1Image, nibabel.Nifti2Image
    cases = [(one, "<u1", "in.nii", "YX"), (one, ">i2", "in.nii.gz", "ZYX")]
    cases += [(two, "<f4", "in.nii", "TZYX"), (two, ">i8", "in.nii", "CTZYX")]
    cases += [(nibabel.Nifti1Pair, "<u2", name, "ZYX") for name in ["in.hdr", "in.hdr.gz"]]
    for kind, dtype, name, axes in cases:
        array = noise(dtype, *(2, 3, 4, 5, 6)[-len(axes) :])
        header = kind.header_class(endianness=dtype[0])
        kind(array.T, np.eye(4), header, dtype=array.dtype).to_filename(name)
        reads(name, array, axes, boxes=3)
    refuses("in.img", "name its .hdr")
    colours = noise("u1", 4, 5, 6, 3)
    one(colours.view([(name, "u1") for name in "RGB"])[..., 0].T, None).to_filename("in.nii")
    reads("in.nii", colours, "ZYXC", boxes=3)
    one(np.zeros((2, 2), "c8"), None).to_filename("in.nii")
    refuses("in.nii", "COMPLEX64")


def test_nifti_slope_and_affine() -> None:
    nibabel = needs("nibabel", "nifti")
    array = np.zeros((7, 6, 5))
    array[4, 3, 1] = 1.2345
    affine = np.array([[0, -2, 0, 10], [1.2, 0, 2.4, -20], [-1.6, 0, 1.8, 30], [0, 0, 0, 1]])
    for form in ["set_sform", "set_qform"]:
        image = nibabel.Nifti1Image(array, None, dtype="i2")
        getattr(image, form)(affine, 1)
        image.header.set_xyzt_units("mm")
        image.to_filename("in.nii")
        reads("in.nii", nibabel.load("in.nii").get_fdata().T, boxes=3)
        assert "3000,2000,2000 um" in info("in.nii")
        command = [VOXPEAK, "find", "-q", "in.nii", "--threshold", "1"]
        peak = np.genfromtxt(
            subprocess.check_output(command).splitlines(), delimiter=",", names=True
        )
        found = [peak[f"world_{axis}"] for axis in "xyz"]
        assert np.allclose(found, (affine @ [4, 3, 1, 1])[:3], atol=1e-4), found


def test_damaged_nifti_headers() -> None:
    nibabel = needs("nibabel", "nifti")
    damage = [(40, "h", 9), (42, "h", -1), (46, "h", 32000), (70, "h", 0), (108, "f", np.nan)]
    for offset, code, value in damage:
        nibabel.Nifti1Image(noise("i2", 4, 5, 6), None).to_filename("in.nii")
        patch("in.nii", offset, struct.pack(f"={code}", value))
        refuses("in.nii", "data type 0" if offset == 70 else "corrupt")


def png(width: int, height: int, bits: int, interlace: int, rows: bytes) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, bits, 0, 0, 0, interlace)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def test_png_kinds() -> None:
    image = needs("PIL.Image", "png")
    for array in [noise("u1", 9, 11), noise("u2", 9, 11), noise("u1", 9, 11, 4)]:
        image.fromarray(array).save("in.png")
        reads("in.png", array, "YXC" if array.ndim == 3 else "YX", boxes=4)
    mask = noise("u1", 9, 11) > 99
    image.fromarray(mask).save("in.png")
    reads("in.png", mask.astype("u1"), boxes=4)
    labels = image.fromarray(noise("u1", 9, 11) % 4)
    labels.putpalette(bytes(range(12)))
    labels.save("in.png")
    reads("in.png", np.asarray(labels), boxes=1)
    Path("in.png").write_bytes(png(2, 2, 8, 1, b"\0\1\0\2\0\3\4"))
    reads("in.png", np.array([[1, 2], [3, 4]], "u1"), boxes=4)
    frames = [image.fromarray(plane) for plane in noise("u1", 2, 9, 11)]
    frames[0].save("in.png", save_all=True, append_images=frames[1:])
    refuses("in.png", "animated")


def test_png_larger_than_the_rows_kept() -> None:
    needs("zlib", "png")
    rows = np.zeros((4200, 8193), "u1")
    rows[:, 1::1000] = np.arange(4200)[:, None] % 251
    Path("in.png").write_bytes(png(4096, 4200, 16, 0, rows.tobytes()))
    reads("in.png", rows[:, 1:].copy().view(">u2"), boxes=1)


def test_damaged_png() -> None:
    needs("zlib", "png")
    whole = png(4, 4, 8, 0, b"\0abcd" * 4)
    for data in [whole[:-20], whole[:45] + b"?" + whole[46:], png(1 << 20, 1 << 20, 8, 0, b"")]:
        Path("in.png").write_bytes(data)
        refuses("in.png", "truncated")


def test_folders_of_png_and_fits() -> None:
    image, fits = needs("PIL.Image", "png"), needs("astropy.io.fits", "cfitsio")
    array = noise("u2", 3, 9, 11)
    os.mkdir("in")
    for z, plane in enumerate(array):
        image.fromarray(plane // 2).save(f"in/z{z}.png")
    reads("in", array // 2, boxes=2)
    for z, plane in enumerate(array):
        fits.writeto(f"in/z{z}.fits", plane)
    reads("in", array, boxes=2)


def test_em() -> None:
    for machine, code, dtype in [(6, 1, "<i1"), (3, 2, ">i2"), (5, 4, ">i4"), (6, 9, "<f8")]:
        array = noise(dtype, 3, 4, 5)
        header = struct.pack(f"{dtype[0]}4B3i104xi388x", machine, 0, 0, code, 5, 4, 3, 2500)
        Path("in.vol").write_bytes(header + array.tobytes())
        reads("in.vol", array, boxes=3)
    assert "0.00025,0.00025,0.00025 um" in info("in.vol")
    reads("in.vol", array, "TYX", boxes=1, given="TYX")
    Path("in.em").write_bytes(header + array.tobytes()[:-1])
    refuses("in.em", "truncated")
    patch("in.em", 3, b"\x08")
    refuses("in.em", "complex")


def test_deltavision() -> None:
    needs("gzip", "zlib")
    for sequence, (axes, order) in enumerate([("CTZ", "<"), ("TZC", ">"), ("TCZ", "<")]):
        lengths = {"T": 2, "C": 3, "Z": 4}
        array = noise(f"{order}u2", *(lengths[axis] for axis in axes), 5, 6)
        header = bytearray(1024 + 40)
        struct.pack_into(f"{order}4i24x3f", header, 0, 6, 5, 24, 6, 0.125, 0.25, 0.5)
        struct.pack_into(f"{order}ih82x2h12xh", header, 92, 40, -16224, 2, sequence, 3)
        Path("in.dv").write_bytes(gzip.compress(header + array.tobytes()))
        reads("in.dv", array, f"{axes}YX", boxes=2)
    assert "0.5,0.25,0.125 um" in info("in.dv")
    header[196] = 5
    Path("in.dv").write_bytes(header + array.tobytes())
    refuses("in.dv", "do not divide")
    reads("in.dv", array.reshape(24, 5, 6), "TYX", boxes=1, given="TYX")


if __name__ == "__main__":
    sys.exit(main(globals()))
