#!/bin/sh
# Runs the JSON file of worked examples that VOXPEAK_TEST_CASES names.
library=$VOXPEAK_LIBRARY_DIR/libvoxpeak.so

skip() {
    printf '1..1\nok 1 - a file of worked examples # SKIP %s\n' "$1"
    exit 0
}

[ -n "${VOXPEAK_TEST_CASES:-}" ] || skip "VOXPEAK_TEST_CASES is not set"
[ -f "$library" ] || skip "the shared library is not built"
command -v python3 >/dev/null || skip "there is no python3"
exec python3 -B "${srcdir:?}/tests/cases.py" "$library" "$VOXPEAK_TEST_CASES"
