"""The search that a user's choices come to. The presets are those of docs/choosing.md."""

import math
from dataclasses import dataclass
from typing import Any

from .layers import Layer, Part, checked_axes, micrometres_in, shape_of, steps_of


@dataclass(frozen=True)
class Preset:
    snr: float = 5
    sigmas: float | None = None  # in an object's size; None for no filter
    distance: float | None = None  # the least between two objects, in sizes
    noise: str | None = None


PRESETS = {
    "spots": Preset(sigmas=2.355),  # the full width at half the height
    "nuclei": Preset(sigmas=5, distance=0.5, noise="pixel"),
    "blobs": Preset(sigmas=3, noise="pixel"),
    "particles": Preset(snr=4, distance=0.8),
}


@dataclass(frozen=True)
class Choices:
    """Sizes are diameters, in the unit of the image's x axis."""

    image: Layer
    axes: str
    kind: str
    size: float
    depth: float = 0  # the size along z, where 0 is the same as `size`
    largest: float = 0  # for blobs, whose smallest is `size`
    channel: int = 0
    dark: bool = False
    mask: Layer | None = None
    labels: Layer | None = None


@dataclass(frozen=True)
class Plan:
    choices: Choices
    axes: str  # of the image's array
    searched: str  # those of TZYX that the search sees
    arrays: dict[str, Part]  # "image", and "mask" and "labels" if there are any
    options: dict[str, Any]  # the others of find_peaks, less snr
    x_step: float  # in the unit of the sizes


def _short(number: float, digits: int) -> float:
    """People read these in the call that they copy."""
    return float(f"{number:.{digits}g}")


def _options(choices: Choices, space: str, unit: float) -> dict[str, Any]:
    """`unit` is that of the sizes, in that of the spacing."""
    preset, options = PRESETS[choices.kind], dict[str, Any]()
    if not 0 < choices.size < math.inf:
        raise ValueError("The size must be above 0.")
    if preset.sigmas is not None:
        sizes = [choices.depth if axis == "Z" and choices.depth else choices.size for axis in space]
        sigma = tuple(_short(size * unit / preset.sigmas, 4) for size in sizes)
        options |= {"filter": "dog", "sigma": sigma if len(set(sigma)) > 1 else sigma[0]}
        if choices.kind == "blobs":
            if not choices.largest > choices.size:
                raise ValueError("The largest size must be above the smallest.")
            options["max_sigma"] = _short(choices.largest * unit / preset.sigmas, 4)
    if preset.distance is not None:
        options["min_distance"] = _short(choices.size * unit * preset.distance, 4)
    if preset.noise is not None:
        options["noise"] = preset.noise
    if choices.dark:
        options["minima"] = True
    return options | {"refine": "parabola"}


def plan_of(choices: Choices) -> Plan:
    image = choices.image
    if image is None:
        raise ValueError("Open an image first.")
    axes = checked_axes(choices.axes, image)
    sides = dict(zip(axes, shape_of(image), strict=True))
    channel = choices.channel if "C" in sides else 0
    if not 0 <= channel < sides.get("C", 1):
        raise ValueError(f"{image.name} has no channel {channel}.")
    searched = "".join(axis for axis in "TZ" if sides.get(axis, 1) > 1) + "YX"
    arrays = {"image": Part.of(image, axes, searched, channel)}
    for name, layer in (("mask", choices.mask), ("labels", choices.labels)):
        if layer is not None:
            arrays[name] = Part.of_map(layer, sides, searched, channel)

    # The columns that a spacing adds are micrometres, so known units are converted.
    space, steps = searched.removeprefix("T"), steps_of(image)
    units = [micrometres_in(image.units[axes.index(axis)]) for axis in space]
    factors = [unit or units[-1] or 1 for unit in units] if units[-1] else [1] * len(space)
    spacing = tuple(
        _short(steps[axes.index(axis)] * factor, 9)
        for axis, factor in zip(space, factors, strict=True)
    )
    options = _options(choices, space, factors[-1])
    if units[-1] or set(spacing) != {1}:
        options["spacing"] = spacing
    if "T" in searched:
        options["batch"] = True
    return Plan(choices, axes, searched, arrays, options, steps[axes.index("X")])
