"""Runs a JSON file of worked examples through the shared library, and reports in TAP.

Usage: cases.py LIBRARY FILE

The file is a list of objects with a name, an input (nested lists, with "nan" and "inf" as
strings), options, and the expected coords, positions, values and threshold.
"""

from __future__ import annotations

import ctypes as c
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from binding import Array, Context, LibraryError, report_backends

U8, F64 = 1, 12
UNSET = -1.2345678987654321e308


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


def find(context: Context, image: Array, options: Options) -> dict[str, list[float]]:
    """The result, flattened, under the names that the file uses."""
    library, peaks, first = context.library, c.c_void_p(), c.c_int64(0)
    library.vxp_peaks_count.restype = c.c_int64
    library.vxp_peaks_threshold.restype = c.c_double
    context.check(
        library.vxp_find_peaks(context.handle, c.byref(image), c.byref(options), c.byref(peaks))
    )
    records = (Peak * library.vxp_peaks_count(peaks))()
    threshold = library.vxp_peaks_threshold(peaks, first)
    status = library.vxp_peaks_read(context.handle, peaks, first, c.c_int64(len(records)), records)
    library.vxp_peaks_destroy(peaks)
    context.check(status)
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
        found = find(context, array_of(example["input"], F64), options_of(example["options"]))
    except UnsupportedError as missing:
        return f"ok - {title} # SKIP the API has no {missing}"
    except LibraryError as error:
        return f"not ok - {title}: {error}"
    for name, numbers in found.items():
        if not agree(name, numbers, flatten(example[name])):
            return f"not ok - {title}: {name} is {numbers}, not {example[name]}"
    return f"ok - {title}"


def main(library_path: str, examples_path: str) -> int:
    examples = json.loads(Path(examples_path).read_text(encoding="utf-8"))

    def run_all(context: Context, backend: str) -> list[str]:
        return [run_example(context, each, f"{backend}: {each['name']}") for each in examples]

    return report_backends(library_path, run_all)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
