"""The simulated images that the benchmarks of whole jobs search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

# Larger images repeat a part of this shape, which takes a second or two to simulate.
PART = (128, 384, 384)
BACKGROUND = 100


def scatter(shape: Any, one_in: float, sigma: Any, seed: int) -> Any:
    """Gaussians of height 1 at random places, in a part that can be tiled."""
    points = np.random.default_rng(seed).random(np.minimum(shape, PART)) < 1 / one_in
    widths = np.broadcast_to(sigma, 3)
    volume = np.prod(np.sqrt(2 * np.pi) * widths[widths > 0]).item()
    return volume * ndimage.gaussian_filter(points.astype("f4"), sigma, mode="wrap")


def tiled(part: Any, shape: Any) -> Any:
    return np.pad(part, [(0, more) for more in np.subtract(shape, part.shape)], "wrap")


@dataclass(frozen=True)
class Photons:
    """Objects on an even background, as a camera counts them."""

    shape: tuple[int, int, int]
    one_in: float  # voxels
    sigma: tuple[float, float, float]
    height: float
    full_well: int = 65535

    def simulate(self) -> Any:
        light = BACKGROUND + self.height * scatter(self.shape, self.one_in, self.sigma, 1)
        counts = np.minimum(np.random.default_rng(2).poisson(light), self.full_well)
        return tiled(counts.astype("u2"), self.shape)


@dataclass(frozen=True)
class Scores:
    """Smooth noise, which is what template matching mostly gives."""

    shape: tuple[int, int, int]

    def simulate(self) -> Any:
        noise = np.random.default_rng(1).standard_normal(np.minimum(self.shape, PART), "f4")
        return tiled(ndimage.gaussian_filter(noise, 1, mode="wrap"), self.shape)


Simulation = Photons | Scores
