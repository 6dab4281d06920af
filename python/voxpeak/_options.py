"""Python's values as C's. Whether they make sense is for the library to say."""

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _abi
from ._abi import ArrayPointer
from ._maps import is_map, map_view, mask_view, set_samples
from ._views import flags_of

PerAxisInt = int | Sequence[int]
PerAxisFloat = float | Sequence[float]

Number = TypeVar("Number", int, float)

_EXACT_INTEGERS = 2.0**53  # a double holds all up to here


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


def exact(value: Any, name: str) -> tuple[float, int]:
    """The nearest double, and what that leaves of an integer, be it Python's or an array's."""
    nearest = real(value, name)
    if abs(nearest) < _EXACT_INTEGERS:
        return nearest, 0
    try:
        number = operator.index(value.item() if hasattr(value, "item") else value)
    except TypeError:
        return nearest, 0
    return nearest, number - int(nearest)


def blank_value(value: Any) -> float:
    """The library takes the nearest doubles to the highest 64-bit integers for those."""
    nearest, remainder = exact(value, "blank")
    if remainder != 0 and int(nearest) + remainder not in (2**63 - 1, 2**64 - 1):
        raise ValueError(f"blank is {value}, but must be a number that float64 holds exactly")
    return nearest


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


# Each takes an option's value, its name, and the number of axes that are searched.
Converter = Callable[[Any, str, int], Any]

_CONVERTERS: dict[Any, Converter] = {
    _abi.Flag: lambda value, _, __: bool(value),
    ctypes.c_int64: lambda value, name, _: integer(value, name),
    ctypes.c_double: lambda value, name, _: real(value, name),
    _abi.Int3: lambda value, name, axes: zyx(value, name, axes, integer),
    _abi.Double3: lambda value, name, axes: zyx(value, name, axes, real),
    ArrayPointer: lambda value, name, _: ArrayPointer(flags_of(value, name)),
}


def _converter(kind: Any) -> Converter:
    if issubclass(kind, _abi.Enum):
        return lambda value, name, _: choice(value, name, kind.names)
    return _CONVERTERS[kind]


_CONVERTER_OF = {name: _converter(kind) for name, kind, _ in _abi.FIND_FIELDS if name != "samples"}
_CONVERTER_OF["mask"] = lambda value, _, __: ArrayPointer(mask_view(value))
_CONVERTER_OF["labels"] = lambda value, name, _: ArrayPointer(
    map_view(value, _abi.MAP_LABELS, name)
)


def find_options(given: dict[str, Any], image_axes: int) -> _abi.FindOptions:
    """An option that is None, or left out, has the library's default. But `blank` can be None."""
    options = _abi.FindOptions.from_buffer_copy(_abi.FIND_OPTIONS_INIT)
    axes = image_axes - 1 if given.get("batch") else image_axes
    for name, value in given.items():
        if value is None and name != "blank":
            continue
        if name == "threshold" and is_map(value):
            options.threshold_map = ArrayPointer(map_view(value, _abi.MAP_THRESHOLD, name))
        elif name == "threshold":
            number = value.squeeze() if getattr(value, "ndim", 0) else value
            options.threshold, options.threshold_remainder = exact(number, name)
        elif name == "sample":
            set_samples(options, value)
        elif name == "blank" and not (value is None or isinstance(value, str)):
            options.blank, options.blank_value = _abi.BLANK_VALUE, blank_value(value)
        else:
            setattr(options, name, _CONVERTER_OF[name](value, name, axes))
    return options
