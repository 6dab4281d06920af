"""Usage: beside_torch.py torch voxpeak | voxpeak torch

Imports the two in that order, each with its own OpenMP runtime, and has each use its threads before
the other comes, after it has come, and in a forked child.
"""

import importlib
import multiprocessing
import sys
import tempfile

import numpy as np

volume = np.random.default_rng(0).random((64, 256, 256), np.float32)
volume[30, 40, 50] = 90


def use_torch() -> None:
    torch = importlib.import_module("torch")
    assert torch.from_numpy(volume).argmax() == volume.argmax()


def use_voxpeak() -> None:
    voxpeak = importlib.import_module("voxpeak")
    options = {"filter": "dog", "sigma": 1.5, "snr": 20}
    assert voxpeak.find_peaks(volume, **options).positions.tolist() == [[30, 40, 50]]
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, volume)
        assert voxpeak.find_peaks(file.name, **options).positions.tolist() == [[30, 40, 50]]


for name in 2 * sys.argv[1:]:
    {"torch": use_torch, "voxpeak": use_voxpeak}[name]()
child = multiprocessing.get_context("fork").Process(target=use_voxpeak, daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
print("passed:", *sys.argv[1:])
