#!/usr/bin/env bash
# The options for each step of a search, their units, and what the summary says of them.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# One row, whose median is 2 and whose median deviation is 1.
row() {
    mrc 11 1 1 9 1 2 6 2 1 4 8 8 1 2 >row.mrc
}

# says WORDS ARGUMENT...: the summary of `voxpeak find` holds WORDS.
says() {
    "$VOXPEAK" find "${@:2}" >list 2>summary
    grep -qF -- "$1" summary || fail "${*:2}: $(cat summary)"
}

# alike "ARGUMENT..." ARGUMENT...: both give the same peaks of noise.mrc, and there are some.
alike() {
    # shellcheck disable=SC2086
    "$VOXPEAK" find noise.mrc -q $1 | cut -d, -f1-4 >first.csv
    "$VOXPEAK" find noise.mrc -q "${@:2}" | cut -d, -f1-4 >second.csv
    [ "$(wc -l <first.csv)" -gt 1 ] || fail "$1: no peaks"
    cmp first.csv second.csv || fail "${*:2} differs from $1"
}

test_thresholds() {
    row
    lists "y,x,value 0,0,9 0,7.5,8" row.mrc --relative 0.625
    "$VOXPEAK" find row.mrc --snr 2 --ties last >list
    same "$(cut -c 1-10 list | xargs)" "y,x,value, 0,0,9,4.72 0,8,8,4.04 0,3,6,2.69"
    "$VOXPEAK" find row.mrc --snr 2 --relative 0.1 --threshold 8 >list
    same "$(cut -d, -f 1-3 list | xargs)" "y,x,value 0,0,9"
    says "threshold 4.9652" row.mrc --snr 2
    says "(median 2, noise 1.4826); " row.mrc --snr 2
}

test_noise_and_blank() {
    row
    lists "y,x,value 0,7.5,8 0,3,6" row.mrc --blank 9 --threshold 5
    noise 0 1 >noise.mrc
    "$VOXPEAK" find noise.mrc --dog 1 --snr 3 2>&1 >list | grep -E "noise [0-9.]+ to [0-9.]+\)"
    "$VOXPEAK" find noise.mrc --dog 1 --snr 3 --noise global 2>&1 >list | grep -E "noise [0-9.]+\)"

    # Forty rows of noise from 100 to 115, and twenty of zeros.
    { tail -c 2400 noise.mrc | tr '\000-\377' '[d*64][i*64][n*64][s*64]' && head -c 1200 /dev/zero; } >in.raw
    local padded=(in.raw --shape "60,60" --type uint8 --dog 1 --snr 5)
    says "0 was taken for blank padding; --blank none" "${padded[@]}"
    same "$(wc -l <list)" 1
    says "0 was taken for blank padding" "${padded[@]}" --noise global
    same "$(wc -l <list)" 1
    says "peaks in" "${padded[@]}" --blank none --noise global
    [ "$(wc -l <list)" -gt 2 ] || fail "the padding's edge has no peaks"
    refuses 2 "--blank takes a number, auto or none" find "${padded[@]}" --blank zero
    refuses 2 "--noise takes auto|local|pixel|global" find "${padded[@]}" --noise tiles
    refuses 2 "blank is 256, which the input's type, uint8, cannot hold" find "${padded[@]}" --blank 256
}

test_filters() {
    # An impulse of 1000 at sigma 1: the middle taps are 0.39894, and 0.24935 at sigma 1.6.
    mrc 15 1 1 0 0 0 0 0 0 0 1000 0 0 0 0 0 0 0 >impulse.mrc
    local pair
    for pair in gaussian=398.9 dog=149.6 log=398.9; do
        "$VOXPEAK" find impulse.mrc "--${pair%=*}" 1 --top 1 >list
        same "$(awk -F, 'NR == 2 { printf "%d %.1f", $2, $3 }' list)" "7 ${pair#*=}"
    done
    # Only the Gaussian keeps a background.
    mrc 3 1 1 50 50 50 >flat.mrc
    lists "y,x,value" flat.mrc --log 1 --threshold 1
    says "--dog sigma in voxels: y 1, x 5" impulse.mrc --dog 1,5
}

test_border_distance_and_top() {
    row
    lists "y,x,value 0,7.5,8 0,3,6" row.mrc --border 1
    lists "y,x,value 0,0,9 0,7.5,8" row.mrc --min-distance 3.5
    lists "y,x,value 0,0,9" row.mrc --top 1
    mrc 3 3 1 9 0 0 0 0 0 0 0 5 >corners.mrc
    lists "y,x,value 0,0,9" corners.mrc --min-distance 3
    lists "y,x,value 0,0,9 2,2,5" corners.mrc --min-distance 3 --norm 1
    lists "y,x,value 0,0,9" corners.mrc --min-distance 2.5 --norm inf
}

test_positions_between_voxels() {
    row
    lists "y,x,value 0,0,9 0,7.5,8" row.mrc --ties center --threshold 7
    mrc 3 1 1 0 6 4 >slope.mrc
    lists "y,x,value,y_um,x_um 0,1.25,6,0,2.5" slope.mrc --refine parabola --spacing 2
    lists "y,x,value 0,1.4,6" slope.mrc --refine centroid
}

# A spot of width 1 and intensity 10,000 at x = 4.25, on a background of 100.
test_gaussian_fits() {
    mrc 9 1 1 101 129 471 1966 3821 3056 1034 216 106 >spot.mrc
    "$VOXPEAK" find spot.mrc --refine gaussian --width 2.4um --spacing 2 --gain 2 --offset 50 >list
    [ "$(head -1 list)" = y,x,value,y_um,x_um,intensity,background,width_y,width_x,error_y,error_x,fit_ok ]
    [ "$(awk -F, 'NR == 2 { printf "%.2f %.0f %.0f %.2f %d", $2, $6 / 10, $7, $9, $12 }' list)" = "4.25 500 25 1.00 1" ]
    "$VOXPEAK" find spot.mrc --refine gaussian --gaussian 0.8 --fixed-width --sweep -o list.csv >table
    grep -q ',0,0.8,0,.*,1$' list.csv
    mrc 3 1 1 0 6 4 >slope.mrc
    "$VOXPEAK" find slope.mrc --refine gaussian --width 1 >list 2>said
    grep -qi '^0,1.25,6,\(\(nan\)\?,\)*0$' list
    grep -q "the fit failed for 1 " said
    refuses 2 "needs --width" find spot.mrc --refine gaussian
    refuses 2 "--width comes to 65 voxels" find spot.mrc --refine gaussian --width 65
    refuses 2 "--gain takes a number above 0" find spot.mrc --refine gaussian --width 1 --gain 0
    refuses 2 "needs --gain" find spot.mrc --refine gaussian --width 1 --read-noise 1
    refuses 2 "--gain is for --refine gaussian" find spot.mrc --gain 2
}

test_footprints() {
    mrc 2 2 1 9 0 0 5 >diagonal.mrc
    lists "y,x,value 0,0,9 1,1,5" diagonal.mrc --footprint ball:1
    lists "y,x,value 0,0,9" diagonal.mrc --footprint ball:1.5
    mrc 3 3 1 0 0 0 0 1 0 0 0 256 >onward.mrc
    lists "y,x,value 0,0,9 1,1,5" diagonal.mrc --footprint onward.mrc
    mrc 3 3 1 256 0 0 0 1 0 0 0 0 >back.mrc
    lists "y,x,value 0,0,9" diagonal.mrc --footprint back.mrc
    noise 0 1 >noise.mrc
    alike "--radius 0,0,3" --footprint ball:0,0,3
    alike "--footprint ball:1,3,3" --footprint ball:0.3um --spacing 0.3,0.1,0.1
    mrc 3 1 1 1 1 1 >line.mrc
    alike "--radius 0,0,1" --footprint line.mrc
}

test_bare_numbers_count_voxels_whatever_else_has_a_unit() {
    noise 0 1 >noise.mrc
    alike "--dog 1,2,2 --min-distance 5" --dog 0.5um --min-distance 5 --spacing 0.5,0.25,0.25
    alike "--dog 1,2,2 --min-distance 5" --dog 1,2,2 --min-distance 5 --spacing 0.5,0.25,0.25
    alike "--dog 1,2,2 --min-distance 5" --dog 1,2,2 --min-distance 500nm --spacing 0.1
    # At this sigma, the least rounding down would cost a tap.
    alike "--gaussian 0.375 --min-distance 4" --gaussian 0.375 --min-distance 2.8um --spacing 0.7
    mrc 1 1 3 9 0 5 >column.mrc
    lists "z,y,x,value,z_um,y_um,x_um 0,0,0,9,0,0,0 2,0,0,5,4,0,0" column.mrc \
        --min-distance 3um --spacing 2,1,1
}

test_values_as_people_type_them() {
    noise 0 1 >noise.mrc
    local value
    for value in "1, 2, 2" " 1 ,2,2 " "(1, 2, 2)" "[1,2,2]" $'1,2,2\r'; do
        alike "--radius 1,2,2" --radius "$value"
    done
    for value in "0.5 um" .5UM 0.5µm 0.5μm $'0.5\xc2\xa0µm' "500 NM" 5000a 5000Å 5e-1micron \
        "0.5, 0.5, 0.5 um" 0.5um,500nm,5000A; do
        alike "--gaussian 2" --gaussian "$value" --spacing 0.25
    done
    alike "--minima --threshold -100 --ties all" --minima --threshold "−100 " --ties ALL
}

test_an_empty_list_explains_itself() {
    row
    says "5 passed the threshold and the window; --ties center dropped 1, --border dropped 2, \
--top dropped 2" row.mrc --ties center --border 1 --top 0
    says "--min-distance dropped 3" row.mrc --min-distance 99
    says "no local maximum is above the threshold" row.mrc --threshold 9
    mrc 11 1 1 0 0 0 0 0 0 0 0 0 0 0 >mask.mrc
    says "masked out" row.mrc --mask mask.mrc --snr 3
}

test_a_flood_gets_advice_unless_there_is_a_threshold() {
    noise 0 1 >noise.mrc
    says "try --snr 5 and a filter" noise.mrc
    says peaks noise.mrc --threshold 0
    same "$(wc -l <summary)" 1
}

test_lengths_in_a_mistaken_unit_get_advice() {
    row
    says "--min-distance in voxels: y 8, x 8" row.mrc --spacing 12.5A --min-distance 100A
    same "$(grep -c "too short" summary)" 0
    says "--min-distance is too short" row.mrc --spacing 12.5 --min-distance 100A
    says "--min-distance is too short" row.mrc --min-distance 0.4
    says "--dog is too short" row.mrc --dog 0.15
    says "--footprint is too short" row.mrc --footprint ball:0.3
    says "--relative is a share from 0 to 1" row.mrc --relative 50
}

test_quiet_keeps_warnings() {
    row
    "$VOXPEAK" find -q row.mrc --dog 0.15 2>&1 | grep -- "--dog is too short"
    mrc 11 1 1 0 0 0 0 0 0 0 0 0 0 0 >mask.mrc
    "$VOXPEAK" find -q row.mrc --mask mask.mrc --snr 3 2>&1 | grep "masked out"
    same "$("$VOXPEAK" find -q row.mrc --dog 1 2>&1 >/dev/null)" ""
}

test_axes_that_may_not_be_space_get_advice() {
    head -c 768 /dev/zero >colours.raw
    says "the last axis, of 3, was searched as x" colours.raw --shape 16,16,3 --type uint8
}

# swept ARGUMENT...: each row of the sweep has the count that a search at its snr gives.
swept() {
    "$VOXPEAK" find "$@" --sweep >table
    local snr peaks
    while read -r snr _ peaks _; do
        same "$peaks" $(($("$VOXPEAK" find "$@" --quiet --snr "$snr" | wc -l) - 1))
    done <<<"$(tail -n +2 table)"
    same "$(tail -n 1 table | awk '{ print $3, ($1 >= 2) }')" "0 1"
}

test_the_sweep_counts_what_searches_find() {
    noise 0 1 >noise.mrc
    swept noise.mrc --dog 1 --min-distance 4 --border 1
    swept noise.mrc --dog 1 --snr 3 --refine gaussian --gain 2
    swept noise.mrc --gaussian 1 --minima --slices --top 30 --ties last
    swept noise.mrc --noise local --radius 2 --ties center --snr -1.5
    swept noise.mrc --gaussian 1 --snr 2 --prominence 0.01
    swept noise.mrc --log 1 --axes TYX --min-distance 5 --top 40
    swept noise.mrc --dog 1 --snr 2 --labels noise.mrc --top-per-label 1
    row
    "$VOXPEAK" find row.mrc --sweep --threshold 6 --snr 2 --noise global -o list.csv >table
    same "$(tr -d '#' <table | xargs)" \
        "snr threshold peaks 2 6 2 3 6.4478 2 3.5 7.1891 2 4 7.9304 2 4.5 8.6717 1 5 9.413 0"
    same "$(cut -d, -f 1-3 list.csv | xargs)" "y,x,value 0,0,9 0,7.5,8"
    mrc 2 1 1 7 7 >flat.mrc
    "$VOXPEAK" find flat.mrc --sweep 2>&1 | grep "nothing to count"
}

test_the_sweep_leaves_out_what_memory_cannot_hold() {
    # Of 4 million voxels, one in 8 is far above the noise, and one in 256 twice as far.
    noise 0 1 | tail -c +1025 | tr '\001-\377' '[\001*74][\002*74][\003*75][\024*31]\050' >part
    for _ in {1..22}; do cat part; done >in.raw
    local search=(find in.raw --shape "462,67,131" --type uint8 --radius 0 --noise global --sweep)
    "$VOXPEAK" "${search[@]}" --memory 1G >whole 2>note
    same "$(cat note)" ""
    # The first has no room to search, and the second none to keep the peaks apart.
    local limit
    for limit in "70M --snr 10" "96M --min-distance 1"; do
        # shellcheck disable=SC2086 # several words
        "$VOXPEAK" "${search[@]}" --memory $limit >short 2>note
        grep "leaves out the lowest" note
        grep -A 99 '^ *15 ' whole | cmp - <(tail -n +2 short)
    done
    refuses 1 "(--memory sets the limit)" "${search[@]}" --memory 1M
}

test_bad_values_name_their_option() {
    row
    local value
    for value in -1 nan inf 1,1,1 1um 4097 1um,1 "1 1" 1x1 "(1,1"; do
        refuses 2 --log find row.mrc --log "$value"
    done
    for value in -1 nan 1,5 2um 1e308m; do
        refuses 2 --min-distance find row.mrc --min-distance "$value"
    done
    mrc 2 1 1 1 1 >even.mrc
    mrc 1 1 3 1 1 1 >volume.mrc
    for value in ball: ball:-1 ball:1,1,1 ball:1um ball:1e300 ball:1024 even.mrc volume.mrc; do
        refuses 2 --footprint find row.mrc --footprint "$value"
    done
    for value in snr=inf snr=2,5 relative=50% norm=0.5 top=-1 top=1,000 border=1.5 refine=yes; do
        refuses 2 "--${value%=*}" find row.mrc "--$value"
    done
    refuses 2 "--gaussian and --dog" find row.mrc --dog 1 --gaussian 1
    refuses 2 "--radius and --footprint" find row.mrc --footprint ball:1 --radius 1
    refuses 2 "but --radius leaves none" find row.mrc --refine centroid --radius 0
    refuses 2 "but --footprint leaves none" find row.mrc --refine centroid --footprint ball:0.5
}

test_prominence() {
    mrc 7 1 2 1 9 5 7 2 8 1 0 0 0 4 0 0 0 >in.mrc
    lists "frame,y,x,value,prominence 0,0,1,9,8 0,0,5,8,6 1,0,3,4,4" in.mrc --slices --prominence 3
    "$VOXPEAK" find in.mrc --slices --prominence 3 2>&1 | grep -- "--prominence dropped 1"
    refuses 2 --prominence find in.mrc --prominence -1
    refuses 2 --prominence find in.mrc --prominence nan
    head -c 1000000 /dev/zero >large.raw
    refuses 1 "prominence needs at once: raise it to" \
        find large.raw --shape 100,100,100 --type uint8 --prominence 1 --memory 1M
}

run_tests
