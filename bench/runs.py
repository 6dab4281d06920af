"""Timed runs of the command on files whose peaks are known."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

THRESHOLD = 1000

Written = TypeVar("Written")


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    resident_mib: float = 0


def search(command: str, path: Path, options: list[str], rows: list[str]) -> Run:
    """`rows` are those of the list that it must give, sorted."""
    line = [command, "find", str(path), *options, "--threshold", str(THRESHOLD), "--quiet"]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen(line, stdout=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        if status != 0 or sorted(output.read().split()[1:]) != rows:
            sys.exit(f"WRONG list for {path.name}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def usual(runs: Sequence[Run]) -> Run:
    """The median times, and the most memory."""
    return Run(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.processor_seconds for run in runs),
        max(run.resident_mib for run in runs),
    )


def aside(write: Callable[..., Written], *arguments: Any) -> Written:
    """Writes in another process, since a child's peak of memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        written = pool.submit(write, *arguments).result()
    os.sync()
    return written
