"""Arrays of any library, as the C library's views."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _abi
from ._context import call
from ._dlpack import Elements
from ._homes import NUMPY, Home, home_of
from ._wrappers import zero_filled


class View(_abi.Array):
    """A vxp_array that keeps its elements alive."""

    __slots__ = ("elements", "home")
    elements: Elements
    home: Home


@functools.lru_cache
def _layout(dtype: str, shape: tuple[int, ...], strides: tuple[int, ...], gpu: int | None) -> bytes:
    """A view of no address. Copying one is several times as quick as filling one in."""
    memory = _abi.MEMORY_HOST if gpu is None else _abi.MEMORY_DEVICE
    most = _abi.MAX_AXES  # the library refuses more
    return bytes(
        View(None, _abi.TYPES[dtype], memory, gpu or 0, len(shape), shape[:most], strides[:most])
    )


def view_of_elements(elements: Elements, name: str, home: Home = NUMPY) -> View:
    _, address, dtype, shape, strides, gpu = elements
    if dtype not in _abi.TYPES:
        raise TypeError(f"{name} has type {dtype}, but must have one of {', '.join(_abi.TYPES)}")
    view = View.from_buffer_copy(_layout(dtype, shape, strides, gpu))
    view.data, view.elements, view.home = address, elements, home
    return view


def view_of(array: Any, name: str, home: Home | None = None) -> View:
    home = home or home_of(array)
    try:
        return view_of_elements(home.elements_of(array), name, home)
    except BufferError as error:
        raise TypeError(f"{name} cannot be read: {error}") from None
    except TypeError:
        if isinstance(array, (str, os.PathLike)):
            raise TypeError(
                f"{name} is {array!r}, but must be an array: give it to voxpeak.open"
            ) from None
        raise


def flags_of(array: Any, name: str) -> View:
    """A mask or a footprint of any type, as bytes that are 0 where it is."""
    array = zero_filled(array)
    view = view_of(array, name)
    if view.elements.dtype in ("bool", "uint8", "int8"):
        return view
    if view.home is not NUMPY:
        return view_of(array != 0, name)
    array = view.elements.keeper
    once = array[tuple(slice(None if stride else 1) for stride in array.strides)]
    return view_of(np.broadcast_to(once != 0, array.shape), name)


def result_of(
    home: Home,
    shape: tuple[int, ...],
    dtype: str,
    backend: str | None,
    function: Callable[..., int],
    *arguments: Any,
) -> Any:
    """A new array of that home, which `function` gets as its last argument, and fills."""
    result, elements = home.empty(shape, dtype)
    call(backend, function, *arguments, view_of_elements(elements, "the result"))
    return home.hand_over(result)


def copy_to(home: Home, view: View) -> Any:
    shape, dtype = view.elements.shape, view.elements.dtype
    return result_of(home, shape, dtype, "auto", _abi.library.vxp_array_copy, view)


def from_numpy(home: Home, array: Any) -> Any:
    return array if home is NUMPY else copy_to(home, view_of(array, "the array"))


def as_type(view: View, dtype: str) -> View:
    """The same bits, as elements of another type of their size."""
    return view_of_elements(view.elements._replace(dtype=dtype), "the array", view.home)


def widened(halves: Any) -> Any:
    """The float32 values of bfloat16's bits."""
    return (halves.astype(np.uint32) << 16).view(np.float32)


def as_numpy(view: View) -> Any:
    """Copies only what is not NumPy's already. NumPy lacks bfloat16, so that becomes float32."""
    if view.elements.dtype == "bfloat16":
        return widened(copy_to(NUMPY, as_type(view, "uint16")))
    return view.elements.keeper if view.home is NUMPY else copy_to(NUMPY, view)


def on_host(array: Any, name: str = "a column") -> Any:
    """An array of any library, as NumPy's."""
    return as_numpy(view_of(array, name))
