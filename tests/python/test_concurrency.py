"""Threads, forked workers and Ctrl-C."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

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


def test_a_fork_after_another_library_has_used_openmp():
    script = """
import ctypes, multiprocessing, numpy, voxpeak
ctypes.CDLL("libgomp.so.1").GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
def count(side):
    return len(voxpeak.find_peaks(numpy.eye(side), backend="cpu"))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(count, [2000]).get(60))
"""
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"1\n"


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
def test_ctrl_c(long_call):
    vast = np.broadcast_to(np.zeros(2**14, np.float32), (2**12, 2**12, 2**14))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    over = threading.Event()
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            threading.Thread(target=interrupt_the_library, args=(over,)).start()
            long_call(vast)
    finally:
        over.set()
        signal.signal(signal.SIGINT, previous)
    assert raised.traceback[-1].name == "_watch"  # so the library stopped, and did not finish
    assert voxpeak.find_peaks([0, 1, 0]).indices.tolist() == [1]
