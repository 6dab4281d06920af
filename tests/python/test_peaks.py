"""The result of a search."""

import copy
import gc
import pickle

import numpy as np
import pytest
from support import assert_same, assert_same_peaks, noise

import voxpeak
from voxpeak._lists import PeakList

IMAGE = [[0, 1, 0, 0, 0], [0, 4, 3, 0, 0], [0, 1, 0, 0, 7.5]]


def test_fields():
    peaks = voxpeak.find_peaks(IMAGE, threshold=2, refine="parabola")
    assert_same(peaks.coords, [[2, 4], [1, 1]])
    assert_same(peaks.positions, [[2, 4], [1, 1.3]])
    assert_same(peaks.values, [7.5, 4])
    assert_same(peaks.items, [0, 0])
    assert_same(peaks.indices, [14, 6])
    assert (len(peaks), peaks.candidates, peaks.threshold, peaks.backend) == (2, 2, 2.0, "cpu")
    assert peaks.coords is peaks.coords


def test_repr():
    assert [line.split() for line in repr(voxpeak.find_peaks(IMAGE)).splitlines()] == [
        ["<voxpeak.Peaks:", "2", "on", "cpu,", "threshold", "0>"],
        ["y", "x", "value"],
        ["2", "4", "7.5"],
        ["1", "1", "4"],
    ]
    assert repr(voxpeak.find_peaks([])) == "<voxpeak.Peaks: 0 on cpu, threshold nan>"
    long = repr(voxpeak.find_peaks(noise((3, 99)), batch=True)).splitlines()
    assert (long[0][-8:], long[1].split(), len(long)) == ("3 items>", ["item", "x", "value"], 8)


def test_to_pandas():
    pytest.importorskip("pandas")
    table = voxpeak.find_peaks([IMAGE], batch=True, refine="parabola").to_pandas()
    assert table.to_dict("list") == {"item": [0, 0], "y": [2, 1], "x": [4, 1.3], "value": [7.5, 4]}
    assert list(voxpeak.find_peaks(np.zeros((2, 2, 2))).to_pandas()) == ["z", "y", "x", "value"]


@pytest.mark.parametrize("duplicate", [copy.copy, lambda peaks: pickle.loads(pickle.dumps(peaks))])
def test_a_copy_outlives_its_original(duplicate):
    copied = duplicate(voxpeak.find_peaks(IMAGE))
    voxpeak.find_peaks(noise((9, 9)))
    assert_same_peaks(copied, voxpeak.find_peaks(IMAGE))
    assert repr(copied) == repr(voxpeak.find_peaks(IMAGE))


def test_later_searches_leave_a_result_alone():
    images = [noise((side, side), seed=side) for side in (9, 900, 5, 40, 900, 7)]
    expected = [copy.copy(voxpeak.find_peaks(image)) for image in images]
    kept = []
    for image in images:
        voxpeak.find_peaks(images[1])
        kept.append(voxpeak.find_peaks(image))
    voxpeak.release_memory()
    for peaks, wanted in zip(kept, expected, strict=True):
        assert_same_peaks(peaks, wanted)


def test_a_result_in_a_cycle_hands_its_list_on_alive(monkeypatch):
    voxpeak.release_memory()
    gc.collect()
    cycle = [voxpeak.find_peaks(IMAGE)]
    cycle.append(cycle)
    address, destroyed = cycle[0]._list.handle.value, []
    monkeypatch.setattr(PeakList, "_destroy", lambda _, handle: destroyed.append(handle.value))
    del cycle
    gc.collect()
    assert address not in destroyed
    assert voxpeak.find_peaks(IMAGE)._list.handle.value == address


def test_a_pickle_names_nothing_private():
    assert b"voxpeak._" not in pickle.dumps(voxpeak.find_peaks(IMAGE))
