"""What the tests of saved files share: reading a file whole and in boxes, and reporting in TAP.

Usage of each script that has tests: SCRIPT VOXPEAK [TEST...]
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
from numpy.typing import NDArray

VOXPEAK = Path(sys.argv[1]).resolve()
READ_BOXES = VOXPEAK.parent.parent / "tests/cli/read_boxes"
TYPES = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8")
GREY = {"photometric": "minisblack"}


def needs(module: str, *libraries: str) -> Any:
    for library in set(libraries) & set(os.environ.get("VOXPEAK_BUILT_WITHOUT", "").split()):
        raise SkipTest(f"built without {library}")
    try:
        return importlib.import_module(module)
    except ImportError:
        raise SkipTest(f"{module} is not installed") from None


def noise(dtype: str, *shape: int) -> NDArray[Any]:
    values = np.random.default_rng(shape).integers(-30000, 30000, shape)
    return (values / 8 if "f" in dtype else values * 65537).astype(dtype)


def read_boxes(path: str, boxes: int, given: str, choice: dict[str, Any]) -> Any:
    options = [*([given] if given else []), *(f"{key}={value}" for key, value in choice.items())]
    command = [READ_BOXES, path, str(boxes), *options]
    return subprocess.run(command, capture_output=True, check=False)


def reads(
    path: str,
    array: NDArray[Any],
    axes: str = "ZYX",
    boxes: int = 20,
    given: str = "",
    **choice: Any,
) -> None:
    """The file holds `array`, whose last axes are named by letters from TCZYX.

    `given` stands for --axes, and `choice` has a level, series or dataset.
    """
    axes = axes[-array.ndim :]
    whole = array.transpose([axes.index(axis) for axis in "TCZYX" if axis in axes])
    shape = ",".join(str(array.shape[axes.index(axis)] if axis in axes else 1) for axis in "TCZYX")
    run = read_boxes(path, boxes, given, choice)
    assert (run.returncode, run.stderr) == (0, b""), f"{path}: {run.stderr!r}"
    line, voxels = run.stdout.split(b"\n", 1)
    assert line.decode() == f"{array.dtype.name} {shape}", f"{path}: {line!r}"
    assert voxels == whole.astype(array.dtype.name).tobytes(), f"{path}: wrong voxels"


def refuses(path: str, words: str, given: str = "", status: int = 1, **choice: Any) -> None:
    run = read_boxes(path, 1, given, choice)
    assert run.returncode in ((1, 2) if given or choice else (status,)), f"{path}: {run}"
    assert words.encode() in run.stderr, run.stderr
    assert all(line.startswith(b"voxpeak: ") for line in run.stderr.splitlines()), run.stderr


def info(path: str, *options: str) -> str:
    """What `voxpeak info` prints, with its warnings."""
    command = [VOXPEAK, "info", path, *options]
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def run_test(name: str, tests: dict[str, Any]) -> str:
    title = name.removeprefix("test_").replace("_", " ")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            tests[name]()
        except SkipTest as reason:
            return f"ok - {title} # SKIP {reason}"
        except Exception:
            return "\n# ".join([f"not ok - {title}", *traceback.format_exc().splitlines()])
    return f"ok - {title}"


def main(tests: dict[str, Any]) -> int:
    warnings.simplefilter("ignore")
    lines = [
        run_test(name, tests) for name in sys.argv[2:] or list(tests) if name.startswith("test_")
    ]
    print(f"1..{len(lines)}", *lines, sep="\n")
    return any(line.startswith("not") for line in lines)
