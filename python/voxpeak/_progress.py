"""A progress bar, for a terminal or a notebook."""

import sys
import time
from typing import TextIO

_WIDTH = 24


def _is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def bar_for(wanted: bool | None) -> "Bar | None":
    """With None, there is one only where somebody is watching."""
    if wanted is not False and _is_notebook():
        return Bar(sys.stdout)  # a notebook shows standard error as a warning
    if sys.stderr is not None and (sys.stderr.isatty() if wanted is None else wanted):
        return Bar(sys.stderr)
    return None


class Bar:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._started, self._width = stream, time.monotonic(), 0

    def __call__(self, done: float) -> None:
        line = f"[{'#' * int(done * _WIDTH):{_WIDTH}}] {int(100 * done):3}%"
        if done > 0:
            left = (time.monotonic() - self._started) * (1 - done) / done
            line += ", {}:{:02} left".format(*divmod(round(left), 60))
        self._draw(line.ljust(self._width))

    def _draw(self, line: str) -> None:
        print(f"\r{line}", end="", file=self._stream, flush=True)
        self._width = len(line)

    def erase(self) -> None:
        if self._width:
            self._draw(" " * self._width + "\r")
