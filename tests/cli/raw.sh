#!/usr/bin/env bash
# Files with no header.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_shapes_types_and_byte_orders() {
    integers 2 1 -2 3 258 >in.raw
    same "$(voxels in.raw --shape 2,2 --type int16 | xargs)" "0,0,1 0,1,-2 1,0,3 1,1,258"
    same "$(voxels in.raw --shape 2,1,2 --type " UInt16BE" | xargs)" \
        "0,0,0,256 0,0,1,65279 1,0,0,768 1,0,1,513"
    integers 2 0x3fc0 0xc120 >in.raw
    same "$(voxels in.raw --shape 1,2 --type bfloat16le | xargs)" "0,0,1.5 0,1,-10"
}

test_info() {
    integers 2 1 2 3 4 >in.raw
    "$VOXPEAK" info in.raw --shape 2,1,2 --type int16 >described
    grep -q "shape  *2,1,2" described
}

test_voxels_that_look_like_a_mark() {
    integers 1 0x1f 0x8b 8 0 >in.raw
    lists "y,x,value 0,1,139" in.raw --shape 1,4 --type uint8
    printf 'II*\0' >in.raw
    lists "y,x,value 0,0.5,73" in.raw --shape 1,4 --type uint8
}

test_gzip() {
    needs zlib
    integers 1 1 9 2 3 | gzip >in.raw.gz
    lists "y,x,value 0,1,9" in.raw.gz --shape 2,2 --type uint8
}

test_the_size_has_to_be_exact() {
    integers 2 1 2 3 4 >in.raw
    refuses 1 "make 4 bytes, but the file has 8" find in.raw --shape 2,2 --type uint8
    refuses 1 "make 16 bytes, but the file has 8" find in.raw --shape 2,2 --type float32
    refuses 1 "but the file has 8" find in.raw --shape 4294967296,4294967296,2 --type uint8
}

test_wrong_usage() {
    integers 2 1 2 3 4 >in.RAW
    refuses 2 "needs --shape and --type" find in.RAW
    refuses 2 "cannot be raw" find in.RAW --shape 2,2 --type uint16 --mask in.RAW
    refuses 2 "cannot read standard input" find - --shape 2,2 --type uint16
    refuses 2 "needs both" find in.RAW --shape 2,2
    refuses 2 "needs both" find in.RAW --type uint16
    refuses 2 "--type takes" find in.RAW --shape 2,2 --type uint160
    refuses 2 "--shape takes" find in.RAW --shape 4 --type uint16
    refuses 2 "--shape takes" find in.RAW --shape 0,4 --type uint16
}

run_tests
