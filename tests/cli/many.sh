#!/usr/bin/env bash
# Several inputs and several channels in one run.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

prepare() {
    mrc 3 1 1 0 5 0 >a.mrc
    mrc 3 1 1 7 0 0 >b.mrc
    mrc 3 1 3 1 0 0 0 2 0 0 0 3 >three.mrc
}

# skips "ROW ROW..." WORDS ARGUMENT...: the list has these lines, and a message holds WORDS.
skips() {
    local status=0
    "$VOXPEAK" find --quiet "${@:3}" >got.csv 2>stderr || status=$?
    same "$status: $(paste -s -d ' ' got.csv)" "1: $1"
    grep -qF -- "$2" stderr || fail "$(cat stderr)"
}

test_one_table_has_the_file_and_the_channel() {
    prepare
    lists "file,y,x,value a.mrc,0,1,5 b.mrc,0,0,7" a.mrc b.mrc
    lists "channel,y,x,value 2,0,2,3 0,0,0,1" three.mrc --axes CYX --channel "(2, 0)"
    cp three.mrc too.mrc
    lists "file,channel,y,x,value three.mrc,0,0,0,1 three.mrc,1,0,1,2 too.mrc,0,0,0,1 too.mrc,1,0,1,2" \
        three.mrc --axes CYX --channel 0,1 -- too.mrc
    lists "index,axis-0,axis-1,value,file 0,0,1,5,a.mrc 1,0,0,7,b.mrc" a.mrc b.mrc --format napari
    "$VOXPEAK" find -q a.mrc b.mrc -o all.npy
    grep -aq "'shape': (2,4)" all.npy
    same "$(tail -c 64 all.npy | od -An -tf8 | xargs)" "0 0 1 5 1 0 0 7"
    same "$("$VOXPEAK" find -q a.mrc b.mrc --sweep 2>stderr | grep mrc | xargs)" "a.mrc b.mrc"
    refuses 2 "has 1 twice" find three.mrc --channel 1,1
    refuses 2 "--channel is 3" find three.mrc --axes CYX --channel 0,3
    refuses 2 '"channel" is that of another column' find three.mrc --axes CYX --channel 0,1 \
        --sample channel=a.mrc
}

# Words 7 to 12 are the grid and the cell, here 3 angstroms wide and 1 high.
test_a_table_has_the_columns_of_all_its_inputs() {
    prepare
    { mrc_header 3 1 1 1 7=3 8=1 9=1 10=0x40400000 11=0x3F800000 && integers 2 0 0 4; } >sized.mrc
    cp three.mrc movie.mrcs
    lists "file,frame,z,y,x,value,y_um,x_um a.mrc,0,0,0,1,5,nan,nan sized.mrc,0,0,0,2,4,0,0.0002 \
three.mrc,0,2,0,2,3,nan,nan movie.mrcs,2,0,0,2,3,nan,nan" a.mrc sized.mrc three.mrc movie.mrcs \
        --threshold 2
    lists "file,frame,z,y,x,value three.mrc,0,2,0,2,3 movie.mrcs,2,0,0,2,3" three.mrc movie.mrcs \
        --threshold 2 --slices
    skips "index,axis-0,axis-1,value,file 0,0,1,5,a.mrc" "three.mrc: this has the column axis-2" \
        a.mrc three.mrc --format napari
}

test_one_star_file_names_each_tomogram() {
    prepare
    mkdir other
    cp three.mrc rec_TS_01.mrc
    tee TS_02_scores.mrc <three.mrc >other/TS_01.mrc
    "$VOXPEAK" find -q rec_TS_01.mrc TS_02_scores.mrc --spacing 10A -o all.star
    same "$(grep -c '^data_\|^loop_' all.star) $(awk 'NF == 9 { print $6 }' all.star | xargs)" \
        "2 TS_01 TS_02"
    "$VOXPEAK" find -q rec_TS_01.mrc other/TS_01.mrc --spacing 10A -o all.star 2>stderr && fail "no clash"
    grep -q "other/TS_01.mrc: an earlier input has the name TS_01" stderr
    same "$(awk 'NF == 9 { print $5 }' all.star)" rec_TS_01.mrc
    "$VOXPEAK" find -q three.mrc other/TS_01.mrc --spacing 10A -o all.star --name '{name}.tomostar'
    same "$(awk 'NF == 9 { print $6 }' all.star | xargs)" "three.tomostar TS_01.tomostar"
}

test_each_input_gets_files_of_its_own() {
    prepare
    mkdir masks 0.5mM
    mrc 3 1 1 1 4 1 >masks/a.mrc
    mrc 3 1 1 0 6 6 >masks/b.mrc
    "$VOXPEAK" find -q a.mrc b.mrc --labels 'masks/{name}.mrc' -o 'out/{name}/peaks.csv' \
        --dense 'out/{name}.npy' --counts counts.csv
    same "$(cat out/a/peaks.csv out/b/peaks.csv | xargs)" "y,x,value,label 0,1,5,4 y,x,value,label"
    same "$(xargs <counts.csv)" "file,label,count a.mrc,1,0 a.mrc,4,1 b.mrc,6,0"
    same "$(tail -c 6 out/a.npy | od -An -td2 | xargs)" "0 5 0"
    lists "file,y,x,value a.mrc,0,1,5" a.mrc b.mrc --mask 'masks/{name}.mrc'
    cp a.mrc 0.5mM/1.mrc
    cp b.mrc 0.5mM/2.mrc
    cp a.mrc x.y.OME.mrc
    "$VOXPEAK" find -q 0.5mM/ x.y.OME.mrc -o 'named/{name}.csv'
    (cd 0.5mM && "$VOXPEAK" find -q 1.mrc -o '../named/{folder}-{name}.csv')
    "$VOXPEAK" find -q three.mrc --axes CYX --channel 1,2 -o 'named/{name}.csv' \
        --dense 'named/{channel}.npy'
    same "$(echo named/*)" \
        "named/0.5mM-1.csv named/0.5mM.csv named/1.npy named/2.npy named/three.csv named/x.y.csv"
    same "$(xargs <named/three.csv)" "channel,y,x,value 1,0,1,2 2,0,2,3"
}

test_no_input_overwrites_what_belongs_to_another() {
    prepare
    mkdir other planes
    cp b.mrc other/a.mrc
    refuses 2 "both a.mrc and other/a.mrc would write" find a.mrc b.mrc other/a.mrc -o '{name}.csv'
    refuses 2 "both a.mrc and other/a.mrc would read" find a.mrc other/a.mrc --mask 'm/{name}.mrc'
    refuses 2 "--preview needs {name}" find a.mrc b.mrc --preview all.png
    refuses 2 "--dense needs {channel}" find three.mrc --axes CYX --channel 0,1 --dense '{name}.npy'
    cp b.mrc a_dense.mrc
    refuses 2 "would replace an input" find a.mrc a_dense.mrc --dense '{name}_dense.mrc'
    cp a.mrc planes/1.mrc
    ln b.mrc planes/2.mrc
    refuses 2 "would replace an input" find a.mrc planes --format csv -o b.mrc
    refuses 2 "among the planes" find a.mrc planes --dense 'planes/{name}.mrc'
    same "$(echo ./*.csv planes/*)" "./*.csv planes/1.mrc planes/2.mrc"
    cmp b.mrc a_dense.mrc
    touch a.csv
    ln -s a.csv b.csv
    skips "" "has been written for another input" a.mrc b.mrc -o '{name}.csv'
    same "$(xargs <a.csv)" "y,x,value 0,1,5"
}

test_a_bad_input_is_named_and_skipped() {
    prepare
    head -c 1026 a.mrc >short.mrc
    skips "file,y,x,value a.mrc,0,1,5 b.mrc,0,0,7" "skipped 2 of 4" short.mrc a.mrc missing.mrc b.mrc
    same "$(cut -d: -f2 stderr | head -n 2 | xargs)" "short.mrc missing.mrc"
    echo old | tee short.csv >all.csv
    skips "" "short.mrc:" short.mrc b.mrc -o '{name}.csv'
    same "$(cat short.csv b.csv | xargs)" "old y,x,value 0,0,7"
    skips "" "skipped 2 of 2" short.mrc missing.mrc -o all.csv
    same "$(cat all.csv)" old
}

# The labels of the movie's last frame are 0.5, which is found only after its others have rows.
test_an_input_that_fails_late_leaves_no_rows() {
    prepare
    cp three.mrc movie.mrcs
    mkdir labels
    mrc 1 1 1 1 | tee labels/a.mrc >labels/b.mrc
    { mrc_header 1 1 3 2 && integers 4 0x3F800000 0x3F800000 0x3F000000; } >labels/movie.mrc
    skips "file,y,x,value,label a.mrc,0,1,5,1 b.mrc,0,0,7,1" "movie.mrcs: labels/movie.mrc: " \
        a.mrc movie.mrcs b.mrc --labels 'labels/{name}.mrc' --counts counts.csv
    same "$(xargs <counts.csv)" "file,label,count a.mrc,1,1 b.mrc,1,1"
}

test_a_name_stays_text_in_a_spreadsheet() {
    prepare
    local name names=('=1+1.mrc' '+a' '@a' '-a' 007 1e5 2024-05-01 MAR1 TRUE nan 'a,"b"' 'a;=1' 01.mrc cells1)
    for name in "${names[@]}"; do cp -- a.mrc "$name"; done
    "$VOXPEAK" find -q -- "${names[@]}" >got.csv
    same "$(sed '1d; s/,0,1,5$//' got.csv | paste -s -d ' ')" \
        './=1+1.mrc ./+a ./@a ./-a ./007 ./1e5 ./2024-05-01 ./MAR1 ./TRUE ./nan "a,""b""" "a;=1" 01.mrc cells1'
}

run_tests
