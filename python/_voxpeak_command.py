"""Starts the `voxpeak` command, which lies in the package beside its libraries.

This module is outside the package, so that the command need not wait for NumPy's import.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and the command would inherit that, and complain of `| head`.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    folder = os.path.join(os.path.dirname(__file__), "voxpeak", "lib")
    # There, the command names its libraries by the paths at which `make install` would put them.
    if sys.platform == "darwin":
        os.environ["DYLD_LIBRARY_PATH"] = folder
    os.execv(os.path.join(folder, "voxpeak"), sys.argv)
