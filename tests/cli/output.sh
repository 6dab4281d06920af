#!/usr/bin/env bash
# Where the list goes, and what a failure leaves behind.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# 400 peaks at radius 0, which take more than 1 KiB.
prepare() {
    # shellcheck disable=SC2046
    mrc 401 1 1 $(seq 0 400) >in.mrc
    "$VOXPEAK" find in.mrc --radius 0 >expected
    mkdir out
    echo precious >out/old.csv
}

left_as_it_was() {
    same "$(ls -A out)" old.csv
    same "$(cat out/old.csv)" precious
}

test_a_file_gets_what_standard_output_would() {
    prepare
    umask 022
    "$VOXPEAK" find in.mrc --radius 0 -o out/NEW.CSV >stdout
    cmp out/NEW.CSV expected
    same "$(cat stdout)$(stat -c %a out/NEW.CSV)" 644
}

test_replacing_keeps_mode_and_links() {
    prepare
    chmod 640 out/old.csv
    ln -s out/old.csv link.csv
    "$VOXPEAK" find in.mrc --radius 0 -o link.csv
    cmp out/old.csv expected
    same "$(stat -c %a out/old.csv) $(readlink link.csv)" "640 out/old.csv"
}

test_pipes_and_standard_output_by_name() {
    [ -e /dev/fd/1 ] || skip "there is no /dev/fd"
    prepare
    "$VOXPEAK" find in.mrc --radius 0 -o - | cmp - expected
    "$VOXPEAK" find in.mrc --radius 0 -o /dev/fd/3 3>&1 >stdout | cmp - expected
    "$VOXPEAK" find in.mrc --radius 0 -o /dev/stdout >>out/old.csv
    { echo precious && cat expected; } | cmp - out/old.csv
}

test_a_write_error_keeps_the_old_file() {
    prepare
    (ulimit -f 1 && refuses 1 "out/old.csv: cannot write" find in.mrc --radius 0 -o out/old.csv)
    left_as_it_was
}

test_a_bad_input_keeps_the_old_file() {
    prepare
    truncate -s -1 in.mrc
    refuses 1 truncated find in.mrc -o out/old.csv
    left_as_it_was
}

test_a_full_disk_is_a_failure() {
    prepare
    refuses 1 "No space left" find in.mrc -o /dev/full
    local command status
    for command in find info; do
        status=0
        "$VOXPEAK" $command in.mrc >/dev/full 2>stderr || status=$?
        same "$status $(cut -d: -f2,3 stderr)" "1  standard output: cannot write"
    done
}

test_outputs_that_are_refused() {
    prepare
    cp in.mrc mask.mrc
    ln in.mrc alias.csv
    refuses 2 "would replace an input" find in.mrc -o alias.csv
    refuses 2 "would replace an input" find in.mrc --mask mask.mrc -o mask.mrc
    refuses 2 "use .csv" find in.mrc -o out/list.xlsx
    refuses 1 "No such file" find in.mrc -o nowhere/list.csv
    refuses 1 "Is a directory" find in.mrc -o out
    cmp in.mrc mask.mrc
    left_as_it_was
}

run_tests
