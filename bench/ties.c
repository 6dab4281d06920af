/* The default ties, timed in turn with `last`. Its list is checked against that of `center`, which
 * comes by the same peaks in another way. */
#include <math.h>
#include <stdio.h>

#include "groups.h"
#include "listing.h"

#define CHANCES 65536 /* in a table of Poisson counts */

typedef struct search {
    const backend *on;
    const input *volume;
    vxp_find_options options;
    digest expected;
    vxp_peaks *peaks;
} search;

static void run_search(void *state)
{
    search *timed = state;
    search_into(timed->on->context, &timed->volume->placed, &timed->options, &timed->peaks);
}

static bool is_right(void *state)
{
    const search *timed = state;
    return same_digest(digest_list(timed->peaks, &timed->options), timed->expected);
}

/* A search that must give what these ties do. */
static search like(search timed, vxp_ties ties)
{
    search known = timed;
    known.options.ties = ties;
    run_search(&known);
    timed.expected = digest_list(known.peaks, &known.options);
    timed.peaks = known.peaks;
    return timed;
}

static void time_ties(cell *column, search merge)
{
    search last = merge;
    last.options.ties = VXP_TIES_LAST;
    last = like(last, VXP_TIES_LAST);
    merge = like(merge, VXP_TIES_CENTER);
    checked_work works[] = {{.run = run_search, .is_right = is_right, .state = &last},
                            {.run = run_search, .is_right = is_right, .state = &merge}};
    double ms[2];
    time_in_turn((const sampler[]){{sample_checked, &works[0]}, {sample_checked, &works[1]}}, 2,
                 ms);
    column->baseline = ms[0];
    column->ms = ms[1];
    vxp_peaks_destroy(last.peaks);
    vxp_peaks_destroy(merge.peaks);
}

static search search_of(const backend *on, const input *volume)
{
    search plain = {.on = on, .volume = volume, .options = VXP_FIND_OPTIONS_INIT};
    plain.options.threshold = isinf(volume->threshold) ? VXP_UNSET : volume->threshold;
    return plain;
}

static void time_radii(const backend *on, const input *volume, const char *work, const char *radii)
{
    row measured = {.headings_name = "radius", .baseline_name = "last"};
    (void)snprintf(measured.work, sizeof measured.work, "%s", work);
    search timed = search_of(on, volume);
    while (*radii != '\0') {
        timed.options.radius = add_radius_column(&measured, &radii);
        time_ties(&measured.cells[measured.count - 1], timed);
    }
    print_row(on, &measured);
}

static void time_untied(const backend *on, pattern kind, const char *work, const char *radii)
{
    if (!is_selected("input", pattern_name(kind)) || !is_selected("type", "float32"))
        return;
    input volume = make_input(on, kind, VXP_F32, standard_shape(VXP_F32));
    time_radii(on, &volume, work, argument("radius", radii));
    release_input(&volume);
}

static void place_again(const backend *on, input *volume)
{
    if (volume->placed.data != volume->host.data)
        require(on->context, vxp_array_copy(on->context, &volume->host, &volume->placed));
}

static void time_saturated(const backend *on)
{
    input volume = make_input(on, SPOTS, VXP_U8, standard_shape(VXP_U8));
    time_radii(on, &volume, "spots uint8", "1");
    uint8_t *voxels = volume.host.data;
    const uint8_t highest = (uint8_t)(volume.threshold + 2);
    for (int64_t i = 0; i < voxel_count(volume.shape); i++)
        voxels[i] = voxels[i] < highest ? voxels[i] : highest;
    place_again(on, &volume);
    time_radii(on, &volume, "saturated spots uint8", "1");
    release_input(&volume);
}

static void draw_counts(const backend *on, double mean, input *volume)
{
    static uint8_t counts[CHANCES];
    double chance = exp(-mean);
    double below = chance;
    for (int at = 0, count = 0; at < CHANCES; at++) {
        while (below * CHANCES < at + 0.5)
            below += chance *= mean / ++count;
        counts[at] = (uint8_t)count;
    }
    uint8_t *voxels = volume->host.data;
#pragma omp parallel for num_threads(thread_count())
    for (int64_t i = 0; i < voxel_count(volume->shape); i++)
        voxels[i] = counts[scramble((uint64_t)i + 1) % CHANCES];
    place_again(on, volume);
}

static void time_counts(const backend *on)
{
    static const int means[] = {3, 10, 100};
    input volume = make_input(on, NOISE, VXP_U8, standard_shape(VXP_U8));
    for (size_t i = 0; i < sizeof means / sizeof *means; i++) {
        draw_counts(on, means[i], &volume);
        row measured = {.headings_name = "peaks", .baseline_name = "last"};
        (void)snprintf(measured.work, sizeof measured.work, "Poisson uint8, mean %d", means[i]);
        search timed = search_of(on, &volume);
        for (; timed.options.minima < 2; timed.options.minima++)
            time_ties(add_cell(&measured, timed.options.minima ? "minima" : "maxima", 0, 0), timed);
        print_row(on, &measured);
    }
    release_input(&volume);
}

void bench_ties(const backend *on)
{
    time_untied(on, SPOTS, "spots float32", "1,2,3,8");
    time_untied(on, NOISE, "noise float32", "1");
    if (is_selected("input", "spots") && is_selected("type", "uint8"))
        time_saturated(on);
    if (is_selected("input", "noise") && is_selected("type", "uint8"))
        time_counts(on);
}
