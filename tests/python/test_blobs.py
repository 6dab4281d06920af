"""Blobs of any size, and blob_log and blob_dog against scikit-image's own."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import voxpeak

feature = pytest.importorskip("skimage.feature")

SIZES = {"filter": "log", "sigma": 2, "max_sigma": 16}


def gaussians(shape, blobs, spacing=1):
    """Each blob is its centre in voxels, its sigma and its height."""
    grid = np.moveaxis(np.indices(shape), 0, -1)
    image = np.zeros(shape)
    for *centre, sigma, height in blobs:
        image += height * np.exp(-(((grid - centre) * spacing / sigma) ** 2).sum(axis=-1) / 2)
    return image


@pytest.fixture(scope="module")
def mixed():
    places = np.ndindex(3, 3)
    sigmas = np.geomspace(2, 16, 9)
    blobs = [(60.3 + 110 * y, 59.5 + 110 * x, sigmas[3 * y + x], 100) for y, x in places]
    noise = np.random.default_rng(1).normal(500, 2, (340, 340))
    return (gaussians((340, 340), blobs) + noise).astype("float32"), np.array(blobs)


@pytest.mark.parametrize("filter", ["log", "dog"])
def test_each_blob_in_noise_is_found_once_at_its_size(mixed, filter):
    image, blobs = mixed
    peaks = voxpeak.find_peaks(image, **SIZES | {"filter": filter}, snr=6, refine="parabola")
    assert peaks.columns == ("y", "x", "value", "snr", "sigma_y", "sigma_x")
    peaks = peaks[np.argsort(peaks["sigma_x"])]
    assert_allclose(peaks.positions, blobs[:, :2], atol=0.3)
    assert_allclose(peaks["sigma_x"], blobs[:, 2], rtol=0.05)


def test_a_broad_blob_passes_by_the_noise_of_its_own_scale():
    image = gaussians((300, 300), [(150, 150, 12, 1)])
    image += np.random.default_rng(2).normal(0, 1, image.shape)
    peaks = voxpeak.find_peaks(image, **SIZES, snr=6)
    assert_allclose(peaks.coords, [(150, 150)], atol=4)
    assert peaks.values[0] < peaks.threshold  # which is that of the first scale


def test_sizes_count_voxels():
    spacing = (0.3, 0.1, 0.1)
    image = gaussians((15, 41, 41), [(7.2, 20, 20.4, 0.5, 1)], spacing)
    peaks = voxpeak.find_peaks(
        image, filter="log", sigma=0.3, max_sigma=1, spacing=spacing, relative=0.5
    )
    assert_allclose([peaks[f"sigma_{axis}"] for axis in "zyx"], [[5 / 3], [5], [5]], rtol=0.05)


def test_dask_and_a_sweep_give_the_same(mixed):
    da = pytest.importorskip("dask.array")
    image, options = mixed[0][:120], SIZES | {"max_sigma": 4}
    whole = voxpeak.find_peaks(image, snr=3, **options)
    assert len(whole) > 5
    in_chunks = voxpeak.find_peaks(da.from_array(image, (120, 170)), snr=3, **options)
    for other in in_chunks, voxpeak.sweep(image, [2], **options).peaks(3):
        for name in whole.columns:
            assert_array_equal(other[name], whole[name])


@st.composite
def calls(draw, name):
    """An image with some noise, so that no two responses are equal, and arguments for it."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.sampled_from([(48, 61), (33, 20), (12, 17, 19), (150,), (1, 40)]))
    blobs = [
        (*random.random(len(shape)) * shape, *random.uniform((1, 0.3), (4, 1))) for _ in "1234"
    ]
    image = gaussians(shape, blobs) + random.random(shape) / 8
    image /= image.max()
    dtype = np.dtype(draw(st.sampled_from(["float64", "float32", "uint8", "uint16", "int16"])))
    image = (image if dtype.kind == "f" else image * np.iinfo(dtype).max).astype(dtype)

    def sigmas(*choices):
        one = st.sampled_from(choices)
        return one | one | st.tuples(*[one] * len(shape))

    widths = st.integers(0, 3)
    optional = {
        "min_sigma": sigmas(1.5, 2, 0.6),
        "threshold_rel": st.sampled_from([0.3, 0.7]),
        "exclude_border": st.booleans() | widths | st.tuples(*[widths] * len(shape)),
    }
    if name == "blob_log":
        optional |= {"num_sigma": st.sampled_from([4, 2, 1]), "log_scale": st.booleans()}
    else:
        optional["sigma_ratio"] = st.sampled_from([1.3, 2])
    # A wide LoG differs enough from SciPy's to turn a close call, so it has a test of its own.
    largest = sigmas(2.5, 2.9) if name == "blob_log" else sigmas(2.5, 4, 6)
    needed = {"max_sigma": largest, "threshold": st.sampled_from([0.05, 0.01, 0.2, None])}
    return image, draw(st.fixed_dictionaries(needed, optional=optional))


def rows_of(blobs):
    return set(map(tuple, blobs.tolist()))


@pytest.mark.parametrize("name", ["blob_log", "blob_dog"])
@settings(max_examples=40)
@given(data=st.data())
def test_the_blobs_are_those_of_scikit_image(name, data):
    image, arguments = data.draw(calls(name))
    expected = getattr(feature, name)(image, overlap=1, **arguments)
    found = getattr(voxpeak, name)(image, overlap=1, **arguments)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert rows_of(found) == rows_of(expected)
    assert_array_equal(found[:1], expected[:1])


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), log_scale=st.booleans())
def test_wide_blobs_are_within_a_step_of_scikit_image(seed, log_scale):
    random = np.random.default_rng(seed)
    blobs = [(*random.uniform((0, 0, 3, 0.3), (90, 90, 9, 1)),) for _ in range(4)]
    image = gaussians((90, 90), blobs) + random.random((90, 90)) / 8

    def search(module, threshold):
        return module.blob_log(image, 3, 10, 8, threshold, overlap=1, log_scale=log_scale)

    for surely, perhaps in (feature, voxpeak), (voxpeak, feature):
        apart = np.abs(search(surely, 0.101)[:, np.newaxis] - search(perhaps, 0.099))
        assert (apart <= (1, 1, 1.6)).all(axis=2).any(axis=1).all()


def test_chains_of_overlaps_mostly_end_as_in_scikit_image():
    image = np.random.default_rng(1).random((150, 150))
    arguments = {"max_sigma": 2.9, "num_sigma": 3, "threshold": 0.02, "overlap": 0.05}
    expected = rows_of(feature.blob_log(image, **arguments))
    assert len(rows_of(voxpeak.blob_log(image, **arguments)) ^ expected) < len(expected) / 50


@pytest.mark.parametrize("name", ["blob_log", "blob_dog"])
@settings(max_examples=20)
@given(data=st.data(), overlap=st.sampled_from([0.5, 0.1, 0.9, 0]))
def test_overlaps_differ_only_in_chains(name, data, overlap):
    """Where a blob both drops one and is dropped, scikit-image goes by the order of a set."""
    image, arguments = data.draw(calls(name))
    arguments["threshold"] = 0.02
    every = getattr(voxpeak, name)(image, overlap=1, **arguments)[:40].astype(float)
    if len(every) == 40:
        return
    columns = every.shape[1] - image.ndim
    wins = np.zeros((len(every),) * 2, bool)
    for first, second in zip(*np.triu_indices(len(every), 1), strict=True):
        if feature.blob._blob_overlap(every[first], every[second], sigma_dim=columns) > overlap:
            is_larger = every[first, -1] > every[second, -1]
            wins[(first, second) if is_larger else (second, first)] = True
    loses = wins.any(axis=0)
    in_chains = rows_of(every[loses & ~wins[~loses].any(axis=0)])
    expected = getattr(feature, name)(image, overlap=overlap, **arguments)
    found = getattr(voxpeak, name)(image, overlap=overlap, **arguments)
    assert rows_of(found) - in_chains == rows_of(expected) - in_chains


@pytest.mark.parametrize("name", ["blob_log", "blob_dog"])
def test_the_arguments_are_those_of_scikit_image(name):
    def form(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(one.name, one.kind, one.default) for one in parameters]

    assert form(voxpeak) == form(feature)
    assert getattr(voxpeak, name)(np.zeros((9, 9)), max_sigma=3).shape == (0, 3)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (voxpeak.blob_log, {"min_sigma": 0}),
        (voxpeak.blob_log, {"max_sigma": (1, 2, 3)}),
        (voxpeak.blob_log, {"max_sigma": 1e12}),
        (voxpeak.blob_log, {"num_sigma": 10**9}),
        (voxpeak.blob_log, {"exclude_border": (1,)}),
        (voxpeak.blob_dog, {"sigma_ratio": 1}),
        (voxpeak.blob_dog, {"sigma_ratio": 1.00001}),
    ],
)
def test_bad_arguments_are_named(function, arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        function(np.zeros((9, 9)), **arguments)
