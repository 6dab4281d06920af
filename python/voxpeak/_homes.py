"""An array's home: its library and device, which say how to read it and where its results go."""

import ctypes
import functools
import importlib
import math
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import _dlpack
from ._dlpack import Allocation, Elements

# NumPy works a name out anew each time, which takes longer than searching a small image.
_name_of = functools.lru_cache(lambda dtype: dtype.name)
_torch_name_of = functools.lru_cache(lambda dtype: str(dtype).removeprefix("torch."))
_word_at, _OBJECT_HEAD = ctypes.c_size_t.from_address, object.__basicsize__


def _address_of(array: Any) -> int:
    """As NumPy's macro PyArray_DATA, which reads the field after the object's head.

    `array.ctypes.data` is the same number, but takes a twentieth of a small search.
    """
    return _word_at(id(array) + _OBJECT_HEAD).value


def _refuse_tracing(tracer: str) -> NoReturn:
    """It would record that a result is allocated, but not the call that fills it."""
    raise TypeError(f"voxpeak cannot be traced by {tracer}: call it outside the traced function")


class Home:
    """NumPy."""

    stream: int | None = None

    def keep_to_stream(self) -> int | None:
        """The current stream, if the library orders its arrays' work and memory by one.

        From here on they are for work on that stream alone, so nothing is made to wait for them.
        """
        return None

    def elements_of(self, array: Any) -> Elements:
        array = np.asarray(array)
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        dtype = _name_of(array.dtype)
        return Elements(array, _address_of(array), dtype, array.shape, array.strides, None)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        """A result to be filled, and where it lies."""
        array = np.empty(shape, dtype)
        return array, Elements(array, _address_of(array), dtype, shape, array.strides, None)

    def hand_over(self, filled: Any) -> Any:
        return filled

    def hold_together(self, result: Any, used: tuple[Any, ...]) -> Any:
        """Keeps what queued work uses for as long as a CUDA graph could replay it."""
        return result


class _UnknownGpuLibrary(Home):
    """Its arrays are read where they lie, and its results are NumPy's."""

    def elements_of(self, array: Any) -> Elements:
        try:
            return _dlpack.elements_of(array, on_gpu=True)
        except RuntimeError:
            # TensorFlow refuses any stream, and waits for its device. To DLPack, naming none means
            # the same default stream, though not every producer then orders its work.
            return _dlpack.elements_of(array, on_gpu=True, names_stream=False)


class _CuPy(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        cuda, gpu, dtype = sys.modules["cupy"].cuda, self.device.id, array.dtype
        # Work on the default stream comes first as it is, and DLPack takes longer than all else.
        # CuPy 12 tells the stream of the current device only.
        if dtype.isnative and (
            self.stream or (cuda.runtime.getDevice() == gpu and cuda.get_current_stream().ptr == 0)
        ):
            return Elements(array, array.data.ptr, _name_of(dtype), array.shape, array.strides, gpu)
        with self.device:
            stream = cuda.get_current_stream()
            if stream.ptr != 0 and stream.is_capturing():
                _refuse_tracing("a CUDA graph")
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        with self.device:
            array = sys.modules["cupy"].empty(shape, dtype)
        return array, self.elements_of(array)

    def keep_to_stream(self) -> int | None:
        with self.device:
            stream = sys.modules["cupy"].cuda.get_current_stream()
            self.is_capturing = stream.ptr != 0 and stream.is_capturing()
        self.stream = stream.ptr or _dlpack.LEGACY_DEFAULT_STREAM
        return self.stream

    def hold_together(self, result: Any, used: tuple[Any, ...]) -> Any:
        """Unlike PyTorch's, its pool knows nothing of graphs."""
        if not self.is_capturing or result.size == 0:
            return result
        cupy = sys.modules["cupy"]
        memory = cupy.cuda.UnownedMemory(result.data.ptr, result.nbytes, used, self.device.id)
        with self.device:
            return cupy.ndarray(result.shape, result.dtype, cupy.cuda.MemoryPointer(memory, 0))


def _check_not_traced(torch: Any) -> None:
    if torch.jit.is_tracing():
        _refuse_tracing("torch.jit.trace")
    # make_fx and torch.export work through modes, and counting those is the quicker test.
    if torch._C._len_torch_dispatch_stack() or torch._C._len_torch_function_stack():
        proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
        if proxies and proxies.get_proxy_mode():
            _refuse_tracing("torch.export or make_fx")


def _check_holds_its_values(torch: Any, array: Any) -> None:
    if array.layout is not torch.strided:
        raise BufferError(f"its layout is {array.layout}")
    if isinstance(array, torch.masked.MaskedTensor):
        raise BufferError("it is a MaskedTensor: pass its get_data(), with mask=get_mask()")
    if type(array).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise BufferError(f"a {type(array).__name__} only stands for its values, as in a trace")


class _PyTorch(Home):
    def __init__(self, array: Any) -> None:
        self.device = array.device

    def elements_of(self, array: Any) -> Elements:
        torch, on_gpu = sys.modules["torch"], array.is_cuda
        _check_not_traced(torch)
        if array.is_neg():  # a negation that is yet to be done
            array = array.resolve_neg()
        gpu = self.device.index if on_gpu else None
        if type(array) is not torch.Tensor or array.layout is not torch.strided:
            _check_holds_its_values(torch, array)
        # Work on the default stream comes first as it is. The public ways to find that out take as
        # long as the rest of a call, so this is the one that PyTorch's own compiled code uses.
        if self.stream or (
            type(array) is torch.Tensor
            and (torch._C._cuda_getCurrentRawStream(gpu) == 0 if on_gpu else array.is_cpu)
        ):
            dtype, shape = array.dtype, tuple(array.shape)
            strides = _dlpack.in_bytes(array.element_size(), array.stride())
            return Elements(array, array.data_ptr(), _torch_name_of(dtype), shape, strides, gpu)
        array = array.detach()  # DLPack has no place for a gradient
        if not on_gpu:
            return _dlpack.elements_of(array, on_gpu=False)
        with torch.cuda.device(self.device.index):
            if torch.cuda.is_current_stream_capturing():
                _refuse_tracing("a CUDA graph")
            return _dlpack.elements_of(array, on_gpu=True)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        torch = sys.modules["torch"]
        try:
            array = torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None
        return array, self.elements_of(array)

    def keep_to_stream(self) -> int | None:
        if self.device.type == "cuda":
            current = sys.modules["torch"]._C._cuda_getCurrentRawStream(self.device.index)
            self.stream = current or _dlpack.LEGACY_DEFAULT_STREAM
        return self.stream


class _Jax(Home):
    def __init__(self, sharding: Any) -> None:
        self.device, *others = sharding.device_set
        self.gpu = None if self.device.platform == "cpu" else self.device.local_hardware_id
        # This is what __dlpack_device__ works out, slowly.
        self.on_gpu = self.gpu is not None and sharding.memory_kind != "pinned_host"
        self.on_one_gpu = self.on_gpu and not others

    def elements_of(self, array: Any) -> Elements:
        interface = None
        if self.on_one_gpu:
            # __dlpack__ is slow too. JAX has this for most types, on CUDA and in C order only.
            array.block_until_ready()
            interface = getattr(array, "__cuda_array_interface__", None)
        if interface is None or interface.get("strides") is not None:
            return _dlpack.elements_of(array, self.on_gpu)
        dtype, shape = array.dtype, array.shape
        strides = _dlpack.packed_strides(shape, dtype.itemsize)
        return Elements(array, interface["data"][0], _name_of(dtype), shape, strides, self.gpu)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, Elements]:
        """JAX's own arrays must never be written to."""
        allocation = Allocation(shape, dtype, self.gpu)
        return allocation, allocation.elements()

    def hand_over(self, filled: Any) -> Any:
        jax = sys.modules["jax"]
        # Before JAX 0.8 it was experimental.
        owner = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
        with owner.enable_x64(True):
            if math.prod(filled.shape) == 0:  # it has no address
                return jax.numpy.zeros(filled.shape, filled.dtype, device=self.device)
            return jax.numpy.from_dlpack(filled, device=self.device)


NUMPY = Home()
_jax_home = functools.lru_cache(_Jax)
_HOMES: dict[str, Callable[[Any], Home]] = {
    "cupy": _CuPy,
    "torch": _PyTorch,
    "jax": lambda array: _jax_home(array.sharding),
    "jax.core": lambda _: _refuse_tracing("JAX"),
}
# A subclass comes before its base.
_CLASSES = (
    ("numpy.ma", "MaskedArray"),
    ("astropy.utils.masked", "Masked"),
    ("numpy", "ndarray"),
    ("dask.array", "Array"),
    ("cupy", "ndarray"),
    ("torch", "Tensor"),
    ("jax.core", "Tracer"),
    ("jax", "Array"),
    ("astropy.nddata", "NDData"),
    ("xarray", "DataArray"),
    ("xarray", "Variable"),
)


@functools.lru_cache
def module_of(kind: type) -> str:
    """Whose array class this is, or "". Imports nothing: a class comes after its bases' modules."""
    for module, name in _CLASSES:
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return module
    return ""


def home_of(array: Any) -> Home:
    module = module_of(array.__class__)
    if module in _HOMES:
        return _HOMES[module](array)
    return _UnknownGpuLibrary() if not module and _dlpack.is_on_gpu(array) else NUMPY
