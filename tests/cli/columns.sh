#!/usr/bin/env bash
# Further columns of a result, of any name and type, in each format.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

VOXPEAK=${VOXPEAK%/*}/../tests/cli/write_columns

# holds TYPE "FIRST SECOND LAST"
holds() {
    same "$("$VOXPEAK" csv a "$1" | sed -n '2,3p;$p' | cut -d, -f6 | xargs)" "$2"
}

test_every_type_is_exact() {
    holds uint8 "254 255 135"
    holds int8 "-2 -1 -121"
    holds uint16 "65278 65535 4999"
    holds int16 "-258 -1 4999"
    holds uint32 "4278124286 4294967295 4999"
    holds int32 "-16843010 -1 4999"
    holds uint64 "18374403900871474942 18446744073709551615 4999"
    holds int64 "-72340172838076674 -1 4999"
    holds float16 "nan nan 5000"
    holds bfloat16 "-1.6881195546468432e+38 nan 4992"
    holds float32 "-1.694739530317379e+38 nan 4999"
    holds float64 "-5.3140103725178076e+303 nan 4999"
}

test_they_follow_the_lengths_and_precede_the_world() {
    same "$("$VOXPEAK" csv a uint8 b int16 | sed -n '1p;4p' | xargs)" \
        "y,x,value,y_um,x_um,a,b,world_x,world_y 0,2,7,0,0.0002,2,2,12,0"
    same "$("$VOXPEAK" napari a uint8 | sed -n '1p;4p' | xargs)" \
        "index,axis-0,axis-1,value,a 2,0,2,7,2"
    same "$("$VOXPEAK" npy a int32 b uint32 | tail -c 72 | od -An -tf8 | xargs)" \
        "0 4999 7 0 0.4999 4999 4999 5009 0"
    refuses 1 "cannot hold every integer in column 6" npy a int64
    refuses 1 "cannot hold every integer in column 6" npy a uint64
}

test_a_name_stays_text() {
    same "$("$VOXPEAK" csv 'a,"b"' uint8 | sed -n 1p)" 'y,x,value,y_um,x_um,"a,""b""",world_x,world_y'
    same "$("$VOXPEAK" star $'a #%\n' uint8 rlnCoordinateX uint8 | sed -n '8,10p' | xargs)" \
        "_voxpeak_a%20%23%25%0A #5 _voxpeak_rlnCoordinateX #6 0 0 7 a.mrc 254 254"
}

run_tests
