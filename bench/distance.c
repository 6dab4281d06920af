/* The group that times min_distance, on the CPU: every back end leaves that step to the host. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "groups.h"
#include "model/grid.h"
#include "oracle.h"
#include "table.h"

/* The side of a cube with a tenth of the standard one's voxels. */
#define TENTH_SIDE 238

typedef struct crowd {
    int64_t radius;
    double threshold;
    int64_t distance;
} crowd;

typedef struct search {
    const backend *on;
    input volume;
    vxp_find_options options;
    digest expected;
    vxp_peaks *peaks;
} search;

/* No call does one step alone, so a step's time is the difference between two calls. */
typedef struct times {
    double call, sorting, keeping_apart, floor;
} times;

static void run(void *state)
{
    search *timed = state;
    search_into(timed->on->context, &timed->volume.placed, &timed->options, &timed->peaks);
}

static bool is_right(void *state)
{
    const search *timed = state;
    return same_digest(digest_list(timed->peaks, &timed->options), timed->expected);
}

static void erase_around(bool *erased, vxp_int3 shape, vxp_int3 peak, int64_t distance)
{
    for (int64_t z = larger(-distance, -peak.z); z < smaller(distance, shape.z - peak.z); z++)
        for (int64_t y = larger(-distance, -peak.y); y < smaller(distance, shape.y - peak.y); y++)
            for (int64_t x = larger(-distance, -peak.x); x < smaller(distance, shape.x - peak.x);
                 x++)
                if (z * z + y * y + x * x < distance * distance)
                    erased[index_at(shape, vxp_int3_of(peak.z + z, peak.y + y, peak.x + x))] = true;
}

/* Picks the best of the search's latest peaks, erases around it, and repeats. */
static digest digest_apart(const search *timed, int64_t distance)
{
    const vxp_int3 shape = timed->volume.shape;
    const int64_t count = vxp_peaks_count(timed->peaks);
    vxp_peak *peaks = allocate(count, sizeof *peaks);
    bool *erased = allocate(voxel_count(shape), sizeof *erased);
    require(timed->on->context, vxp_peaks_read(timed->on->context, timed->peaks, 0, count, peaks));
    digest kept = {0, 0};
    for (int64_t i = 0; i < count; i++) {
        if (erased[peaks[i].index])
            continue;
        kept.count++;
        kept.sum += hash_peak(peaks[i].index, peaks[i].value);
        erase_around(erased, shape, peaks[i].voxel, distance);
    }
    free(erased);
    free(peaks);
    return kept;
}

static times measure(const backend *on, crowd what, vxp_int3 shape)
{
    search timed = {.on = on,
                    .volume = make_input(on, NOISE, VXP_F32, shape),
                    .options = VXP_FIND_OPTIONS_INIT};
    timed.options.threshold = timed.volume.threshold = what.threshold;
    timed.options.radius = vxp_int3_all(what.radius);
    oracle known = {.of = &timed.volume};
    timed.expected = expected_digest(&known, timed.options.radius);
    release_oracle(&known);

    timed.options.order = VXP_ORDER_INDEX;
    const double unsorted = time_checked(run, is_right, &timed);
    timed.options.order = VXP_ORDER_VALUE;
    const double sorted = time_checked(run, is_right, &timed);
    timed.expected = digest_apart(&timed, what.distance);
    timed.options.min_distance = (double)what.distance;
    const double apart = time_checked(run, is_right, &timed);

    const times measured = {isnan(unsorted) ? NAN : apart, sorted - unsorted, apart - sorted,
                            floor_ms(on, &timed.volume.placed)};
    vxp_peaks_destroy(timed.peaks);
    release_input(&timed.volume);
    return measured;
}

static void add_cell(row *measured, crowd what, double ms, double baseline)
{
    cell *column = &measured->cells[measured->count++];
    *column = (cell){.ms = ms, .baseline = baseline};
    (void)snprintf(column->heading, sizeof column->heading, "%d", (int)what.distance);
    measured->headings_name = "distance";
}

void bench_distance(const backend *on)
{
    /* The maxima of noise, and its highest 1% of voxels. */
    static const crowd crowds[] = {{1, -INFINITY, 6}, {0, 0.99, 11}};
    if (on->is_cuda || !is_selected("input", pattern_name(NOISE)) ||
        !is_selected("type", vxp_type_name(VXP_F32)))
        return;
    row rows[] = {
        {.work = "noise kept apart", .baseline_name = "tenth", .wanted = {.first = 15}},
        {.work = "that step alone", .baseline_name = "tenth"},
        {.work = "that step, beside the sort", .baseline_name = "sort", .wanted = {.then = 5}}};
    for (int i = 0; i < COUNT_OF(crowds); i++) {
        const times tenth = measure(on, crowds[i], vxp_int3_all(TENTH_SIDE));
        const times whole = measure(on, crowds[i], standard_shape(VXP_F32));
        add_cell(&rows[0], crowds[i], whole.call, tenth.call);
        add_cell(&rows[1], crowds[i], whole.keeping_apart, tenth.keeping_apart);
        add_cell(&rows[2], crowds[i], whole.keeping_apart, whole.sorting);
        rows[0].floor_ms = rows[1].floor_ms = rows[2].floor_ms = whole.floor;
    }
    for (int i = 0; i < COUNT_OF(rows); i++)
        print_row(on, &rows[i]);
}
