"""The parts of the plugin that need no napari, on stand-ins for its layers."""

import itertools
import os
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import assert_same

import voxpeak
from voxpeak._context import cancelled_when
from voxpeak._napari import search as searching
from voxpeak._napari.layers import guess_axes
from voxpeak._napari.plan import PRESETS, Choices, plan_of
from voxpeak._napari.scripts import command, python_call
from voxpeak._napari.search import CancelledError, Progress, Search

AWKWARD = '-it\'s "a" $(touch x) `b`\\/\n µ'


class Unit:
    """As much of pint's as the plugin uses."""

    def __init__(self, micrometres=None):
        self.micrometres = micrometres

    def is_compatible_with(self, _):
        return self.micrometres is not None

    def __rmul__(self, number):
        return SimpleNamespace(m_as=lambda _: number * self.micrometres)


def layer(data, name="image", *, scale=1, units=None, path=None, rgb=False, labels=None):
    multiscale = isinstance(data, list)
    ndim = (data[0] if multiscale else data).ndim - rgb
    return SimpleNamespace(
        data=data,
        name=name,
        multiscale=multiscale,
        rgb=rgb,
        ndim=ndim,
        data_to_world=lambda place: tuple(np.multiply(place, scale) + 7.3),
        units=[Unit(unit) for unit in units or [None] * ndim],
        axis_labels=labels or [str(axis) for axis in range(-ndim, 0)],
        source=SimpleNamespace(path=path),
    )


def spotted(*shape):
    """Spots of many heights, so that each snr gives another list."""
    random = np.random.default_rng(1)
    light = random.exponential(200, shape) * (random.random(shape) < 0.01)
    for axis in (-1, -2, -1, -2):
        light = light + (np.roll(light, 1, axis) + np.roll(light, -1, axis)) / 2
    return random.poisson(100 + light / 4).astype("u2")


def points_of(choices, snr=4.0):
    return Search(plan_of(choices), Progress()).points(snr, Progress())


def assert_call_gives(plan, points):
    layers = {part.layer.name: part.layer for part in plan.arrays.values()}
    names = {"viewer": SimpleNamespace(layers=layers)}
    exec(python_call(plan, points.snr), names)
    assert len(names["peaks"]) > 0
    assert tuple(points.features) == names["peaks"].columns
    for name, column in points.features.items():
        assert_same(column, names["peaks"][name])


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("spots", {"filter": "dog", "sigma": 4.246}),
        ("nuclei", {"filter": "dog", "sigma": 2, "min_distance": 5, "noise": "pixel"}),
        ("blobs", {"filter": "dog", "sigma": 3.333, "max_sigma": 10, "noise": "pixel"}),
        ("particles", {"min_distance": 8}),
    ],
)
def test_presets(kind, expected):
    plan = plan_of(Choices(layer(spotted(9, 9)), "YX", kind, size=10, largest=30))
    assert plan.options == expected | {"refine": "parabola"}


def test_sizes_are_in_the_layers_units_and_the_spacing_in_micrometres():
    image = layer(spotted(2, 3, 9, 9), scale=(60, 0.5, -100, 100), units=(None, 1, 1e-3, 1e-3))
    options = plan_of(Choices(image, "tzyx", "nuclei", size=2000, depth=3000)).options
    assert options["spacing"] == (0.5, 0.1, 0.1)
    assert (options["sigma"], options["min_distance"]) == ((0.6, 0.4, 0.4), 1)


@pytest.mark.parametrize("kind", PRESETS)
def test_every_snr_gives_what_a_new_search_does(kind, monkeypatch):
    monkeypatch.setattr(searching, "_RUN_VOXELS", 2 * 64 * 64)
    cells = layer(np.arange(5 * 64 * 64).reshape(5, 64, 64) // 700 % 4, AWKWARD)
    mask = layer(np.tri(64, k=30), "mask")
    image = layer(spotted(5, 64, 64), scale=(1, 0.5, 0.5))
    plan = plan_of(Choices(image, "TYX", kind, size=2, largest=5, labels=cells, mask=mask))
    search, lengths = Search(plan, Progress()), []
    for snr in (2.0, 3.7, 6.0):
        points = search.points(snr, Progress())
        assert_call_gives(plan, points)
        lengths.append(len(points.data))
    assert lengths[0] > lengths[1] > lengths[2]
    counts = dict(zip(search.levels, search.counts, strict=True))
    assert [counts[2], counts[6]] == lengths[::2]
    assert search.points(1e6, Progress()).data.shape == (0, 3)


@pytest.mark.parametrize("leading", ["".join(it) for it in itertools.permutations("TCZ")])
def test_points_lie_on_their_voxels_in_any_order_of_axes(leading):
    axes, sides = leading + "YX", {"T": 3, "C": 2, "Z": 5, "Y": 20, "X": 24}
    voxels = np.random.default_rng(1).random([sides[axis] for axis in axes])
    voxels[voxels > 0.99] += 50
    flat_cells = layer(1 + np.arange(3 * 20 * 24).reshape(3, 20, 24), "cells")
    choices = Choices(layer(voxels), axes, "particles", 2, channel=1, labels=flat_cells)
    points = points_of(choices)
    places = dict(zip(axes, np.rint(points.data).astype(int).T, strict=True))
    assert set(places["C"]) == {1}
    assert_same(voxels[tuple(places.values())], points.features["value"])
    assert_same(flat_cells.data[places["T"], places["Y"], places["X"]], points.features["label"])
    assert_call_gives(plan_of(choices), points)


def test_colours_and_axes_of_length_one():
    colours = np.moveaxis(spotted(3, 48, 48), 0, -1)
    expected = points_of(Choices(layer(colours[..., 2]), "YX", "spots", 4)).data
    rgb = layer(colours, rgb=True)
    assert_same(points_of(Choices(rgb, guess_axes(rgb), "spots", 4, channel=2)).data, expected)
    padded = layer(colours[None, None, None, ..., 2])
    found = points_of(Choices(padded, guess_axes(padded), "spots", 4)).data
    assert_same(found, np.hstack([np.zeros((len(expected), 3)), expected]))


def test_a_blobs_ring_has_its_size():
    y, x = np.indices((80, 120))
    discs = (np.hypot(y - 40, x - 25) < 6) | (np.hypot(y - 40, x - 80) < 15)
    image = layer(np.random.default_rng(1).normal(100.0 * discs, 1), scale=0.5)
    points = points_of(Choices(image, "YX", "blobs", size=4, largest=25), snr=100.0)
    np.testing.assert_allclose(np.sort(points.diameters), [6, 15], rtol=0.15)


@pytest.mark.parametrize("store", ["dask", "zarr", "xarray", "large"])
def test_layers_in_chunks(store, monkeypatch):
    da, voxels = pytest.importorskip("dask.array"), spotted(3, 64, 64)
    expected = points_of(Choices(layer(voxels), "TYX", "spots", 4))
    monkeypatch.setattr(searching, "_RUN_VOXELS", 2 * 64 * 64)
    if store == "large":
        monkeypatch.setattr(searching, "_WHOLE_VOXELS", 0)
    stored = {
        "dask": lambda: da.from_array(voxels, (1, 32, 64)),
        "zarr": lambda: pytest.importorskip("zarr").array(voxels, chunks=(1, 32, 32)),
        "xarray": lambda: pytest.importorskip("xarray").DataArray(voxels),
        "large": lambda: voxels,
    }[store]()
    choices = Choices(layer([stored, voxels[:, ::2, ::2]]), "TYX", "spots", 4)
    points = points_of(choices)
    assert_same(points.data, expected.data)
    assert_call_gives(plan_of(choices), points)


def test_chunks_are_read_with_progress_until_it_is_cancelled_and_not_for_an_snr():
    da, progress, seen = pytest.importorskip("dask.array"), Progress(), []

    def read(chunk):
        seen.append(progress.done)
        progress.is_cancelled = len(seen) >= limit
        return chunk

    voxels = da.from_array(spotted(8, 32, 32), (1, 32, 32))
    voxels = voxels.map_blocks(read, meta=np.empty((0, 0, 0), "u2"))
    plan, limit = plan_of(Choices(layer(voxels), "TYX", "spots", 4)), 100
    with pytest.importorskip("dask").config.set(scheduler="synchronous"):
        Search(plan, progress).points(3.0, Progress())
        assert len(seen) == 16
        assert seen == sorted(seen)
        assert 0.8 < seen[-1] < 1
        progress, seen, limit = Progress(), [], 3
        with pytest.raises(CancelledError):
            Search(plan, progress)
    assert len(seen) == 3


def test_a_search_in_memory_can_be_cancelled():
    outcome = []

    def work():
        options = {"filter": "log", "sigma": 1, "max_sigma": 4, "scales_per_octave": 30}
        with cancelled_when(lambda: True), pytest.raises(ValueError, match="cancelled"):
            for side in (128, 256, 512):  # a short call never asks
                voxpeak.find_peaks(np.ones((side,) * 3, "u1"), backend="cpu", **options)
        outcome.append(len(voxpeak.find_peaks([0, 3, 1])))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert outcome == [1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"image": None}, "Open an image"),
        ({"axes": "YX"}, "needs 3 different letters"),
        ({"axes": "YYX"}, "needs 3 different letters"),
        ({"axes": "TZX"}, "with Y and X"),
        ({"axes": "CYX", "channel": 4}, "no channel 4"),
        ({"size": 0}, "above 0"),
        ({"kind": "blobs", "largest": 3}, "largest size"),
        ({"mask": layer(np.ones((9, 8)), "odd")}, r"odd has the shape \(9, 8\)"),
    ],
)
def test_bad_choices_are_named(changes, message):
    good = {"image": layer(spotted(4, 9, 9)), "axes": "ZYX", "kind": "spots", "size": 3}
    with pytest.raises(ValueError, match=message):
        plan_of(Choices(**good | changes))


@pytest.fixture
def tifffile():
    if "tiff" in os.environ.get("VOXPEAK_BUILT_WITHOUT", "").split():
        pytest.skip("built without tiff")
    return pytest.importorskip("tifffile")


def test_axes_are_guessed_from_labels_then_the_file_then_their_number(tifffile, tmp_path):
    voxels, path = spotted(4, 2, 9, 9), tmp_path / "movie.tif"
    tifffile.imwrite(path, voxels, imagej=True, metadata={"axes": "TCYX"})
    assert guess_axes(layer(voxels, path=path, labels=["channel", "z", "Y", "x"])) == "CZYX"
    assert guess_axes(layer(voxels, path=path)) == "TCYX"
    assert guess_axes(layer(voxels[:, 1], path=path)) == "TYX"
    assert guess_axes(layer(voxels, path=tmp_path / "gone.tif")) == "TZYX"


def assert_command_gives(line, points, folder):
    program = Path(os.environ.get("VOXPEAK") or pytest.skip("VOXPEAK is not set")).absolute()
    variables = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-c", line], cwd=folder, env=variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    table = np.genfromtxt(done.stdout.splitlines(), delimiter=",", names=True)
    assert len(table) > 1
    for name in points.features.keys() - {"item"}:
        np.testing.assert_allclose(table[name], points.features[name], rtol=1e-12, err_msg=name)


@pytest.mark.parametrize("scale", [1, (1, 0.7, 1, 0.3, 0.3)])
@pytest.mark.parametrize("kind", PRESETS)
def test_the_command_gives_the_same_list(kind, scale, tifffile, tmp_path):
    voxels, path = spotted(2, 6, 2, 40, 40), tmp_path / "-it's $(touch x).tif"
    tifffile.imwrite(path, voxels, imagej=True, metadata={"axes": "TZCYX"})
    cells = layer(np.arange(1600, dtype="u2").reshape(40, 40) // 300, AWKWARD)
    image, size = layer(voxels, path=path, scale=scale), 4 * np.min(scale)
    choices = Choices(
        image, "TZCYX", kind, size, size * 1.5, size * 2, 1, dark=kind == "nuclei", labels=cells
    )
    line, unsaved = command(plan_of(choices), 3.0)
    assert list(unsaved.values()) == [AWKWARD]
    tifffile.imwrite(tmp_path / next(iter(unsaved)), cells.data)
    assert_command_gives(line, points_of(choices, 3.0), tmp_path)
    assert not (tmp_path / "x").exists()


def test_the_command_names_no_file_that_differs_from_its_layer(tifffile, tmp_path):
    voxels, path = spotted(2, 20, 20), tmp_path / "both.tif"
    tifffile.imwrite(path, voxels, imagej=True, metadata={"axes": "ZYX"})
    painted = voxels.copy()
    painted[0, 0, 0] += 1

    def unsaved(data, axes, labels=None):
        cells = None if labels is None else layer(labels, "cells", path=path)
        choices = Choices(layer(data, path=path), axes, "spots", 3, labels=cells)
        return list(command(plan_of(choices), 5.0)[1].values())

    assert unsaved(voxels, "CYX", voxels) == []
    assert unsaved(voxels, "ZYX", painted) == ["cells"]
    assert unsaved(voxels[1], "YX") == unsaved(voxels[:, ::-1], "ZYX") == ["image"]
