#!/bin/sh
# Compares samples and patches with SciPy's.
library=$VOXPEAK_LIBRARY_DIR/libvoxpeak.so

skip() {
    printf '1..1\nok 1 - samples against SciPy # SKIP %s\n' "$1"
    exit 0
}

[ -f "$library" ] || skip "the shared library is not built"
# A distribution's SciPy belongs to its own Python, which need not be first on PATH.
for python in python3 /usr/bin/python3; do
    ! "$python" -c 'import scipy' 2>/dev/null ||
        exec "$python" -B "${srcdir:?}/tests/sampling.py" "$library"
done
skip "there is no python3 with SciPy"
