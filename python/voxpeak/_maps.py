"""The arrays that broadcast to the image: a mask, thresholds, labels and samples."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _abi
from ._dlpack import Elements
from ._views import View, flags_of, view_of, view_of_elements
from ._wrappers import load


class Form(NamedTuple):
    """Stands for an array whose elements come in blocks."""

    shape: tuple[int, ...]
    dtype: str

    def view(self, name: str) -> View:
        strides = (0,) * len(self.shape)
        return view_of_elements(Elements(None, 0, self.dtype, self.shape, strides, None), name)


def is_map(threshold: Any) -> bool:
    """An array of one element counts as a number."""
    return isinstance(threshold, (list, tuple)) or math.prod(getattr(threshold, "shape", ())) != 1


def broadcasts(shape: tuple[int, ...], to: tuple[int, ...]) -> bool:
    sides = zip(reversed(shape), reversed(to), strict=False)
    return len(shape) <= len(to) and all(own in (1, side) for own, side in sides)


def _with_an_axis(view: View, name: str) -> View:
    if view.axes > 0:
        return view
    return view_of_elements(view.elements._replace(shape=(1,), strides=(0,)), name, view.home)


def mask_view(mask: Any) -> View:
    return _with_an_axis(flags_of(mask, "mask"), "mask")


def filled(array: Any, number: int) -> Any:
    """Where the map of that number is masked, labels are 0, and the others are NaN."""
    if not isinstance(array, np.ma.MaskedArray):
        return array
    if number == _abi.MAP_LABELS:
        return array.filled(0)
    return np.ma.filled(array if array.dtype.kind == "f" else array.astype(float), math.nan)


def map_view(array: Any, number: int, name: str) -> View:
    if isinstance(array, Form):
        return array.view(name)
    return _with_an_axis(view_of(filled(load(array), number), name), name)


def _checked(sample: Any) -> Mapping[str, Any]:
    if not isinstance(sample, Mapping):
        raise TypeError(f"sample is a {type(sample).__name__}, but must map names to arrays")
    for name in sample:
        if not isinstance(name, str):
            raise TypeError(f"the name of a sample is {name!r}, but must be a string")
        if "\0" in name:  # C would see only what comes before it
            raise ValueError(f"the name of sample {name!r} must be plain text")
    return sample


def set_samples(options: _abi.FindOptions, sample: Any) -> None:
    each = [
        _abi.NamedArray(
            name.encode(errors="surrogatepass"),
            _abi.ArrayPointer(map_view(array, number, f"sample {name!r}")),
        )
        for number, (name, array) in enumerate(_checked(sample).items(), _abi.MAP_SAMPLES)
    ]
    options.samples, options.sample_count = (_abi.NamedArray * len(each))(*each), len(each)


def with_maps_replaced(
    options: dict[str, Any], replace: Callable[[Any, int, str], Any]
) -> dict[str, Any]:
    """The options of find_peaks. `replace` gets each map, with its number and its name."""
    replaced = dict(options)
    if is_map(options.get("threshold")):
        replaced["threshold"] = replace(options["threshold"], _abi.MAP_THRESHOLD, "threshold")
    if options.get("labels") is not None:
        replaced["labels"] = replace(options["labels"], _abi.MAP_LABELS, "labels")
    if options.get("sample") is not None:
        numbered = enumerate(_checked(options["sample"]).items(), _abi.MAP_SAMPLES)
        replaced["sample"] = {
            name: replace(array, number, f"sample {name!r}") for number, (name, array) in numbered
        }
    return replaced
