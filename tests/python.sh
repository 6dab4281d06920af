#!/bin/sh
# Runs the Python package's tests on the library that was built. Arguments go to pytest.
skip() {
    printf '1..1\nok 1 - the Python package # SKIP %s\n' "$1"
    exit 0
}

python=${VOXPEAK_TEST_PYTHON:-python3}

[ -f "$VOXPEAK_LIBRARY_DIR/libvoxpeak.so" ] || skip "the shared library is not built"
[ -n "${VOXPEAK_TEST_PYTHON:-}" ] || python3 -c 'import hypothesis, numpy, pytest' 2>/dev/null ||
    skip "python3 lacks the packages in tests/requirements.txt"

source=$(cd "${srcdir:?}" && pwd)
# The source tree may be read-only.
export PYTHONPYCACHEPREFIX="$PWD/tests/python.cache"
unset PYTHONDONTWRITEBYTECODE # each Dask worker would compile all that it imports
export HYPOTHESIS_STORAGE_DIRECTORY="$PYTHONPYCACHEPREFIX/hypothesis"
PYTHONPATH=$source/python exec "$python" -m pytest -q --tap -p no:cacheprovider "$source/tests/python" "$@"
