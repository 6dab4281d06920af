"""top_peaks, for NumPy and CuPy. The C suite has the exact rule on all kinds of data."""

import subprocess
import sys

import numpy as np
import pytest
from support import TYPES, assert_same, noise

import voxpeak


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("refine", [None, "parabola", "centroid"])
def test_each_map_gives_the_start_of_its_list(backend, dtype, refine):
    maps = noise((2, 3, 20, 33), dtype)[..., ::-1]
    options = {"radius": (1, 2), "threshold": 40, "refine": refine}
    values, positions = voxpeak.top_peaks(maps, 7, backend=backend, **options)
    for at in np.ndindex(2, 3):
        peaks = voxpeak.find_peaks(maps[at], ties="last", top=7, **options)
        assert_same(values[at], maps[at][tuple(peaks.coords.T)])
        assert_same(positions[at], peaks.positions.astype("float32"))


def test_classes_share_the_places_but_not_their_windows():
    maps = np.zeros((1, 2, 3, 4), "uint8")
    maps[0, :, 1, 2] = 5, 9
    values, positions = voxpeak.top_peaks(maps, 3, across=1)
    assert_same(values, np.uint8([[9, 5, 0]]))
    assert_same(positions, np.float32([[[1, 1, 2], [0, 1, 2], [-1, -1, -1]]]))
    assert_same(voxpeak.top_peaks(maps, 2, axes=3)[0], np.uint8([[9, 0]]))


def test_nan_masked_voxels_and_minus_infinity_are_no_peaks():
    row = np.ma.masked_equal([np.nan, 1, 7, np.nan, -np.inf, np.nan, -3], 7)
    values, positions = voxpeak.top_peaks(row, 3, axes=1)
    assert_same(values, [1, -3, -np.inf])
    assert_same(positions, np.float32([[1], [6], [-1]]))


def test_an_integer_threshold_keeps_every_bit():
    row = np.array([2**62 + 1, 0, 2**62 + 2])
    assert_same(voxpeak.top_peaks(row, 2, axes=1, threshold=2**62 + 1)[1], np.float32([[2], [-1]]))


@pytest.mark.parametrize(("shape", "k"), [((0, 4, 4), 2), ((3, 0, 4), 2), ((3, 4, 4), 0)])
def test_empty_maps_and_results(shape, k):
    values, positions = voxpeak.top_peaks(np.zeros(shape), k)
    assert_same(values, np.full((shape[0], k), -np.inf))
    assert_same(positions, np.full((shape[0], k, 2), -1, "float32"))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"k": 10**30}, ValueError, "the limit is 16384"),
        ({"k": -1}, ValueError, "k is -1"),
        ({"k": 1.0}, TypeError, "k is 1.0"),
        ({"axes": 4}, ValueError, "axes is 4"),
        ({"axes": 3, "across": 1}, ValueError, "axes is 3 and across is 1, but maps has only 3"),
        ({"across": 2**32}, ValueError, "maps has only 3"),
        ({"radius": (1, 1, 1)}, ValueError, "radius has 3 values"),
        ({"refine": "gaussian"}, ValueError, "parabola"),
        ({"refine": "centroid", "radius": 0}, ValueError, "needs a window"),
        ({"threshold": np.ones(2)}, TypeError, "threshold"),
        ({"maps": np.zeros((2, 2), complex)}, TypeError, "maps has type complex"),
        ({"maps": np.ma.masked_equal([[1, 2]], 1)}, TypeError, "convert it to floats"),
        ({"maps": np.zeros((1,) * 8), "axes": 1}, ValueError, "7 axes that count items"),
    ],
)
def test_bad_arguments(options, error, words):
    with pytest.raises(error, match=words):
        voxpeak.top_peaks(**{"maps": noise((2, 3, 4)), "k": 1, **options})


def test_a_search_of_too_many_axes_points_here():
    with pytest.raises(ValueError, match=r"heat maps .* top_peaks"):
        voxpeak.find_peaks(np.zeros((2, 3, 4, 5)))


def test_pytorch_is_imported_only_on_request():
    program = "import sys; sys.modules['torch'] = None; import voxpeak; voxpeak.top_peaks([[1]], 1)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
def test_cupy_captures_a_graph_that_outlasts_other_calls(backend):
    cupy = pytest.importorskip("cupy")
    early, late = (noise((3, 200, 150), seed=seed).transpose(0, 2, 1) for seed in (1, 2))
    maps = cupy.asarray(early.transpose(0, 2, 1)).transpose(0, 2, 1)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        assert_same(voxpeak.top_peaks(maps, 9)[1].get(), voxpeak.top_peaks(early, 9)[1])
        stream.begin_capture()
        found = voxpeak.top_peaks(maps, 9)
        graph = stream.end_capture()
        voxpeak.top_peaks(maps[:, :50], 3000)
        voxpeak.release_memory()
        # These take what the pool has free, where the graph would write over them.
        others = [cupy.full(size, 7, "uint8") for size in (maps.nbytes, 512) * 4]
        maps[...] = cupy.asarray(late)
        graph.launch()
        for result, expected in zip(found, voxpeak.top_peaks(late, 9), strict=True):
            assert_same(result.get(), expected)
        assert all((other == 7).all() for other in others)
