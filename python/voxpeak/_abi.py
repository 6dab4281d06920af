"""The C library, and the parts of its headers that this package uses."""

import ctypes
import itertools
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Literal, get_args

UNSET = -1.2345678987654321e308
INT64_MAX = 2**63 - 1
MAX_AXES = 8
MAX_SIGMA = 4096
SWEEP_LEVELS = 80
MEMORY_HOST, MEMORY_DEVICE = 0, 2
MAP_THRESHOLD, MAP_LABELS, MAP_SAMPLES = range(3)
ERROR_ARGUMENT, ERROR_MEMORY, ERROR_DEVICE, ERROR_READ = 1, 2, 4, 6

# Each is in the order of its enum.
Filter = Literal["gaussian", "dog", "log"]
Ties = Literal["last", "all", "none", "center", "merge"]
Refine = Literal["parabola", "centroid", "gaussian"]
Background = Literal["plane", "flat"]
Order = Literal["value", "index"]
Noise = Literal["auto", "local", "pixel", "global"]
BLANK_VALUE = 2
FILTERS = (None, *get_args(Filter))
COLUMNS = ("item", "index", "voxel", "position", "value")
EDGES = ("constant", "clamp", "mirror")
INTERPOLATIONS = ("nearest", "linear")

Sides = c_int64 * MAX_AXES
Reserved = c_uint64 * 4


class Int3(ctypes.Structure):
    _fields_ = (("z", c_int64), ("y", c_int64), ("x", c_int64))


class Double3(ctypes.Structure):
    _fields_ = (("z", c_double), ("y", c_double), ("x", c_double))


class Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        ("memory", c_int),
        ("device", c_int32),
        ("axes", c_int32),
        ("shape", Sides),
        ("strides", Sides),
        ("owner", c_void_p),
        ("reserved", Reserved),
    )


ArrayPointer = POINTER(Array)


class NamedArray(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("array", ArrayPointer))


class Flag(c_int32):
    """0 or 1."""


class Enum(c_int):
    names: tuple[str | None, ...]


def _enum(*names: str | None) -> type[Enum]:
    return type("Enum", (Enum,), {"names": names})


# The fields of vxp_find_options after `size`, with their values in VXP_FIND_OPTIONS_INIT. An option
# of find_peaks fills the field of its name, and is converted as the field's type says.
FIND_FIELDS: tuple[tuple[str, Any, Any], ...] = (
    ("batch", Flag, 0),
    ("filter", _enum(*FILTERS), 0),
    ("sigma", Double3, (UNSET,) * 3),
    ("spacing", Double3, (1, 1, 1)),
    ("mask", ArrayPointer, None),
    ("minima", Flag, 0),
    ("ties", _enum(*get_args(Ties)), 4),
    ("threshold", c_double, UNSET),
    ("relative", c_double, UNSET),
    ("snr", c_double, UNSET),
    ("radius", Int3, (1, 1, 1)),
    ("footprint", ArrayPointer, None),
    ("border", Int3, (0, 0, 0)),
    ("min_distance", c_double, 0),
    ("norm", c_double, 2),
    ("top", c_int64, INT64_MAX),
    ("refine", _enum(None, *get_args(Refine)), 0),
    ("order", _enum(*get_args(Order)), 0),
    ("threshold_remainder", c_double, 0),
    ("width", Double3, (UNSET,) * 3),
    ("fixed_width", Flag, 0),
    ("background", _enum(*get_args(Background)), 0),
    ("gain", c_double, UNSET),
    ("offset", c_double, 0),
    ("read_noise", c_double, 0),
    ("threshold_map", ArrayPointer, None),
    ("labels", ArrayPointer, None),
    ("top_per_label", c_int64, INT64_MAX),
    ("samples", POINTER(NamedArray), None),
    ("sample_count", c_int64, 0),
    ("noise", _enum(*get_args(Noise)), 0),
    ("blank", _enum("auto", None), 0),
    ("blank_value", c_double, 0),
    ("prominence", c_double, UNSET),
    ("max_sigma", c_double, UNSET),
    ("scales_per_octave", c_int64, 4),
    ("overlap", c_double, 0.5),
)


class FindOptions(ctypes.Structure):
    _fields_ = (("size", c_uint64), *(field[:2] for field in FIND_FIELDS))


FIND_OPTIONS_INIT = FindOptions(ctypes.sizeof(FindOptions), *(field[2] for field in FIND_FIELDS))


class FilterOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("filter", c_int),
        ("batch", c_int32),
        ("sigma", Double3),
        ("spacing", Double3),
    )


class TopOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("k", c_int64),
        ("axes", c_int64),
        ("across", c_int64),
        ("radius", Int3),
        ("refine", c_int),
        ("threshold", c_double),
        ("threshold_remainder", c_double),
    )


class BlockPlan(ctypes.Structure):
    _fields_ = (("halo", Sides), ("rounds", c_int32), ("reserved", Reserved))


class Block(ctypes.Structure):
    _fields_ = (
        ("voxels", Array),
        ("mask", ArrayPointer),
        ("origin", Sides),
        ("core_origin", Sides),
        ("core_shape", Sides),
        ("maps", ArrayPointer),
        ("reserved", c_uint64 * 3),
    )


class Bytes(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", ctypes.c_size_t))


CancelFunction = ctypes.CFUNCTYPE(c_int, c_void_p)
ProgressFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_double)
ReadFunction = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(c_int64), ArrayPointer)
ReadMapFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_int, POINTER(c_int64), ArrayPointer)


class Reader(ctypes.Structure):
    _fields_ = (
        ("size", c_uint64),
        ("user", c_void_p),
        ("read", ReadFunction),
        ("read_mask", ReadFunction),
        ("progress", ProgressFunction),
        ("grain", Sides),
        ("parallel", c_int64),
        ("read_map", ReadMapFunction),
    )


_bytes = POINTER(Bytes)
_handle, _status, _array = c_void_p, c_int, ArrayPointer
_search = (_handle, _array, POINTER(FindOptions))
_top = (_handle, _array, POINTER(TopOptions))
_sampling = (_handle, _array, c_int, c_double, _array, c_int, _array)

# The result of each function, and then its arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "vxp_version": (c_char_p,),
    "vxp_type_name": (c_char_p, c_int),
    "vxp_context_create": (_status, c_char_p, POINTER(_handle)),
    "vxp_context_destroy": (None, _handle),
    "vxp_context_error": (c_char_p, _handle),
    "vxp_context_set_cancel": (_status, _handle, CancelFunction, c_void_p),
    "vxp_context_set_threads": (_status, _handle, c_int),
    "vxp_context_set_stream": (_status, _handle, c_int, c_void_p),
    "vxp_context_threads": (c_int, _handle),
    "vxp_context_set_memory_limit": (_status, _handle, c_int64),
    "vxp_context_memory_limit": (c_int64, _handle),
    "vxp_array_allocate": (_status, _handle, _array, c_int, _array),
    "vxp_array_release": (None, _array),
    "vxp_array_copy": (_status, _handle, _array, _array),
    "vxp_array_sample": (_status, *_sampling),
    "vxp_array_extract": (_status, *_sampling),
    "vxp_apply_filter": (_status, _handle, _array, POINTER(FilterOptions), _array),
    "vxp_local_max3": (_status, _handle, _array, Int3, c_double, _array),
    "vxp_top_peaks": (_status, *_top, _array, _array, _array),
    "vxp_top_peaks_workspace": (_status, *_top, POINTER(c_int64)),
    "vxp_find_peaks": (_status, *_search, POINTER(_handle)),
    "vxp_find_peaks_into": (_status, *_search, _handle),
    "vxp_find_peaks_streamed": (_status, *_search, POINTER(Reader), POINTER(_handle)),
    "vxp_fit": (_status, _handle, _array, _array, POINTER(FindOptions), POINTER(_handle)),
    "vxp_peaks_are_selectable": (c_int, _handle),
    "vxp_select_peaks": (_status, _handle, _handle, POINTER(FindOptions), POINTER(_handle)),
    "vxp_sweep_levels": (_status, _handle, c_int64, c_double, POINTER(c_double)),
    "vxp_blocks_plan": (_status, *_search, POINTER(BlockPlan)),
    "vxp_blocks_measure": (_status, *_search, _bytes, POINTER(Block), _bytes),
    "vxp_blocks_is_settled": (_status, *_search, _bytes, POINTER(c_int32)),
    "vxp_blocks_collect": (_status, *_search, _bytes, POINTER(Block), _bytes),
    "vxp_blocks_merge": (_status, *_search, _bytes, c_int64, _bytes),
    "vxp_blocks_select": (_status, *_search, _bytes, POINTER(_handle)),
    "vxp_bytes_release": (None, _bytes),
    "vxp_peaks_destroy": (None, _handle),
    "vxp_peaks_count": (c_int64, _handle),
    "vxp_peaks_candidates": (c_int64, _handle),
    "vxp_peaks_items": (c_int64, _handle),
    "vxp_peaks_threshold": (c_double, _handle, c_int64),
    "vxp_peaks_median": (c_double, _handle, c_int64),
    "vxp_peaks_noise": (c_double, _handle, c_int64),
    "vxp_peaks_labels": (c_int64, _handle),
    "vxp_peaks_count_by_label": (_status, _handle, _handle, c_void_p),
    "vxp_peaks_lowest_noise": (c_double, _handle, c_int64),
    "vxp_peaks_highest_noise": (c_double, _handle, c_int64),
    "vxp_peaks_blank": (c_double, _handle, c_int64),
    "vxp_peaks_backend": (c_char_p, _handle),
    "vxp_peaks_export_column": (_status, _handle, _handle, c_int64, c_int, _array),
    "vxp_peaks_columns": (c_int, _handle),
    "vxp_peaks_column_name": (c_char_p, _handle, c_int),
    "vxp_peaks_column_type": (c_int, _handle, c_int),
    "vxp_peaks_export_named": (_status, _handle, _handle, c_int64, c_char_p, _array),
}


def load(library: str, prototypes: dict[str, tuple[Any, ...]]) -> ctypes.CDLL:
    # On Windows, Libtool puts the interface's version in the name.
    file = library + {"win32": "-1.dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    own = Path(__file__).with_name("lib")
    # In conda, the libraries are a package of their own.
    usual = own if own.is_dir() else Path(sys.base_prefix, "bin" if os.name == "nt" else "lib")
    folder = os.environ.get("VOXPEAK_LIBRARY_DIR") or usual
    try:
        # The library looks for its CUDA module beside itself only if its path is absolute.
        loaded = ctypes.CDLL(str(Path(folder, file).absolute()))
    except OSError as error:
        raise ImportError(
            f"voxpeak's C library does not load: {error}. Install the package with pip, or set "
            f"VOXPEAK_LIBRARY_DIR to a folder that holds {file}."
        ) from None
    for name, (result, *arguments) in prototypes.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


library = load("libvoxpeak", _PROTOTYPES)

_type_names = itertools.takewhile(bool, map(library.vxp_type_name, itertools.count(1)))
TYPES = {name.decode(): number for number, name in enumerate(_type_names, 1)}
TYPES["bool"] = TYPES["uint8"]
