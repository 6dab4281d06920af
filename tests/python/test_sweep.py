"""voxpeak.sweep, against real searches."""

import pickle

import numpy as np
import pytest
from support import assert_same

import voxpeak


def glowing(dtype="float32", shape=(3, 70, 90)):
    """The noise grows along x, so that the order by snr is not that by value."""
    spread = np.linspace(3, 40, shape[-1])
    return (500 + spread * np.random.default_rng(5).standard_normal(shape)).astype(dtype)


def assert_as_searched(swept, image, options):
    for level, count in zip(swept.snr, swept.counts, strict=True):
        expected = voxpeak.find_peaks(image, **options | {"snr": level})
        found = swept.peaks(level)
        assert count == len(found) == len(expected)
        assert found.columns == expected.columns
        for name in expected.columns:
            assert_same(found[name], expected[name])
        assert_same(found.threshold, expected.threshold)


OPTIONS = [
    {},
    {"filter": "dog", "sigma": 1, "min_distance": 6, "refine": "parabola"},
    {"filter": "log", "sigma": 1, "top": 40, "batch": True, "minima": True, "order": "index"},
    {"filter": "gaussian", "sigma": 1, "min_distance": 9, "spacing": (3, 1, 2), "norm": 1},
    {"noise": "local", "min_distance": 4, "top": 90, "border": 1, "threshold": 510},
    {"noise": "pixel", "radius": 2, "batch": True, "ties": "last"},
    {"noise": "local", "ties": "center", "minima": True},
    {"noise": "global", "snr": -1.5, "radius": 0, "min_distance": 2},
]


@pytest.mark.parametrize("dtype", ["float32", "uint16"])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_each_level_is_what_a_search_finds(options, dtype, backend):
    image = glowing(dtype)
    swept = voxpeak.sweep(image, backend=backend, **options)
    assert swept.snr[0] == options.get("snr", 0)
    assert swept.counts[-1] == 0 < swept.counts[-2]
    assert_as_searched(swept, image, options)


def test_a_peak_comes_back_when_a_stronger_one_falls_under_snr():
    image = glowing(shape=(400, 90))
    swept = voxpeak.sweep(image, [0, 2], filter="dog", sigma=1, min_distance=8)
    assert set(swept.peaks(2).indices) - set(swept.peaks(0).indices)


@pytest.mark.parametrize("filter", [None, "gaussian", "dog"])
def test_saturated_objects(filter):
    random, (y, x) = np.random.default_rng(2), np.indices((128, 128))
    image = random.poisson(20, y.shape).astype(float)
    for row, column in random.uniform(15, 113, (8, 2)):
        image += 3000 * np.exp(-((y - row) ** 2 + (x - column) ** 2) / 50)
    image = image.clip(0, 255).astype(np.uint8)
    options = {"noise": "local", "filter": filter, "sigma": filter and 1}
    assert_as_searched(voxpeak.sweep(image, **options), image, options)


def test_levels_are_taken_as_given():
    image = glowing()
    swept = voxpeak.sweep(image, np.array([50, -1, 2.25, 60]), **OPTIONS[1])
    assert list(swept.snr) == [50, -1, 2.25, 60]
    assert_as_searched(swept, image, OPTIONS[1])
    assert repr(swept).split()[-2:] == ["60", "0"]


def test_labels_and_samples():
    image = glowing()
    options = OPTIONS[1] | {"labels": np.arange(90) // 10, "top_per_label": 4, "top": 25}
    options |= {"sample": {"raw": image}, "threshold": np.linspace(0, 2, 70)[:, None]}
    swept = voxpeak.sweep(image, **options)
    assert_as_searched(swept, image, options)
    expected = voxpeak.find_peaks(image, snr=3, **options)
    np.testing.assert_equal(swept.peaks(3).counts(), expected.counts())


def test_dask():
    da = pytest.importorskip("dask.array")
    image = glowing()
    options = OPTIONS[1] | {"mask": image > 450}
    swept = voxpeak.sweep(da.from_array(image, (3, 40, 50)), **options)
    assert_as_searched(swept, image, options)


def test_after_a_far_longer_list():
    assert len(voxpeak.find_peaks(glowing(shape=(400, 400)), radius=0)) > 2**17
    assert voxpeak.sweep(glowing(), snr=3).counts[0] == len(voxpeak.find_peaks(glowing(), snr=3))


@pytest.mark.parametrize("image", [np.zeros((9, 9)), np.zeros((0, 9)), [np.nan] * 5], ids=np.shape)
def test_nothing_to_find(image):
    assert list(voxpeak.sweep(image).counts) == [0]


def test_refusals():
    image = glowing()
    with pytest.raises(ValueError, match="only from 3 up"):
        voxpeak.sweep(image, snr=3).peaks(2)
    with pytest.raises(ValueError, match="levels is empty"):
        voxpeak.sweep(image, [])
    with pytest.raises(ValueError, match="NaN"):
        voxpeak.sweep(image, [1, np.nan])
    with pytest.raises(ValueError, match="min_distance is -1"):
        voxpeak.sweep(image, min_distance=-1)
    with pytest.raises(TypeError, match="not both"):
        voxpeak.sweep(image, [3], snr=3)
    with pytest.raises(TypeError, match="'sigmas'"):
        voxpeak.sweep(image, sigmas=3)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(voxpeak.sweep(image))


@pytest.mark.parametrize("kind", ["array", "batch", "dask", "file"])
def test_blobs_are_selected_without_a_new_search(kind, tmp_path, monkeypatch):
    image = glowing()
    options = {"filter": "log", "sigma": 1, "max_sigma": 4, "radius": 0, "batch": kind == "batch"}
    if kind == "dask":
        image = pytest.importorskip("dask.array").from_array(image, (3, 40, 50))
    elif kind == "file":
        np.save(tmp_path / "image.npy", image)
        image = tmp_path / "image.npy"
    swept = voxpeak.sweep(image, [1, 2.5], **options)
    monkeypatch.setattr("voxpeak._sweep.find_peaks", None)
    assert_as_searched(swept, image, options)


def test_blobs_with_a_global_noise_are_searched_again():
    options = {"filter": "dog", "sigma": 1, "max_sigma": 2, "noise": "global", "overlap": 0.2}
    assert_as_searched(voxpeak.sweep(glowing(), [1, 2], **options), glowing(), options)


def test_a_blob_comes_back_when_a_stronger_one_at_its_voxel_falls_under_snr():
    squares = ((np.indices((81, 81)) - 40) ** 2).sum(0)
    light = 200 * np.exp(-squares / 2) + 100 * np.exp(-squares / 128)
    image = np.random.default_rng(1).normal(light, 2)
    options = {"filter": "log", "sigma": 1, "max_sigma": 12, "noise": "pixel"}
    swept = voxpeak.sweep(image, [20, 150], **options)
    narrow, broad = swept.peaks(20), swept.peaks(150)
    assert narrow.coords.tolist() == broad.coords.tolist() == [[40, 40]]
    assert narrow["sigma_x"] < 2 < 6 < broad["sigma_x"]
    assert_as_searched(swept, image, options)
