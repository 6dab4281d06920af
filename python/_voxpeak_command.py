"""Starts the `voxpeak` command, which lies in the package beside its libraries.

This module is outside the package, so that the command need not wait for NumPy's import.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores this signal, and the command would inherit that, and complain of `| head`.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "voxpeak", "lib", "voxpeak")
    os.execv(command, sys.argv)
