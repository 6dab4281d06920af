"""voxpeak.open, the search of files, and Peaks.save. $VOXPEAK is the command to compare with."""

import _thread
import ctypes
import io
import locale
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import assert_same, assert_same_peaks, noise

import voxpeak
from voxpeak import _file
from voxpeak._progress import bar_for

MOVIE = noise((3, 2, 5, 12, 14), "uint16")  # TCZYX
VOLUME = noise((9, 40, 50))


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    path = tmp_path_factory.mktemp("movie") / "movie.npy"
    np.save(path, MOVIE)
    return voxpeak.open(path, axes="TCZYX")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("volume.npy", VOLUME)
    return tmp_path


def write_map(path, array, origin=(10, 20, 30)):
    with pytest.importorskip("mrcfile").new(path, array) as file:
        file.voxel_size, file.header.origin = (2.5, 5, 10), origin


def command(*arguments):
    program = os.environ.get("VOXPEAK") or pytest.skip("VOXPEAK is not set")
    line = [program, "find", "-q", *arguments]
    return subprocess.run(line, capture_output=True, check=True).stdout


def test_a_file_describes_itself(movie):
    assert (movie.shape, movie.axes, movie.dtype) == (MOVIE.shape, "TCZYX", MOVIE.dtype)
    assert movie.spacing is None
    one = voxpeak.open(movie.path, axes="TCZYX", channel=1, frame=2)
    assert (one.axes, one.ndim, len(one)) == ("ZYX", 3, 5)
    assert_same(one, MOVIE[2, 1])
    write_map("map.mrc", VOLUME)
    assert voxpeak.open("map.mrc").spacing == (1e-3, 5e-4, 2.5e-4)
    VOLUME.astype(">i2").tofile("volume.raw")
    assert_same(voxpeak.open(b"volume.raw", shape=VOLUME.shape, dtype=">i2"), VOLUME.astype("i2"))


@settings(max_examples=60)
@given(
    arrays.basic_indices(MOVIE.shape, allow_newaxis=True)
    | arrays.integer_array_indices(MOVIE.shape)
    | st.tuples(*[st.integers(-2, 1) | st.slices(4) | st.just([1, 0, 1])] * 4)
)
def test_slicing_is_numpys(movie, key):
    assert_same(movie[key], MOVIE[key])


def test_other_keys(movie, monkeypatch):
    monkeypatch.setattr(_file, "_PIECE_VOXELS", 30)
    for key in (MOVIE > 90, (..., MOVIE[0, 0, 0] > 50), [], ([0], ..., 1), np.s_[..., ::-5, ::3]):
        assert_same(movie[key], MOVIE[key])
    for key in (3, -4, [0, 3], 0.5, "x", (0,) * 6, (..., ...), [True, False]):
        with pytest.raises(IndexError):
            movie[key]


def read_corner(file):
    return file[-1, -1, -1]


def test_a_file_travels(folder, monkeypatch):
    file = voxpeak.open("volume.npy")
    monkeypatch.chdir("/")
    assert_same(pickle.loads(pickle.dumps(file)), VOLUME)
    with ThreadPoolExecutor(3) as threads:
        assert_same(list(threads.map(file.__getitem__, range(9))), VOLUME)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(read_corner, [file]) == VOLUME[-1, -1, -1]
    file.close()
    np.save(folder / "volume.npy", VOLUME[1:])
    with pytest.raises(OSError, match="has changed"):
        file[0]


def test_faults_are_exceptions_and_nothing_is_printed(folder, movie, capfd):
    with pytest.raises(FileNotFoundError):
        voxpeak.find_peaks("missing.tif")
    (folder / "notes.txt").write_text("no image")
    with pytest.raises(OSError, match=r"format is unknown.*give shape and dtype"):
        voxpeak.open("notes.txt")
    for wrong in ({"level": 1}, {"series": 1}, {"dataset": "a"}, {"axes": "AB"}, {"channel": 1}):
        with pytest.raises(ValueError, match=rf"(^| ){next(iter(wrong))} "):
            voxpeak.open("volume.npy", **wrong)
    with pytest.raises(ValueError, match="2 channels"):
        voxpeak.find_peaks(movie)
    with pytest.raises(ValueError, match="memory is"):
        voxpeak.find_peaks("volume.npy", memory="512")
    with pytest.raises(MemoryError):
        voxpeak.find_peaks("volume.npy", memory="16K", filter="gaussian", sigma=9)
    with pytest.raises(TypeError, match="memory is for a file"):
        voxpeak.find_peaks(VOLUME, memory="1G")
    file = voxpeak.open("volume.npy")
    os.truncate("volume.npy", 5000)
    with pytest.raises(OSError, match=r"volume\.npy: the file (is|was) truncated"):
        voxpeak.find_peaks(file)
    write_map("long.mrc", VOLUME)
    os.truncate("long.mrc", 2 * VOLUME.nbytes)
    with pytest.warns(UserWarning, match="leaving out"):
        voxpeak.open("long.mrc")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("memory", [None, "300K"])
def test_a_file_gives_the_peaks_of_its_array(folder, movie, memory):
    options = {"filter": "gaussian", "sigma": 0.5, "refine": "parabola", "top": 30}
    found = voxpeak.find_peaks(folder / "volume.npy", memory=memory, **options)
    assert_same_peaks(found, voxpeak.find_peaks(VOLUME, **options))
    found = voxpeak.find_peaks("volume.npy", batch=True, memory=memory, top=5)
    assert_same_peaks(found, voxpeak.find_peaks(VOLUME, batch=True, top=5))
    found = voxpeak.find_peaks(movie, channel=1, memory=memory, **options)
    assert_same_peaks(found, voxpeak.find_peaks(MOVIE[:, 1], batch=True, **options))


@pytest.mark.parametrize("layout", [{}, {"tile": (16, 16)}, {"metadata": None}])
def test_the_commands_threads_decode_frames_of_their_own(layout):
    frames = noise((90, 20, 24), "uint16")
    np.save("frames.npy", frames)
    saving = {"compression": "zlib", "metadata": {"axes": "TYX"}} | layout
    pytest.importorskip("tifffile").imwrite("frames.tif", frames, **saving)
    job = ["--axes", "TYX", "--dog", "1", "--snr", "2", "--threads", "4"]
    assert command("frames.tif", *job) == command("frames.npy", *job)
    assert voxpeak.open("frames.tif", axes="TYX")._opened().pointer.contents.has_separate_frames


def test_maps_may_be_files_or_arrays(movie):
    maps = {
        "mask": noise((40, 50), seed=2) // 30,
        "labels": noise(VOLUME.shape, "int64", 3) // 30,
        "threshold": noise((9, 1, 50), seed=4),
    }
    expected = voxpeak.find_peaks(VOLUME, top=40, sample={"own": VOLUME}, **maps)
    for name, array in maps.items():
        np.save(name, array.astype("f4"))
    paths = {name: f"{name}.npy" for name in maps} | {"sample": {"own": voxpeak.open("volume.npy")}}
    for each in (paths, maps | {"sample": {"own": VOLUME}}):
        assert_same_peaks(voxpeak.find_peaks("volume.npy", memory="200K", top=40, **each), expected)
    np.save("labels.npy", VOLUME / 2)
    with pytest.raises(ValueError, match="labels must be integers"):
        voxpeak.find_peaks("volume.npy", labels="labels.npy")
    with pytest.raises(ValueError, match="mask has shape"):
        voxpeak.find_peaks(movie, channel=0, mask="mask.npy")
    np.save("frames.npy", MOVIE[:, 1, 0] // 50)
    found = voxpeak.find_peaks(movie, channel=0, mask=voxpeak.open("frames.npy", axes="TYX"))
    assert_same_peaks(
        found, voxpeak.find_peaks(MOVIE[:, 0], batch=True, mask=MOVIE[:, 1, :1] // 50)
    )


def test_a_files_geometry_adds_columns():
    write_map("map.mrc", VOLUME)
    peaks = voxpeak.find_peaks("map.mrc", min_distance=3, snr=1)
    assert_same(peaks.coords, voxpeak.find_peaks(VOLUME, min_distance=3, snr=1).coords)
    assert peaks.columns[4:] == ("z_um", "y_um", "x_um", "snr", "world_x", "world_y", "world_z")
    for each in (pickle.loads(pickle.dumps(peaks))[::2], voxpeak.sweep("map.mrc", [1]).peaks(1)):
        assert len(each) > 0
        assert_same(each["world_x"], 10 + 2.5 * each["x"])
        assert_same(each["world_z"], 30 + 10 * each["z"])
        assert_same(each["y_um"], each["y"] * 5e-4)


@pytest.mark.filterwarnings("ignore:.*RELION")
@pytest.mark.parametrize("kind", ["csv", "tsv", "npy", "star", "napari"])
def test_save_writes_what_the_command_does(folder, movie, kind):
    write_map("map.mrc", VOLUME)
    of_movie = [movie.path, "--axes", "TCZYX", "--channel", "1"]
    one_frame = voxpeak.open(movie.path, axes="TCZYX", frame=2)
    for image, options, arguments in [
        ("map.mrc", {"snr": 1, "refine": "parabola"}, ["map.mrc", "--snr=1", "--refine=parabola"]),
        ("map.mrc", {"batch": True, "spacing": 3}, ["map.mrc", "--slices", "--spacing=3"]),
        ("map.mrc", {"threshold": 100}, ["map.mrc", "--threshold=100"]),
        (movie, {"channel": 1}, of_movie),
        (one_frame, {"channel": 1, "batch": True}, [*of_movie, "--frame=2", "--slices"]),
    ]:
        voxpeak.find_peaks(image, **options).save("saved", format=kind)
        assert (folder / "saved").read_bytes() == command(*arguments, "--format", kind)
    name = {"name": "TS_01"} if kind == "star" else {}
    voxpeak.find_peaks(VOLUME, spacing=2, top=9)[:4].save("saved", format=kind, **name)
    arguments = ["--spacing=2", "--top=4", "--format", kind, *["--name=TS_01"] * len(name)]
    assert (folder / "saved").read_bytes() == command("volume.npy", *arguments)


def test_a_save_that_fails_loses_nothing(folder):
    (folder / "old.star").write_text("old")
    with pytest.raises(ValueError, match="needs the tomogram's"):
        voxpeak.find_peaks(VOLUME).save("old.star")
    peaks = voxpeak.find_peaks("volume.npy")
    with pytest.raises(ValueError, match="the image that was searched"):
        peaks.save("volume.npy")
    with pytest.raises(ValueError, match="must end in"):
        peaks.save("peaks.xlsx")
    with pytest.raises(OSError, match="No space"):
        peaks.save("/dev/full")
    assert (folder / "old.star").read_text() == "old"
    assert sorted(os.listdir()) == ["old.star", "volume.npy"]
    with pytest.warns(UserWarning, match="unbinned pixels"):
        peaks.save("old.star")


def test_a_save_spares_maps_and_planes(folder):
    (folder / "planes").mkdir()
    for z, plane in enumerate(VOLUME):
        np.save(folder / f"planes/{z}.npy", plane)
    peaks = voxpeak.find_peaks("planes", mask="volume.npy")
    with pytest.raises(ValueError, match="one of its maps"):
        peaks.save("volume.npy")
    with pytest.raises(ValueError, match="among the planes"):
        peaks[:3].save("planes/0.npy")
    peaks.save("planes/peaks.csv")
    assert_same(voxpeak.open("planes"), np.load("volume.npy"))


def test_a_list_that_cannot_be_written_has_a_status_of_its_own():
    assert _file.io().vxp_list_create(-1, None, ctypes.c_void_p()) == 8  # VXP_ERROR_WRITE


def test_libtiffs_handlers_stay_the_programs():
    pytest.importorskip("tifffile").imwrite("volume.tif", VOLUME)
    library = _file.io()
    if not hasattr(library, "TIFFOpenOptionsAlloc"):
        pytest.skip("this libtiff has no handlers for one file")
    swap = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(("TIFFSetErrorHandler", library))
    before = swap(None)
    assert_same(voxpeak.open("volume.tif"), VOLUME)
    assert swap(before) is None


@pytest.mark.parametrize("name", ["volume.h5", "volume.fits"])
def test_a_fork_while_another_thread_reads(folder, name):
    if name == "volume.h5":
        with pytest.importorskip("h5py").File(name, "w") as written:
            written["volume"] = VOLUME
    else:
        pytest.importorskip("astropy.io.fits").CompImageHDU(VOLUME).writeto(name)
    try:
        file = voxpeak.open(name)
    except OSError as error:
        pytest.skip(str(error))
    is_over = threading.Event()

    def read_on():
        while not is_over.is_set():
            voxpeak.open(name)[...]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(read_on)
        try:
            for _ in range(5):
                with multiprocessing.get_context("fork").Pool(1) as pool:
                    assert pool.apply_async(read_corner, [file]).get(60) == read_corner(file)
        finally:
            is_over.set()


def test_numbers_keep_their_point_in_any_locale(folder):
    try:
        before = locale.setlocale(locale.LC_NUMERIC)
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("there is no German locale")
    try:
        voxpeak.find_peaks([0, 1.5, 0]).save("line.csv")
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
    assert (folder / "line.csv").read_text() == "y,x,value\n0,1,1.5\n"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_where_somebody_watches(monkeypatch, capsys):
    assert bar_for(None) is None
    shares = []
    voxpeak.find_peaks("volume.npy", progress=shares.append)
    assert (shares[0], shares[-1]) == (0, 1)
    voxpeak.find_peaks("volume.npy", progress=True)
    assert capsys.readouterr().err.endswith(" \r")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert bar_for(False) is None
    bar_for(None)(0.5)
    assert terminal.getvalue().startswith("\r[############            ]  50%, ")
    shell = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    bar_for(None)(0.25)
    assert "25%" in capsys.readouterr().out


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_the_search():
    with open("huge.raw", "wb") as raw:
        raw.truncate(2**33)
    huge, shares = voxpeak.open("huge.raw", shape=(2**11,) * 3, dtype="uint8"), []

    def interrupt(share):
        shares.append(share)
        if len(shares) == 2:  # the first comes before the search starts
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        voxpeak.find_peaks(
            huge, filter="dog", sigma=2, threshold=1, memory="32M", progress=interrupt
        )
    assert shares[-1] < 1
