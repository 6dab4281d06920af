"""Writes the simulated images that the manual's examples read, in the current folder.

Usage: python samples.py

It needs NumPy, tifffile and mrcfile. The images are the same on every run, and the constants below
say where their objects truly lie.
"""

from pathlib import Path
from typing import Any

import numpy as np


def scattered(count: int, low: Any, high: Any, apart: float, seed: int) -> Any:
    """Random places in a box, of which no two are nearer than `apart`."""
    random, places = np.random.default_rng(seed), np.empty((0, len(high)))
    while len(places) < count:
        place = random.uniform(low, high)
        if (np.linalg.norm(places - place, axis=1) >= apart).all():
            places = np.vstack([places, place])
    return places


SPOTS = scattered(30, 6, (26, 90, 122), apart=14, seed=1)
CELL_COUNTS = [43, 0, 80, 21, 60, 35, 0, 25, 70]  # of spots, for the labels from 1 on
NUCLEUS_SPACING = (2, 0.5, 0.5)  # in micrometres
NUCLEI = scattered(16, (10, 6, 6), (20, 42, 58), apart=10.5, seed=2) / NUCLEUS_SPACING
MIXED_NUCLEI = scattered(14, 18, (126, 174), apart=33, seed=3)
MIXED_DIAMETERS = np.linspace(6, 14, len(MIXED_NUCLEI))  # in micrometres
PARTICLES = scattered(24, 7, (25, 65, 89), apart=13, seed=4).round()
KEYPOINTS = np.array([[10.3, 20.6], [40.5, 33.1], [25.8, 50.2]])
# By frame and then by molecule. Each takes a random walk.
MOLECULES = scattered(6, 10, (38, 54), apart=17, seed=5) + np.cumsum(
    np.random.default_rng(6).uniform(-1.2, 1.2, (20, 6, 2)), axis=0
)
# Ellipses by centre, half axes and angle. The first three touch in a row.
CLUMPS = [((30, 25), (12, 15), 0.3), ((34, 51), (11, 14), 0.1), ((45, 70), (9, 12), 0.9)]
CLUMPS += [((75, 40), (7, 28), 0.2), ((80, 85), (3, 4), 0)]


def distances(shape: tuple[int, ...], centres: Any, spacing: Any = 1) -> Any:
    """From each voxel to each centre, with the centres on the first axis."""
    axes = list(zip(np.ogrid[tuple(map(slice, shape))], np.ones(len(shape)) * spacing, strict=True))
    squares = [
        sum(((axis - at) * step) ** 2 for (axis, step), at in zip(axes, centre, strict=True))
        for centre in centres
    ]
    return np.sqrt(squares)


def gaussians(shape: tuple[int, ...], centres: Any, sigma: Any, heights: Any = 1) -> Any:
    """The sum of a Gaussian at each centre."""
    light: Any = np.broadcast_to(heights, len(centres))
    for side, along, width in zip(shape, centres.T, np.ones(len(shape)) * sigma, strict=True):
        profiles = np.exp(-(((np.arange(side)[:, np.newaxis] - along) / width) ** 2) / 2)
        light = light[..., np.newaxis, :] * profiles
    return light.sum(-1)


def spots(random: np.random.Generator) -> Any:
    """A stack of spots on a background that brightens to the right."""
    light = gaussians((32, 96, 128), SPOTS, (2, 1.5, 1.5), random.uniform(150, 500, len(SPOTS)))
    return random.poisson(np.linspace(50, 250, 128) + light).astype("u2")


def field_of_cells(random: np.random.Generator) -> tuple[Any, Any]:
    """Two channels, of nuclei and of spots, and labels. Each cell glows with a light of its own."""
    shape, radius = (360, 360), 52
    centres = 60 + 120 * np.argwhere(np.ones((3, 3))) + random.uniform(-6, 6, (9, 2))
    away = distances(shape, centres)
    labels = np.where(away.min(0) <= radius, 1 + away.argmin(0), 0)
    light = 20 + np.tensordot(random.uniform(100, 500, 9), 1 / (1 + np.exp((away - radius) / 3)), 1)
    for centre, count in zip(centres, CELL_COUNTS, strict=True):
        places = np.empty((0, 2))
        while len(places) < count:  # far enough apart to be told from each other
            place = random.uniform(-radius, radius, 2)
            if np.hypot(*place) < radius - 2 and (np.hypot(*(places - place).T) > 4).all():
                places = np.vstack([places, place])
        light += gaussians(shape, centre + places, 1.3, random.uniform(150, 350, count))
    stain = 20 + 800 * (away.min(0) < 15)
    return (100 + random.poisson([stain, light])).astype("u2"), labels.astype("u2")


def movie(random: np.random.Generator) -> Any:
    """As from a camera with a gain of 2, an offset of 100 and a read noise of 1.5."""
    light = np.array([10 + gaussians((48, 64), frame, 1.3, 300) for frame in MOLECULES])
    light[:, 44, 60] = 3000  # a hot pixel
    return np.rint(100 + 2 * random.normal(random.poisson(light), 1.5)).astype("u2")


def nuclei(random: np.random.Generator, away: Any, diameters: Any) -> Any:
    """Grainy balls of unequal brightness, from each voxel's distances to their centres."""
    inside = np.moveaxis(away, 0, -1) <= np.divide(diameters, 2)
    light = (inside * random.uniform(50, 130, len(away))).max(-1)
    return random.poisson(20 + light * random.uniform(0.5, 1.5, light.shape)).astype("u2")


def clumps() -> Any:
    mask = np.zeros((100, 100), "u1")
    for centre, (across, along), angle in CLUMPS:
        y, x = np.indices(mask.shape) - np.reshape(centre, (2, 1, 1))
        turned = (x + 1j * y) * np.exp(-1j * angle)
        mask[np.hypot(turned.real / along, turned.imag / across) <= 1] = 255
    return mask


def scores(random: np.random.Generator) -> Any:
    """Each particle has a side lobe, which is a peak of its own."""
    shape, lobes = (32, 72, 96), np.add(PARTICLES, (0, 0, 5))
    peaks = gaussians(shape, PARTICLES, 1) + gaussians(shape, lobes, 1, 0.6)
    return (peaks + random.uniform(0, 0.1, shape)).astype("f4")


def heat_maps(random: np.random.Generator) -> Any:
    return random.normal(np.exp(-(distances((64, 64), KEYPOINTS) ** 2) / 8), 0.01).astype("f4")


def write_samples(folder: Path) -> None:
    import mrcfile
    import tifffile

    def write_as_imagej(name: str, image: Any, axes: str, pixel: float, **more: float) -> None:
        metadata = {"axes": axes, "unit": "um", **more}
        resolution = (1 / pixel, 1 / pixel)
        tifffile.imwrite(
            folder / name, image, imagej=True, resolution=resolution, metadata=metadata
        )

    random = np.random.default_rng(1)
    cells, labels = field_of_cells(random)
    write_as_imagej("cells.tif", cells, "CYX", 0.11)
    tifffile.imwrite(folder / "masks.tif", labels)
    tifffile.imwrite(folder / "spots.tif", spots(random))
    tifffile.imwrite(folder / "movie.tif", movie(random), metadata={"axes": "TYX"})
    alike = nuclei(random, distances((16, 96, 128), NUCLEI, NUCLEUS_SPACING), 10)
    write_as_imagej("nuclei.tif", alike, "ZYX", 0.5, spacing=2)
    mixed = nuclei(random, distances((144, 192), MIXED_NUCLEI, 0.5), MIXED_DIAMETERS)
    write_as_imagej("mixed.tif", mixed, "YX", 0.5)
    tifffile.imwrite(folder / "clumps.tif", clumps())
    mrcfile.write(folder / "scores.mrc", scores(random), overwrite=True, voxel_size=10)
    np.save(folder / "heat_maps.npy", heat_maps(random))


if __name__ == "__main__":
    write_samples(Path())
