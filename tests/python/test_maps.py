"""Masks, thresholds, labels and samples that broadcast to the image."""

import math
import pickle
import tracemalloc

import numpy as np
import pytest
from support import TYPES, assert_same, assert_same_peaks, noise

import voxpeak

ROW = np.array([0, 9, 0, 7, 0, 8, 0, 6])
VOLUME = noise((4, 9, 11))


@pytest.mark.parametrize("shape", [(9, 11), (11,), (4, 1, 1), (9, 1), (4, 9, 1), ()])
@pytest.mark.parametrize("batch", [False, True])
def test_broadcasting_is_numpys(shape, batch):
    own = noise(shape, "int16", seed=2)
    arrays = own, np.broadcast_to(own, VOLUME.shape).copy()
    found, expected = (
        voxpeak.find_peaks(VOLUME, batch=batch, mask=a > 20, labels=a // 9, sample={"a": a})
        for a in arrays
    )
    assert_same_peaks(found, expected)
    every = voxpeak.find_peaks(VOLUME, batch=batch, sample={"limit": own}, ties="last")
    above = voxpeak.find_peaks(VOLUME, batch=batch, threshold=own + 30, ties="last")
    assert_same(above.coords, every[every.values > every["limit"] + 30].coords)


def test_a_broadcast_mask_of_floats_is_not_expanded():
    image = np.zeros((200, 100, 100), "uint8")
    mask = np.broadcast_to(np.ones((100, 100)), image.shape)
    tracemalloc.start()
    voxpeak.find_peaks(image, mask=mask)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < image.size / 10


def test_no_peak_passes_nan_or_a_masked_threshold():
    limits = np.ma.masked_array([0, math.nan, 0, 0, 0, 0, 0, 6], np.arange(8) == 3)
    assert voxpeak.find_peaks(ROW, threshold=limits).indices.tolist() == [5]
    assert voxpeak.find_peaks(-ROW, threshold=-limits, minima=True).indices.tolist() == [5]
    assert voxpeak.find_peaks(ROW, threshold=[7] * 8).threshold == -math.inf
    assert voxpeak.find_peaks(ROW, threshold=np.array([7])).threshold == 7


def test_counts_include_labels_with_no_peak():
    labels = np.array([5, 0, 0, 2**63, 0, 2**63, 0, 2], "uint64")
    peaks = voxpeak.find_peaks(ROW, labels=labels)
    assert_same(peaks["label"], labels[[5, 3, 7]])
    for each in (peaks, pickle.loads(pickle.dumps(peaks))):
        assert_same(each.counts()["label"], labels[[7, 0, 3]])
        assert each.counts()["count"].tolist() == [1, 0, 2]
    assert peaks[peaks.values > 7].counts()["count"].tolist() == [0, 0, 1]
    assert voxpeak.find_peaks(ROW, labels=labels, top_per_label=1).indices.tolist() == [5, 7]
    assert voxpeak.find_peaks(ROW, labels=0).counts()["count"].tolist() == []
    with pytest.raises(ValueError, match="labels"):
        voxpeak.find_peaks(ROW).counts()


def test_counts_of_a_batch():
    labels = [[-1] * 4 + [2] * 4, [2] * 8]
    table = voxpeak.find_peaks([ROW, 0 * ROW], batch=True, labels=labels).counts()
    expected = {"item": [0, 0, 1], "label": [-1, 2, 2], "count": [2, 2, 0]}
    assert {name: column.tolist() for name, column in table.items()} == expected


@pytest.mark.parametrize("dtype", TYPES)
def test_a_sample_keeps_its_type(dtype):
    channels = noise((*VOLUME.shape, 2), dtype, seed=3)
    peaks = voxpeak.find_peaks(VOLUME, sample={"µ (488)": channels[..., 1]})
    assert peaks.columns == ("z", "y", "x", "value", "µ (488)")
    assert_same(peaks["µ (488)"], channels[(*peaks.coords.T, 1)])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"threshold": np.ones(3)}, ValueError, r"threshold.*\(3\).*\(8\)"),
        ({"labels": np.ones(8)}, ValueError, "labels has type float64"),
        ({"labels": np.ones((2, 8), int)}, ValueError, r"labels.*\(2,8\).*\(8\)"),
        ({"top_per_label": 1}, ValueError, "needs labels"),
        ({"sample": ROW}, TypeError, "names to arrays"),
        ({"sample": {1: ROW}}, TypeError, "must be a string"),
        ({"sample": {"a\0b": ROW}}, ValueError, "plain text"),
        ({"sample": {"\ud800": ROW}}, ValueError, "plain text"),
        ({"sample": {"x_um": ROW}}, ValueError, "another column"),
        ({"sample": {"a": "a.tif"}}, TypeError, "sample 'a'"),
        ({"sample": {f"c{i}": ROW for i in range(17)}}, ValueError, "the limit is 16"),
    ],
)
def test_refusals(options, error, words):
    with pytest.raises(error, match=words):
        voxpeak.find_peaks(ROW, **options)
