#!/bin/sh
# Usage: check.sh SOURCE_FOLDER README
#
# Builds the examples in the current folder, against the voxpeak that pkg-config finds, and checks
# what they print. If there is a cmake, it builds two of them again. CC and NVCC are the compilers,
# with their flags; NVCC may be empty.
set -eu
sources=$1
flags="$(${PKG_CONFIG:-pkg-config} --cflags --libs --static voxpeak)"
libdir=$(${PKG_CONFIG:-pkg-config} --variable=libdir voxpeak)
LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH

# expect PROGRAM OUTPUT
expect() {
    status=0
    output=$("./$1" 2>&1) || status=$?
    if [ $status -eq 77 ] && [ "${VOXPEAK_REQUIRE_CUDA:-0}" = 0 ]; then
        echo "SKIP: $1 was built but not run: $output"
    elif [ $status -eq 0 ] && [ "$output" = "$2" ]; then
        echo "PASS: $1"
    else
        printf 'FAIL: %s exited with %d and printed:\n%s\n' "$1" $status "$output"
        exit 1
    fi
}

# shellcheck disable=SC2016 # the backticks are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$2" >readme.c
# shellcheck disable=SC2086 # these hold several words
${CC:-cc} -o readme readme.c $flags
expect readme "900 at 8, 20, 30"

# shellcheck disable=SC2086
${CC:-cc} -o walk_peaks "$sources/walk_peaks.c" $flags
walked="structs: 900 at (40, 5) 500 at (10, 20)
groups: 900 at (40, 5) 500 at (10, 20)"
expect walk_peaks "$walked"

# shellcheck disable=SC2086
${CC:-cc} -o search_in_steps "$sources/search_in_steps.c" $flags
expect search_in_steps "above 450: 900 at (15, 7) 500 at (48, 30)"

# Few systems have all of the formats' libraries, and those that they need, as static ones.
case " ${CC:-} " in
*" -static "*) echo "SKIP: search_file: not for a static program" ;;
*)
    # Only the static library needs those named, and so needs their development files.
    static=$([ ! -e "$libdir/libvoxpeak-io.a" ] || echo --static)
    # shellcheck disable=SC2046,SC2086
    ${CC:-cc} -o search_file "$sources/search_file.c" \
        $(${PKG_CONFIG:-pkg-config} --cflags --libs $static voxpeak-io)
    listed="y,x,value
25,5,900
10,20,500"
    expect search_file "$listed"

    if command -v cmake >/dev/null; then
        cmake -S "$sources" -B cmake -DCMAKE_PREFIX_PATH="$libdir/cmake" >/dev/null
        cmake --build cmake >/dev/null
        expect cmake/walk_peaks "$walked"
        expect cmake/search_file "$listed"
        rm -r cmake
    else
        echo "SKIP: find_package: there is no cmake"
    fi
    ;;
esac

if [ -z "${NVCC:-}" ]; then
    echo "SKIP: smooth_and_find: built without CUDA"
    exit
fi
# shellcheck disable=SC2086
$NVCC --forward-unknown-to-host-compiler -std=c++17 -o smooth_and_find \
    "$sources/smooth_and_find.cu" $flags
expect smooth_and_find "smoothed: 200 at (15, 16) 100 at (40, 60)"
