"""Reads a file for each library that voxpeak's readers use, in the current folder.

The writers run in the same process, and several bring their own copies of those libraries.
"""

import astropy.io.fits
import h5py
import imagecodecs
import nibabel
import numpy as np
import tifffile
import zarr

import voxpeak

volume = np.random.default_rng(0).poisson(30, (6, 48, 64)).astype(np.uint8)


def check(path: str, expected: np.ndarray = volume) -> None:
    assert np.array_equal(voxpeak.open(path)[:], expected), path
    print("read", path)


for codec in ("jpeg", "lzma", "lzw", "packbits", "zlib", "zstd"):
    tifffile.imwrite(f"{codec}.ome.tif", volume, compression=codec, metadata={"axes": "ZYX"})
    check(f"{codec}.ome.tif", tifffile.imread(f"{codec}.ome.tif"))

for codec in ("gzip", "lzf", "szip"):
    with h5py.File(f"{codec}.h5", "w") as file:
        file.create_dataset("volume", data=volume, chunks=(2, 32, 32), compression=codec)
    check(f"{codec}.h5")

codecs = zarr.codecs
for name, compressor in (("blosc", codecs.BloscCodec(cname="lz4")), ("zstd", codecs.ZstdCodec())):
    zarr.create_array(f"{name}.zarr", data=volume, compressors=compressor, overwrite=True)
    check(f"{name}.zarr")

imagecodecs.imwrite("plane.png", volume[0])
check("plane.png", volume[0])
astropy.io.fits.CompImageHDU(volume).writeto("rice.fits", overwrite=True)
check("rice.fits")
nibabel.save(nibabel.Nifti1Image(volume.T, np.eye(4)), "volume.nii.gz")
check("volume.nii.gz")
