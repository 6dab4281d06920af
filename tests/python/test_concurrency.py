"""Threads, forked workers and Ctrl-C."""

import ctypes
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import assert_same_peaks, noise

import voxpeak
from voxpeak._context import Context

# Large enough for the library to start its threads.
IMAGES = [noise((64, 128, 128), seed=seed) for seed in range(4)]


def search(image):
    return voxpeak.find_peaks(image, radius=2, snr=1, refine="parabola")


def test_threads():
    expected = [search(image) for image in IMAGES]
    with ThreadPoolExecutor(4) as pool:
        for found, wanted in zip(pool.map(search, IMAGES * 3), expected * 3, strict=True):
            assert_same_peaks(found, wanted)


def contexts():
    return sum(type(each) is Context for each in gc.get_objects())


def test_a_thread_that_ends_gives_back_its_scratch_memory():
    search(IMAGES[0])
    before = contexts()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(search, IMAGES))
        assert contexts() > before
    assert contexts() == before


def test_release_memory_reaches_every_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(search, IMAGES[0]).result()
        gc.collect()
        voxpeak.release_memory()
        assert contexts() == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers():
    expected = [search(image) for image in IMAGES]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for found, wanted in zip(pool.map_async(search, IMAGES).get(120), expected, strict=True):
            assert_same_peaks(found, wanted)


def old_libgomp(folder):
    """A copy without what OpenMP 5 brought, like that in the wheels of PyTorch 2.6."""
    ctypes.CDLL("libgomp.so.1")
    paths = [name for name in Path("/proc/self/maps").read_text().split() if "/libgomp.so" in name]
    if not paths:
        pytest.skip("another library stands in for libgomp")
    code = Path(paths[0]).read_bytes()
    copy = folder / "libgomp-old.so"
    copy.write_bytes(code.replace(b"omp_pause_", b"omp_gone__").replace(b"OMP_5.", b"OMP_x."))
    return copy


@pytest.mark.parametrize("is_old", [False, True], ids=["current", "old"])
def test_a_fork_after_another_library_has_used_openmp(is_old, tmp_path):
    script = """
import ctypes, multiprocessing, sys
ctypes.CDLL(sys.argv[1]).GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
import numpy, voxpeak
def count(side):
    return len(voxpeak.find_peaks(numpy.eye(side), backend="cpu"))
for _ in range(2):  # the second time, voxpeak has used the threads too
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(count, [2000]).get(60), count(2000))
"""
    command = [sys.executable, "-c", script, old_libgomp(tmp_path) if is_old else "libgomp.so.1"]
    environment = {**os.environ, "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    assert subprocess.check_output(command, env=environment) == b"1 1\n1 1\n"


def test_other_threads_run_during_a_call():
    """With no timed switches, this thread gets its turn only when the caller lets go of the GIL."""
    finished = []
    caller = threading.Thread(
        target=lambda: finished.append(voxpeak.find_peaks(IMAGES[0], filter="log", sigma=20))
    )
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        caller.start()
        ran_meanwhile = not finished
    finally:
        sys.setswitchinterval(interval)
    caller.join()
    assert ran_meanwhile
    assert finished


def interrupt_the_library(over):
    """Waits until the main thread is inside a call, however busy the machine is."""
    while not over.wait(0.05):
        if sys._current_frames()[threading.main_thread().ident].f_code.co_name == "call":
            os.kill(os.getpid(), signal.SIGINT)
            return


@pytest.mark.parametrize(
    "long_call",
    [
        lambda vast: voxpeak.find_peaks(vast),
        lambda vast: voxpeak.find_peaks(vast, threshold=1),
        lambda vast: voxpeak.peak_local_max(vast, threshold_rel=0.5),
        lambda vast: voxpeak.filter(vast[:1024, :1024, :1024], "log", 12, backend="cpu"),
    ],
    ids=["statistics", "search", "peak_local_max", "filter"],
)
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c(long_call):
    vast = np.broadcast_to(np.zeros(2**14, np.float32), (2**12, 2**12, 2**14))
    over = threading.Event()
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            threading.Thread(target=interrupt_the_library, args=(over,)).start()
            long_call(vast)
    finally:
        over.set()
    assert raised.traceback[-1].name == "_watch"  # so the library stopped, and did not finish
    assert voxpeak.find_peaks([0, 1, 0]).indices.tolist() == [1]


def test_threads_that_each_search_a_large_item_in_blocks():
    """The items are views of a few megabytes, and all alike."""
    values = np.random.default_rng(0).normal(100, 5, 1 << 20)
    values[::99991] += 200
    items = np.lib.stride_tricks.as_strided(values, (8, 5900, 5900), (0, 8 * 131, 8))
    options = {"filter": "dog", "sigma": 1.5, "snr": 6, "backend": "cpu"}
    alone = voxpeak.find_peaks(items[0], **options)
    together = voxpeak.find_peaks(items, batch=True, **options)
    assert len(alone) > 0
    np.testing.assert_array_equal(together.values, np.tile(alone.values, len(items)))
