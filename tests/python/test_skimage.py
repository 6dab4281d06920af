"""peak_local_max, against scikit-image's own."""

import inspect
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, noise

import voxpeak

feature = pytest.importorskip("skimage.feature")

pytestmark = pytest.mark.filterwarnings("ignore:.*min_distance.*1:RuntimeWarning")

TYPES = ["uint8", "int8", "uint16", "int32", "uint64", "int64", "float32", "float64"]


def patchy(draw, shape, levels):
    """Whole numbers under `levels`, in runs whose length differs from axis to axis."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    array = random.integers(0, levels, shape)
    for axis, side in enumerate(shape):
        run = draw(st.sampled_from([1, 1, 1, 2, 3, 5, 99]))
        array = array.take(np.arange(side) // run, axis)
    return array


@st.composite
def images(draw):
    axes = draw(st.integers(1, 3))
    sides = st.sampled_from([9, 8, 7, 11, 6, 5, 3, 2, 1] if axes == 3 else [14, 23, 9, 17, 4, 2, 1])
    shape = draw(st.tuples(*[sides] * axes))
    dtype = np.dtype(draw(st.sampled_from(TYPES)))
    image = patchy(draw, shape, draw(st.sampled_from([100, 4, 2, 12, 1])))
    if dtype.kind != "f":  # scikit-image puts an unsigned 0 first
        return (image + (1 if dtype.kind == "u" else draw(st.sampled_from([0, -3])))).astype(dtype)
    image = ((image - draw(st.sampled_from([0, 3, 200]))) / 10).astype(dtype)
    for value in draw(st.sets(st.sampled_from([math.inf, -math.inf]))):
        image[patchy(draw, shape, 8) == 1] = value
    return image


@st.composite
def arguments(draw, image, with_footprint, with_labels):
    level = st.integers(0, 5).map(lambda tenths: tenths / 10) | st.integers(0, 60)
    typed = st.sampled_from([float, np.float32, np.float64]).flatmap(level.map)
    width = st.integers(0, 2)
    count = st.sampled_from([math.inf, 3, 1, 20, 0])
    optional = {
        "min_distance": st.sampled_from([2, 1, 3, 0, 5]),
        "threshold_abs": level | typed | st.just(-0.5 if not with_labels else 0),
        "threshold_rel": st.sampled_from([0.5, 0.1, 0.9, 0, 1, np.float64(0.3)]),
        "num_peaks": count,
        "num_peaks_per_label": count,
        "p_norm": st.sampled_from([1, 2, 2.0, math.inf]),
    }
    border = st.just(False) | st.just(True) | width | st.tuples(*[width] * image.ndim)
    options = draw(st.fixed_dictionaries({"exclude_border": border}, optional=optional))
    if with_footprint:
        sides = draw(st.tuples(*[st.sampled_from([3, 3, 2, 4, 1, 5])] * image.ndim))
        footprint = patchy(draw, sides, 3) != 1
        full = not footprint.any() or draw(st.sampled_from([False, False, True]))
        options["footprint"] = footprint | full
    if with_labels:
        labels = patchy(draw, image.shape, draw(st.sampled_from([3, 2, 7])))
        options["labels"] = labels * draw(st.sampled_from([1, 3])) - draw(st.sampled_from([0, 1]))
    return options


@pytest.mark.parametrize("with_labels", [False, True], ids=["whole", "labels"])
@pytest.mark.parametrize("with_footprint", [False, True], ids=["box", "footprint"])
@given(st.data())
def test_same_array(with_footprint, with_labels, data):
    image = data.draw(images())
    options = data.draw(arguments(image, with_footprint, with_labels))
    if with_labels and np.isneginf(image).any():  # it would report voxels outside the label
        options.setdefault("threshold_abs", -100)
    with np.errstate(invalid="ignore"):
        expected = feature.peak_local_max(image, **options)
    assert_same(voxpeak.peak_local_max(image, **options), expected.reshape(-1, image.ndim))


@pytest.mark.parametrize(
    ("threshold", "count"), [(0.1, 0), (np.float32(0.1), 0), (np.float64(0.1), 1)]
)
def test_a_threshold_is_compared_in_numpys_choice_of_type(threshold, count):
    image = np.float32([0, 0.1, 0])
    for options in ({}, {"footprint": np.ones(2)}):
        found = voxpeak.peak_local_max(image, threshold_abs=threshold, **options)
        assert len(found) == count
        assert_same(found, feature.peak_local_max(image, threshold_abs=threshold, **options))


def test_same_signature():
    def defaults(function):
        return [(name, p.default) for name, p in inspect.signature(function).parameters.items()]

    assert defaults(voxpeak.peak_local_max) == defaults(feature.peak_local_max)


def test_splitting_objects_for_a_watershed():
    ndimage = pytest.importorskip("scipy.ndimage")
    blobs = ndimage.gaussian_filter(noise((200, 200)), 4) > 50
    distance = ndimage.distance_transform_edt(blobs)
    disk = np.hypot(*np.ogrid[-3:4, -3:4]) <= 3
    for labels in (blobs, ndimage.label(blobs)[0]):
        for options in ({"footprint": np.ones((3, 3))}, {"min_distance": 7}, {"footprint": disk}):
            expected = feature.peak_local_max(distance, labels=labels, **options)
            assert len(expected) > 20
            assert_same(voxpeak.peak_local_max(distance, labels=labels, **options), expected)


def test_a_slope_is_flat_to_a_window_that_looks_only_down_it():
    image = np.arange(1, 26).reshape(5, 5)
    options = {"labels": np.ones((5, 5), int), "footprint": np.ones((1, 2)), "exclude_border": 0}
    assert_same(voxpeak.peak_local_max(image, **options), feature.peak_local_max(image, **options))


BIG = 2**60
ALL = {"exclude_border": False}


@pytest.mark.parametrize(
    ("image", "options", "expected"),
    [
        pytest.param([0, 2, 0, math.nan, 1, 0], {}, [1, 4], id="NaN"),
        pytest.param([0, 2, 0, math.nan, 1, 0], {"threshold_rel": 0.6}, [1], id="NaN, relative"),
        pytest.param(
            [0, 2, 0, math.nan, 1, 0], {"labels": np.ones(6, int)}, [1, 4], id="NaN, labels"
        ),
        pytest.param([0, BIG + 1, BIG + 2, BIG + 1, 0], {}, [2], id="64 bits"),
        pytest.param(
            [0, BIG + 200, 0, BIG + 201, 0],
            {"threshold_abs": BIG + 200},
            [3],
            id="64-bit threshold",
        ),
        pytest.param(np.uint8([0, 0, 0, 5]), {"threshold_abs": -1, **ALL}, [3, 0, 1], id="zeros"),
        pytest.param(np.int8([-128, -128, 5]), {"threshold_abs": -200, **ALL}, [2, 0], id="lowest"),
        pytest.param(
            np.uint8([1, 2, 0, 0, 0, 3]),
            {"labels": np.array([1, 1, 0, 0, 0, 1]), "threshold_abs": -1, **ALL},
            [5, 1],
            id="outside the label",
        ),
        pytest.param(
            [0, 1, 0, 0, 0, 1, 0], {"min_distance": 4, "p_norm": 3, **ALL}, [1, 5], id="p"
        ),
    ],
)
def test_where_scikit_image_is_wrong(image, options, expected):
    assert voxpeak.peak_local_max(image, **options)[:, 0].tolist() == expected
    assert feature.peak_local_max(np.array(image), **options)[:, 0].tolist() != expected


def test_what_scikit_image_refuses():
    for dtype in ("float16", "bool"):
        image = np.array([0, 1, 0], dtype)
        assert voxpeak.peak_local_max(image, threshold_rel=0.5).tolist() == [[1]]
        assert voxpeak.peak_local_max(image, footprint=[1, 1], **ALL).tolist() == [[1]]
    assert voxpeak.peak_local_max(np.zeros((0, 4))).shape == (0, 2)


def test_a_distance_of_0_warns():
    with pytest.warns(RuntimeWarning, match="min_distance under 1"):
        assert len(voxpeak.peak_local_max([1, 2, 3], min_distance=0)) == 2


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"image": np.zeros((3, 3, 3, 3))}, ValueError, "4 axes, but peak_local_max takes 1 to 3"),
        ({"exclude_border": -1}, ValueError, "border"),
        ({"exclude_border": (1,)}, ValueError, "border"),
        ({"exclude_border": (1, 1.5)}, ValueError, "border"),
        ({"exclude_border": [1, 1]}, TypeError, "exclude_border"),
        ({"threshold_abs": np.ones((5, 5))}, TypeError, "threshold_abs"),
        ({"min_distance": 1.5}, TypeError, "min_distance"),
        ({"footprint": np.zeros((3, 3))}, ValueError, "footprint is 0 everywhere"),
        ({"footprint": np.ones(3)}, ValueError, "footprint has 1 axes"),
        ({"labels": np.ones((5, 5))}, TypeError, "labels has type float64"),
        ({"labels": np.ones((5, 4), int)}, ValueError, "labels has shape"),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        voxpeak.peak_local_max(**{"image": noise((5, 5))} | options)
