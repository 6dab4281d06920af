#!/usr/bin/env bash
# MRC files. A header's fields are given by their words, as in lib/io/mrc_header.h.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# reads TYPE "VALUE..." FILE
reads() {
    same "$(property "$3" type) $(voxels "$3" | sed 's/.*,//' | paste -s -d ' ')" "$1 $2"
}

test_every_mode_in_both_byte_orders() {
    local big_endian
    for big_endian in 0 1; do
        { mrc_header 2 1 1 0 && integers 1 5 200; } >file
        reads int8 "5 -56" file
        { mrc_header 2 1 1 1 && integers 2 258 -2; } >file
        reads int16 "258 -2" file
        { mrc_header 2 1 1 2 && integers 4 0x3fc00000 0xc1200000; } >file
        reads float32 "1.5 -10" file
        { mrc_header 2 1 1 6 && integers 2 258 65534; } >file
        reads uint16 "258 65534" file
        { mrc_header 2 1 1 12 && integers 2 0x3e00 0xc900; } >file
        reads float16 "1.5 -10" file
    done
}

test_unsigned_bytes() {
    { mrc_header 2 1 1 0 38=1146047817 39=0 && integers 1 5 200; } >imod.rec
    reads uint8 "5 200" imod.rec
    { mrc_header 2 1 1 0 38=1146047817 39=1 && integers 1 5 200; } >signed.rec
    reads int8 "5 -56" signed.rec
    { mrc_header 2 1 1 0 20=0x43480000 && integers 1 5 200; } >maximum-200.mrc
    reads uint8 "5 200" maximum-200.mrc
}

test_two_pixels_in_a_byte() {
    local imod=38=1146047817
    { mrc_header 2 2 1 0 $imod 39=16 && integers 1 0x21 0x43 0x65 0xf7; } >flagged
    reads uint8 "1 2 3 4 5 6 7 15" flagged
    same "$(property flagged shape)" 2,4
    # Each row starts in a byte of its own.
    { mrc_header 3 2 1 101 && integers 1 0x21 0x03 0x54 0x0f; } >odd
    reads uint8 "1 2 3 4 5 15" odd
    truncate -s -1 odd
    refuses 1 truncated find odd
    { mrc_header 2 1 1 0 39=16 && integers 1 0x21 0x43; } >no-stamp
    reads int8 "33 67" no-stamp
    { mrc_header 2 1 1 0 $imod 39=17 && integers 1 0x21 0x43; } >signed
    refuses 1 "cannot be signed" find signed
    { mrc_header 2 1 1 101 16=2 17=1 && integers 1 0x21; } >turned
    refuses 1 "columns do not run along x" find turned
}

test_a_label_tells_of_packing_only_in_a_camera_frame() {
    local case sides
    for case in "3838 7420 7420,7676" "4092 11520 11520,8184" "3838 7000 7000,3838"; do
        read -r -a sides <<<"$case"
        mrc_header "${sides[@]:0:2}" 1 0 55=1 | head -c 224 >file
        echo "Dose frac. image, 4 bits packed" >>file
        truncate -s $((1024 + sides[0] * sides[1])) file
        same "$(property file shape)" "${sides[2]}"
    done
}

test_rows_are_inverted_where_imod_inverts_them() {
    local fei=("26=0x31494546" "27=20140")
    rows() { mrc_header 2 3 2 1 "$@" && integers 2 1 2 3 4 5 6 7 8 9 10 11 12; }
    rows 17=-2 >marked
    rows "${fei[@]}" >fei
    reads int16 "5 6 3 4 1 2 11 12 9 10 7 8" marked
    reads int16 "5 6 3 4 1 2 11 12 9 10 7 8" fei
    same "$(property fei rows)" inverted:
    rows "${fei[@]}" 38=1146047817 >through-imod
    rows "${fei[@]}" 27=20141 >later
    reads int16 "1 2 3 4 5 6 7 8 9 10 11 12" through-imod
    reads int16 "1 2 3 4 5 6 7 8 9 10 11 12" later
    # RELION and napari take the rows as they are stored.
    lists "z,y,x,value 1,0,1,12" fei
    lists "index,axis-0,axis-1,axis-2,value 0,1,2,1,12" fei --format napari
    same "$("$VOXPEAK" find fei --format star | tail -n 1 | cut -f 1-3 | xargs)" "1 2 1"
}

test_a_wrong_stamp_and_no_axis_order() {
    { mrc_header 2 1 1 1 16=0 17=0 18=0 52=0x2050414d 53=0x1111 && integers 2 258 3; } >file
    reads int16 "258 3" file
}

test_an_extended_header_is_skipped() {
    { mrc_header 2 1 1 1 23=6 && integers 2 7 7 7 1 2; } >file
    reads int16 "1 2" file
}

# The voxel at z, y, x holds 100 z + 10 y + x, whichever way the file runs.
test_every_order_of_axes() {
    local size=(0 4 3 2) weight=(0 1 10 100) order c r s i j k values
    for order in "1 2 3" "1 3 2" "2 1 3" "2 3 1" "3 1 2" "3 2 1"; do
        read -r c r s <<<"$order"
        values=()
        for ((k = 0; k < size[s]; k++)); do
            for ((j = 0; j < size[r]; j++)); do
                for ((i = 0; i < size[c]; i++)); do
                    values+=($((i * weight[c] + j * weight[r] + k * weight[s])))
                done
            done
        done
        mrc_header "${size[c]}" "${size[r]}" "${size[s]}" 1 16="$c" 17="$r" 18="$s" >file
        integers 2 "${values[@]}" >>file
        same "$(property file shape)" 2,3,4
        same "$(voxels file | awk -F, '$4 == 100 * $1 + 10 * $2 + $3' | wc -l)" 24
    done
}

test_spacing_is_the_cell_over_the_grid() {
    # A cell of 10, 20 and 40 angstroms in x, y and z.
    local cell=("10=0x41200000" "11=0x41a00000" "12=0x42200000")
    { mrc_header 1 1 2 1 7=2 8=2 9=2 "${cell[@]}" && integers 2 0 1; } >file
    same "$(property file spacing)" 0.002,0.001,0.0005
    lists "z,y,x,value,z_um,y_um,x_um 1,0,0,1,0.002,0,0" file
    { mrc_header 1 1 2 1 7=1000 8=1000 9=1000 "${cell[@]}" && integers 2 0 1; } >too-fine
    same "$(property too-fine spacing)" unknown
    lists "z,y,x,value 1,0,0,1" too-fine
}

test_gzip() {
    needs zlib
    mrc 3 1 1 1 2 3 | gzip >map.gz
    reads int16 "1 2 3" map.gz
    head -c -4 map.gz >short.gz
    refuses 1 "gzip data is truncated" find short.gz
    { head -c -8 map.gz && integers 4 0 1030; } >checksum.gz
    refuses 1 "gzip data is corrupt" find checksum.gz
    mrc 2000 2000 2000 1 | gzip >boastful.gz
    refuses 1 "calls for 16000001024 bytes, but it has 1026" find boastful.gz
}

test_corrupt_files_are_refused() {
    mrc 2 2 1 1 2 3 >file
    refuses 1 "file: the file is truncated" find file
    mrc 2147483647 2147483647 2147483647 1 >file
    refuses 1 "truncated or corrupt" info file
    { mrc_header 1 1 1 1 23=-2 && integers 2 1; } >file
    refuses 1 "truncated or corrupt" find file
    mrc_header 0 1 1 1 52=0x2050414d >file
    refuses 1 "MRC header is corrupt" find file
    mrc_header 1 1 1 1 17=1 52=0x2050414d >file
    refuses 1 "axes are 1,1,3" find file
    mrc_header 1 1 3 1 9=2 22=401 >file
    refuses 1 "no stack of volumes" find file
}

test_planes_beyond_the_header_get_a_warning() {
    mrc 2 1 1 1 2 3 >padded
    same "$(voxels padded 2>&1 | xargs)" "0,0,1 0,1,2"
    mrc 2 1 1 1 2 3 4 >longer
    voxels longer 2>warning
    grep -q "longer: leaving out 4 bytes" warning
}

test_other_files_are_refused() {
    { mrc_header 1 1 1 4 && integers 4 0 0; } >file
    refuses 1 "mode 4 (complex numbers)" find file
    seq 1000 >text.mrc
    refuses 1 "format is unknown" find text.mrc
    cp text.mrc picture.JPG
    refuses 1 "save the image as TIFF" find picture.JPG
    cp text.mrc map.mrc.bz2
    refuses 1 "unpack it first" find map.mrc.bz2
    : >empty.mrc
    refuses 1 "is empty" find empty.mrc
    mkfifo pipe.mrc
    refuses 1 "is a pipe" find pipe.mrc
}

run_tests
