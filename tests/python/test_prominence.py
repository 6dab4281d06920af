"""Prominence, against scikit-image and on the images that it is for."""

import numpy as np
import pytest
from scipy import ndimage
from support import assert_same, assert_same_peaks, noise

import voxpeak


@pytest.mark.parametrize("shape", [(300,), (30, 40), (9, 12, 14)])
@pytest.mark.parametrize("minima", [False, True])
def test_distinct_values_give_scikit_images_extrema(shape, minima):
    morphology = pytest.importorskip("skimage.morphology")
    smooth = ndimage.gaussian_filter(noise(shape, "float64"), 0.7)
    image = smooth.argsort(None).argsort().reshape(shape)
    extrema = morphology.h_minima if minima else morphology.h_maxima
    every = voxpeak.find_peaks(image, prominence=0, minima=minima, order="index")
    # At a peak's own prominence it stays, and just above that it goes.
    for own in np.quantile(every["prominence"], [0, 0.3, 0.7, 0.95, 1], method="nearest"):
        for h in (int(own), int(own) + 1):
            found = voxpeak.find_peaks(image, prominence=h, minima=minima, order="index")
            assert_same(found.indices, np.flatnonzero(extrema(image, h)))
            assert_same_columns(found, every[every["prominence"] >= h])


def assert_same_columns(found, expected):
    assert_same(found.indices, expected.indices)
    assert_same(found["prominence"], expected["prominence"])


def test_equal_peaks_on_one_hill_give_one_where_scikit_image_gives_all():
    morphology = pytest.importorskip("skimage.morphology")
    image, h = noise((40, 50), "int16") // 8, 3
    found = voxpeak.find_peaks(image, prominence=h)
    marked = morphology.h_maxima(image, h) > 0
    assert marked[tuple(found.coords.T)].all()
    for value in np.unique(image[marked]):
        hills = ndimage.label(image > value - h, np.ones((3, 3)))[0]
        of_peaks = hills[tuple(found.coords[found.values == value].T)]
        assert sorted(of_peaks) == np.unique(hills[marked & (image == value)]).tolist()


def test_a_noisy_ridge_beside_two_close_spots_gives_three_peaks():
    y, x = np.mgrid[:60, :300]
    ridge = 100 * np.exp(-((y - 15) ** 2) / 18) * (abs(x - 150) < 130)
    spots = sum(100 * np.exp(-((y - 45) ** 2 + (x - at) ** 2) / 8) for at in (100, 108))
    image = np.random.default_rng(1).normal(ridge + spots, 3)
    assert len(voxpeak.find_peaks(image, threshold=50)) > 20
    found = voxpeak.find_peaks(image, prominence=30, order="index")
    assert len(found) == 3
    np.testing.assert_allclose(found.coords[0, 0], 15, atol=1)
    np.testing.assert_allclose(found.coords[1:], [[45, 100], [45, 108]], atol=1)


def test_the_column_follows_the_others():
    row = np.array([1, 9, 5, 7, 2, 8, 1])
    found = voxpeak.find_peaks(row, prominence=0, sample={"own": row}, labels=row)
    assert list(found.columns)[-3:] == ["label", "own", "prominence"]
    assert_same(found["prominence"], [8.0, 6.0, 2.0])
    assert "prominence" not in voxpeak.find_peaks(row)


@pytest.mark.parametrize("noise_kind", ["local", "global"])
def test_a_sweep_gives_the_searches(noise_kind):
    image, options = noise((70, 80), "uint8"), {"prominence": 20, "noise": noise_kind, "top": 150}
    swept = voxpeak.sweep(image, [0, 1, 1.25], ties="last", **options)
    for snr in swept.snr:
        expected = voxpeak.find_peaks(image, snr=snr, ties="last", **options)
        assert_same_columns(swept.peaks(snr), expected)


@pytest.mark.parametrize("batch", [False, True])
def test_dask_joins_the_chunks_of_an_item(batch):
    da = pytest.importorskip("dask.array")
    image = noise((6, 20, 30), "uint16")
    options = {"prominence": 4, "filter": "gaussian", "sigma": 1, "batch": batch}
    options |= {"mask": noise((20, 30), seed=2) > 9, "labels": np.arange(30) // 4, "top": 9}
    found = voxpeak.find_peaks(da.from_array(image, (4, 7, 29)), **options)
    assert_same_peaks(found, voxpeak.find_peaks(image, **options))


def test_dask_refuses_an_item_that_does_not_fit():
    da = pytest.importorskip("dask.array")
    vast = da.zeros((2**16,) * 3, dtype="uint16", chunks=2**14)
    with pytest.raises(MemoryError, match=r"prominence.* \d+ GiB"):
        voxpeak.find_peaks(vast, prominence=1)


@pytest.mark.parametrize("value", [-1, np.nan])
def test_bad_values(value):
    with pytest.raises(ValueError, match="prominence"):
        voxpeak.find_peaks([0, 1, 0], prominence=value)
