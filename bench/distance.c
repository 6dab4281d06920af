/* The group that times min_distance, on the CPU. The whole jobs cover it on a GPU. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "groups.h"
#include "listing.h"
#include "model/grid.h"

/* The side of a cube with a tenth of the standard one's voxels. */
#define TENTH_SIDE 238

typedef struct crowd {
    int64_t radius;
    double threshold;
    int64_t distance;
} crowd;

enum {
    UNSORTED,
    SORTED,
    APART,
    CALLS
};

/* No call does one step alone, so a step's time is the difference between two calls. */
typedef struct times {
    double call, sorting, keeping_apart, floor;
} times;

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
static digest digest_apart(const listing *timed, vxp_int3 shape, int64_t distance)
{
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
    input volume = make_input(on, NOISE, VXP_F32, shape);
    volume.threshold = what.threshold;
    listing timed[CALLS];
    checked_work work[CALLS];
    sampler samplers[CALLS];
    for (int i = 0; i < CALLS; i++) {
        timed[i] = start_listing(on, &volume);
        timed[i].options.order = i == UNSORTED ? VXP_ORDER_INDEX : VXP_ORDER_VALUE;
        work[i] = listing_work(&timed[i]);
        samplers[i] = (sampler){sample_checked, &work[i]};
    }
    set_radius(&timed[UNSORTED], vxp_int3_all(what.radius));
    timed[SORTED].options.radius = timed[APART].options.radius = vxp_int3_all(what.radius);
    timed[SORTED].expected = timed[UNSORTED].expected;
    (void)sample_checked(&work[SORTED]);
    timed[APART].expected = digest_apart(&timed[SORTED], shape, what.distance);
    timed[APART].options.min_distance = (double)what.distance;

    double ms[CALLS];
    time_in_turn(samplers, CALLS, ms);
    const times measured = {isnan(ms[UNSORTED]) ? NAN : ms[APART], ms[SORTED] - ms[UNSORTED],
                            ms[APART] - ms[SORTED], floor_ms(on, &volume.placed)};
    for (int i = 0; i < CALLS; i++)
        end_listing(&timed[i]);
    release_input(&volume);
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
