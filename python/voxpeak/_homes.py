"""An array's home: its library and device, which say how to read it and where its results go."""

import functools
import math
import sys
from typing import Any

import numpy as np

from . import _dlpack
from ._dlpack import Allocation, Elements

# NumPy works a name out anew each time, which takes longer than searching a small image.
_name_of = functools.lru_cache(lambda dtype: dtype.name)


class Home:
    """NumPy."""

    def elements_of(self, array: Any) -> Elements:
        array = np.asarray(array)
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        dtype = _name_of(array.dtype)
        return Elements(array, array.ctypes.data, dtype, array.shape, array.strides, None)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        """A result to be filled, and where it lies."""
        array = np.empty(shape, dtype)
        return array, Elements(array, array.ctypes.data, dtype, shape, array.strides, None)

    def hand_over(self, filled: Any) -> Any:
        return filled


class _UnknownGpuLibrary(Home):
    """Its arrays are read where they lie, and its results are NumPy's."""

    def elements_of(self, array: Any) -> Elements:
        return _dlpack.elements_of(array, on_gpu=True)


class _CuPy(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        if self.device.id == sys.modules["cupy"].cuda.runtime.getDevice():
            return _dlpack.elements_of(array, on_gpu=True)
        with self.device:
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        with self.device:
            array = sys.modules["cupy"].empty(shape, dtype)
        return array, self.elements_of(array)


class _PyTorch(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        # DLPack has no place for a gradient, or for a negation that is yet to be done.
        if array.requires_grad or array.is_neg():
            array = array.detach().resolve_neg()
        torch, on_gpu = sys.modules["torch"], array.is_cuda
        is_plain = type(array) is torch.Tensor and array.layout is torch.strided
        # Work on the default stream comes first as it is, and __dlpack__ is slow to find that out.
        if is_plain and not (on_gpu and torch.cuda.current_stream(self.device.index).cuda_stream):
            return _dlpack.elements_in(torch.utils.dlpack.to_dlpack(array), on_gpu)
        if not on_gpu:
            return _dlpack.elements_of(array, on_gpu=False)
        with torch.cuda.device(self.device.index):
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        torch = sys.modules["torch"]
        try:
            array = torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None
        return array, self.elements_of(array)


class _Jax(Home):
    def __init__(self, array: Any) -> None:
        self.device = next(iter(array.devices()))
        self.gpu = None if self.device.platform == "cpu" else self.device.local_hardware_id

    def elements_of(self, array: Any) -> Elements:
        # This is what __dlpack_device__ works out, slowly.
        sharding = array.sharding
        on_gpu = self.gpu is not None and sharding.memory_kind != "pinned_host"
        interface = None
        if on_gpu and len(sharding.device_set) == 1:
            # __dlpack__ is slow too. JAX has this for most types, on CUDA and in C order only.
            array.block_until_ready()
            interface = getattr(array, "__cuda_array_interface__", None)
        if interface is None or interface.get("strides") is not None:
            return _dlpack.elements_of(array, on_gpu)
        dtype, shape = array.dtype, array.shape
        strides = _dlpack.packed_strides(shape, dtype.itemsize)
        return Elements(array, interface["data"][0], _name_of(dtype), shape, strides, self.gpu)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        """JAX's own arrays must never be written to."""
        allocation = Allocation(shape, dtype, self.gpu)
        return allocation, allocation.elements()

    def hand_over(self, filled: Any) -> Any:
        jax = sys.modules["jax"]
        with jax.enable_x64(True):
            if math.prod(filled.shape) == 0:  # it has no address
                return jax.numpy.zeros(filled.shape, filled.dtype, device=self.device)
            return jax.numpy.from_dlpack(filled, device=self.device)


NUMPY = Home()
_HOMES = {"cupy": _CuPy, "torch": _PyTorch, "jax": _Jax}
_CLASSES = {
    "numpy.ma": "MaskedArray",
    "numpy": "ndarray",
    "dask.array": "Array",
    "cupy": "ndarray",
    "torch": "Tensor",
    "jax": "Array",
}


@functools.lru_cache
def module_of(kind: type) -> str:
    """Whose array class this is, or "". Imports nothing: a class comes after its bases' modules."""
    for module, name in _CLASSES.items():
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return module
    return ""


def home_of(array: Any) -> Home:
    module = module_of(array.__class__)
    if module in _HOMES:
        return _HOMES[module](array)
    return _UnknownGpuLibrary() if not module and _dlpack.is_on_gpu(array) else NUMPY
