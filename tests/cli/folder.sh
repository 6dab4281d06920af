#!/usr/bin/env bash
# Folders of numbered planes.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# planes NAME...: fills the folder "in". The nth file has one voxel, which holds n.
planes() {
    local name place=0
    rm -rf in
    mkdir in
    for name; do
        place=$((place + 1))
        mrc 1 1 1 $place >"in/$name"
    done
}

# has_planes "VALUE..." [WARNING]
has_planes() {
    same "$(voxels in 2>warnings | sed 's/.*,//' | xargs)" "$1"
    same "$(cat warnings)" "${2:+voxpeak: in: $2}"
}

test_natural_order() {
    planes run2_z8.mrc run2_z9.MRC Run2_Z10.mrc run2_z011.mrc
    has_planes "1 2 3 4"
    planes 0.mrc 5.mrc 10.mrc
    has_planes "1 2 3"
    planes tilt_9_+60.0.mrc tilt_10_-3.0.mrc
    has_planes "1 2"
    planes 99999999999999999999998.mrc 99999999999999999999999.mrc 100000000000000000000000.mrc
    has_planes "1 2 3"
    planes only1.mrc
    has_planes 1
}

test_stray_files_are_left_out() {
    planes z1.mrc z2.mrc
    mkdir in/results2
    echo stray | tee in/{.DS_Store,._z1.mrc,Thumbs.db,notes1.txt,z3.mrc.mdoc,peaks.csv}
    has_planes "1 2"
    mrc 2 1 1 7 7 >in/projection.mrc
    has_planes "1 2" "leaving out images with no number, such as projection.mrc"
}

test_a_gap_is_refused() {
    local label
    for label in z t c ''; do
        planes "$label"{1,2,4,5}.mrc
        refuses 1 "a file is missing between ${label}2.mrc and ${label}4.mrc" find in
        refuses 1 "a file is missing between" find in --axes ZYX
    done
    planes 0.mrc 10.mrc 15.mrc
    refuses 1 "a file is missing between 0.mrc and 10.mrc" find in
    planes 0.mrc 33.mrc 100.mrc 133.mrc
    refuses 1 "a file may be missing between 33.mrc and 100.mrc" find in
    planes 0.mrc 33.mrc 67.mrc 100.mrc
    has_planes "1 2 3 4"
}

test_numbers_that_may_be_positions() {
    planes z_10.0.mrc z_10.25.mrc z_10.5.mrc z_10.75.mrc
    refuses 1 "cannot tell whether z_10.5.mrc comes before z_10.25.mrc" find in
    planes z_10.00.mrc z_10.25.mrc z_10.50.mrc
    has_planes "1 2 3"
    planes z_1.25.mrc z_1.5.mrc
    refuses 1 "cannot tell whether" find in
    planes run2.8.mrc run2.10.mrc run2.12.mrc
    has_planes "1 2 3"
    planes z_-2.mrc z_-1.mrc
    refuses 1 "cannot tell whether z_-1.mrc comes before z_-2.mrc: if the - is a minus" find in
    same "$("$VOXPEAK" info in --axes ZYX 2>&1 >/dev/null)" \
        "voxpeak: in: z_-1.mrc comes first: the - before its number is taken for a dash, not a minus"
    planes z_{-2,-1,0,1,2}.mrc
    refuses 1 "if the - is a minus" find in
    planes z_-{1,2}_c{1,2}.mrc
    refuses 1 "if the - is a minus" find in
    planes z_-0.5.mrc z_-1.5.mrc
    refuses 1 "if the - is a minus" find in
    planes a_-{0,1,2}.mrc
    has_planes "1 2 3"
    planes z-1.mrc z-2.mrc
    has_planes "1 2"
}

test_several_series_are_refused() {
    planes a1_1.mrc a1_2.mrc a2_1.mrc a2_2.mrc
    refuses 1 "not planes of one numbered series" find in
    planes dapi1.mrc gfp2.mrc
    refuses 1 "dapi1.mrc and gfp2.mrc are not" find in
    planes z1.mrc z01.mrc
    refuses 1 "not planes of one numbered series" find in
}

test_a_plane_that_does_not_fit_is_named() {
    planes z1.mrc z2.mrc z3.mrc
    mrc 2 1 1 7 7 >in/z2.mrc
    refuses 1 "in/z2.mrc: the planes differ in size: this has 1,2, but z1.mrc has 1,1" find in/
    { mrc_header 1 1 1 6 && integers 2 7; } >in/z2.mrc
    refuses 1 "in/z2.mrc: the planes differ in type" find in
    mrc 1 1 2 7 7 >in/z2.mrc
    refuses 1 "in/z2.mrc: this is a stack" find in
    : >in/z2.mrc
    refuses 1 "in/z2.mrc: the file is empty" find in
    planes
    refuses 1 "no numbered image files" find in
}

test_raw_planes() {
    mkdir in
    integers 1 1 2 >in/9.raw
    integers 1 7 3 >in/10.BIN
    lists "z,y,x,value 1,0,0,7" in --shape 1,2 --type uint8
}

test_any_characters_in_paths() {
    local name=$'-a %s*?[ "µ\xff\n\\'
    mkdir -- "$name"
    mrc 1 1 1 1 >"$name/${name}1.mrc"
    mrc 1 1 1 7 >"$name/${name}2.mrc"
    lists "z,y,x,value 1,0,0,7" -- "$name"
}

run_tests
