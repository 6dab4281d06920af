"""The result of a search."""

import copy
import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import FIELDS, assert_same, assert_same_peaks, noise

import voxpeak
from voxpeak import _abi
from voxpeak._lists import PeakList
from voxpeak._views import as_type, view_of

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
    expected = {"item": [0, 0], "y": [2, 1], "x": [4, 1.3], "value": [7.5, 4], "frame": [0, 0]}
    assert list(table.to_dict("list").items()) == list(expected.items())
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


def test_columns_by_name():
    peaks = voxpeak.find_peaks(
        [np.zeros((3, 5)), IMAGE], batch=True, refine="parabola", spacing=(3, 10)
    )
    expected = {"item": [1, 1], "y": [2.0, 1.0], "x": [4, 1.3], "value": [7.5, 4], "frame": [1, 1]}
    expected |= {"y_um": [6.0, 3.0], "x_um": [40.0, 13.0]}
    for each in (peaks, peaks[:], pickle.loads(pickle.dumps(peaks))):
        assert each.columns == tuple(expected)
        for name, column in expected.items():
            assert_same(each[name], column)
    assert ("x_um" in peaks, "z" in peaks) == (True, False)
    with pytest.raises(KeyError, match="no column 'z', only item, y, x, value, frame"):
        peaks["z"]
    pytest.importorskip("pandas")
    assert peaks.to_pandas().to_dict("list") == expected


@pytest.mark.parametrize("shape", [(9,), (8, 9), (7, 8, 9)])
def test_the_columns_are_the_librarys(shape):
    peaks = voxpeak.find_peaks(noise(shape), refine="parabola")
    columns = peaks._list.columns(peaks._home, but=set())
    assert tuple(columns) == peaks.columns
    for name, column in columns.items():
        assert_same(peaks[name], column)


def test_a_search_in_chunks_has_the_same_columns():
    image = pytest.importorskip("dask.array").from_array(np.array(IMAGE), 2)
    assert_same(voxpeak.find_peaks(image, spacing=0.5)["x_um"], [2, 0.5])


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "bfloat16"])
def test_a_new_column_of_the_library_needs_no_code_here(dtype, monkeypatch):
    def export(context, peaks, first, name, destination):
        assert name == "größe".encode()
        source = view_of(np.array([0x4040, 0x40A0], "u2") if dtype == "bfloat16" else expected, "")
        return _abi.library.vxp_array_copy(context, as_type(source, dtype), destination)

    expected = np.array([3, 5], dtype.replace("bfloat16", "float32"))
    names = [name.encode() for name in ("y", "x", "value", "größe")]
    for function, stand_in in {
        "vxp_peaks_columns": lambda _: len(names),
        "vxp_peaks_column_name": lambda _, number: names[number],
        "vxp_peaks_column_type": lambda *_: _abi.TYPES[dtype],
        "vxp_peaks_export_named": export,
    }.items():
        monkeypatch.setattr(_abi.library, function, stand_in)
    peaks = voxpeak.find_peaks(IMAGE, spacing=2)
    assert peaks.columns == ("y", "x", "value", "y_um", "x_um", "größe")
    assert_same(peaks["größe"], expected)
    assert_same(pickle.loads(pickle.dumps(peaks[::-1]))["größe"], expected[::-1])
    assert repr(peaks).splitlines()[1].split() == ["y", "x", "value", "größe"]


ROW = [9, 0, 8, 0, 7, 0, 6]


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        (slice(1, 3), [1, 2]),
        (slice(None, None, -2), [3, 1]),
        (slice(9, None), []),
        ([], []),
        ([3, 0, 0, -2], [3, 0, 0, 2]),
        (np.array([2, 1], "u1"), [2, 1]),
        (-1, [3]),
        (np.int64(1), [1]),
        ([True, False, False, True], [0, 3]),
        (np.nonzero([0, 1, 1, 0]), [1, 2]),
        (np.ma.masked_array([True] * 4, [0, 1, 0, 0]), [0, 2, 3]),
    ],
    ids=str,
)
def test_rows(key, rows):
    peaks = voxpeak.find_peaks(ROW)
    chosen = peaks[key]
    assert (type(chosen), len(chosen), len(peaks)) == (voxpeak.Peaks, len(rows), 4)
    for name in FIELDS[:5]:
        assert_same(getattr(chosen, name), getattr(peaks, name)[rows])
        assert not np.shares_memory(getattr(chosen, name), getattr(peaks, name))
    assert_same(chosen["x"], np.array(rows, float) * 2)
    assert (chosen.candidates, chosen.threshold, chosen.backend) == (4, 0, "cpu")
    assert repr(chosen).startswith(f"<voxpeak.Peaks: {len(rows)} on")


@pytest.mark.parametrize("key", [4, [-5], [True], True, [0.5], 1.0, [[0]], (0, 1)], ids=str)
def test_wrong_rows_are_refused(key):
    with pytest.raises(IndexError):
        voxpeak.find_peaks(ROW)[key]


def test_results_can_be_kept_in_an_array():
    results = [voxpeak.find_peaks(ROW), voxpeak.find_peaks(ROW)]
    assert np.array(results, object).tolist() == results
    assert pytest.importorskip("pandas").DataFrame({"peaks": results})["peaks"].tolist() == results


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("pickles").iterdir()), ids=lambda path: path.stem
)
def test_the_pickles_of_every_release_open_whole(path):
    """Each file was made by the code of its version, and must never be made again."""
    if "numpy-2" in path.name:
        pytest.importorskip("numpy", minversion="2")
    results = pickle.loads(path.read_bytes())
    image, row, batch, none = (results[name] for name in ("image", "row", "batch", "none"))
    assert (len(image), image.candidates, image.threshold, image.backend) == (2, 2, 2, "cpu")
    expected = [[[2, 4], [1, 1]], [[2, 4], [1, 1.3]], [7.5, 4], [0, 0], [14, 6]]
    for name, array in zip(FIELDS, expected, strict=False):
        assert_same(getattr(image, name), array)
    assert (row.candidates, row.threshold, row.median, row.noise) == (3, 3.7413, 3, 2.9652)
    assert batch.columns == ("item", "z", "y", "x", "value", "frame")
    assert_same(batch.threshold, [5.0, 5.0])
    assert_same(batch[batch["frame"] == 1]["value"], [15.0, 8.0])
    assert none.coords.shape == (0, 3)
    for peaks in results.values():
        for name in dir(peaks):  # members that came later must work too
            getattr(peaks, name)
        assert repr(pickle.loads(pickle.dumps(peaks))) == repr(peaks)


def test_a_later_releases_pickle_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("voxpeak._peaks._PICKLE_VERSION", 99)
        data = pickle.dumps(voxpeak.find_peaks(ROW))
    with pytest.raises(ValueError, match="version 99"):
        pickle.loads(data)
