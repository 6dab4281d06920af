"""Python's values as C's. Whether they make sense is for the library to say."""

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _abi
from ._views import flags_of

PerAxisInt = int | Sequence[int]
PerAxisFloat = float | Sequence[float]

Number = TypeVar("Number", int, float)


def integer(value: Any, name: str) -> int:
    """Saturates, where ctypes would wrap round."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be an integer") from None
    if abs(number) > _abi.INT64_MAX:
        return _abi.INT64_MAX if number > 0 else -_abi.INT64_MAX
    return number


def real(value: Any, name: str) -> float:
    if type(value) is float:
        return value
    try:
        return ctypes.c_double(value).value
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be a number") from None
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def choice(value: Any, name: str, choices: tuple[str | None, ...]) -> int:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {choices}")
    return choices.index(value)


def per_axis(
    value: Any, name: str, axes: int, convert: Callable[[Any, str], Number]
) -> tuple[Number, ...]:
    """From one number for all axes, or one for each."""
    if isinstance(value, (str, bytes, set, dict)) or not np.iterable(value):
        return (convert(value, name),) * axes
    numbers = tuple([convert(number, name) for number in value])
    if len(numbers) != axes:
        raise ValueError(f"{name} has {len(numbers)} values, but there are {axes} axes")
    return numbers


def zyx(
    value: Any, name: str, axes: int, convert: Callable[[Any, str], Number]
) -> tuple[Number, ...]:
    """Always three numbers: the library ignores those for axes that an array lacks."""
    if isinstance(value, (int, float)):
        return (convert(value, name),) * 3
    return ((convert(0, name),) * 3 + per_axis(value, name, axes, convert))[-3:]


_FIND_OPTIONS_INIT = _abi.FindOptions(
    size=ctypes.sizeof(_abi.FindOptions),
    sigma=(_abi.UNSET,) * 3,
    spacing=(1, 1, 1),
    threshold=_abi.UNSET,
    relative=_abi.UNSET,
    snr=_abi.UNSET,
    radius=(1, 1, 1),
    norm=2,
    top=_abi.INT64_MAX,
)

_CHOICES = {
    "filter": _abi.FILTERS,
    "ties": _abi.TIES,
    "refine": _abi.REFINEMENTS,
    "order": _abi.ORDERS,
}
_REALS = {"threshold", "relative", "snr", "min_distance", "norm"}


def _field(value: Any, name: str, axes: int) -> Any:
    """An option of find_peaks, as the field of its name."""
    if name in _REALS:
        return real(value, name)
    if name in _CHOICES:
        return choice(value, name, _CHOICES[name])
    if name in ("radius", "border"):
        return zyx(value, name, axes, integer)
    if name in ("batch", "minima"):
        return bool(value)
    if name in ("sigma", "spacing"):
        return zyx(value, name, axes, real)
    if name in ("mask", "footprint"):
        return ctypes.POINTER(_abi.Array)(flags_of(value, name))
    return integer(value, name)


def find_options(given: dict[str, Any], image_axes: int) -> _abi.FindOptions:
    """An option that is None, or left out, has the library's default."""
    options = _abi.FindOptions.from_buffer_copy(_FIND_OPTIONS_INIT)
    axes = image_axes - 1 if given.get("batch") else image_axes
    for name, value in given.items():
        if value is not None:
            setattr(options, name, _field(value, name, axes))
    return options
