"""Contexts, which calls borrow from a pool. Each serves one call at a time."""

import collections
import ctypes
from collections.abc import Callable
from typing import Any

from ._abi import ERROR_DEVICE, ERROR_MEMORY, library

_ERRORS: dict[int, type[Exception]] = {ERROR_MEMORY: MemoryError, ERROR_DEVICE: RuntimeError}


def _error(status: int, handle: ctypes.c_void_p | None) -> Exception:
    message = library.vxp_context_error(handle).decode(errors="replace")
    return _ERRORS.get(status, ValueError)(message)


class Context:
    # The module's names may be gone by the time that the last objects are.
    _destroy = library.vxp_context_destroy

    def __init__(self, backend: str) -> None:
        self.handle = ctypes.c_void_p()
        if not isinstance(backend, str):
            raise TypeError(f"backend is {backend!r}, but must be a name such as 'cpu' or 'cuda'")
        if status := library.vxp_context_create(backend.encode(), self.handle):
            raise _error(status, None)

    def __del__(self) -> None:
        self._destroy(self.handle)


# Appending and popping are atomic, so there is no lock for a fork to leave held.
_idle: dict[str, list[Context]] = collections.defaultdict(list)

# The peak list that was last let go of, for the next search to fill without allocating.
spare_lists: collections.deque[Any] = collections.deque(maxlen=1)


def call(backend: str, function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function that takes a context first, without the GIL, and raises its failure."""
    idle = _idle[backend]
    try:
        context = idle.pop()
    except IndexError:
        context = Context(backend)
    try:
        if status := function(context.handle, *arguments):
            raise _error(status, context.handle)
    finally:
        idle.append(context)


def release_memory() -> None:
    """Gives back the host and GPU memory that is kept between calls to make the next one fast."""
    _idle.clear()
    spare_lists.clear()
