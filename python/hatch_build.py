"""Has the Autotools build make the contents of a wheel or an sdist."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def run(folder: Path, *command: str) -> None:
    # Debugging information would double the wheel's size, and slow its build.
    subprocess.run(command, cwd=folder, env={"CFLAGS": "-O2", **os.environ}, check=True)


def configure(source: Path, work: Path, *arguments: str) -> Path:
    if not (source / "configure").exists():
        if not all(map(shutil.which, ("autoreconf", "automake", "libtoolize", "pkg-config"))):
            raise SystemExit("A git checkout needs autoconf, automake, libtool and pkg-config.")
        run(source, "autoreconf", "--install")
    # Autotools refuses a source folder with a space in its path.
    (work / "source").symlink_to(source)
    build = work / "build"
    build.mkdir()
    run(build, "../source/configure", "--quiet", *arguments)
    return build


def install(source: Path, work: Path) -> Path:
    """Returns the prefix that `make install` has filled."""
    arguments = shlex.split(os.environ.get("VOXPEAK_CONFIGURE", ""))
    defaults = ["--disable-static", "--with-cuda-arch=native"]
    # An architecture makes CUDA required, which is right only if the user named it.
    if not any(argument.startswith("--with-cuda-arch") for argument in arguments):
        defaults.append("--with-cuda=auto")
    folders = ["--prefix=/usr/local", "--libdir=/usr/local/lib"]
    build = configure(source, work, *defaults, *arguments, *folders)
    variables = [
        f"DESTDIR={work}",
        # A wheel cannot hold links, so each library has one name, with no version.
        "LIBTOOL_VERSION=0 -avoid-version",
        "IO_LIBTOOL_VERSION=0 -avoid-version",
        "cited_manualdir=share/doc/voxpeak/docs, in the Python environment",
    ]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    run(build, "make", f"-j{cores}", *variables, "install")
    return work / "usr/local"


def collect_binaries(prefix: Path, work: Path) -> Path:
    """Returns a folder with the command, the libraries and, if it was built, the CUDA module."""
    binaries = work / "lib"
    binaries.mkdir()
    for pattern in ("bin/*", "lib/*", "lib/voxpeak/*"):
        for file in prefix.glob(pattern):
            if file.is_file() and file.suffix != ".la":
                shutil.copy(file, binaries)
    return binaries


def collect_sources(source: Path, work: Path) -> Path:
    build = configure(source, work, "--without-cuda")
    run(build, "make", "distdir", "distdir=sources")
    return build / "sources"


class AutotoolsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.work = tempfile.TemporaryDirectory()
        source, work = Path(self.root), Path(self.work.name)
        if self.target_name == "sdist":
            sources = collect_sources(source, work)
            # Hatch adds these itself.
            for name in ("LICENSE", "pyproject.toml", "python/README.md"):
                (sources / name).unlink()
            build_data["force_include"].update({str(each): each.name for each in sources.iterdir()})
            return
        prefix = install(source, work)
        binaries = collect_binaries(prefix, work)
        if version == "editable":
            shutil.copytree(binaries, source / "python/voxpeak/lib", dirs_exist_ok=True)
        else:
            build_data["force_include"][str(binaries)] = "voxpeak/lib"
        # The manual, the man page and the completions. The examples would need the headers.
        shutil.rmtree(prefix / "share/doc/voxpeak/examples")
        build_data["shared_data"][str(prefix / "share")] = "share"
        # With ctypes, one wheel serves every version of Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
