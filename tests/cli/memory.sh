#!/usr/bin/env bash
# Files that are larger than --memory.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# same_within LIMIT ARGUMENT...: the list is not empty, and is what the default limit gives.
same_within() {
    local limit=$1
    shift
    "$VOXPEAK" find --quiet "$@" >whole.csv
    "$VOXPEAK" find --quiet --memory "$limit" "$@" | cmp - whole.csv
    [ "$(wc -l <whole.csv)" -gt 1 ] || fail "$*: no peaks"
}

# The volume has 360 KiB, and a plane 17.
test_any_limit_gives_the_same_list() {
    noise 6 2 >noise.mrc
    same_within 200K noise.mrc --threshold 65300
    same_within 16K noise.mrc --top 20
    same_within 300K noise.mrc --relative 0.995 --min-distance 9 --order index
    same_within 300K noise.mrc --top 20 --ties center --refine centroid --border 2
    same_within 400K noise.mrc --top 20 --dog 0.5 --minima --refine parabola
    same_within 800K noise.mrc --top 20 --refine gaussian --width 0.5
    same_within 1M noise.mrc --top 3 --slices --snr 1
}

# blotches MODE SIZE PLANES: a mask that is 0 in runs of irregular length.
blotches() {
    mrc_header 131 67 "$3" "$1"
    awk -v count=$((131 * 67 * $3)) -v size="$2" 'BEGIN {
        for (i = 0; i < count * size; i++) printf "%s", int(i / size) % 977 % 61 < 30 ? "0" : "A"
    }' | tr 0 '\0'
}

test_masks_are_read_in_blocks() {
    noise 6 2 >noise.mrc
    blotches 0 1 21 >bytes.mrc
    blotches 2 4 21 >floats.mrc
    blotches 2 4 1 >plane.mrc
    same_within 24K noise.mrc --top 30 --mask bytes.mrc
    cp whole.csv by-bytes.csv
    same_within 24K noise.mrc --top 30 --mask floats.mrc
    cmp whole.csv by-bytes.csv
    "$VOXPEAK" find --quiet noise.mrc --top 30 | grep -qvxFf whole.csv
    same_within 40K noise.mrc --top 3 --slices --mask plane.mrc
    same_within 400K noise.mrc --top 3 --slices --mask plane.mrc
}

# sparse FILE SIZE OFFSET...: zeros, but for a byte of 7 at each offset.
sparse() {
    local offset
    truncate -s "$2" "$1"
    for offset in "${@:3}"; do
        printf '\7' | dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
    done
}

# The second peak is masked out. A mask of wide elements is read in pieces of 2^20.
test_a_wide_mask_of_long_rows_is_read_whole() {
    local shape x=$((1024 * 1024 + 6))
    sparse image.raw $((2 * x)) 3 9 $((x - 2)) $((2 * x - 5))
    for shape in "$x 2" "2 $x"; do
        # shellcheck disable=SC2086 # two numbers
        mrc_header $shape 1 1 >mask.mrc
        sparse mask.mrc $((1024 + 4 * x)) $((1024 + 6)) $((1020 + 2 * x)) $((1014 + 4 * x))
        "$VOXPEAK" find --quiet image.raw --shape "${shape#* },${shape% *}" --type uint8 \
            --mask mask.mrc --threshold 0 >got.csv
        same "$(awk -F , -v width="${shape% *}" 'NR > 1 { print $1 * width + $2 }' got.csv | xargs)" \
            "3 $((x - 2)) $((2 * x - 5))"
    done
}

test_a_plane_of_512M_is_searched_in_a_quarter_of_that() {
    sparse plane.raw 512M $((9000 * 32768 + 5))
    # Now and then, glibc would reserve half of the address space for a thread's arena.
    export OMP_NUM_THREADS=2 MALLOC_ARENA_MAX=1
    ulimit -v $((128 * 1024))
    "$VOXPEAK" --version || skip "this build does not start in so little address space"
    lists "y,x,value 9000,5,7" plane.raw --shape 16384,32768 --type uint8 --memory 32M --backend cpu
    # The default follows the limit on the process.
    refuses 1 "the memory limit of 64 MiB" find plane.raw --shape 16384,32768 --type uint8 \
        --gaussian 900 --backend cpu
}

test_the_threads_of_a_filter_share_the_limit() {
    sparse in.raw 20M $(((7 * 1024 + 500) * 1024 + 300))
    export OMP_STACKSIZE=256K MALLOC_ARENA_MAX=1
    ulimit -v $((160 * 1024))
    "$VOXPEAK" --version || skip "this build does not start in so little address space"
    "$VOXPEAK" find in.raw --shape 20,1024,1024 --type uint8 --dog 0,4,4 --top 1 --memory 64M \
        --threads 128 --backend cpu | grep '^7,500,300,'
}

test_a_search_goes_on_with_the_threads_that_the_system_grants() {
    # 80 frames, which the command's own threads share, and a volume, which the library's do.
    mrc_header 512 512 80 1 9=1 22=401 >frames.mrc
    sparse frames.mrc $((1024 + (40 << 20))) $((1024 + 2 * (3 * 512 + 5)))
    cksum frames.mrc >/dev/null
    sparse volume.raw 20M $((3 * 512 + 5))
    export OMP_STACKSIZE=32M MALLOC_ARENA_MAX=1
    ulimit -v $((300 * 1024))
    "$VOXPEAK" --version || skip "this build does not start in so little address space"
    "$VOXPEAK" find frames.mrc --threads 64 --memory 64M --backend cpu | grep ',3,5,7$'
    "$VOXPEAK" find volume.raw --shape 80,512,512 --type uint8 --threads 64 --memory 64M \
        --backend cpu | grep '^0,3,5,7$'
}

# two_frames WORD=VALUE...: a cached MRC file of two int16 volumes of 32 MiB, with a 7 in each.
two_frames() {
    mrc_header 2048 4096 4 1 9=2 22=401 "$@" >large.mrc
    sparse large.mrc $((1024 + extended + (64 << 20))) $((1024 + extended + 2 * 2053)) \
        $((1024 + extended + (64 << 20) - 2))
    cksum large.mrc >/dev/null
}

# Each thread reads blocks of its own from these.
test_large_cached_frames_give_the_same_list() {
    local extended
    for extended in 0 6 3; do
        two_frames 23=$extended
        lists "frame,z,y,x,value 0,0,1,5,7 1,1,4095,2047,7" large.mrc --memory 256M
    done
    extended=0
    big_endian=1 two_frames
    lists "frame,z,y,x,value 0,0,1,5,1792 1,1,4095,2047,1792" large.mrc --threshold 0
    two_frames 16=2 17=1
    lists "frame,z,y,x,value 0,0,5,1,7 1,1,2047,4095,7" large.mrc --threshold 0
}

same_on_three_threads() {
    local threads
    for threads in 1 3; do
        { "$VOXPEAK" find "$@" --threads $threads 2>&1 || echo "status $?"; } |
            sed 's/; [0-9.]* s on / on /' >on$threads
    done
    cmp on1 on3
}

test_small_frames_that_are_searched_at_once_give_the_same_list() {
    local options
    { mrc_header 13 11 402 6 9=2 22=401 && noise 6 2 | tail -c $((13 * 11 * 402 * 2)); } >in.mrc
    for options in "" "--slices --relative 0.9" "--top 2 --refine centroid" \
        "--dog 1 --snr 1 --refine parabola" "--mask in.mrc --ties center" "--memory 64K" "--memory 16K"; do
        # shellcheck disable=SC2086 # several words
        same_on_three_threads in.mrc $options
        grep -q '^200,' on3
    done
    # With --dense, frames are searched one at a time. Through gzip, they are read in order.
    local job=(--quiet --dog 1 --snr 1 --refine parabola --min-distance 3)
    "$VOXPEAK" find in.mrc "${job[@]}" --dense dense.npy >alone.csv
    "$VOXPEAK" find in.mrc "${job[@]}" --threads 3 | cmp - alone.csv
    gzip in.mrc
    "$VOXPEAK" info in.mrc.gz || skip "built without zlib"
    "$VOXPEAK" find in.mrc.gz "${job[@]}" --threads 3 | cmp - alone.csv
}

test_slices_of_a_movie_keep_their_frames() {
    { mrc_header 13 11 402 6 9=1 22=401 && noise 6 2 | tail -c $((13 * 11 * 402 * 2)); } >in.mrc
    "$VOXPEAK" find in.mrc --quiet --threads 3 >plain.csv
    grep -q '^401,' plain.csv
    "$VOXPEAK" find in.mrc --quiet --threads 3 --slices | cmp - plain.csv
}

test_a_small_frame_has_the_whole_memory_limit_and_fails_in_its_turn() {
    { mrc_header 131 67 20 6 9=2 22=401 && head -c $((131 * 67 * 12 * 2)) /dev/zero | tr '\0' '\1' &&
        noise 6 2 | tail -c $((131 * 67 * 8 * 2)); } >in.mrc
    same_on_three_threads in.mrc --radius 0 --threshold 300 --memory 4M
    grep -q '^9,' on3
    same_on_three_threads in.mrc --radius 0 --threshold 300 --memory 1M
    grep -q 'the memory limit of 1 MiB holds' on3
}

# disturbed_by CAUSE COMMAND...: runs the command on in.mrc once its first frame has been searched.
# That frame's list is more than the pipe holds, so the search waits.
disturbed_by() {
    local cause=$1
    shift
    cp -p old.mrc in.mrc
    echo kept >dense.npy
    { "$VOXPEAK" find in.mrc --radius 0 --threshold -1 --dense dense.npy 2>stderr || echo $? >status; } |
        { read -r && "$@" in.mrc && cat >/dev/null; }
    same "$(cat status stderr dense.npy | xargs)" "1 voxpeak: in.mrc: the file $cause kept"
    same "$(find . -name '.voxpeak-*')" ""
}

change_a_byte() {
    printf '\7' | dd of="$1" bs=1 seek=2000 conv=notrunc status=none
}

test_a_file_that_changes_during_the_search_is_an_error() {
    mrc_header 512 256 4 1 9=2 22=401 >old.mrc
    truncate -s $((1024 + (1 << 20))) old.mrc
    touch -d 2001-01-01 old.mrc
    disturbed_by "is truncated" truncate -s 4096
    disturbed_by "was changed while it was read" change_a_byte
}

test_what_cannot_fit_says_what_to_change() {
    noise 6 2 >noise.mrc
    echo kept >out.csv
    refuses 1 "use a smaller window or sigma" find noise.mrc --memory 64K --gaussian 9 -o out.csv
    refuses 1 "or set top (--memory sets the limit)" find noise.mrc --memory 64K -o out.csv
    same "$(cat out.csv)" kept
    refuses 1 "that snr samples: raise it to 15 MiB" find noise.mrc --memory 64K --snr 1
    same_within "15 MiB" noise.mrc --snr 1
    refuses 1 "that snr samples: raise it to 15 MiB" find noise.mrc --memory 8M --snr 1 --radius 2
    # A plane fits in a block, but its sample does not fit.
    refuses 1 "that snr samples: raise it to 732 KiB" find noise.mrc --memory 200K --snr 1 --slices
    same_within 732K noise.mrc --snr 1 --slices --top 3
}

test_sizes_need_their_unit() {
    noise 6 2 >noise.mrc
    local size
    for size in 2G 2g 0.5GB 512m 512MiB "512 MB" 1T; do
        same_within "$size" noise.mrc --top 1
    done
    for size in 512 0M -1G 1,5G 2X G nanG 1e30T ""; do
        refuses 2 --memory find noise.mrc --memory "$size"
    done
}

run_tests
