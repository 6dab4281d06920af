/* The group that times the options of a search, against a brute-force search of its own. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "groups.h"
#include "input.h"
#include "model/grid.h"
#include "table.h"

#define BALL_RADIUS 5
#define MOST_PEAKS 10000
#define SNR 7 /* on the spots, about the threshold that the other groups are given */

typedef struct search {
    const backend *on;
    const input *volume;
    vxp_find_options options;
    const uint8_t *mask; /* in host memory, or NULL */
    double threshold;
    vxp_peak *expected;
    int64_t count;
    vxp_peaks *peaks;
} search;

static bool is_in_ball(int64_t z, int64_t y, int64_t x)
{
    return z * z + y * y + x * x <= (int64_t)BALL_RADIUS * BALL_RADIUS;
}

/* By VXP_TIES_LAST. The spots have no plateaus, so VXP_TIES_CENTER must give the same. */
static bool is_peak(const search *timed, int64_t index)
{
    const vxp_array *host = &timed->volume->host;
    const vxp_int3 shape = timed->volume->shape;
    const vxp_int3 reach = timed->options.radius;
    const vxp_int3 at = voxel_at(shape, index);
    const uint32_t own = bits_at(host, index);
    for (int64_t z = larger(at.z - reach.z, 0); z <= smaller(at.z + reach.z, shape.z - 1); z++)
        for (int64_t y = larger(at.y - reach.y, 0); y <= smaller(at.y + reach.y, shape.y - 1); y++)
            for (int64_t x = larger(at.x - reach.x, 0); x <= smaller(at.x + reach.x, shape.x - 1);
                 x++) {
                const int64_t rival = index_at(shape, vxp_int3_of(z, y, x));
                if (bits_at(host, rival) + (rival > index) > own &&
                    (timed->mask == NULL || timed->mask[rival] != 0) &&
                    (timed->options.footprint == NULL || is_in_ball(z - at.z, y - at.y, x - at.x)))
                    return false;
            }
    return true;
}

/* Inserts each peak in its place, and lets the weakest fall off the end. Returns the length. */
static int64_t list_peaks(const search *timed, int64_t room, vxp_peak *list)
{
    const int64_t voxels = voxel_count(timed->volume->shape);
    int64_t count = 0;
    for (int64_t index = 0; index < voxels; index++) {
        const double value = value_at(&timed->volume->host, index);
        if (value <= (count == room ? list[room - 1].value : timed->threshold) ||
            (timed->mask != NULL && timed->mask[index] == 0) || !is_peak(timed, index))
            continue;
        count = smaller(count + 1, room);
        int64_t place = count - 1;
        for (; place > 0 && list[place - 1].value < value; place--)
            list[place] = list[place - 1];
        list[place] = (vxp_peak){.index = index, .value = value};
    }
    return count;
}

static void run_search(void *state)
{
    search *timed = state;
    search_into(timed->on->context, &timed->volume->placed, &timed->options, &timed->peaks);
}

static bool is_right(void *state)
{
    const search *timed = state;
    vxp_context *context = timed->on->context;
    if (vxp_peaks_count(timed->peaks) != timed->count ||
        vxp_peaks_threshold(timed->peaks, 0) != timed->threshold)
        return false;
    vxp_peak *found = allocate(timed->count, sizeof *found);
    require(context, vxp_peaks_read(context, timed->peaks, 0, timed->count, found));
    bool same = true;
    for (int64_t i = 0; i < timed->count; i++) {
        const vxp_peak *right = &timed->expected[i];
        same &= found[i].index == right->index && found[i].value == right->value;
    }
    free(found);
    return same;
}

static void add_search(row *measured, const char *heading, search timed)
{
    timed.expected = allocate(MOST_PEAKS, sizeof *timed.expected);
    timed.count = list_peaks(&timed, MOST_PEAKS, timed.expected);
    add_cell(measured, heading, time_checked(run_search, is_right, &timed), measured->floor_ms);
    vxp_peaks_destroy(timed.peaks);
    free(timed.expected);
}

static search plain_search(const backend *on, const input *volume)
{
    search plain = {.on = on,
                    .volume = volume,
                    .options = VXP_FIND_OPTIONS_INIT,
                    .threshold = volume->threshold};
    plain.options.ties = VXP_TIES_LAST;
    plain.options.threshold = volume->threshold;
    return plain;
}

static void time_snr(row *measured, search timed)
{
    /* The voxel count is a power of two, so the step is the next odd number. */
    const int64_t voxels = voxel_count(timed.volume->shape);
    const int64_t step = voxels >> 20 | 1;
    const int64_t count = vxp_divide_up(voxels, step);
    double *sample = allocate(count, sizeof *sample);
    for (int64_t i = 0; i < count; i++)
        sample[i] = value_at(&timed.volume->host, i * step);
    const double median = median_of(sample, count);
    for (int64_t i = 0; i < count; i++)
        sample[i] = fabs(sample[i] - median);
    timed.threshold = median + SNR * (1.4826 * median_of(sample, count));
    free(sample);
    timed.options.threshold = VXP_UNSET;
    timed.options.snr = SNR;
    timed.options.noise = VXP_NOISE_GLOBAL;
    add_search(measured, "snr", timed);
}

static void time_ball(row *measured, search timed)
{
    enum {
        SIDE = 2 * BALL_RADIUS + 1
    };
    uint8_t members[SIDE * SIDE * SIDE];
    for (int i = 0; i < COUNT_OF(members); i++) {
        const vxp_int3 at = voxel_at(vxp_int3_all(SIDE), i);
        members[i] = is_in_ball(at.z - BALL_RADIUS, at.y - BALL_RADIUS, at.x - BALL_RADIUS);
    }
    const vxp_array ball = vxp_array_3d(members, VXP_U8, SIDE, SIDE, SIDE);
    timed.options.footprint = &ball;
    timed.options.radius = vxp_int3_all(BALL_RADIUS); /* only is_peak() looks at it */
    add_search(measured, "ball", timed);
}

static void time_center(row *measured, search timed)
{
    timed.options.ties = VXP_TIES_CENTER;
    add_search(measured, "center", timed);
}

static void time_mask(row *measured, search timed)
{
    const vxp_int3 shape = timed.volume->shape;
    uint8_t *inside = make_cylinder(shape);
    const vxp_array host = vxp_array_3d(inside, VXP_U8, shape.z, shape.y, shape.x);
    vxp_array mask = copy_to_backend(timed.on, &host);
    timed.options.mask = &mask;
    timed.mask = inside;
    add_search(measured, "mask", timed);
    vxp_array_release(&mask);
    free(inside);
}

void bench_options(const backend *on)
{
    if (!is_selected("input", "spots") || !is_selected("type", "float32"))
        return;
    input volume = make_input(on, SPOTS, VXP_F32, standard_shape(VXP_F32));
    const search plain = plain_search(on, &volume);
    row measured = {.work = "spots float32",
                    .headings_name = "option",
                    .baseline_name = "floor",
                    .floor_ms = floor_ms(on, &volume.placed)};
    time_snr(&measured, plain);
    time_ball(&measured, plain);
    time_center(&measured, plain);
    time_mask(&measured, plain);
    print_row(on, &measured);
    release_input(&volume);
}
