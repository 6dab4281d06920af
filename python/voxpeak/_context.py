"""Contexts, which calls borrow from their thread's pool. Each serves one call at a time."""

import collections
import contextlib
import ctypes
import threading
import weakref
from collections.abc import Callable, Generator, Iterator
from typing import Any

from ._abi import ERROR_DEVICE, ERROR_MEMORY, CancelFunction, library

_ERRORS: dict[int, type[Exception]] = {ERROR_MEMORY: MemoryError, ERROR_DEVICE: RuntimeError}


def error_of(status: int, handle: ctypes.c_void_p | None) -> Exception:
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
            raise error_of(status, None)
        library.vxp_context_set_threads(self.handle, threads)
        if gets_signals:
            watcher = _watch(self.raised)
            next(watcher)
            self.cancel = CancelFunction(watcher.send)
            library.vxp_context_set_cancel(self.handle, self.cancel, None)
        elif cancel := getattr(_own, "cancel", None):
            self.cancel = cancel
            library.vxp_context_set_cancel(self.handle, self.cancel, None)

    def __del__(self) -> None:
        self._destroy(self.handle)


class Pool(collections.defaultdict[tuple[str | None, int, bool], list[Context]]):
    """Idle contexts, by the arguments that made them."""


# A thread alone holds its pool, so the contexts and their scratch memory go when it ends. Each step
# on a pool or on this table is atomic, so there is no lock for a fork to leave held.
_own = threading.local()
_pools: dict[int, weakref.ref[Pool]] = {}


def _pool() -> Pool:
    pool: Pool | None = getattr(_own, "pool", None)
    if pool is None:
        pool = _own.pool = Pool(list)
        key, forget = id(pool), _pools.pop
        _pools[key] = weakref.ref(pool, lambda _: forget(key))
    return pool


def call(
    backend: str | None, function: Callable[..., int], *arguments: Any, threads: int = 0
) -> None:
    """Calls a function that takes a context first, without the GIL, and raises its failure."""
    kind = (backend, threads, threading.get_ident() == threading.main_thread().ident)
    pool = _pool()
    try:
        context = pool[kind].pop()
    except IndexError:
        context = None
    context = context or Context(*kind)  # here, its failure is not chained to the IndexError
    status = function(context.handle, *arguments)
    if context.raised:
        raise context.raised.pop()  # its watcher has ended, so the context is not kept
    try:
        if status:
            raise error_of(status, context.handle)
    finally:
        pool[kind].append(context)


@contextlib.contextmanager
def cancelled_when(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Has this thread's calls fail soon after that turns true. The main thread has Ctrl-C."""
    _pool().clear()  # a context gets its function when it is made
    _own.cancel = CancelFunction(lambda _: is_cancelled())
    try:
        yield
    finally:
        del _own.cancel
        _pool().clear()


def release_contexts() -> None:
    for reference in _pools.copy().values():
        if pool := reference():
            pool.clear()
