"""The files that the manual's examples read: those of docs/samples.py, and other formats."""

import numpy as np
import pytest
import samples


def write_ome_zarr(group, levels, axes):
    for number, level in enumerate(levels):
        group.create_array(str(number), data=level)
    kinds = [{"name": name, "type": "channel" if name == "c" else "space"} for name in axes]
    datasets = [{"path": str(number)} for number in range(len(levels))]
    group.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": kinds, "datasets": datasets}]}


def write_containers(folder, volume):
    """Files that hold several images, for the examples that choose one."""
    zarr, h5py, fits = map(pytest.importorskip, ("zarr", "h5py", "astropy.io.fits"))
    levels = [np.stack([level, level]) for level in (volume, volume[:, ::2, ::2])]
    labels = np.ones(volume.shape, "u1")
    write_ome_zarr(zarr.open_group(folder / "embryo.ome.zarr"), levels, "czyx")
    write_ome_zarr(zarr.open_group(folder / "plate.ome.zarr", path="B/3/0"), [volume], "zyx")
    cells = zarr.open_group(folder / "cells.ome.zarr")
    write_ome_zarr(cells, [volume], "zyx")
    write_ome_zarr(cells.create_group("labels/nuclei"), [labels], "zyx")

    with h5py.File(folder / "ovule.h5", "w") as file:
        file["raw"], file["masks/cells"] = volume, labels
    with h5py.File(folder / "embryo.ims", "w") as file:
        file.create_group("DataSetInfo/Image")
        for level, channel in np.ndindex(2, 2):
            group = file.create_group(
                f"DataSet/ResolutionLevel {level}/TimePoint 0/Channel {channel}"
            )
            group["Data"] = levels[level][channel]
            for axis, side in zip("ZYX", group["Data"].shape, strict=True):
                group.attrs[f"ImageSize{axis}"] = np.array(list(str(side)), "S1")
    with h5py.File(folder / "dataset.h5", "w") as file:
        for tile in range(4):
            file[f"s{tile:02}/resolutions"] = [[1.0, 1, 1]]
            file[f"s{tile:02}/subdivisions"] = [[16, 16, 4]]
            file[f"t00000/s{tile:02}/0/cells"] = volume.view("i2")
    setups = "".join(
        f"<ViewSetup><id>{tile}</id><attributes><tile>{tile}</tile></attributes></ViewSetup>"
        for tile in range(4)
    )
    (folder / "dataset.xml").write_text(
        '<SpimData><ImageLoader format="bdv.hdf5"><hdf5>dataset.h5</hdf5></ImageLoader>'
        f"<ViewSetups>{setups}</ViewSetups></SpimData>"
    )

    images = [fits.PrimaryHDU(volume[0]), fits.ImageHDU(volume[1], name="LIMIT")]
    fits.HDUList(images).writeto(folder / "field.fits")
    chips = [fits.CompImageHDU(volume[chip], name="SCI") for chip in range(2)]
    for version, chip in enumerate(chips, 1):
        chip.ver = version
    fits.HDUList([fits.PrimaryHDU(), *chips]).writeto(folder / "field.fits.fz")


def write_specimens(folder):
    tifffile, _, zarr = map(pytest.importorskip, ("tifffile", "mrcfile", "zarr"))
    samples.write_samples(folder)
    spots = tifffile.imread(folder / "spots.tif")
    zarr.open_group(folder / "brain.ome.zarr").create_array("0", data=spots[np.newaxis, np.newaxis])
    write_containers(folder, spots[6:10, :32, :48].copy())
    with (folder / "scan.raw").open("wb") as raw:
        raw.truncate(100 * 512 * 512 * 2)
