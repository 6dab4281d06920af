#!/usr/bin/env bash
# Places in space. A header's fields are given by their words, as in lib/io/mrc_header.h.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# Floats, by their bits.
ten=0x41200000 twenty=0x41a00000 forty=0x42200000
sixty=0x42700000 ninety=0x42b40000 hundred_twenty=0x42f00000
origin=("49=$ten" "50=$twenty" "51=$forty")
hexagonal=("13=$ninety" "14=$ninety" "15=$hundred_twenty")

# map [WORD=VALUE...]: one peak, at 1,1,1, in voxels of 2, 4 and 8 angstroms along x, y and z.
map() {
    mrc_header 2 2 2 1 7=5 8=5 9=5 10=$ten 11=$twenty 12=$forty "$@"
    integers 2 0 0 0 0 0 0 0 9
}

# is_at "X Y Z" ARGUMENT...: the first peak's world coordinates, to six digits.
is_at() {
    same "$("$VOXPEAK" find --quiet "${@:2}" | awk -F, 'NR == 1 { split($0, names) }
        NR == 2 { for (i = 1; i <= NF; i++) if (names[i] ~ /^world_/) printf "%g\n", $i }' |
        xargs)" "$1"
}

has_columns() {
    same "$("$VOXPEAK" find --quiet "${@:2}" | sed -n 1p)" "$1"
}

test_a_plain_map_has_no_world_columns() {
    map >no-angles
    map 13=$ninety 14=0x42b40001 15=$ninety >rounded
    map 13=$ten 14=$ten 15=$hundred_twenty >no-cell
    map 49=0x20202020 50=0x7fc00000 >no-origin
    local file
    for file in no-angles rounded no-cell no-origin; do
        has_columns z,y,x,value,z_um,y_um,x_um $file
        same "$(property $file world)" ""
    done
}

test_the_start_is_permuted_as_the_axes_are() {
    map 4=-3 5=10 6=100 >file
    has_columns z,y,x,value,z_um,y_um,x_um,world_x,world_y,world_z file
    is_at "-4 44 808" file
    "$VOXPEAK" info file | grep -F "world     -6,40,800 A (x,y,z of the first voxel, in the frame of"
    map 4=-3 5=10 6=100 16=3 17=1 18=2 >file
    is_at "22 404 -16" file
}

test_the_origin_counts_where_there_is_no_start() {
    map "${origin[@]}" >file
    is_at "12 24 48" file
    map "${origin[@]}" 4=1 >both
    is_at "4 4 8" both
}

test_the_sign_of_the_origin_from_imod() {
    map "${origin[@]}" 38=1146047817 >old
    is_at "-8 -16 -32" old
    map "${origin[@]}" 38=1146047817 39=4 >flagged
    is_at "12 24 48" flagged
    map "${origin[@]}" 38=1146047817 27=20140 >standard
    is_at "12 24 48" standard
}

test_another_spacing_scales_the_start_but_not_the_origin() {
    map 4=2 >start
    is_at "30 10 10" start --spacing 1nm
    map "${origin[@]}" >origin
    is_at "20 30 50" origin --spacing 1nm
    map 4=2 10=0 11=0 12=0 >no-spacing
    has_columns z,y,x,value no-spacing
    is_at "30 10 10" no-spacing --spacing 1nm
}

test_images_and_slices() {
    { mrc_header 2 1 1 1 4=5 7=5 8=5 10=$ten 11=$twenty && integers 2 0 9; } >image
    is_at "12 0" image
    map 4=-3 5=10 6=100 >volume
    is_at "-4 44 808" volume --slices
}

test_a_cell_that_is_not_rectangular() {
    map "${hexagonal[@]}" >file
    has_columns z,y,x,value,world_x,world_y,world_z file
    map "${hexagonal[@]}" 4=1 >file
    is_at "2 3.4641 8" file
    "$VOXPEAK" info file | grep -F "not at right angles"
    # Three edges at 60 degrees, as at the corner of a regular tetrahedron.
    map 13=$sixty 14=$sixty 15=$sixty >file
    is_at "8 5.7735 6.53197" file
}

test_a_length_with_a_unit_needs_right_angles() {
    # In voxels of 2 angstroms, the two peaks are 2.83 voxels but only 4 angstroms apart.
    mrc_header 3 3 1 1 7=5 8=5 10=$ten 11=$ten "${hexagonal[@]}" >file
    integers 2 9 0 0 0 0 0 0 0 8 >>file
    refuses 2 "spans 2.04 to 3.54," find file --min-distance 5A
    same "$("$VOXPEAK" find --quiet file --min-distance 3.54 | wc -l)" 2
    refuses 2 "--dog has a unit, but the file's axes are not at right" find file --dog 2A
    refuses 2 "--footprint has a unit" find file --footprint ball:5A --spacing 1A
    map 11=$ten 12=$ten 13=$sixty 14=$sixty 15=$sixty >file
    refuses 2 "spans 1.76 to 3.54," find file --min-distance 5A
    # The planes of this one are rectangles.
    map 13=$ninety 14=$sixty 15=$ninety >file
    has_columns frame,y,x,value,y_um,x_um,world_x,world_y,world_z file --slices --min-distance 5A
}

test_a_dense_map_lies_on_its_source() {
    local fields
    for fields in "4=-3 5=10 6=100 16=3 17=1 18=2 ${hexagonal[*]}" "${origin[*]} 38=1146047817" \
        "${origin[*]} 5=1 17=-2"; do
        # shellcheck disable=SC2086
        map $fields >file
        "$VOXPEAK" find file --dense dense.mrc >expected
        grep -q world_x expected
        "$VOXPEAK" find dense.mrc | cmp - expected
    done
    # Programs differ in which of these they heed: the start, the grid, the cell and the origin.
    map "${hexagonal[@]}" "${origin[@]}" 5=1 >file
    "$VOXPEAK" find file --dense dense.mrc
    [ "$(printf '\1\0' | od -An -td2)" -eq 1 ] || skip "the machine is big-endian"
    cmp -i 16 -n 60 file dense.mrc
    cmp -i 196 -n 12 file dense.mrc
}

test_a_dense_tiff_has_the_origin_or_no_spacing() {
    needs tiff
    map 4=-3 5=10 >file
    "$VOXPEAK" find file --dense dense.tif
    same "$(grep -a origin= dense.tif | xargs)" "xorigin=3 yorigin=-10 zorigin=0"
    same "$(property dense.tif spacing)" 0.0008,0.0004,0.0002
    map "${hexagonal[@]}" >file
    "$VOXPEAK" find file --dense dense.tif
    same "$(property dense.tif spacing)" unknown
}

run_tests
