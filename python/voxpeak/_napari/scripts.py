"""The Python call and the command that give the same peaks as a plan."""

import math
import os
import re
import shlex
from typing import Any

import numpy as np

from .layers import Part, file_of, voxels_of
from .plan import Plan


def _expression(part: Part) -> str:
    text = f"viewer.layers[{part.layer.name!r}].data" + "[0]" * part.layer.multiscale
    if part.is_stored:
        text = f"da.asarray({text})"
    elif not isinstance(voxels_of(part.layer), np.ndarray):
        text = f"np.asarray({text})"
    indices = [":" if isinstance(index, slice) else str(index) for index in part.key]
    order = part.order
    while indices[:1] == ["None"] and order[0] == 0:  # broadcasting supplies these
        indices, order = indices[1:], tuple(axis - 1 for axis in order[1:])
    while indices[-1:] == [":"]:
        indices.pop()
    if indices:
        text += f"[{', '.join(indices)}]"
    return text if order == tuple(sorted(order)) else f"{text}.transpose{order}"


def python_call(plan: Plan, snr: float) -> str:
    """For napari's console, where `viewer` is defined."""
    image, *maps = expressions = list(map(_expression, plan.arrays.values()))
    arguments = [image, *map("{}={}".format, list(plan.arrays)[1:], maps)]
    arguments += [f"{name}={value!r}" for name, value in (plan.options | {"snr": snr}).items()]
    imports = [
        f"import {module} as {short}"
        for module, short in (("dask.array", "da"), ("numpy", "np"))
        if any(text.startswith(f"{short}.") for text in expressions)
    ]
    call = ["peaks = voxpeak.find_peaks(", *(f"    {text}," for text in arguments), ")"]
    return "\n".join([*imports, "import voxpeak", "", *call, ""])


def _middle_plane(array: Any, axes: str) -> Any:
    sides = zip(axes, array.shape, strict=True)
    return array[tuple(slice(None) if axis in "YX" else side // 2 for axis, side in sides)]


def _is_in_its_file(part: Part, axes: str | None) -> bool:
    """Whether voxpeak reads what the layer shows, since another reader may have split its channels
    or turned its rows over. The middle plane is compared, or all of a map that can be painted."""
    file, voxels = file_of(part.layer, axes), voxels_of(part.layer)
    if file is None or file.size != math.prod(voxels.shape):
        return False
    if axes is None and not part.is_stored:
        return np.array_equal(np.squeeze(file), np.squeeze(voxels), equal_nan=True)
    own = _middle_plane(voxels, axes or "YX".rjust(voxels.ndim, "?"))
    return np.array_equal(_middle_plane(file, file.axes), own, equal_nan=True)


def _numbers(value: Any) -> str:
    return ",".join(repr(float(number)).removesuffix(".0") for number in np.atleast_1d(value))


def command(plan: Plan, snr: float) -> tuple[str, dict[str, str]]:
    """Also returns the name of each layer that must be saved first, by the path that it needs."""
    paths, unsaved = {}, dict[str, str]()
    for name, part in plan.arrays.items():
        if _is_in_its_file(part, plan.axes if name == "image" else None):
            paths[name] = os.path.abspath(part.layer.source.path)
        else:
            # With its role in the name, it is not the file that the layer came from.
            stem = "./" + re.sub(r"[/\x00-\x1f]", "_", part.layer.name)
            paths[name] = f"{stem}-{name}.tif"
            unsaved[paths[name]] = part.layer.name

    words = ["voxpeak", "find", paths.pop("image"), "--axes", plan.axes]
    if "C" in plan.axes:
        words += ["--channel", str(plan.arrays["image"].key[plan.axes.index("C")])]
    for name, path in paths.items():
        words += [f"--{name}", path]
    options: dict[str, Any] = {**plan.options, "snr": snr}
    unit = "um" if "spacing" in options else ""  # without it, the command counts voxels
    for name, value in options.items():
        flag = "--" + (str(options["filter"]) if name == "sigma" else name.replace("_", "-"))
        if name in ("sigma", "max_sigma", "min_distance"):
            words += [flag, _numbers(value) + unit]
        elif name == "minima":
            words += [flag]
        elif name not in ("filter", "batch"):
            words += [flag, value if isinstance(value, str) else _numbers(value)]
    return shlex.join(words), unsaved
