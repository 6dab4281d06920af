#!/usr/bin/env bash
# The back ends: what info says of them, and the same bytes from each.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

needs_cuda() {
    local reason
    reason=$("$VOXPEAK" info | sed -n 's/^cuda:0 *unavailable: //p')
    [ -n "$reason" ] || return 0
    [ "${VOXPEAK_REQUIRE_CUDA:-}" != 1 ] || fail "VOXPEAK_REQUIRE_CUDA is 1, but $reason"
    skip "$reason"
}

# agree ARGUMENT...: both back ends write the same list, which is not empty.
agree() {
    "$VOXPEAK" find "$@" --quiet --backend cpu >cpu.csv
    "$VOXPEAK" find "$@" --backend cuda >cuda.csv 2>summary || fail "$*: $(cat summary)"
    grep -q "on cuda:0" summary || fail "$*: $(cat summary)"
    [ "$(wc -l <cpu.csv)" -gt 1 ] || fail "$*: no peaks"
    cmp cpu.csv cuda.csv || fail "$*: the lists differ"
}

test_info_lists_the_cpu_and_the_first_gpu() {
    "$VOXPEAK" info >listed
    grep -q '^cpu  *[^ ]' listed
    same "$(grep -c '^cpu.*unavailable' listed)" 0
    grep -q '^cuda:0  *[^ ]' listed
}

test_an_unavailable_back_end_is_a_failure_with_the_reason_that_info_gives() {
    export CUDA_VISIBLE_DEVICES=
    local reason
    reason=$("$VOXPEAK" info | sed -n 's/^cuda:0 *unavailable: //p')
    mrc 2 1 1 0 1 >in.mrc
    refuses 1 "${reason:?}" find in.mrc --backend cuda
    VOXPEAK_BACKEND=cuda refuses 1 "$reason" find in.mrc
    lists "y,x,value 0,1,1" in.mrc --backend auto
}

test_a_module_of_another_interface_version_is_refused_with_both_versions() {
    local ours theirs
    ours=$(sed -n 's/^#define VXP_BACKEND_VERSION //p' "$source/lib/shared/backend.h")
    mrc 2 1 1 0 1 >in.mrc
    export VOXPEAK_MODULE_DIR=$PWD
    for theirs in $((ours - 1)) $((ours + 1)); do
        # The version is all that the library may read of such a table.
        echo "const int vxp_cuda_backend = $theirs;" | ${CC:-cc} -shared -fPIC -x c -o voxpeak-cuda.so -
        refuses 1 "$PWD/voxpeak-cuda.so has interface version $theirs, but this library needs $ours" \
            find in.mrc --backend cuda
        lists "y,x,value 0,1,1" in.mrc --backend auto
    done
}

test_cpu_and_cuda_agree_on_noise() {
    needs_cuda
    # Bytes are full of ties, and random floats of NaN and extremes.
    noise 0 1 >int8.mrc
    noise 6 2 >uint16.mrc
    noise 2 4 >float32.mrc
    { head -c 1024 int8.mrc && tail -c +1025 int8.mrc | tr '\001-\100' '\000'; } >mask.mrc
    local file
    for file in int8.mrc uint16.mrc float32.mrc; do
        agree $file
        agree $file --radius 3,8,8 --threshold 60 --ties all
        agree $file --radius 0,2 --minima --slices --order index --ties none --mask mask.mrc
        agree $file --footprint ball:2 --ties center --border 1 --top 500 --refine centroid
    done
    agree uint16.mrc --log 1,2,2 --relative 0.6 --min-distance 6 --norm 1 --refine parabola
}

test_cpu_and_cuda_agree_on_real_files() {
    needs_data
    needs tiff expat zlib
    needs_cuda
    agree "$data/beads.tif" --radius 3,8,8 --threshold 60
    agree "$data/sim_spots300.tif" --dog 2,1.5,1.5 --snr 5 --refine parabola
    agree "$data/sim_scores150.mrc" --snr 4 --min-distance 11
    agree "$data/nuclei2d_dsb.tif" --dog 5 --threshold 1 --min-distance 12
    local file channels
    while read -r file _ channels _; do
        agree "$data/$file" --channel $((channels - 1))
    done <<<"$(tail -n +2 "$data/expected.tsv")"
}

run_tests
