"""An integer threshold keeps every bit. Python's own exact comparisons are the judge."""

import numpy as np
import pytest
from support import assert_same

import voxpeak

LEVELS = [2**53 + 1, 2**53 + 3, 2**62 - 1, 2**62 + 513, 2**63 - 2, -(2**53) - 1, -(2**63) + 1]
CASES = [(dtype, level) for dtype in ("int64", "float64", "float32") for level in LEVELS]
CASES += [("uint64", level) for level in (2**53 + 1, 2**63 + 1, 2**64 - 2)]
CASES += [("float64", 2**80 - 1), ("float64", 2**80 + 1)]


def around(dtype, level):
    if "int" in dtype:
        return np.array([level - 1, level, level + 1], dtype)
    nearest = np.array([float(level)], dtype)
    return np.concatenate([np.nextafter(nearest, -np.inf), nearest, np.nextafter(nearest, np.inf)])


def passing(row, level, minima=False):
    return [at for at, one in enumerate(row.tolist()) if (one < level if minima else one > level)]


def found(row, **options):
    return voxpeak.find_peaks(row, radius=0, order="index", **options).indices.tolist()


@pytest.mark.parametrize(("dtype", "level"), CASES)
def test_every_function(dtype, level, backend):
    row = around(dtype, level)
    for minima in (False, True):
        expected = passing(row, level, minima)
        assert found(row, threshold=level, minima=minima, backend=backend) == expected
    marked = voxpeak.local_max3(row, 0, level, backend=backend)
    assert_same(marked, np.array([one if one > level else 0 for one in row.tolist()], dtype))
    if "int" in dtype:  # for floats, scikit-image rounds the threshold to their type
        spread = np.zeros(7, dtype) + row[0]
        spread[1::2] = row
        assert voxpeak.peak_local_max(spread, threshold_abs=level).tolist() == [[5]]


@pytest.mark.parametrize("wrap", [np.int64, np.uint64, np.array])
def test_numpys_integers(wrap):
    assert found(around("int64", 2**62 + 1), threshold=wrap(2**62 + 1)) == [2]


def test_beyond_the_types_range():
    row = np.array([-(2**63), 2**63 - 1])
    assert found(row, threshold=-(2**63) - 1) == [0, 1]
    assert found(row, threshold=2**63 + 1, minima=True) == [0, 1]
    assert found(row, threshold=2**63 - 1) == []


@pytest.mark.parametrize("sign", [1, -1])
def test_the_stricter_of_two_thresholds_that_round_alike_counts(sign):
    row = sign * (2**62 + np.arange(3))  # `relative` comes to 2**62
    options = {"relative": 0, "minima": sign < 0}
    assert found(row, threshold=sign * (2**62 - 1), **options) == [1, 2]
    assert found(row, threshold=sign * (2**62 + 1), **options) == [2]


def test_in_chunks():
    da = pytest.importorskip("dask.array")
    row = da.from_array(around("int64", 2**62 + 1), 1)
    assert found(row, threshold=2**62 + 1) == found(row, threshold=row[1]) == [2]
