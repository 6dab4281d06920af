"""What the test scripts share to drive the shared library, and to report in TAP."""

from __future__ import annotations

import ctypes as c
import os
from collections.abc import Callable


class Array(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("type", c.c_int),
        ("memory", c.c_int),
        ("device", c.c_int32),
        ("axes", c.c_int32),
        ("shape", c.c_int64 * 8),
        ("strides", c.c_int64 * 8),
        ("owner", c.c_void_p),
        ("reserved", c.c_uint64 * 4),
    )


class LibraryError(Exception):
    """A call failed."""


class Context:
    def __init__(self, library: c.CDLL, backend: str) -> None:
        self.library = library
        self.handle = c.c_void_p()
        library.vxp_context_error.restype = c.c_char_p
        self.check(library.vxp_context_create(backend.encode(), c.byref(self.handle)))

    def check(self, status: int) -> None:
        if status != 0:
            raise LibraryError(self.library.vxp_context_error(self.handle).decode())


# Takes a context and its back end's name, and gives a line of TAP for each test.
Tests = Callable[[Context, str], list[str]]


def run_backend(library: c.CDLL, backend: str, tests: Tests) -> list[str]:
    try:
        context = Context(library, backend)
    except LibraryError as error:
        if backend == "cuda" and os.environ.get("VOXPEAK_REQUIRE_CUDA", "") in ("", "0"):
            return [f"ok - {backend} # SKIP {error}"]
        return [f"not ok - {backend}: {error}"]
    lines = tests(context, backend)
    library.vxp_context_destroy(context.handle)
    return lines


def report_backends(library_path: str, tests: Tests) -> int:
    """Runs the tests on each back end, and returns the exit status."""
    library = c.CDLL(library_path)
    lines = run_backend(library, "cpu", tests) + run_backend(library, "cuda", tests)
    print(f"1..{len(lines)}", *lines, sep="\n")
    return int(any(line.startswith("not ok") for line in lines))
