"""Samples and patches, against SciPy's map_coordinates."""

import itertools

import numpy as np
import pytest
from support import assert_same, noise

import voxpeak

ndimage = pytest.importorskip("scipy.ndimage")

TYPES = ("uint8", "int16", "uint32", "float16", "float32", "float64")
MODES = {"constant": "grid-constant", "clamp": "nearest", "mirror": "reflect"}
OUTSIDE = 9


def by_scipy(image, positions, size, order, edge):
    coordinates = positions.T.reshape(image.ndim, -1, *(1 for _ in size))
    if size:
        offsets = [grid - size[axis] // 2 for axis, grid in enumerate(np.indices(size))]
        coordinates = coordinates + np.stack(offsets)[:, np.newaxis]
    wide = image.astype(np.float64)
    return ndimage.map_coordinates(wide, coordinates, order=order, mode=MODES[edge], cval=OUTSIDE)


@pytest.mark.parametrize("edge", MODES)
@pytest.mark.parametrize("interpolation", ["nearest", "linear"])
def test_samples_and_patches_are_scipys(backend, edge, interpolation):
    random = np.random.default_rng(1)
    order = int(interpolation == "linear")
    options = {"interpolation": interpolation, "edge": edge, "outside": OUTSIDE, "backend": backend}
    for dtype, shape in itertools.product(TYPES, [(11,), (9, 14), (6, 5, 7)]):
        image = random.uniform(0, 200, shape[::-1]).astype(dtype).T
        positions = random.uniform(-4, np.add(shape, 3), (200, len(shape)))
        positions[:20] = positions[:20].round()
        sides = (3, 4, 5)[: len(shape)]
        for size, found in [
            ((), voxpeak.sample(image, positions, **options)),
            (sides, voxpeak.extract(image, positions, sides, **options)),
        ]:
            expected = by_scipy(image, positions, size, order, edge)
            assert (found.dtype, found.shape) == ("float32" if order else dtype, expected.shape)
            # Values reach 200, where float32 has steps of 1.5e-5; nearest is exact.
            np.testing.assert_allclose(found, expected, rtol=0, atol=order * 1e-4)


def test_by_default_samples_interpolate_and_patches_copy():
    image = noise((6, 7), "uint16")
    assert_same(voxpeak.sample(image, [[2, 3.5], [-5, 0]]), np.float32([image[2, 3:5].mean(), 0]))
    assert_same(voxpeak.extract(image, [[2, 3.2]], 3), image[np.newaxis, 1:4, 2:5])
    assert voxpeak.extract(image, np.empty((0, 2)), (3, 5)).shape == (0, 3, 5)


@pytest.mark.parametrize(
    ("positions", "size", "message"),
    [
        ([1, 2], 3, r"positions must have shape \(n,2\)"),
        ([[1, np.nan]], 3, "position 0 is NaN"),
        ([[1, 2]], -3, "size is -3"),
        ([[1, 2]], (3, 3, 3), "size has 3 values"),
    ],
)
def test_refusals(positions, size, message):
    with pytest.raises(ValueError, match=message):
        voxpeak.extract(noise((4, 4)), positions, size)
