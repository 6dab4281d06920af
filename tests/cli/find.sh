#!/usr/bin/env bash
# The options of find, the CSV that it writes, and the other commands.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

image() {
    mrc 7 3 1 \
        0 0 0 0 0 0 0 \
        0 5 0 9 0 7 7 \
        0 0 0 0 0 0 -3 >image.mrc
}

volume() {
    mrc 3 1 2 \
        4 0 0 \
        6 0 8 >volume.mrc
}

test_peaks_come_strongest_first() {
    image
    lists "y,x,value 1,3,9 1,5.5,7 1,1,5" image.mrc --threshold 0
    lists "y,x,value 1,1,5 1,3,9 1,5.5,7" image.mrc --threshold=0 --order index
}

test_threshold_is_strict() {
    image
    lists "y,x,value 1,3,9" --threshold 7 image.mrc
    lists "y,x,value" --threshold 9 image.mrc
}

test_radius_is_per_axis() {
    image
    volume
    lists "y,x,value 1,3,9 1,6,7" image.mrc --radius 0,2 --threshold 0 --ties last
    lists "y,x,value 1,3,9" image.mrc --radius 1000000000000
    lists "z,y,x,value 1,0,2,8 1,0,0,6" volume.mrc
    lists "z,y,x,value 1,0,2,8 0,0,0,4" volume.mrc --radius 0,0,2
}

test_ties() {
    image
    lists "y,x,value 1,3,9 1,5,7 1,6,7" image.mrc --threshold 5 --ties all
    lists "y,x,value 1,3,9" image.mrc --threshold 5 --ties none
    lists "y,x,value 1,3,9 1,5.5,7" image.mrc --threshold 5 --ties merge
    lists "y,x,value 1,3,9 1,6,7" image.mrc --threshold 5 --ties last --threads 3 --backend cpu
}

test_minima() {
    image
    lists "y,x,value 2,6,-3" image.mrc --minima --threshold -1
}

test_slices() {
    volume
    lists "frame,y,x,value 0,0,0,4 1,0,2,8 1,0,0,6" volume.mrc --slices
    lists "frame,y,x,value 0,0,0,4 1,0,2,8" volume.mrc --slices --radius 0,2
    image
    lists "frame,y,x,value 0,1,3,9" image.mrc --slices --threshold 7
}

test_frames_are_searched_one_by_one() {
    { mrc_header 2 1 4 1 9=2 22=401 && integers 2 1 2 3 0 9 0 0 5; } >series.mrc
    lists "frame,z,y,x,value 0,1,0,0,3 1,0,0,0,9" series.mrc
    lists "frame,z,y,x,value 1,0,0,0,9" series.mrc --frame 1
    lists "frame,z,y,x,value 1,0,0,0,9 1,1,0,1,5" series.mrc --frame 1 --slices
    { mrc_header 2 1 4 1 9=2 22=401 && integers 2 1 1 0 0 0 0 1 1; } >mask.mrc
    lists "frame,z,y,x,value 0,0,0,1,2 1,1,0,1,5" series.mrc --mask mask.mrc
    refuses 2 "the file has 2" find series.mrc --frame 2
    mrc 2 1 4 1 1 0 0 0 0 1 1 >mask.mrc
    refuses 1 "4,1,2, but the image has 2,1,2 in each frame" find series.mrc --mask mask.mrc
}

test_masks_of_any_type() {
    volume
    mrc 3 1 2 256 1 1 0 1 0 >mask.mrc
    lists "z,y,x,value 0,0,0,4" volume.mrc --mask mask.mrc
    # One plane of float32: 1, 1 and -0.
    { mrc_header 3 1 1 2 && integers 4 0x3f800000 0x3f800000 0x80000000; } >plane.mrc
    lists "frame,y,x,value 0,0,0,4 1,0,0,6" volume.mrc --slices --mask plane.mrc
    lists "z,y,x,value 1,0,0,6" volume.mrc --mask plane.mrc
    mrc 2 1 1 1 1 >short.mrc
    refuses 1 "--mask has shape 1,2, but the image has 2,1,3" find volume.mrc --mask short.mrc
}

test_spacing_adds_columns() {
    volume
    local header=z,y,x,value,z_um,y_um,x_um
    lists "$header 1,0,2,8,0.4,0,0.2" volume.mrc --threshold 7 --spacing 0.4,0.1,0.1
    lists "$header 1,0,2,8,0.15,0,0.3" volume.mrc --threshold 7 --spacing 150nm
    lists "$header 1,0,2,8,0.025,0,0.05" volume.mrc --threshold 7 --spacing 250A
    for spacing in 9,1,0.25um 1,0.25; do
        lists "frame,y,x,value,y_um,x_um 1,0,2,8,0,0.5" volume.mrc --threshold 7 --slices \
            --spacing $spacing
    done
}

test_numbers_read_back_exactly_in_any_locale() {
    # As float32: infinity, the largest, 0.1 and the smallest.
    { mrc_header 4 1 1 2 && integers 4 0x7f800000 0x7f7fffff 0x3dcccccd 1; } >reals.mrc
    local rows="0,0,inf 0,1,3.4028234663852886e+38 0,2,0.10000000149011612"
    lists "y,x,value $rows 0,3,1.401298464324817e-45" reals.mrc --radius 0 --threshold 0
    LC_ALL=de_DE.UTF-8 lists "y,x,value $rows" reals.mrc --radius 0 --threshold 0.1
}

test_summary_goes_to_standard_error() {
    image
    "$VOXPEAK" find image.mrc --threshold 0.5 >list 2>summary
    grep -q "3 peaks in 3,7 int16, threshold 0.5;.* on cpu" summary
    "$VOXPEAK" find image.mrc --threshold 0.5 --quiet 2>&1 | cmp - list
}

test_mistyped_numbers_are_wrong_usage() {
    image
    local value
    for value in 1,5 "" abc nan 0x10 1e999 6O "1 2"; do
        refuses 2 --threshold find image.mrc --threshold "$value"
    done
    for value in -1 1.5 "1," ,1 1,,1 1,1,1 1,1,1,1 2um 99999999999999999999; do
        refuses 2 --radius find image.mrc --radius "$value"
    done
    for value in 0 -1 inf 1,0 1parsec um 1,1,1; do
        refuses 2 --spacing find image.mrc --spacing "$value"
    done
    refuses 2 --threads find image.mrc --threads 4294967297
    refuses 2 --channel find image.mrc --channel -1
    refuses 2 "the file has 1" find image.mrc --channel 1
}

test_mistyped_words_are_wrong_usage() {
    image
    refuses 2 "give a command"
    refuses 2 '"fnid" is not a command' fnid image.mrc
    refuses 2 "needs a file" find
    refuses 2 "no option --treshold" find image.mrc --treshold 1
    refuses 2 "no option --thresh" find image.mrc --thresh 1
    refuses 2 "no option -radius" find image.mrc -radius 1
    refuses 2 "no option --minima=no" find image.mrc --minima=no
    refuses 2 "--radius needs a value" find image.mrc --radius
    refuses 2 "--preview takes a name" find image.mrc --preview --sweep
    refuses 2 "--output takes a name" find image.mrc -o -q
    refuses 2 "needs -o" find image.mrc --sweep --format tsv
    refuses 2 "last|all|none" find image.mrc --ties al
    refuses 2 'unknown back end "gpu"' find image.mrc --backend gpu
    refuses 2 '"8" follows' find image.mrc --radius 3 8
    refuses 2 "no option --radius" info image.mrc --radius 3
}

test_odd_file_names() {
    image
    cp image.mrc ./$'-a b\n%s.MRC'
    lists "y,x,value 1,3,9" --threshold 7 -- $'-a b\n%s.MRC'
    refuses 1 "no?such%s: cannot read: No such file" find $'no\nsuch%s'
}

test_the_manual_has_every_option() {
    local option
    for option in $("$VOXPEAK" --help | sed -nE 's/^  (-., )?--([a-z-]+) .*/\2/p'); do
        grep -qE -- "--${option}[ \`]" "$source/docs/options.md" || fail "options.md lacks --$option"
    done
    [ -n "$option" ]
}

# Without its fonts, escapes and punctuation, the page says of each option what --help does.
test_the_man_page_has_every_option() {
    plain() { tr -d '\\&. \n' | tr '[:upper:]' '[:lower:]'; }
    local page option
    [ -f "$VOXPEAK.1" ] || skip "the man page was not built beside the command"
    page=$(sed 's/\\f[BIR]//g' "$VOXPEAK.1" | plain)
    "$VOXPEAK" --help | sed -n '/^Options/,/^$/p' | tail -n +2 >options
    grep -q -- --radius options
    while read -r option; do
        [[ $page == *"$(plain <<<"$option")"* ]] || fail "voxpeak.1 lacks: $option"
    done <options
    [[ $page != *@options@* ]]
}

test_help_and_version() {
    "$VOXPEAK" --help >help.txt
    grep -q -- "--radius R " help.txt
    "$VOXPEAK" find --help | cmp - help.txt
    "$VOXPEAK" help | cmp - help.txt
    [[ $("$VOXPEAK" --version) =~ ^voxpeak\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

run_tests
