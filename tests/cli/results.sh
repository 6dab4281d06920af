#!/usr/bin/env bash
# Whole searches of real and simulated files, scored against what is known to be in them.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

test_the_four_beads() {
    needs_data
    needs tiff
    "$VOXPEAK" find "$data/beads.tif" --radius 3,8,8 --threshold 60 --ties last >list
    same "$(cut -d, -f1-4 list | xargs)" \
        "z,y,x,value 24,80,75,156 24,73,29,87 24,112,42,76 24,35,125,73"
}

test_faint_spots() {
    needs_data
    needs tiff
    "$VOXPEAK" find "$data/sim_spots300.tif" --dog 2,1.5,1.5 --snr 5 --refine parabola >list
    same "$(score list "$data/sim_spots300.truth.csv" 3)" "290 1.000 0.967 0.244"
    "$VOXPEAK" find "$data/sim_spots300.tif" --dog 2,1.5,1.5 --snr 5 --noise global \
        --refine parabola >list
    same "$(score list "$data/sim_spots300.truth.csv" 3)" "291 0.997 0.967 0.244"
}

test_crowded_particles() {
    needs_data
    "$VOXPEAK" find "$data/sim_scores150.mrc" --snr 4 --min-distance 11 >list
    same "$(score list "$data/sim_scores150.truth.csv" 4 | cut -d ' ' -f 1-3)" "150 0.960 0.960"
}

# nuclei "PEAKS FOUND NUCLEI" ARGUMENT...
nuclei() {
    "$VOXPEAK" find "$data/nuclei2d_dsb.tif" --dog 5 --min-distance 12 "${@:2}" >list
    voxels "$data/nuclei2d_dsb.mask.tif" >labels
    same "$(awk -F, 'NR == FNR { if (FNR > 1) { peak[$1, $2]; peaks++ }; next }
        $3 > 0 { nuclei += !seen[$3]++; if (($1, $2) in peak) found += !hit[$3]++ }
        END { print peaks, found, nuclei }' list labels)" "$1"
}

test_nuclei() {
    needs_data
    needs tiff
    nuclei "128 117 125" --threshold 1
    nuclei "127 117 125" --snr 5 --noise pixel
}

test_the_demo_scores_what_it_writes() {
    "$VOXPEAK" demo out >report
    same "$(awk '$1 ~ /^(found|precision|recall|error)$/ { print $2 }' report | xargs)" \
        "$(score out/peaks.csv out/truth.csv 3)"
    awk '{ said[$1] = $2 } $1 == "unfiltered" { raw = $3 * $6 } $1 == "global" { global = $3 }
        END { exit !(said["precision"] >= 0.95 && said["recall"] >= 0.9 && said["error"] < 0.6 &&
                     raw > 0 && raw < 0.5 && global > 0 && global < 0.6) }' report || fail "$(cat report)"
    "$VOXPEAK" demo again
    cmp out/peaks.csv again/peaks.csv
}

# score LIST TRUTH DISTANCE: the peaks, precision, recall and mean error. Each peak in turn takes the
# nearest free spot within DISTANCE.
score() {
    awk -F, -v limit="$3" 'FNR == 1 { next }
        NR == FNR { spots++; z[spots] = $1; y[spots] = $2; x[spots] = $3; next }
        {
            peaks++; nearest = 0; least = limit
            for (i = 1; i <= spots; i++) {
                distance = sqrt((z[i] - $1)^2 + (y[i] - $2)^2 + (x[i] - $3)^2)
                if (!taken[i] && distance <= least) { nearest = i; least = distance }
            }
            if (nearest) { taken[nearest] = 1; matches++; error += least }
        }
        END { printf "%d %.3f %.3f %.3f\n", peaks, matches / peaks, matches / spots, error / matches }
    ' "$2" "$1"
}

run_tests
