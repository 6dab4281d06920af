"""Runs the manual's blocks of Python, on a file of spots."""

import re
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"
SPOTS = np.array([[8.3, 20.6, 30.2], [15.5, 63.7, 64.1], [24.0, 100.4, 11.8]])


def run_page(name, folder, monkeypatch):
    tifffile = pytest.importorskip("tifffile")
    shape = (32, 128, 96)
    offsets = np.indices(shape).T[..., np.newaxis, :] - SPOTS
    light = 100 + 900 * np.exp(-(offsets**2).sum(-1) / 4.5).sum(-1).T
    tifffile.imwrite(folder / "spots.tif", np.random.default_rng(1).normal(light, 10).astype("u2"))
    monkeypatch.chdir(folder)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / name).read_text("utf-8"), re.DOTALL):
        exec(block, names)
    return names


def assert_near_spots(positions, tolerance):
    np.testing.assert_allclose(sorted(positions.tolist()), SPOTS, atol=tolerance)


def test_the_guide(tmp_path, monkeypatch):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("matplotlib").use("agg")
    names = run_page("python.md", tmp_path, monkeypatch)
    assert_near_spots(pandas.read_csv("spots.csv")[["z", "y", "x"]].to_numpy(), 0.1)
    assert_near_spots(names["coords"], 0.5)
    assert names["average_spot"].argmax() == 7**3 // 2
    assert Path("spots.png").read_bytes().startswith(b"\x89PNG")


def test_the_page_on_dask(tmp_path, monkeypatch):
    pytest.importorskip("dask.array")
    assert_near_spots(run_page("dask.md", tmp_path, monkeypatch)["peaks"].coords, 0.5)
