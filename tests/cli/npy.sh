#!/usr/bin/env bash
# NumPy files with headers written by hand. saved_arrays.py has those that NumPy writes.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# header VERSION TEXT
header() {
    printf '\x93NUMPY'
    integers 1 "$1" 0
    big_endian=0 integers $(($1 == 1 ? 2 : 4)) ${#2}
    printf %s "$2"
}

# npy TYPE FORTRAN_ORDER SHAPE VALUE...: a file of 16-bit integers.
npy() {
    header 1 "{'descr': $1, 'fortran_order': $2, 'shape': $3, }"
    integers 2 "${@:4}"
}

test_both_orders_of_axes_and_bytes() {
    npy "'<i2'" False "(2, 2)" 1 -2 3 258 >in.npy
    same "$(voxels in.npy | xargs)" "0,0,1 0,1,-2 1,0,3 1,1,258"
    big_endian=1 npy "'>u2'" True "(2, 2)" 1 -2 3 258 >in.npy
    same "$(voxels in.npy | xargs)" "0,0,1 0,1,3 1,0,65534 1,1,258"
}

test_headers_of_other_writers() {
    local version
    for version in 1 2 3; do
        header $version "{\"shape\":(1L,2L,),$(printf %2000s '')\"fortran_order\" :False,
            \"descr\":\"u1\"}" >in.npy
        integers 1 7 200 >>in.npy
        same "$(voxels in.npy | xargs)" "0,0,7 0,1,200"
    done
}

test_leading_axes_of_length_1_are_dropped() {
    npy "'<u2'" False "(1, 1, 2, 1, 2)" 1 2 9 3 >in.npy
    lists "z,y,x,value 1,0,0,9" in.npy
    npy "'<u2'" False "(2, 1, 1, 2)" 1 2 9 3 >in.npy
    refuses 1 "in the shape 2,1,1,2" find in.npy
}

test_an_integer_threshold_keeps_every_bit() {
    local base=$((1 << 62))
    header 1 "{'descr': '<i8', 'fortran_order': False, 'shape': (1, 4), }" >in.npy
    integers 8 $((base - 1)) $base $((base + 1)) $((base + 2)) >>in.npy
    passing() { "$VOXPEAK" find -q in.npy --radius 0 --order index "$@" | cut -d , -f 2 | xargs; }
    same "$(passing --threshold $((base + 1)))" "x 3"
    same "$(passing --threshold $((base - 1)))" "x 1 2 3"
    same "$(passing --threshold $((base + 1)) --minima)" "x 0 1"
}

test_other_arrays_are_refused() {
    local type
    for type in '<c8' '|O' '<U2' '<f16' '<M8[s]'; do
        npy "'$type'" False "(1, 1)" 0 0 0 0 0 0 0 0 >in.npy
        refuses 1 "type $type," find in.npy
    done
    npy "[('shape', '<u2')]" False "(1, 1)" 0 >in.npy
    refuses 1 "holds records" find in.npy
    npy "'<u2'" False "()" 1 >in.npy
    refuses 1 "single number" find in.npy
    npy "'<u2'" False "(0, 4)" >in.npy
    refuses 1 "array is empty" find in.npy
    printf 'PK\3\4' >in.NPZ
    refuses 1 "archive of arrays" find in.NPZ
}

test_corrupt_headers_are_refused() {
    local shape
    for shape in "(-1, 2)" "(1 1)" "(1.5,)" "(1,,)" "[1, 1]" "(99999999999999999999,)"; do
        npy "'<u2'" False "$shape" 1 2 >in.npy
        refuses 1 "cannot read its shape" find in.npy
    done
    npy "'<u2'" Maybe "(1, 1)" 1 >in.npy
    refuses 1 "cannot read its fortran_order" find in.npy
    npy "'<u2'" False "(4294967296, 4294967296, 4294967296)" 1 >in.npy
    refuses 1 "truncated or corrupt" find in.npy
    header 4 "{}" >in.npy
    refuses 1 "version 4" find in.npy
}

test_a_file_cut_short_is_refused() {
    npy "'<u2'" False "(2, 2)" 1 2 3 4 >in.npy
    local length
    for ((length = $(stat -c %s in.npy) - 1; length > 6; length -= 5)); do
        head -c $length in.npy >cut.npy
        refuses 1 "cut.npy: the file is truncated" find cut.npy
    done
}

run_tests
