"""An array's home: its library and device, which say how to read it and where its results go."""

import functools
import sys
from typing import Any

import numpy as np

from . import _dlpack
from ._dlpack import Elements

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

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return np.empty(shape, dtype)


class _UnknownGpuLibrary(Home):
    """Its arrays are read where they lie, and its results are NumPy's."""

    def elements_of(self, array: Any) -> Elements:
        return _dlpack.elements_of(array, on_gpu=True)


class _CuPy(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        with self.device:
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        with self.device:
            return sys.modules["cupy"].empty(shape, dtype)


class _PyTorch(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        # DLPack has no place for a gradient, or for a negation that is yet to be done.
        if array.requires_grad or array.is_neg():
            array = array.detach().resolve_neg()
        if not array.is_cuda:
            return _dlpack.elements_of(array, on_gpu=False)
        with sys.modules["torch"].cuda.device(self.device.index):
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        torch = sys.modules["torch"]
        try:
            return torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None


class _Jax(Home):
    def __init__(self, array: Any) -> None:
        self.devices = array.devices()

    def elements_of(self, array: Any) -> Elements:
        return _dlpack.elements_of(array, _dlpack.is_on_gpu(array))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        """JAX's arrays never change, but this one is filled before anything else has seen it."""
        jax = sys.modules["jax"]
        (device,) = self.devices
        with jax.enable_x64(True):
            return jax.numpy.zeros(shape, dtype, device=device)


NUMPY = Home()
_LIBRARIES = (("cupy", "ndarray", _CuPy), ("torch", "Tensor", _PyTorch), ("jax", "Array", _Jax))


def is_instance(value: object, module: str, name: str) -> bool:
    """Imports nothing: a class has no instances until its module is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def home_of(array: Any) -> Home:
    if isinstance(array, np.ndarray):
        return NUMPY
    for module, name, home in _LIBRARIES:
        if is_instance(array, module, name):
            return home(array)
    return _UnknownGpuLibrary() if _dlpack.is_on_gpu(array) else NUMPY
