"""Usage: finish_wheel.py UNPACKED_WHEEL CONDA_PREFIX COMPILED_PREFIX

Does what auditwheel leaves: it adds the licence of every library inside, and takes the build's
folders out of the paths on which the libraries seek each other.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# These are linked statically, or are headers, so no file of the wheel has their names.
LINKED_IN = {
    "libvoxpeak-io.so": ["libexpat.a"],
    "voxpeak-cuda.so": ["libcudart_static.a", "block_merge_sort.cuh"],
}


@dataclass
class Package:
    name: str
    origin: str
    files: set[str]
    licences: list[Path]


def conda_packages(prefix: Path) -> Iterator[Package]:
    for path in sorted(prefix.glob("conda-meta/*.json")):
        record = json.loads(path.read_text())
        licences = [
            *Path(record["extracted_package_dir"], "info/licenses").rglob("*"),
            *(prefix / file for file in record["files"] if file.startswith("share/licenses/")),
        ]
        if record["license"].startswith("GPL-3.0"):
            licences.append(Path("/usr/share/common-licenses/GPL-3"))
        yield Package(
            record["name"],
            f"conda-forge's package {record['name']} {record['version']} {record['build']}",
            {Path(file).name for file in record["files"] if not (prefix / file).is_symlink()},
            [licence for licence in licences if licence.is_file()],
        )


def debian_packages(prefix: Path) -> Iterator[Package]:
    for description in prefix.glob("sources/*.dsc"):
        name, version = description.stem.split("_")
        (source,) = prefix.glob(f"sources/{name}-*/")
        installed = (prefix / f"sources/{name}.build/install_manifest.txt").read_text()
        patterns = ("COPYING*", "LICENSE*", "licenses/*")
        yield Package(
            name,
            f"Debian's source package {name} {version}",
            {Path(file).name for file in installed.splitlines()},
            [licence for pattern in patterns for licence in source.glob(pattern)],
        )


def foreign_files(wheel: Path) -> Iterator[str]:
    for library in wheel.glob("voxpeak.libs/*"):
        yield re.sub(r"-[0-9a-f]{8}\b", "", library.name)
    for library in wheel.glob("voxpeak/lib/*"):
        yield from LINKED_IN.get(library.name, [])


def add_licences(wheel: Path, packages: list[Package]) -> None:
    (folder,) = wheel.glob("*.dist-info/licenses")
    origins = []
    for file in sorted(foreign_files(wheel)):
        package = next((each for each in packages if file in each.files and each.licences), None)
        if package is None:
            sys.exit(f"finish_wheel.py: no package has both {file} and a licence")
        (folder / package.name).mkdir(exist_ok=True)
        for licence in package.licences:
            shutil.copyfile(licence, folder / package.name / licence.name)
        origins.append(f"{file}: {package.origin}\n")
    (folder / "ORIGINS").write_text("".join(origins))

    added = [folder / "ORIGINS", *sorted(folder.glob("*/*"))]
    fields = "License-Expression: MIT AND LicenseRef-Bundled-Libraries\n"
    fields += "".join(f"License-File: {file.relative_to(folder)}\n" for file in added)
    metadata = folder.with_name("METADATA")
    before, after = metadata.read_text().split("License-Expression: MIT\n")
    metadata.write_text(before + fields + after)


def set_search_paths(wheel: Path) -> None:
    # An RPATH comes before LD_LIBRARY_PATH, where there may be another libvoxpeak.so.
    for pattern, path in (
        ("voxpeak/lib/*", "$ORIGIN:$ORIGIN/../../voxpeak.libs"),
        ("voxpeak.libs/*", "$ORIGIN"),
    ):
        for file in wheel.glob(pattern):
            subprocess.run(["patchelf", "--force-rpath", "--set-rpath", path, file], check=True)


def main() -> None:
    wheel, conda, compiled = map(Path, sys.argv[1:])
    add_licences(wheel, [*debian_packages(compiled), *conda_packages(conda)])
    set_search_paths(wheel)


if __name__ == "__main__":
    main()
