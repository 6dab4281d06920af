#!/usr/bin/env bash
# Usage: same-bits.sh COMMAND COMMAND
#
# Two builds of the voxpeak command write the same bytes, for every type and each kind of arithmetic.
# The suite cannot show that, since its reference is computed on the machine that it runs on.
set -euo pipefail
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
shape=9,33,67

# bytes COUNT LOWEST RANGE: seeded random bytes.
bytes() {
    awk -v count="$1" -v lowest="$2" -v range="$3" 'BEGIN {
        for (seed = 1; count-- > 0;) { seed = seed * 16807 % 2147483647; printf "%c", lowest + seed % range }
    }'
}

every_voxel='--radius 0 --threshold -inf --order index'
searches=(
    '--refine parabola'
    '--radius 2,4,4 --minima --refine centroid'
    '--footprint ball:2 --ties center --border 1'
    '--snr 0.5 --min-distance 4.5 --norm 1.5 --top 100'
    '--slices --relative 0.3 --ties all'
    "--gaussian 1.3 $every_voxel"
    "--dog 0.8,1.5,2.1 $every_voxel"
    "--log 1.1 $every_voxel"
    '--gaussian 3.5 --radius 2 --refine gaussian --width 1.2 --top 20'
)

size=0
for type in uint8:1 int8:1 uint16:2 int16:2 uint32:4 int32:4 uint64:8 int64:8 float16:2 bfloat16:2 \
    float32:4 float64:8; do
    # As floats, any bytes hold NaN and subnormal numbers, and bytes from 60 to 67 ordinary ones.
    for values in '1 255' '60 8'; do
        # shellcheck disable=SC2086 # two words
        bytes $((${shape//,/*} * ${type#*:})) $values >"$work/in.raw"
        for search in "${searches[@]}"; do
            for build in 1 2; do
                # Some values are refused, as too large for a filter. Both must then say the same.
                # shellcheck disable=SC2086 # these hold several words
                ${!build} find "$work/in.raw" --shape $shape --type "${type%:*}" $search --quiet \
                    -o "$work/$build.npy" 2>"$work/message" ||
                    grep 'voxpeak: .*float32' "$work/message" >"$work/$build.npy" ||
                    { cat "$work/message" >&2 && exit 1; }
            done
            cmp "$work"/{1,2}.npy || { echo "They differ on ${type%:*}, with $search" >&2 && exit 1; }
            size=$((size + $(wc -c <"$work/1.npy")))
        done
    done
done
echo "Both builds wrote the same $size bytes of peaks"
