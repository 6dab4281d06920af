"""Each option reaches the library, and a wrong one is an error that names it."""

import inspect
import math

import numpy as np
import pytest
from support import assert_same, noise

import voxpeak
from voxpeak import _abi
from voxpeak._options import find_options

ROW = [1, 5, 2, 8, 8, 0, 4, 3, 3]

NOT_THE_LIBRARYS = {"backend", "channel", "memory", "progress"}


@pytest.mark.parametrize(
    ("options", "positions"),
    [
        ({"ties": "last"}, [4, 1, 6, 8]),
        ({"radius": 2}, [4]),
        ({"radius": np.uint8(0), "threshold": np.float32(4.5)}, [3, 4, 1]),
        ({"radius": 2**70}, [4]),
        ({"relative": 0.5}, [4, 1]),
        ({"snr": 1}, [4]),
        ({"minima": True}, [5, 0, 2, 8]),
        ({"ties": "all"}, [3, 4, 1, 6, 8]),
        ({"ties": "none"}, [1, 6]),
        ({"ties": "center"}, [3.5, 1, 6]),
        ({"ties": "merge"}, [3.5, 1, 6]),
        ({"footprint": [1, 0, 0, 0, 0]}, [3, 4, 1, 7, 2, 0]),
        ({"mask": np.arange(9) < 4}, [3, 1]),
        ({"border": 2}, [4, 6]),
        ({"min_distance": 3}, [4, 1, 8]),
        ({"min_distance": 3, "spacing": [0.5]}, [4]),
        ({"top": 2}, [4, 1]),
        ({"top": 1, "refine": "parabola"}, [3.5]),
        ({"top": 1, "refine": "centroid"}, [3.5]),
        ({"order": "index"}, [1, 4, 6, 8]),
    ],
    ids=str,
)
def test_options_on_a_row(options, positions):
    peaks = voxpeak.find_peaks(ROW, **{"ties": "last", **options})
    assert peaks.positions[:, 0].tolist() == positions


def test_ties_are_merged_by_default():
    row = [5, 1, 5, 1, 1, 1, 7, 7, 1]
    assert voxpeak.find_peaks(row, radius=2).positions[:, 0].tolist() == [6.5, 2]


@pytest.mark.parametrize(("norm", "count"), [(1, 2), (2, 2), (3, 1), (math.inf, 1)])
def test_norm(norm, count):
    image = np.zeros((4, 5))
    image[0, 0] = image[3, 4] = 1
    assert len(voxpeak.find_peaks(image, min_distance=5, norm=norm)) == count


@pytest.mark.parametrize("shape", [(9, 12), (6, 7, 8)])
def test_values_per_axis_are_in_the_images_order(shape):
    ndimage = pytest.importorskip("scipy.ndimage")
    image = np.random.default_rng(1).random(shape, np.float32)
    each = np.arange(len(shape))
    is_peak = image == ndimage.maximum_filter(image, 2 * each + 1, mode="nearest")
    assert_same(voxpeak.local_max3(image, each, threshold=0.9), image * (is_peak & (image > 0.9)))
    coords = np.argwhere(is_peak)
    inside = np.all((coords >= each[::-1]) & (coords < shape - each[::-1]), axis=1)
    peaks = voxpeak.find_peaks(image, radius=each, border=each[::-1], order="index")
    assert_same(peaks.coords, coords[inside])
    response = voxpeak.filter(image, "gaussian", 2, spacing=each + 1)
    np.testing.assert_allclose(response, ndimage.gaussian_filter(image, 2 / (each + 1)), atol=1e-5)


def test_filters():
    ndimage = pytest.importorskip("scipy.ndimage")
    image = noise((30, 40)) / 100
    for name, expected in {
        "gaussian": ndimage.gaussian_filter(image, 2),
        "dog": ndimage.gaussian_filter(image, 2) - ndimage.gaussian_filter(image, 3.2),
        "log": -4 * ndimage.gaussian_laplace(image, 2),
    }.items():
        response = voxpeak.filter(image, name, 2)
        np.testing.assert_allclose(response, expected, atol=1e-3)  # SciPy's LoG leaks background
        peaks = voxpeak.find_peaks(image, filter=name, sigma=2)
        assert_same(peaks.values, voxpeak.find_peaks(response).values)


def test_a_batch_is_its_items_in_turn():
    images = noise((3, 8, 9))
    options = {"radius": (1, 2), "filter": "log", "sigma": (1, 0.5), "snr": 0.5, "top": 4}
    peaks = voxpeak.find_peaks(images, batch=True, **options)
    each = [voxpeak.find_peaks(image, **options) for image in images]
    assert_same(peaks.coords, np.concatenate([one.coords for one in each]))
    assert_same(peaks.items, np.repeat(range(3), [len(one) for one in each]))
    assert_same(peaks.threshold, [one.threshold for one in each])
    assert_same(peaks.threshold, peaks.median + 0.5 * peaks.noise)
    responses = [voxpeak.filter(image, "log", (1, 0.5)) for image in images]
    assert_same(voxpeak.filter(images, "log", (1, 0.5), batch=True), responses)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"radius": -1}, ValueError, "radius is -1"),
        ({"radius": -(2**64)}, ValueError, "cannot be negative"),
        ({"radius": 1.5}, TypeError, "radius is 1.5, but must be an integer"),
        ({"radius": "12"}, TypeError, "radius is '12'"),
        ({"radius": {2, 1}}, TypeError, "must be an integer"),
        ({"treshold": 1}, TypeError, "unexpected keyword argument 'treshold'"),
        ({"size": 1}, TypeError, "unexpected keyword argument 'size'"),
        ({"radius": (1, 2, 3)}, ValueError, "radius has 3 values, but there are 2 axes"),
        ({"border": (1, 1), "batch": True}, ValueError, "border has 2 values"),
        ({"threshold": math.nan}, ValueError, "threshold is NaN"),
        ({"threshold": "3"}, TypeError, "threshold is '3', but must be a number"),
        ({"threshold": 10**400}, ValueError, "threshold is too large"),
        ({"top": -1}, ValueError, "top is -1"),
        ({"ties": "first"}, ValueError, "ties is 'first', but must be one of"),
        ({"filter": "dog"}, ValueError, "sigma"),
        ({"filter": "dog", "sigma": 1e6}, ValueError, "4096"),
        ({"mask": np.ones((4, 4))}, ValueError, r"mask has shape \(4,4\)"),
        ({"footprint": np.ones((2, 3))}, ValueError, "sides must be odd"),
        ({"backend": "gpu"}, ValueError, 'unknown back end "gpu"'),
        ({"backend": "cuda:31"}, ValueError, "CUDA|GPU"),
        ({"backend": 0}, TypeError, "backend is 0"),
    ],
    ids=str,
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        voxpeak.find_peaks(noise((4, 5)), **options)
    assert len(voxpeak.find_peaks(ROW)) == 3


def test_running_out_of_memory():
    vast = np.broadcast_to(np.float32(0), (2**17,) * 3)
    with pytest.raises(MemoryError, match="memory"):
        voxpeak.find_peaks(vast, backend="cpu")  # a GPU would take it in blocks, for days


def test_the_declared_defaults_are_the_librarys():
    """find_peaks relies on it, and converts only the options that differ."""
    defaults = dict(voxpeak.find_peaks.__kwdefaults__)
    assert {defaults.pop(name) for name in NOT_THE_LIBRARYS} == {None}
    assert bytes(find_options(defaults, 3)) == bytes(_abi.FIND_OPTIONS_INIT)


def test_every_field_is_an_option():
    fields = {name for name, _, _ in _abi.FIND_FIELDS} - {"threshold_remainder", "blank_value"}
    fields = fields - {"threshold_map", "samples", "sample_count"} | {"sample"}
    assert fields == voxpeak.find_peaks.__kwdefaults__.keys() - NOT_THE_LIBRARYS


def test_every_argument_is_documented():
    for function in (voxpeak.find_peaks, voxpeak.peak_local_max, voxpeak.sample):
        for name in inspect.signature(function).parameters:
            assert f"  {name}: " in function.__doc__


def test_the_environment_gives_the_default_back_end(monkeypatch):
    monkeypatch.setenv("VOXPEAK_BACKEND", "abacus")
    voxpeak.release_memory()
    for function in (voxpeak.find_peaks, voxpeak.local_max3, voxpeak.peak_local_max):
        with pytest.raises(ValueError, match='"abacus" in VOXPEAK_BACKEND'):
            function([0, 1, 0])
    assert voxpeak.find_peaks([0, 1, 0], backend="auto").indices.tolist() == [1]
