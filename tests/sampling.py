"""Checks samples and patches against SciPy's map_coordinates, and reports in TAP.

Usage: sampling.py LIBRARY
"""

from __future__ import annotations

import ctypes as c
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from binding import Array, Context, report_backends
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

TYPES = {"uint8": 1, "int16": 4, "uint32": 5, "float16": 9, "float32": 11, "float64": 12}
MODES = ("grid-constant", "nearest", "reflect")  # in the order of vxp_edge
OUTSIDE = 9.0


def view(elements: NDArray[Any]) -> Any:
    array = Array(data=elements.ctypes.data, type=TYPES[elements.dtype.name], axes=elements.ndim)
    array.shape[: elements.ndim] = elements.shape
    array.strides[: elements.ndim] = elements.strides
    return c.byref(array)


def read(
    context: Context,
    source: NDArray[Any],
    edge: int,
    positions: NDArray[Any],
    order: int,
    sides: tuple[int, ...],
) -> Iterator[NDArray[Any]]:
    """Samples if `sides` is empty, or else patches: from the array, and then from its texture."""
    library, handle = context.library, context.handle
    job = "extract" if sides else "sample"
    described = (view(source), edge, c.c_double(OUTSIDE))
    output = np.zeros((len(positions), *sides), np.float32)
    wanted = (view(positions), order, view(output))
    context.check(getattr(library, f"vxp_array_{job}")(handle, *described, *wanted))
    yield output.copy()
    if source.ndim > 1 and source.itemsize < 8:
        texture = c.c_void_p()
        output.fill(0)
        context.check(library.vxp_texture_create(handle, *described, c.byref(texture)))
        status = getattr(library, f"vxp_texture_{job}")(handle, texture, *wanted)
        library.vxp_texture_destroy(texture)
        context.check(status)
        yield output


def by_scipy(
    source: NDArray[Any], edge: int, positions: NDArray[Any], order: int, sides: tuple[int, ...]
) -> Any:
    coordinates = positions.T.reshape(source.ndim, -1, *(1 for _ in sides))
    if sides:
        offsets = [grid - sides[axis] // 2 for axis, grid in enumerate(np.indices(sides))]
        coordinates = coordinates + np.stack(offsets)[:, np.newaxis]
    wide = source.astype(np.float64)
    return map_coordinates(wide, coordinates, order=order, mode=MODES[edge], cval=OUTSIDE)


def worst_error(context: Context, edge: int, order: int, patches: bool) -> float:
    """The largest difference from SciPy, or infinity if a texture and its array differ at all."""
    random = np.random.default_rng([edge, order, patches])
    errors = []
    for dtype, shape in itertools.product(TYPES, [(11,), (9, 14), (6, 5, 7)]):
        source = random.uniform(0, 200, shape[::-1]).astype(dtype).T
        positions = random.uniform(-4, np.add(shape, 3), (200, len(shape)))
        positions[:20] = positions[:20].round()
        sides = (3, 4, 5)[: len(shape)] if patches else ()
        first, *others = read(context, source, edge, positions, order, sides)
        expected = by_scipy(source, edge, positions, order, sides).astype(np.float32)
        errors.append(np.abs(first - expected).max())
        errors += [np.inf for other in others if other.tobytes() != first.tobytes()]
    return float(np.max(errors))


def check_all(context: Context, backend: str) -> list[str]:
    lines = []
    for edge, order, patches in itertools.product(range(len(MODES)), (0, 1), (False, True)):
        error = worst_error(context, edge, order, patches)
        # Values reach 200, where float32 has steps of 1.5e-5; nearest is exact.
        verdict = "ok" if error <= order * 1e-4 else "not ok"
        job = "patches" if patches else "samples"
        lines.append(f"{verdict} - {backend}: {job}, {MODES[edge]}, order {order}: {error:.1e} off")
    return lines


if __name__ == "__main__":
    sys.exit(report_backends(sys.argv[1], check_all))
