#!/usr/bin/env bash
# Files that other software wrote, against what tifffile and mrcfile read from them.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# near A,B,... C,D,...: equal to within the digits that the table gives.
near() {
    awk -v got="$1" -v expected="$2" 'BEGIN {
        count = split(got, a, ",")
        if (count != split(expected, b, ",")) exit 1
        for (i = 1; i <= count; i++) if ((a[i] - b[i])^2 > (1e-4 * b[i])^2) exit 1 }' ||
        fail "got $1, not $2"
}

# gives_its_row FILE FRAMES CHANNELS SHAPE TYPE SPACING PEAKS FIRST_PEAK FIRST_VALUE
gives_its_row() {
    local file=$data/$1 name axes
    needs_libraries_for "$1"
    same "$(for name in frames channels shape type; do property "$file" $name; done | xargs)" \
        "$2 $3 $4 $5"
    [ "$6" = - ] || near "$(property "$file" spacing)" "$6"
    "$VOXPEAK" find "$file" --frame 0 --channel $(($3 - 1)) --ties last >list
    same $(($(wc -l <list) - 1)) "$7"
    axes=$(tr , '\n' <<<"$4" | wc -l)
    same "$(sed -n 2p list | cut -d, -f$((1 + ($2 > 1)))-$((axes + 1 + ($2 > 1))))" "$8,${9%.0}"
}

test_a_nonsensical_resolution_is_no_spacing() {
    needs_data
    needs tiff
    same "$(property "$data/smfish2d.tif" spacing)" unknown
}

# is_at FILE X,Y,Z: the strongest peak's place in the map's own frame, in angstroms.
is_at() {
    same "$("$VOXPEAK" find "$data/$1" --ties last --top 1 |
        awk -F, 'NR == 2 { printf "%.2f,%.2f,%.2f", $(NF - 2), $(NF - 1), $NF }')" "$2"
}

test_peaks_in_the_frames_of_maps() {
    needs_data
    is_at EMD-3001.map 0.83,-1.18,6.86
    is_at EMD-3197.map -11.40,68.40,68.40
    is_at zyx_nstart.ccp4 13.38,12.94,9.54
}

# gives_its_highest FILE: as its row of more/expected.tsv has it.
gives_its_highest() {
    local file=$data/more/$1 row name
    [ -e "$file" ] || skip "there is no more/$1 in VOXPEAK_TEST_DATA"
    needs_libraries_for "$1"
    read -r -a row <<<"$(awk -v file="$1" '$1 == file' "$data/more/expected.tsv")"
    same "$(for name in frames channels shape; do property "$file" $name; done | xargs)" \
        "${row[*]:1:3}"
    [ "${row[4]}" = - ] || near "$(property "$file" spacing)" "${row[4]}"
    "$VOXPEAK" find "$file" --frame 0 --channel $((row[2] - 1)) --ties all --top 1 >list
    same "$(sed -n 2p list | cut -d, -f$((1 + (row[1] > 1)))-$((3 + (row[1] > 1))))" \
        "${row[6]},${row[5]}"
}

test_a_folder_of_imagexpress_channels() {
    needs tiff
    gives_its_highest imagexpress_channels
}

test_ndtiff_of_both_versions() {
    gives_its_highest ndtiff2_tc/ndtiffv2.0_test_NDTiffStack.tif
    gives_its_highest ndtiff3_tc/12_bit_pycromanager_mda_NDTiffStack.tif
}

test_an_mrc_stack_by_xmipp() {
    gives_its_highest xmipp_stack.mrcs
}

if [ -z "$data" ]; then
    check "the rows of expected.tsv" needs_data
else
    check "expected.tsv has rows" grep -q '\.mrc' "$data/expected.tsv"
    while read -r -a row; do
        check "${row[0]}" gives_its_row "${row[@]}"
    done <<<"$(tail -n +2 "$data/expected.tsv")"
fi

run_tests
