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
    "$VOXPEAK" find in.mrc --radius 0 -o /dev/fd/3 3>>out/old.csv
    { echo precious && cat expected expected; } | cmp - out/old.csv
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
    refuses 2 "ends in csv|tsv" find in.mrc -o out/list.xlsx
    refuses 1 "No such file" find in.mrc -o nowhere/list.csv
    ln -s nowhere broken.csv
    refuses 1 "a link to a file that does not exist" find in.mrc -o broken.csv
    refuses 1 "Is a directory" find in.mrc -o out
    refuses 2 "would replace an input" find in.mrc --dense in.mrc
    refuses 2 "would replace an input" find in.mrc --footprint mask.mrc --dense mask.mrc
    # shellcheck disable=SC2094 # the mistake that is tested
    ! "$VOXPEAK" find in.mrc >>in.mrc || fail "the list was added to its input"
    refuses 2 "two outputs" find in.mrc -o out/a.npy --dense ./out/../out/a.npy
    refuses 2 "two outputs" find in.mrc --dense -
    refuses 2 "--dense takes" find in.mrc -o out/old.csv --dense out/a.png
    cp in.mrc 'a "b".mrc'
    refuses 2 "STAR file cannot hold" find 'a "b".mrc' -o out/a.star
    cmp in.mrc mask.mrc
    left_as_it_was
}

test_one_output_that_fails_takes_the_others_with_it() {
    prepare
    local name
    # Random floats do not compress.
    noise 2 4 >noise.mrc
    for name in a.npy a.mrc a.tif; do
        needs_libraries_for $name
        (ulimit -f 1 && refuses 1 "out/$name: cannot write: File too large" \
            find noise.mrc --top 999 -o /dev/null --dense out/$name)
        refuses 1 "No space left" find in.mrc -o /dev/full --dense out/$name
        refuses 1 "No space left" find in.mrc -o out/old.csv --dense /dev/full
        left_as_it_was
    done
    needs png
    refuses 1 "No space left" find noise.mrc -o out/old.csv --preview /dev/full
    refuses 2 "--preview takes" find in.mrc -o out/old.csv --preview out/a.jpg
    left_as_it_was
}

test_an_interrupted_run_leaves_nothing() {
    prepare
    noise 0 1 >noise.mrc
    # Shells ignore SIGINT in the background, and so would the command.
    env --default-signal true || skip "env cannot reset signals"
    local signal status
    for signal in INT TERM HUP USR1; do
        # Opened both ways, the pipe waits for no writer. The command then waits for it to empty.
        mkfifo $signal
        exec 3<>$signal
        env --default-signal "$VOXPEAK" find noise.mrc -o out/old.csv --dense $signal 3<&- &
        timeout 60 head -c 1 <&3 >/dev/null
        same "$(find out -type f | wc -l)" 2
        kill -$signal $!
        status=0
        wait $! || status=$?
        same "$(kill -l $status)" $signal
        left_as_it_was
    done
}

test_a_reader_that_leaves_early_leaves_nothing() {
    prepare
    noise 0 1 >noise.mrc
    { "$VOXPEAK" find noise.mrc --radius 0 --dense out/a.npy || true; } | head -n 1
    left_as_it_was
}

test_outputs_do_not_depend_on_the_memory_limit() {
    needs png
    noise 0 1 | tail -c +1025 >in.raw
    local shape memory
    # The lower limit cuts these into planes, into rows, and into parts of a row.
    for shape in 21,67,131 1407,131 3,61439; do
        for memory in 1G 512K; do
            "$VOXPEAK" find in.raw --shape $shape --type uint8 --threshold 253 --memory $memory \
                -o $memory.csv --dense $memory.npy --preview $memory.png
        done
        cat 1G.* | cmp - <(cat 512K.*)
    done
}

test_no_output_passes_for_a_plane_of_its_input() {
    mkdir planes
    mrc 2 1 1 0 1 >planes/1.mrc
    mrc 2 1 1 0 2 >planes/2.mrc
    "$VOXPEAK" find planes -o planes/peaks.csv
    refuses 2 "would replace an input" find planes --dense planes/2.mrc
    refuses 2 "among the planes" find planes -o planes/3.npy
    lists "z,y,x,value 1,0,1,2" planes
}

test_no_output_replaces_a_plane_under_another_name() {
    mkdir planes links hard
    mrc 1 1 1 7 | tee before planes/{1,2,3}.mrc >/dev/null
    mrc 1 1 3 1 2 3 >volume.mrc
    ln -s ../planes/{1,2,3}.mrc links
    ln planes/* hard
    ln -s planes/2.mrc list.csv
    local input output
    for input in links hard "volume.mrc --mask links" "volume.mrc --footprint links"; do
        for output in "--dense links/2.mrc" "--dense planes/2.mrc" "-o list.csv"; do
            # shellcheck disable=SC2086 # each is several words
            refuses 2 "would replace an input" find $input $output
        done
    done
    "$VOXPEAK" find links >>planes/2.mrc && fail "a list was added to a plane"
    cmp before planes/2.mrc
}

test_other_formats_of_a_list() {
    mrc 3 1 2 4 0 0 6 0 8 >in.mrc
    lists $'z\ty\tx\tvalue 1\t0\t2\t8' in.mrc --top 1 --format tsv
    lists "index,axis-0,axis-1,axis-2,value 0,1,0,2,8 1,1,0,0,6" in.mrc --format napari
    "$VOXPEAK" find in.mrc -o LIST.NPY
    "$VOXPEAK" find in.mrc --format npy | cmp - LIST.NPY
    "$VOXPEAK" find in.mrc --format npy -o list.txt
    cmp list.txt LIST.NPY
}

test_progress_shows_on_a_terminal_alone() {
    prepare
    "$VOXPEAK" find in.mrc -o a.csv 2>piped
    same "$(grep -c % piped)" 0
    script -qec true /dev/null || skip "there is no script(1) to give a terminal"
    export VOXPEAK
    # shellcheck disable=SC2016 # script's shell expands it
    local command='"$VOXPEAK" find in.mrc -o a.csv'
    script -qec "$command" /dev/null | grep -E $'%.*\r +\rvoxpeak: in.mrc: 1 peak'
    same "$(script -qec "$command --quiet" /dev/null)" ""
}

run_tests
