#!/usr/bin/env bash
# Threshold maps, labels, counts and samples.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# Two planes of one row, and a plane of labels.
cells() {
    mrc 7 1 2 9 0 7 0 8 0 0 0 0 0 0 0 0 5 >in.mrc
    mrc 7 1 1 3 3 3 -2 0 40 40 >labels.mrc
}

test_a_threshold_map() {
    cells
    mrc 7 1 1 9 0 6 0 9 0 4 >map.mrc
    lists "z,y,x,value 0,0,2,7 1,0,6,5" in.mrc --threshold-map map.mrc
    lists "z,y,x,value 0,0,2,7" in.mrc --threshold-map map.mrc --threshold 5
    mrc 1 1 2 8 4 >planes.mrc
    lists "frame,y,x,value 0,0,0,9 1,0,6,5" in.mrc --threshold-map planes.mrc --slices
    "$VOXPEAK" find in.mrc --threshold-map map.mrc 2>&1 | grep "threshold from the map"
    mrc 2 1 1 0 0 >short.mrc
    refuses 1 "--threshold-map has shape 1,2, but the image has 2,1,7" find in.mrc --threshold-map short.mrc
}

test_a_mask_of_one_row_or_column() {
    mrc 3 3 1 1 0 2 0 0 0 3 0 4 >in.mrc
    mrc 3 1 1 1 1 0 >row.mrc
    mrc 1 3 1 1 1 0 >column.mrc
    lists "y,x,value 2,0,3 0,0,1" in.mrc --mask row.mrc
    lists "y,x,value 0,2,2 0,0,1" in.mrc --mask column.mrc
}

test_labels_and_their_counts() {
    cells
    lists "z,y,x,value,label 0,0,0,9,3 0,0,2,7,3 1,0,6,5,40" in.mrc --labels labels.mrc --counts counts.csv
    same "$(xargs <counts.csv)" "label,count -2,0 3,2 40,1"
    "$VOXPEAK" find in.mrc --labels labels.mrc --top-per-label 1 --slices --counts counts.tsv 2>&1 |
        grep -- "--labels dropped 1, --top-per-label dropped 1"
    same "$(tr '\t' , <counts.tsv | xargs)" "frame,label,count 0,-2,0 0,3,1 0,40,0 1,-2,0 1,3,0 1,40,1"
    lists "frame,y,x,value,label 1,0,6,5,40" in.mrc --axes TYX --frame 1 --labels labels.mrc --counts counts.csv
    same "$(xargs <counts.csv)" "frame,label,count 1,-2,0 1,3,0 1,40,1"
    refuses 2 "--counts needs --labels" find in.mrc --counts counts.csv
    refuses 2 "--top-per-label needs --labels" find in.mrc --top-per-label 1
    refuses 2 "csv|tsv" find in.mrc --labels labels.mrc --counts counts.npy
    refuses 2 "would replace an input" find in.mrc --labels labels.mrc --counts labels.mrc
    refuses 2 "two outputs" find in.mrc --labels labels.mrc --counts -
}

test_labels_in_floats_must_be_whole() {
    mrc 3 1 1 5 0 6 >in.mrc
    # 1, -0 and 2^24; then 1.5 for the second.
    { mrc_header 3 1 1 2 && integers 4 0x3f800000 0x80000000 0x4b800000; } >labels.mrc
    lists "y,x,value,label 0,2,6,16777216 0,0,5,1" in.mrc --labels labels.mrc
    { mrc_header 3 1 1 2 && integers 4 0x3f800000 0x3fc00000 0x4b800000; } >labels.mrc
    refuses 1 "--labels takes an image of integers, but this has 1.5" find in.mrc --labels labels.mrc
}

test_samples() {
    cells
    lists "z,y,x,value,cell,own 0,0,0,9,3,9 0,0,4,8,0,8" in.mrc --top 2 --sample cell=labels.mrc --sample own=channel:0
    lists "y,x,value,other 0,6,5,0" in.mrc --axes CYX --channel 1 --sample other=channel:0
    refuses 2 "but the file has 1" find in.mrc --sample a=channel:1
    refuses 2 "NAME=FILE" find in.mrc --sample labels.mrc
    refuses 2 "another column" find in.mrc --sample a=in.mrc --sample a=in.mrc
    refuses 2 "another column" find in.mrc --sample world_x=in.mrc
    refuses 2 "plain text" find in.mrc --sample $'a\nb=in.mrc'
    refuses 2 "formula" find in.mrc --sample @a=in.mrc
    refuses 2 "its own use" find in.mrc --sample axis-2=in.mrc --format napari
    refuses 2 "at most 16" find in.mrc --sample={a..q}=in.mrc
}

test_maps_are_read_in_blocks() {
    noise 1 2 >noise.mrc
    noise 0 1 >labels.mrc
    { mrc_header 131 67 1 1 && tail -c $((131 * 67 * 2)) noise.mrc; } >plane.mrc
    local memory
    for memory in 1G 400K; do
        "$VOXPEAK" find -q noise.mrc --radius 3 --threshold-map plane.mrc --labels labels.mrc --top-per-label 2 \
            --sample a=plane.mrc --memory $memory --counts $memory.tsv >$memory.csv
    done
    cmp 1G.csv 400K.csv
    cmp 1G.tsv 400K.tsv
    same "$(awk 'NR > 1 { sum += $2 } END { print NR, sum + 1 }' 1G.tsv)" "256 $(wc -l <1G.csv)"
}

run_tests
