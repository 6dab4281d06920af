#!/usr/bin/env bash
# Files that other software wrote, against what tifffile and mrcfile read from them.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# near A,B,... C,D,... [TOLERANCE]: equal to within the digits that the table gives.
near() {
    awk -v got="$1" -v expected="$2" -v tolerance="${3:-1e-4}" 'BEGIN {
        count = split(got, a, ",")
        if (count != split(expected, b, ",")) exit 1
        for (i = 1; i <= count; i++) if ((a[i] - b[i])^2 > (tolerance * b[i])^2) exit 1 }' ||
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

described() {
    awk -v name="$1" '$1 == name { print $2 }' description
}

# gives_its_highest FILE FRAMES CHANNELS SHAPE SPACING VALUE POSITION: a row of more/expected.tsv.
gives_its_highest() {
    local file=$data/more/$1 options=() name axes first=$((1 + ($2 > 1))) peak
    needs_libraries_for "$1"
    if [[ $1 == *.tif.gz ]]; then
        cp "$(dirname "$file")"/*.gz . && gunzip ./*.gz
        file=$(basename "$1" .gz)
    fi
    # That row is of the set's last position, Pos_000_001. The file's own pages are the third.
    [[ $1 != *Pos_001_001* ]] || options=(--series 3)
    [[ $1 != plantseg* ]] || options=(--dataset raw)
    "$VOXPEAK" info "$file" "${options[@]}" >description
    same "$(for name in frames channels shape; do described $name; done | xargs)" "$2 $3 $4"
    [ "$5" = - ] || near "$(described spacing)" "$5"
    # With a radius of 0 every voxel is a peak, and equal ones come in the order of their indices.
    "$VOXPEAK" find "$file" "${options[@]}" --frame 0 --channel $(($3 - 1)) \
        --radius 0 --ties all --top 1 >list
    axes=$(tr , '\n' <<<"$4" | wc -l)
    peak=$(sed -n 2p list)
    same "$(cut -d, -f$first-$((first + axes - 1)) <<<"$peak")" "$7"
    near "$(cut -d, -f$((first + axes)) <<<"$peak")" "$6" 1e-7
}

if [ -z "$data" ]; then
    check "the rows of expected.tsv" needs_data
else
    check "expected.tsv has rows" grep -q '\.mrc' "$data/expected.tsv"
    while read -r -a row; do
        check "${row[0]}" gives_its_row "${row[@]}"
    done <<<"$(tail -n +2 "$data/expected.tsv")"
fi
if [ -n "$data" ] && [ -e "$data/more/expected.tsv" ]; then
    while read -r -a row; do
        check "more/${row[0]}" gives_its_highest "${row[@]}"
    done <<<"$(tail -n +2 "$data/more/expected.tsv")"
fi

run_tests
