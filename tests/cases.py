"""Runs a JSON file of worked examples through the shared library, and reports in TAP.

Usage: cases.py LIBRARY FILE

The file is a list of objects with a name, an input (nested lists, with "nan" and "inf" as
strings), options, and the expected coords, positions, values and threshold.
"""

from __future__ import annotations

import ctypes as c
import json
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

U8, F64 = 1, 12
UNSET = -1.2345678987654321e308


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


class Options(c.Structure):
    _fields_ = (
        ("size", c.c_uint64),
        ("batch", c.c_int32),
        ("filter", c.c_int),
        ("sigma", c.c_double * 3),
        ("spacing", c.c_double * 3),
        ("mask", c.POINTER(Array)),
        ("minima", c.c_int32),
        ("ties", c.c_int),
        ("threshold", c.c_double),
        ("relative", c.c_double),
        ("snr", c.c_double),
        ("radius", c.c_int64 * 3),
        ("footprint", c.POINTER(Array)),
        ("border", c.c_int64 * 3),
        ("min_distance", c.c_double),
        ("norm", c.c_double),
        ("top", c.c_int64),
        ("refine", c.c_int),
        ("order", c.c_int),
    )


class Peak(c.Structure):
    _fields_ = (
        ("item", c.c_int64),
        ("index", c.c_int64),
        ("voxel", c.c_int64 * 3),
        ("position", c.c_double * 3),
        ("value", c.c_double),
    )


class UnsupportedError(Exception):
    """The example needs an option that the API lacks."""


class LibraryError(Exception):
    """A call failed."""


def flatten(nested: Any) -> list[float]:
    if not isinstance(nested, list):
        return [float(nested)]
    return [value for part in nested for value in flatten(part)]


def array_of(nested: Any, element_type: int) -> Array:
    values = flatten(nested)
    element: Any = c.c_double if element_type == F64 else c.c_uint8
    data = (element * len(values))(*(v if element_type == F64 else int(v) for v in values))
    array = Array(data=c.cast(data, c.c_void_p), type=element_type)
    array.elements = data  # keeps them alive
    stride = c.sizeof(data)
    while isinstance(nested, list):
        stride //= len(nested)
        array.shape[array.axes], array.strides[array.axes] = len(nested), stride
        array.axes += 1
        nested = nested[0]
    return array


def per_axis(value: Any) -> tuple[Any, ...]:
    values = value if isinstance(value, list) else [value]
    return (values[0],) * (3 - len(values)) + tuple(values)


def one_of(*names: str) -> Callable[[str], int]:
    def number_of(name: str) -> int:
        if name not in names:
            raise UnsupportedError(name)
        return names.index(name)

    return number_of


# How each option of the file becomes the field of Options that has its name.
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "radius": per_axis,
    "threshold": float,
    "ties": one_of("last", "all", "none", "center"),
    "refine": one_of("none", "parabola", "centroid"),
    "relative": float,
    "snr": float,
    "border": per_axis,
    "spacing": per_axis,
    "min_distance": float,
    "norm": float,
    "top": int,
    "footprint": lambda footprint: c.pointer(array_of(footprint, U8)),
    "order": one_of("value", "index"),
    "minima": int,
    "mask": lambda mask: c.pointer(array_of(mask, U8)),
}


def options_of(given: dict[str, Any]) -> Options:
    options = Options(
        size=c.sizeof(Options),
        sigma=(UNSET,) * 3,
        spacing=(1, 1, 1),
        threshold=UNSET,
        relative=UNSET,
        snr=UNSET,
        radius=(1, 1, 1),
        norm=2,
        top=2**63 - 1,
    )
    for name, value in given.items():
        if name not in CONVERSIONS:
            raise UnsupportedError(name)
        setattr(options, name, CONVERSIONS[name](value))
    return options


class Context:
    def __init__(self, library: c.CDLL, backend: str) -> None:
        self.library = library
        self.handle = c.c_void_p()
        library.vxp_context_error.restype = c.c_char_p
        library.vxp_peaks_count.restype = c.c_int64
        library.vxp_peaks_threshold.restype = c.c_double
        self.check(library.vxp_context_create(backend.encode(), c.byref(self.handle)))

    def check(self, status: int) -> None:
        if status != 0:
            raise LibraryError(self.library.vxp_context_error(self.handle).decode())

    def find(self, image: Array, options: Options) -> dict[str, list[float]]:
        """The result, flattened, under the names that the file uses."""
        library, peaks, first = self.library, c.c_void_p(), c.c_int64(0)
        self.check(
            library.vxp_find_peaks(self.handle, c.byref(image), c.byref(options), c.byref(peaks))
        )
        records = (Peak * library.vxp_peaks_count(peaks))()
        threshold = library.vxp_peaks_threshold(peaks, first)
        status = library.vxp_peaks_read(self.handle, peaks, first, c.c_int64(len(records)), records)
        library.vxp_peaks_destroy(peaks)
        self.check(status)
        return {
            "coords": [float(at) for peak in records for at in peak.voxel[3 - image.axes :]],
            "positions": [at for peak in records for at in peak.position[3 - image.axes :]],
            "values": [peak.value for peak in records],
            "threshold": [threshold],
        }


def agree(name: str, found: list[float], expected: list[float]) -> bool:
    """Coordinates and values agree in every bit, and computed numbers to their rounding."""
    if name in ("coords", "values") or len(found) != len(expected):
        return repr(found) == repr(expected)
    return all(math.isclose(a, b, rel_tol=1e-12) for a, b in zip(found, expected, strict=True))


def run_example(context: Context, example: dict[str, Any], title: str) -> str:
    try:
        found = context.find(array_of(example["input"], F64), options_of(example["options"]))
    except UnsupportedError as missing:
        return f"ok - {title} # SKIP the API has no {missing}"
    except LibraryError as error:
        return f"not ok - {title}: {error}"
    for name, numbers in found.items():
        if not agree(name, numbers, flatten(example[name])):
            return f"not ok - {title}: {name} is {numbers}, not {example[name]}"
    return f"ok - {title}"


def run_backend(library: c.CDLL, backend: str, examples: list[dict[str, Any]]) -> list[str]:
    try:
        context = Context(library, backend)
    except LibraryError as error:
        if backend == "cuda" and os.environ.get("VOXPEAK_REQUIRE_CUDA", "") in ("", "0"):
            return [f"ok - {backend} # SKIP {error}"]
        return [f"not ok - {backend}: {error}"]
    lines = [run_example(context, each, f"{backend}: {each['name']}") for each in examples]
    library.vxp_context_destroy(context.handle)
    return lines


def main(library_path: str, examples_path: str) -> int:
    library = c.CDLL(library_path)
    examples = json.loads(Path(examples_path).read_text(encoding="utf-8"))
    lines = run_backend(library, "cpu", examples) + run_backend(library, "cuda", examples)
    print(f"1..{len(lines)}", *lines, sep="\n")
    return int(any(line.startswith("not ok") for line in lines))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
