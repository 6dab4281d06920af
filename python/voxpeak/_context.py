"""Contexts, which calls borrow from a pool. Each serves one call at a time."""

import collections
import ctypes
import threading
from collections.abc import Callable, Generator
from typing import Any

from ._abi import ERROR_DEVICE, ERROR_MEMORY, CancelFunction, library

_ERRORS: dict[int, type[Exception]] = {ERROR_MEMORY: MemoryError, ERROR_DEVICE: RuntimeError}


def _error(status: int, handle: ctypes.c_void_p | None) -> Exception:
    message = library.vxp_context_error(handle).decode(errors="replace")
    return _ERRORS.get(status, ValueError)(message)


def _watch(raised: list[BaseException]) -> Generator[bool, Any, None]:
    """Each step lets signal handlers run, and tells whether one has raised an exception.

    A plain function would meet that on entry, ahead of any `try`, and ctypes would drop it.
    """
    try:
        yield False
        while True:
            yield False
    except GeneratorExit:
        raise
    except BaseException as error:
        raised.append(error)
        yield True


class Context:
    # The module's names may be gone by the time that the last objects are.
    _destroy = library.vxp_context_destroy

    def __init__(self, backend: str | None, threads: int, gets_signals: bool) -> None:
        self.handle = ctypes.c_void_p()
        self.raised: list[BaseException] = []
        if not isinstance(backend, str | None):
            raise TypeError(f"backend is {backend!r}, but must be a name such as 'cpu' or 'cuda'")
        name = None if backend is None else backend.encode()
        if status := library.vxp_context_create(name, self.handle):
            raise _error(status, None)
        library.vxp_context_set_threads(self.handle, threads)
        if gets_signals:
            watcher = _watch(self.raised)
            next(watcher)
            self.cancel = CancelFunction(watcher.send)
            library.vxp_context_set_cancel(self.handle, self.cancel, None)

    def __del__(self) -> None:
        self._destroy(self.handle)


# Appending and popping are atomic, so there is no lock for a fork to leave held.
_idle: dict[tuple[str | None, int, bool], list[Context]] = collections.defaultdict(list)


def call(
    backend: str | None, function: Callable[..., int], *arguments: Any, threads: int = 0
) -> None:
    """Calls a function that takes a context first, without the GIL, and raises its failure."""
    kind = (backend, threads, threading.get_ident() == threading.main_thread().ident)
    try:
        context = _idle[kind].pop()
    except IndexError:
        context = None
    context = context or Context(*kind)  # here, its failure is not chained to the IndexError
    status = function(context.handle, *arguments)
    if context.raised:
        raise context.raised.pop()  # its watcher has ended, so the context is not kept
    try:
        if status:
            raise _error(status, context.handle)
    finally:
        _idle[kind].append(context)


def release_contexts() -> None:
    _idle.clear()
