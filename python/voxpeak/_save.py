"""Lists as files, which the C library writes as it does for the command."""

import contextlib
import ctypes
import os
import shutil
import uuid
import warnings
from collections.abc import Iterator
from typing import IO, Any, get_args

from . import _abi, _io_abi
from ._file import Path, c_text
from ._io_abi import ListFormat, check, io
from ._options import choice
from ._source import Source, c_source
from ._views import view_of

_FORMATS = get_args(ListFormat)


def format_of(path: str, given: ListFormat | None) -> str:
    if given is not None:
        return str(_FORMATS[choice(given, "format", _FORMATS)])
    extension = os.path.splitext(path)[1][1:].lower() or "csv"
    if extension not in _FORMATS or extension == "napari":
        raise ValueError(f"{path} must end in .csv, .tsv, .npy or .star, unless format is given")
    return extension


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, unless it is a pipe or a device."""
    if os.path.exists(path):
        with open(path, "ab") as stream:  # which a file that is write-protected refuses
            if not os.path.isfile(path):
                yield stream
                return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".voxpeak-{uuid.uuid4().hex}")
    try:
        with open(draft, "xb") as stream:
            with contextlib.suppress(OSError):  # no such file yet, or no modes on this disk
                shutil.copymode(target, draft)
            yield stream
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


def _is_same(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


def _spare(path: str, read: list[str]) -> None:
    target = os.path.realpath(path)
    is_table = target.lower().endswith((".csv", ".tsv", ".txt", ".star"))
    for each in read:
        if _is_same(path, each):
            raise ValueError(f"{path} is the image that was searched, or one of its maps")
        if not is_table and _is_same(os.path.dirname(target), each):
            raise ValueError(f"{path} would lie among the planes of {each}")


def _write(
    options: _io_abi.ListOptions, stream: IO[bytes], source: Source, records: Any, further: Any
) -> None:
    each = [
        _abi.NamedArray(name.encode(), _abi.ArrayPointer(view_of(it, name))) for name, it in further
    ]
    columns, described = (_abi.NamedArray * len(each))(*each), c_source(source)
    writer = ctypes.c_void_p()
    try:
        check(io().vxp_list_create(stream.fileno(), options, writer))
        check(io().vxp_list_begin(writer, described))
        rows = (records.ctypes.data, len(records), columns, len(each))
        check(io().vxp_list_add_rows(writer, source["frame"], *rows))
        check(io().vxp_list_finish(writer))
        warning = io().vxp_list_warning(writer)
    finally:
        io().vxp_list_destroy(writer)
    if warning:
        warnings.warn(_io_abi.in_our_words(warning), stacklevel=4)


def save(
    path: Path, kind: str, name: str | None, source: Source, records: Any, further: dict[str, Any]
) -> None:
    options = _io_abi.ListOptions(
        ctypes.sizeof(_io_abi.ListOptions), _FORMATS.index(kind), name=c_text(path, "the path")
    )
    if name is not None and (kind != "star" or not name):
        raise ValueError("name is for a STAR file, and cannot be empty")
    _spare(os.fsdecode(path), source["read"])
    with _replacing(os.fsdecode(path)) as stream:
        if os.path.isfile(stream.name):
            options.spool_folder = os.fsencode(os.path.dirname(stream.name))
        _write(options, stream, source | {"name": c_text(name, "name")}, records, further.items())
