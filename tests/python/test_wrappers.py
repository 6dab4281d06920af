"""Arrays that carry a mask, and arrays inside others."""

import numpy as np
import pytest
from support import assert_same, assert_same_peaks, noise

import voxpeak

ABSENT = noise((12, 15), seed=2) < 15
HOLES = np.where(ABSENT, np.float32("nan"), noise(ABSENT.shape) + 1)


def chunked(array):
    return pytest.importorskip("dask.array").from_array(array, 5)


def nddata(name):
    return getattr(pytest.importorskip("astropy.nddata"), name)


def astropy_masked(*arguments):
    return pytest.importorskip("astropy.utils.masked").Masked(*arguments)


def quantity(array):
    return pytest.importorskip("astropy.units").Quantity(array, "adu", dtype=array.dtype)


def xarray(array):
    return pytest.importorskip("xarray").DataArray(array)


class Variable:
    """As netCDF4's, it gives a masked array."""

    def __init__(self, *arguments):
        self.array = np.ma.masked_array(*arguments)

    def __array__(self, dtype=None, copy=None):
        return self.array


WRAPPERS = {
    "masked array": np.ma.masked_array,
    "list of rows": lambda data, mask: list(np.ma.masked_array(data, mask)),
    "__array__": Variable,
    "Dask": lambda data, mask: chunked(np.ma.masked_array(data, mask)),
    "CCDData": lambda data, mask: nddata("CCDData")(data, mask=mask, unit="adu"),
    "NDData": lambda data, mask: nddata("NDData")(data, mask=mask),
    "NDData with bit flags": lambda data, mask: nddata("NDData")(data, mask=mask * 256),
    "NDData over Dask": lambda data, mask: nddata("NDData")(chunked(data), mask=mask),
    "Masked": astropy_masked,
    "Masked Quantity": lambda data, mask: astropy_masked(quantity(data), mask),
}


@pytest.fixture(params=WRAPPERS)
def wrap(request):
    return WRAPPERS[request.param]


@pytest.fixture(params=[("float32", 9999), ("int16", 9999), ("int16", -9999)], ids=str)
def image(request, wrap):
    """Whatever lies under its mask must play no part."""
    dtype, hidden = request.param
    return wrap(np.where(ABSENT, hidden, HOLES).astype(dtype), ABSENT)


def test_masked_voxels_are_as_nan(image):
    for options in [{}, {"minima": True, "snr": 0.5}, {"mask": noise(ABSENT.shape, seed=3) > 9}]:
        assert_same_peaks(
            voxpeak.find_peaks(image, **options), voxpeak.find_peaks(HOLES, **options)
        )
    assert_same(voxpeak.filter(image, "dog", 1), voxpeak.filter(HOLES, "dog", 1))
    assert_same(voxpeak.local_max3(image, (1, 2)).astype("f4"), voxpeak.local_max3(HOLES, (1, 2)))
    labels = np.indices(ABSENT.shape)[1] // 8 + 1
    for options in [{}, {"threshold_rel": 0.8}, {"threshold_abs": -1e6}, {"labels": labels}]:
        expected = voxpeak.peak_local_max(HOLES, **options)
        assert len(expected) > 5
        assert_same(voxpeak.peak_local_max(image, **options), expected)


@pytest.mark.parametrize("interpolation", ["nearest", "linear"])
def test_values_that_draw_on_masked_voxels_are_masked(image, interpolation):
    positions, options = noise((30, 2)) / 8, {"interpolation": interpolation, "outside": 7}
    for read in [
        lambda image: voxpeak.sample(image, positions, **options),
        lambda image: voxpeak.extract(image, positions, 3, **options),
    ]:
        np.testing.assert_array_equal(read(image).astype("f4").filled(np.nan), read(HOLES))


def test_a_mask_is_0_where_it_is_masked(wrap):
    image, mask = noise(ABSENT.shape), wrap(np.ones(ABSENT.shape, "f4"), ABSENT)
    expected = voxpeak.find_peaks(image, mask=~ABSENT)
    assert_same_peaks(voxpeak.find_peaks(image, mask=mask), expected)
    assert_same_peaks(voxpeak.find_peaks(chunked(image), mask=mask), expected)


def test_masked_labels_and_positions():
    row = [0, 5, 0, 7, 0]
    labels = np.ma.masked_equal([1, 1, 1, 2, 2], 2)
    assert voxpeak.peak_local_max(row, labels=labels).tolist() == [[1]]
    with pytest.raises(ValueError, match="positions are masked"):
        voxpeak.sample(row, np.ma.masked_equal([[1], [3]], 3))


def test_a_masked_voxel_is_no_peak_under_any_threshold():
    image = np.ma.masked_equal([0, 9, 9, 9, 9, 9, 0, 5, 0], 9)
    assert voxpeak.peak_local_max(image, threshold_abs=-1).tolist() == [[7]]
    assert voxpeak.peak_local_max(np.ma.masked_all((5, 5)), threshold_abs=-1).shape == (0, 2)


@pytest.mark.parametrize(("mask", "count"), [(None, 1), (False, 1), (True, 0)])
def test_one_flag_for_a_whole_image(mask, count):
    assert len(voxpeak.find_peaks(nddata("NDData")(np.array([0, 3, 1]), mask=mask))) == count


def test_an_xarray_over_dask_goes_chunk_by_chunk(monkeypatch):
    image, mask = noise(ABSENT.shape), ~ABSENT
    lazy, lazy_mask = xarray(chunked(image)), xarray(chunked(mask))
    compute = type(lazy.data).compute

    def compute_a_part(array, **options):
        assert array.shape != image.shape
        return compute(array, **options)

    monkeypatch.setattr(type(lazy.data), "compute", compute_a_part)
    for wrapped in (lazy, lazy.variable):
        peaks = voxpeak.find_peaks(wrapped, mask=lazy_mask)
        assert_same_peaks(peaks, voxpeak.find_peaks(image, mask=mask))


def test_a_masked_arrays_own_mask_counts():
    image = np.ma.masked_equal([0, 3, 99, 2, 0, 5], 99)
    assert voxpeak.find_peaks(image).indices.tolist() == [5, 1, 3]
    assert voxpeak.find_peaks(image, mask=[1, 1, 1, 1, 1, 0]).indices.tolist() == [1, 3]
    with pytest.raises(ValueError, match="mask has shape"):
        voxpeak.find_peaks(image, mask=[1, 1])


@pytest.mark.parametrize("wrap", [np.ma.asarray, chunked])
@pytest.mark.parametrize(("level", "height"), [(0, 1e-50), (0, 1e50), (1e9, 10), (10**9, 10)])
def test_a_filter_refuses_a_masked_image_that_float32_cannot_resolve(wrap, level, height):
    image = np.ma.masked_equal([level, level + height, level, level, -9999, level], -9999)
    with pytest.raises(ValueError, match="cannot resolve"):
        voxpeak.find_peaks(wrap(image), filter="gaussian", sigma=1)
    with pytest.raises(ValueError, match="cannot resolve"):
        voxpeak.filter(wrap(image), "gaussian", 1)


def test_a_filter_does_not_spread_masked_voxels():
    image = np.ma.masked_equal([0, 1, 9, 1, 0, 0, 0, 9999, 0, 0], 9999)
    peaks = voxpeak.find_peaks(image, filter="gaussian", sigma=1, relative=0.5)
    assert peaks.indices.tolist() == [2]
    np.testing.assert_array_equal(
        voxpeak.filter(image, "dog", 1), voxpeak.filter(image.astype("f4").filled(np.nan), "dog", 1)
    )
