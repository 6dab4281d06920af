# shellcheck shell=bash
# What the command's tests share. A test is a function that runs under `set -e` in an empty folder.
# $VOXPEAK is the command, and $VOXPEAK_TEST_DATA a folder of real files, if there is one.
export LC_ALL=C
set -uo pipefail
unset VOXPEAK_BACKEND
VOXPEAK=$(realpath "${VOXPEAK:?name the command to test}")
data=${VOXPEAK_TEST_DATA:+$(realpath "$VOXPEAK_TEST_DATA")}
# shellcheck disable=SC2034 # for the scripts
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
groups=()
trap 'end_groups; rm -rf "$scratch"' EXIT
tests=0
failures=0

end_groups() {
    local group
    for group in ${groups[@]+"${groups[@]}"}; do
        { kill -KILL -- "-$group" && wait "$group"; } 2>/dev/null
    done
    groups=()
}

# check NAME COMMAND...: runs one test, and reports it in TAP. The test and its timer each have a
# process group, so that one that hangs fails, and nothing that it started lives on.
check() {
    local name=$1 limit=${VOXPEAK_TEST_TIMEOUT:-300} status
    shift
    tests=$((tests + 1))
    mkdir "$scratch/$tests"
    : >"$scratch/log"
    set -m
    (
        set -e +m
        cd "$scratch/$tests"
        "$@"
    ) >>"$scratch/log" 2>&1 </dev/null &
    groups=($!)
    (
        set +m
        sleep "$limit"
        echo "still running after $limit s"
        kill -KILL -- "-${groups[0]}"
    ) >>"$scratch/log" 2>&1 </dev/null &
    groups+=($!)
    set +m
    wait "${groups[0]}" 2>/dev/null
    status=$?
    end_groups
    if [ $status -eq 0 ]; then
        echo "ok $tests - $name"
    elif [ $status -eq 77 ]; then
        echo "ok $tests - $name # SKIP $(tail -n 1 "$scratch/log")"
    else
        echo "not ok $tests - $name"
        head -n 40 "$scratch/log" | sed 's/^/# /'
        failures=$((failures + 1))
    fi
}

# Runs every function whose name starts with test_.
run_tests() {
    local function name
    for function in $(compgen -A function test_); do
        name=${function#test_}
        check "${name//_/ }" "$function"
    done
    echo "1..$tests"
    [ $failures -eq 0 ]
}

skip() {
    echo "$1"
    exit 77
}

fail() {
    echo "$1" >&2
    exit 1
}

# needs LIBRARY...: skips unless the command was built with each. make lists those that it was not.
needs() {
    local library
    for library; do
        [[ " ${VOXPEAK_BUILT_WITHOUT:-} " != *" $library "* ]] || skip "built without $library"
    done
}

needs_libraries_for() {
    [[ $1 != *.tif* ]] || needs tiff
    [[ $1 != *.ome.* ]] || needs expat
    [[ $1 != *.lsm && $1 != imagexpress* ]] || needs tiff
    [[ $1 != *.h5 && $1 != *.ims ]] || needs hdf5
    [[ $1 != *bdv* ]] || needs expat
    [[ $1 != *.fits ]] || needs cfitsio
    [[ $1 != *.nii* ]] || needs nifti
    [[ $1 != *.png ]] || needs png
    [[ $1 != *.zarr ]] || needs jansson blosc zstd libdeflate
    [[ $1 != *.gz ]] || needs zlib
}

needs_data() {
    [ -n "$data" ] || skip "VOXPEAK_TEST_DATA is not set"
}

same() {
    [ "$1" = "$2" ] || fail "got \"$1\", not \"$2\""
}

# lists "ROW ROW..." ARGUMENT...: `voxpeak find` writes exactly these lines.
lists() {
    local expected=$1
    shift
    "$VOXPEAK" find --quiet "$@" >got.csv
    same "$(paste -s -d ' ' got.csv)" "$expected"
}

# refuses STATUS WORDS ARGUMENT...: the command ends with STATUS and one line that holds WORDS.
refuses() {
    local expected=$1 words=$2 status=0
    shift 2
    "$VOXPEAK" "$@" >stdout 2>stderr || status=$?
    if [ $status -ne "$expected" ] || [ -s stdout ] || [ "$(wc -l <stderr)" -ne 1 ] ||
        ! grep -qF -- "$words" stderr; then
        fail "$*: status $status, $(wc -c <stdout) bytes of output, and: $(cat stderr)"
    fi
}

# property FILE NAME: the first word of that line of `voxpeak info`.
property() {
    "$VOXPEAK" info "$1" | awk -v name="$2" '$1 == name { print $2 }'
}

# voxels ARGUMENT...: every voxel that the command reads, as rows of CSV without the header.
voxels() {
    "$VOXPEAK" find --quiet --radius 0 --threshold -inf --order index "$@" | tail -n +2
}

# integers SIZE VALUE...: writes integers of SIZE bytes, big-endian if $big_endian is set.
integers() {
    local size=$1 value byte shift_by escapes=
    shift
    for value; do
        for ((byte = 0; byte < size; byte++)); do
            shift_by=$((8 * (${big_endian:-0} ? size - 1 - byte : byte)))
            printf -v escapes '%s\\x%02x' "$escapes" $((value >> shift_by & 255))
        done
    done
    printf %b "$escapes"
}

# mrc_header COLUMNS ROWS SECTIONS MODE [WORD=VALUE...]: other words, counted from 0, are 0.
mrc_header() {
    local words=("$1" "$2" "$3" "$4") word setting
    for ((word = 4; word < 256; word++)); do words[word]=0; done
    words[16]=1 words[17]=2 words[18]=3
    for setting in "${@:5}"; do words[${setting%=*}]=${setting#*=}; done
    integers 4 "${words[@]}"
}

# mrc COLUMNS ROWS SECTIONS VALUE...: a file of 16-bit integers.
mrc() {
    mrc_header "$1" "$2" "$3" 1
    integers 2 "${@:4}"
}

# noise MODE SIZE: 21 planes of 67 rows of 131 voxels of SIZE seeded random bytes, none of them 0.
noise() {
    mrc_header 131 67 21 "$1"
    awk -v count=$((131 * 67 * 21 * $2)) 'BEGIN {
        for (seed = 1; count-- > 0;) { seed = seed * 16807 % 2147483647; printf "%c", seed % 255 + 1 }
    }'
}
