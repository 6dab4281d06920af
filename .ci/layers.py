"""Fails on an include that goes against the layers in docs/architecture.md, or closes a circle.

Usage: python3 .ci/layers.py [TOP], where TOP is the source tree.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A file includes only its own folder and lower layers.
LAYERS = {
    "include": 0,
    "lib/shared": 1,
    "lib/os": 2,
    "lib/cpu": 3,
    "lib/cuda": 3,
    "lib/runtime": 4,
    "lib/filter": 5,
    "lib/toolkit": 5,
    "lib/table": 6,
    "lib/search": 7,
    "lib/blocks": 8,
    "lib": 9,
    "common": 1,
    "lib/io": 2,
}
# Of the other folders, these see only the public headers.
CLIENTS = {"tools"}
# These are linked with common/, and so are open to whatever links that.
COMMON_USERS = {"common", "lib/io", "tools"}
OS_IN_COMMON = {f"lib/os/{name}.h" for name in ("c_locale", "files", "paths", "program")}
# Others reach these through the table in lib/shared/backend.h.
BACK_ENDS = {"lib/cpu", "lib/cuda"}
EXCEPTIONS = {
    # The CPU's table is linked in, where CUDA's is loaded.
    ("lib/runtime/context.c", "lib/cpu/cpu.h"),
}
SOURCES = {".c", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


def folder_of(file: Path) -> str:
    """The folder that decides a file's layer. Its subfolders count as part of it."""
    depth = 2 if file.parts[0] == "lib" else 1
    return "/".join(file.parent.parts[:depth])


def includes_of(file: Path) -> Iterator[tuple[int, Path]]:
    """The project's files that a file includes, each with the number of its line."""
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            places = (file.parent, "common", "lib", "include")
            paths = (Path(os.path.relpath(Path(place, match[1]))) for place in places)
            if found := next(filter(Path.is_file, paths), None):
                yield number, found


def objection(file: Path, included: Path) -> str | None:
    own, other = folder_of(file), folder_of(included)
    if own == other or (str(file), str(included)) in EXCEPTIONS:
        return None
    if own in COMMON_USERS and str(included) in OS_IN_COMMON:
        return None
    if own in CLIENTS:
        return None if other in ("include", "common") else f"{own}/ sees only the public headers"
    if own not in LAYERS or other not in LAYERS:
        return f"{other if own in LAYERS else own}/ has no layer in .ci/layers.py"
    if other in BACK_ENDS:
        return "a back end is reached only through its table"
    return None if LAYERS[other] < LAYERS[own] else f"{other}/ is not below {own}/"


def faults() -> Iterator[str]:
    files = sorted(
        file
        for top in ("common", "include", "lib", "tools")
        for file in Path(top).rglob("*")
        if file.suffix in SOURCES
    )
    if not files:
        yield f"{Path.cwd()} holds no sources"
    # A source file and its header count as one.
    needs = defaultdict(list)
    for file in files:
        for number, included in includes_of(file):
            if reason := objection(file, included):
                yield f"{file}:{number}: includes {included}, but {reason}"
            user, used = file.with_suffix(""), included.with_suffix("")
            if file.parts[0] == "lib" and user != used:
                needs[user].append(used)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        yield "these include each other: " + " -> ".join(map(str, reversed(error.args[1])))


if __name__ == "__main__":
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1])
    sys.exit("\n".join(faults()) or None)
