#!/bin/sh
# The toolkit's pages: their fragments compile, and what they call a compile error is one.
# CC and VOXPEAK_NVCC are the compilers, with their flags; the second may be empty.
docs=${srcdir:?}/docs
work=$(mktemp -d) || exit
trap 'rm -r "$work"' EXIT

# fragments LANGUAGES PAGE...
fragments() {
    languages=$1
    shift
    awk -v languages="$languages" -f "$srcdir/tests/manual.awk" "$@"
}

compile_c() {
    $CC -std=c11 -pedantic-errors -Werror -I"$srcdir/include" -I"$srcdir/tests" -fsyntax-only -x c -
}

compile_cuda() {
    cat >"$work/manual.cu"
    $VOXPEAK_NVCC -std=c++17 -I"$srcdir/include" -I"$srcdir/tests" -ptx -o "$work/manual.ptx" \
        "$work/manual.cu"
}

# expect NAME LANGUAGE [WORDS...]: the input compiles or, given WORDS, fails with each of them.
expect() {
    name=$1 language=$2
    shift 2
    if [ "$language" = cuda ] && [ -z "$VOXPEAK_NVCC" ]; then
        echo "ok - $name # SKIP built without CUDA"
        return
    fi
    verdict=ok
    if "compile_$language" >"$work/log" 2>&1; then [ $# -eq 0 ]; else [ $# -gt 0 ]; fi ||
        verdict="not ok"
    for words; do
        grep -q "$words" "$work/log" || verdict="not ok"
    done
    [ "$verdict" = ok ] || sed 's/^/# /' "$work/log"
    echo "$verdict - $name"
}

echo "1..5"
fragments c "$docs/toolkit.md" "$docs/layouts.md" | expect "the C fragments compile" c

fragments 'c|cpp|cuda' "$docs/layouts.md" "$docs/device.md" |
    expect "the C++ and CUDA fragments compile" cuda

expect "a field that does not exist is a compile error" c no_such_field <<'END'
#include <voxpeak/export.h>
double read_field(vxp_cursor at) { return VXP_AT(at, 0, vxp_peak, no_such_field); }
END

expect "a struct of fields is a compile error" c negative <<'END'
#include <voxpeak/export.h>
vxp_int3 read_fields(vxp_cursor at) { return VXP_AT(at, 0, vxp_peak, voxel); }
END

expect "a constant that does not fit is a compile error" cuda "is too large" "is not the" <<'END'
#include <voxpeak/cuda/constant.cuh>
__constant__ float two[2], one;
bool upload(const float (&three)[3]) { return vxp::upload_constant(two, three).ok(); }
bool upload(int number) { return vxp::upload_constant(one, number).ok(); }
END
