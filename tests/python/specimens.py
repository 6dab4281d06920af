"""Simulated files for the manual's examples to read, and where their objects lie."""

import numpy as np
import pytest

SPOTS = np.array([[8.3, 20.6, 30.2], [15.5, 63.7, 64.1], [24.0, 100.4, 11.8]])
NUCLEI = np.array(
    [[7, 30, 30], [7, 30, 52], [8, 70, 40], [6, 62, 75]]
)  # the first two nearly touch
PARTICLES = np.array([[12, 12, 12], [12, 21, 21], [21, 30, 21], [20, 12, 36]])
# For each frame, two molecules that drift apart.
MOLECULES = np.array([[20.3, 12.6], [30.5, 35.1]]) + np.multiply.outer(
    range(6), [[-1, 0.4], [0.7, 1]]
)
KEYPOINTS = np.array([[10.3, 20.6], [40.5, 33.1], [25.8, 50.2]])
# Ellipses by centre, half axes and angle. The first three touch in a row.
CLUMPS = [((30, 25), (12, 15), 0.3), ((34, 51), (11, 14), 0.1), ((45, 70), (9, 12), 0.9)]
CLUMPS += [((75, 40), (7, 28), 0.2), ((80, 85), (3, 4), 0)]
CELL_COUNTS = [43, 0, 80, 21, 60, 35, 0, 25, 70]  # of spots, for the labels from 1 on


def squared_distances(shape, centres, spacing=1):
    """From each voxel to each centre, with the centres on the first axis."""
    voxels = np.moveaxis(np.indices(shape), 0, -1)
    return np.array([(((voxels - centre) * spacing) ** 2).sum(-1) for centre in centres])


def blobs(shape, centres, sigma):
    return np.exp(-squared_distances(shape, centres) / (2 * sigma**2))


def field_of_cells(random):
    """Two channels, of nuclei and of spots, and labels. Each cell glows with a light of its own."""
    shape, radius = (360, 360), 52
    centres = 60 + 120 * np.argwhere(np.ones((3, 3))) + random.uniform(-6, 6, (9, 2))
    distances = np.sqrt(squared_distances(shape, centres))
    labels = np.where(distances.min(0) <= radius, 1 + distances.argmin(0), 0)
    glows = random.uniform(100, 500, 9)
    light = 20 + np.tensordot(glows, 1 / (1 + np.exp((distances - radius) / 3)), 1)
    for centre, count in zip(centres, CELL_COUNTS, strict=True):
        places = np.empty((0, 2))
        while len(places) < count:  # far enough apart to be told from each other
            place = random.uniform(-radius, radius, 2)
            if np.hypot(*place) < radius - 2 and (np.hypot(*(places - place).T) > 4).all():
                places = np.vstack([places, place])
        profiles = np.exp(
            -((np.arange(360) - (centre + places)[..., np.newaxis]) ** 2) / 2 / 1.3**2
        )
        light += (profiles[:, 0].T * random.uniform(150, 350, count)) @ profiles[:, 1]
    nuclei = 20 + 800 * (distances.min(0) < 15)
    return (100 + random.poisson([nuclei, light])).astype("u2"), labels.astype("u2")


def clumps():
    mask = np.zeros((100, 100), "u1")
    for centre, (across, along), angle in CLUMPS:
        y, x = np.indices(mask.shape) - np.reshape(centre, (2, 1, 1))
        turned = (x + 1j * y) * np.exp(-1j * angle)
        mask[np.hypot(turned.real / along, turned.imag / across) <= 1] = 255
    return mask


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
    tifffile, mrcfile, zarr = map(pytest.importorskip, ("tifffile", "mrcfile", "zarr"))
    random = np.random.default_rng(1)

    spots = random.normal(100 + 900 * blobs((32, 128, 96), SPOTS, 1.5).sum(0), 10).astype("u2")
    tifffile.imwrite(folder / "spots.tif", spots)
    zarr.open_group(folder / "brain.ome.zarr").create_array("0", data=spots[np.newaxis, np.newaxis])
    write_containers(folder, spots[6:10, :32, :48].copy())

    inside = (squared_distances((16, 96, 96), NUCLEI, (2, 0.5, 0.5)) <= 5**2).any(0)
    tifffile.imwrite(
        folder / "nuclei.tif",
        random.poisson(20 + 100 * inside * random.uniform(0.5, 1.5, inside.shape)).astype("u2"),
        imagej=True,
        resolution=(2, 2),
        metadata={"axes": "ZYX", "spacing": 2, "unit": "um"},
    )

    # Each particle has a side lobe, which is a peak of its own.
    shape = (32, 48, 48)
    scores = blobs(shape, PARTICLES, 1) + 0.6 * blobs(shape, np.add(PARTICLES, (0, 0, 5)), 1)
    noisy = scores.sum(0) + random.uniform(0, 0.1, shape)
    mrcfile.write(folder / "scores.mrc", noisy.astype("f4"), voxel_size=10)

    heat_maps = random.normal(blobs((64, 64), KEYPOINTS, 2), 0.01).astype("f4")
    np.save(folder / "heat_maps.npy", heat_maps)

    light = np.array([10 + 300 * blobs((48, 48), frame, 1.3).sum(0) for frame in MOLECULES])
    light[:, 40, 8] = 3000  # a hot pixel
    electrons = random.normal(random.poisson(light), 1.5)
    tifffile.imwrite(folder / "movie.tif", np.rint(100 + 2 * electrons).astype("u2"))

    cells, labels = field_of_cells(random)
    tifffile.imwrite(folder / "cells.tif", cells, imagej=True, metadata={"axes": "CYX"})
    tifffile.imwrite(folder / "masks.tif", labels)
    tifffile.imwrite(folder / "clumps.tif", clumps())

    with (folder / "scan.raw").open("wb") as raw:
        raw.truncate(100 * 512 * 512 * 2)
