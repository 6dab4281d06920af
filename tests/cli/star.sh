#!/usr/bin/env bash
# What RELION and Warp read from a STAR file.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# One peak, at z 1, y 0 and x 2.
volume() { mrc 3 1 2 0 0 0 0 0 8; }

# names "MICROGRAPH|TOMOGRAM" ARGUMENT...
names() {
    same "$("$VOXPEAK" find --format star "${@:2}" | tail -n 1 | cut -f 5,6 | tr '\t' '|')" "$1"
}

test_a_volume_has_positions_in_angstroms_from_its_centre() {
    volume >TS_01.mrc
    "$VOXPEAK" find --quiet TS_01.mrc --spacing 40,20,10A -o a.star 2>stderr
    same "$(xargs <a.star)$(cat stderr)" "data_particles loop_ _rlnCoordinateX #1 \
_rlnCoordinateY #2 _rlnCoordinateZ #3 _rlnAutopickFigureOfMerit #4 _rlnMicrographName #5 \
_rlnTomoName #6 _rlnCenteredCoordinateXAngst #7 _rlnCenteredCoordinateYAngst #8 \
_rlnCenteredCoordinateZAngst #9 2 0 1 8 TS_01.mrc TS_01 5 -10 0"
}

test_a_volume_with_no_spacing_gets_a_warning() {
    volume >TS_01.mrc
    "$VOXPEAK" find --quiet TS_01.mrc -o a.star 2>stderr
    same "$(tail -n 2 a.star | xargs)" "_rlnTomoName #6 2 0 1 8 TS_01.mrc TS_01"
    grep "unbinned pixels.*give --spacing" stderr
}

test_an_image_has_no_tomogram() {
    mrc 2 1 1 0 8 >a.mrc
    same "$("$VOXPEAK" find a.mrc --spacing 1A --format star --name b.mrc | tail -n 2 | xargs)" \
        "_rlnMicrographName #4 1 0 8 b.mrc"
}

test_the_tomogram_is_named_after_the_file() {
    local pair
    mkdir -p a.b/TS_7
    for pair in rec_TS_01_scores.mrc=TS_01 TS_1.5.rec=TS_1.5 a.b/TS_2=TS_2 rec_.mrc=rec_ \
        TS_3.mrc.gz=TS_3 prerec_4_scores_2.mrc=prerec_4_scores_2 'rec_007.mrc="007"'; do
        volume >"${pair%=*}"
        names "${pair/=/|}" "${pair%=*}"
    done
    mrc 2 1 1 0 1 >a.b/TS_7/1.mrc
    mrc 2 1 1 0 2 >a.b/TS_7/2.mrc
    names "a.b/TS_7/|TS_7" a.b/TS_7/
}

test_a_name_is_both_names_and_stays_text() {
    volume >"it's.mrc"
    names "TS+01.tomostar|TS+01.tomostar" "it's.mrc" --name TS+01.tomostar
    names '"a %s"|"a %s"' "it's.mrc" --name "a %s"
    names '"data_1"|"data_1"' "it's.mrc" --name data_1
    refuses 2 "STAR file cannot hold" find "it's.mrc" -o a.star --name $'a\nb'
    refuses 2 "give --name" find "it's.mrc" -o a.star
    refuses 2 "--name is for a STAR file" find "it's.mrc" -o a.csv --name a
}

run_tests
