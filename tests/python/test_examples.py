"""Runs the worked examples in cases.json.

It is a list of objects with a name, an input (nested lists, with "nan" and "inf" as strings), the
options of find_peaks, and the expected coords, positions, values and threshold. `ties` is "last"
where a case names none.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from support import assert_same

import voxpeak


def examples():
    path = Path(__file__).with_name("cases.json")
    return [pytest.param(each, id=each["name"]) for each in json.loads(path.read_bytes())]


@pytest.mark.parametrize("example", examples())
def test_example(example, backend):
    options = {
        name: float(value) if value in ("inf", "-inf") else value
        for name, value in example["options"].items()
    }
    image = np.array(example["input"], float)
    peaks = voxpeak.find_peaks(image, backend=backend, **{"ties": "last", **options})
    assert_same(peaks.coords, np.array(example["coords"], np.int64).reshape(-1, image.ndim))
    assert_same(peaks.values, np.array(example["values"], float))
    positions = np.array(example["positions"], float).reshape(-1, image.ndim)
    np.testing.assert_allclose(peaks.positions, positions, rtol=1e-12)
    np.testing.assert_allclose(peaks.threshold, float(example["threshold"]), rtol=1e-12)
