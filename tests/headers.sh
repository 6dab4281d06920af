#!/bin/sh
# Each public header compiles alone, and twice over, without a warning.
# CC, CXX and VOXPEAK_NVCC are the compilers, with their flags; the last two may be empty.
include=${srcdir:?}/include
work=$(mktemp -d) || exit
trap 'rm -r "$work"' EXIT
strict="-pedantic-errors -Wall -Wextra -Wshadow -Wundef -Werror -fsyntax-only"

# expect LANGUAGE PATTERN SUFFIX COMPILER FLAGS: for the headers whose names match PATTERN.
expect() {
    if [ -z "$4" ]; then
        echo "ok - each header compiles alone as $1 # SKIP built without a compiler for it"
        return
    fi
    verdict=ok
    for header in "$include"/voxpeak/$2; do
        name=${header#"$include"/}
        printf '#include <%s>\n#include <%s>\nextern int not_empty;\n' "$name" "$name" >"$work/alone.$3"
        # shellcheck disable=SC2086 # these hold several words
        $4 $5 -I"$include" "$work/alone.$3" >"$work/log" 2>&1 && continue
        verdict="not ok"
        head -n 10 "$work/log" | sed "s|^|# $name: |"
    done
    echo "$verdict - each header compiles alone as $1"
}

echo "1..4"
expect C11 '*.h' c "$CC" "-std=c11 -Wstrict-prototypes $strict"
expect C++11 '*.h' cpp "$CXX" "-std=c++11 $strict"
expect C++17 '*.h*' cpp "$CXX" "-std=c++17 $strict"
expect CUDA 'cuda/*.cuh' cu "$VOXPEAK_NVCC" "-std=c++17 --Werror=all-warnings -ptx -o $work/alone.ptx"
