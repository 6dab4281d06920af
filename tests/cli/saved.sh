#!/bin/sh
# Runs the script of tests that the argument names, with a Python that has NumPy.
for python in "${VOXPEAK_TEST_PYTHON:-python3}" /usr/bin/python3; do
    ! "$python" -c 'import numpy' 2>/dev/null ||
        exec "$python" -B "$(dirname "$0")/$1" "${VOXPEAK:?name the command to test}"
done
printf '1..1\nok 1 - files saved from Python # SKIP there is no python3 with NumPy\n'
