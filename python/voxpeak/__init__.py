"""Local maxima in arrays of 1 to 3 axes, with the same results on CPUs and CUDA GPUs."""

from ._abi import library as _library
from ._dense import filter, local_max3
from ._file import File
from ._file import open as open  # but not in __all__, where it would hide Python's own
from ._find import find_peaks
from ._fit import fit
from ._lists import release_memory
from ._peaks import Peaks
from ._sample import extract, sample
from ._skimage import peak_local_max
from ._skimage.blobs import blob_dog, blob_log
from ._sweep import Sweep, sweep
from ._top import top_peaks

__version__: str = _library.vxp_version().decode()

__all__ = [
    "File",
    "Peaks",
    "Sweep",
    "blob_dog",
    "blob_log",
    "extract",
    "filter",
    "find_peaks",
    "fit",
    "local_max3",
    "peak_local_max",
    "release_memory",
    "sample",
    "sweep",
    "top_peaks",
]


def __getattr__(name: str) -> object:
    """`voxpeak.torch` imports PyTorch, so it waits until it is asked for."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    return importlib.import_module(".torch", __name__)
