"""DLPack: reading where an array's elements lie, and handing over the library's own memory."""

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any, NamedTuple

import numpy as np

from . import _abi
from ._context import call

_HOST_DEVICES = (1, 3)  # plain and pinned
_CUDA_DEVICES = (2, 13)  # plain and managed
_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}

# The producer makes this stream wait for its pending work, and the library's own streams follow it.
LEGACY_DEFAULT_STREAM = 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


# Prototypes of our own, since every package shares those of ctypes.pythonapi.
_capsule_name = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Elements(NamedTuple):
    keeper: object  # they stay where they are while this lives
    address: int
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    gpu: int | None


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _CUDA_DEVICES


@functools.lru_cache
def packed_strides(shape: tuple[int, ...], size: int) -> tuple[int, ...]:
    strides = []
    for side in reversed(shape):
        strides.append(size)
        size *= side
    return tuple(reversed(strides))


@functools.lru_cache
def in_bytes(size: int, strides: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(stride * size for stride in strides)


def _tensor_in(capsule: object) -> Any:
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    if name == b"dltensor":
        return _Tensor.from_address(address)
    versioned = _Versioned.from_address(address)
    if name != b"dltensor_versioned" or versioned.major != 1:
        raise BufferError("its DLPack capsule is of an unknown version")
    return versioned.tensor


@functools.cache
def _dtype_of(code: int, bits: int, lanes: int) -> str:
    for kind, known in _CODES.items():
        if code == known and lanes == 1:
            return "bool" if (kind, bits) == ("bool", 8) else f"{kind}{bits}"
    return f"DLPack's {code, bits, lanes}"


def elements_in(capsule: object, on_gpu: bool) -> Elements:
    """Only borrows the capsule: left unconsumed, it frees its tensor when it goes."""
    tensor = _tensor_in(capsule)
    if tensor.device_type not in (_CUDA_DEVICES if on_gpu else _HOST_DEVICES):
        raise BufferError("it lies neither in host memory nor on a CUDA GPU")
    axes, size, steps = tensor.ndim, tensor.bits // 8, tensor.strides
    shape = tuple(tensor.shape[:axes])
    # CuPy divides negative strides as unsigned. They come right when a view wraps them round.
    strides = in_bytes(size, tuple(steps[:axes])) if steps else packed_strides(shape, size)
    address = tensor.data + tensor.byte_offset
    dtype = _dtype_of(tensor.code, tensor.bits, tensor.lanes)
    return Elements(capsule, address, dtype, shape, strides, tensor.device_id if on_gpu else None)


def _capsule_of(array: Any, stream: int | None) -> Any:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack had versions
        return array.__dlpack__(stream=stream)


def elements_of(array: Any, on_gpu: bool, names_stream: bool = True) -> Elements:
    stream = LEGACY_DEFAULT_STREAM if on_gpu and names_stream else None
    return elements_in(_capsule_of(array, stream), on_gpu)


class Allocation:
    """Memory that the C library allocates, for another library to take over once it is filled."""

    _release = _abi.library.vxp_array_release

    def __init__(self, shape: tuple[int, ...], dtype: str, gpu: int | None) -> None:
        self.array, self.shape, self.dtype, self.gpu = _abi.Array(), shape, dtype, gpu
        sides = shape[: _abi.MAX_AXES]  # the library refuses more
        like = _abi.Array(type=_abi.TYPES[dtype], device=gpu or 0, axes=len(shape), shape=sides)
        memory = _abi.MEMORY_HOST if gpu is None else _abi.MEMORY_DEVICE
        call("auto", _abi.library.vxp_array_allocate, like, memory, self.array)

    def __del__(self) -> None:
        self._release(self.array)

    def elements(self) -> Elements:
        strides = tuple(self.array.strides[: len(self.shape)])
        return Elements(self, self.array.data or 0, self.dtype, self.shape, strides, self.gpu)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """Only for __dlpack__, since NumPy cannot read a GPU's memory."""
        typestr = f"=u{self.array.strides[len(self.shape) - 1]}"
        return {"shape": self.shape, "typestr": typestr, "data": (self.array.data, False)}

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_HOST_DEVICES[0], 0) if self.gpu is None else (_CUDA_DEVICES[0], self.gpu)

    def __dlpack__(self, **_: Any) -> Any:
        """Every call of the library has finished, so the consumer's stream has nothing to wait for.

        The capsule is NumPy's, corrected. Its deleter is safe on any thread and while Python exits,
        which one from ctypes is not.
        """
        capsule = np.asarray(self).__dlpack__()
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        tensor.code = _CODES[self.dtype.rstrip("0123456789")]
        return capsule
