"""What the tests share."""

import os

import numpy as np
import pytest

TYPES = [f"{kind}{bits}" for kind in ("uint", "int") for bits in (8, 16, 32, 64)]
TYPES += ["float16", "float32", "float64"]
FIELDS = ("coords", "positions", "values", "items", "indices", "threshold", "median", "noise")


def without_gpu(reason):
    if os.environ.get("VOXPEAK_REQUIRE_CUDA", "") not in ("", "0"):
        pytest.fail(reason)
    pytest.skip(reason)


def noise(shape, dtype="float32", seed=1):
    """Whole numbers from 0 to 99, which every type holds."""
    return np.random.default_rng(seed).integers(0, 100, shape).astype(dtype)


def assert_same(found, expected):
    """In type, in shape and in every bit."""
    found, expected = np.asarray(found), np.asarray(expected)
    np.testing.assert_array_equal(found, expected, strict=True)
    assert found.tobytes() == expected.tobytes()


def assert_same_peaks(found, expected, to_numpy=np.asarray):
    assert (len(found), found.candidates) == (len(expected), expected.candidates)
    for name in FIELDS:
        value = getattr(found, name)
        assert_same(value if isinstance(value, float) else to_numpy(value), getattr(expected, name))
    assert found.columns == expected.columns
    for name in expected.columns:
        assert_same(to_numpy(found[name]), expected[name])
    if "label" in expected:
        np.testing.assert_equal(found.counts(), expected.counts())
