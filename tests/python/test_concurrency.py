"""Threads, forked workers and Ctrl-C."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import assert_same_peaks, noise

import voxpeak

# Large enough for the library to start its threads.
IMAGES = [noise((64, 128, 128), seed=seed) for seed in range(4)]


def search(image):
    return voxpeak.find_peaks(image, radius=2, snr=1, refine="parabola")


def test_threads():
    expected = [search(image) for image in IMAGES]
    with ThreadPoolExecutor(4) as pool:
        for found, wanted in zip(pool.map(search, IMAGES * 3), expected * 3, strict=True):
            assert_same_peaks(found, wanted)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers():
    expected = [search(image) for image in IMAGES]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for found, wanted in zip(pool.map_async(search, IMAGES).get(120), expected, strict=True):
            assert_same_peaks(found, wanted)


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
