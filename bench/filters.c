/* The group that times searches with a filter. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "groups.h"
#include "oracle.h"
#include "table.h"

#define SIGMA 2
#define HOLE_PERCENT 1

enum {
    CLEAN,
    HOLED,
    VOLUMES
};

/* Each threshold lies about a third of the way up a spot's response. */
static const struct kind {
    const char *name;
    vxp_filter filter;
    double threshold;
    targets on_cuda;
} kinds[] = {{"gaussian", VXP_FILTER_GAUSSIAN, 0.15, {10, 6}},
             {"dog", VXP_FILTER_DOG, 0.07, {20, 10}},
             {"log", VXP_FILTER_LOG, 0.18, {20, 10}}};

typedef struct filtering {
    const backend *on;
    input volume;
    input known; /* the CPU's response, for the oracle */
    vxp_find_options search;
    vxp_peaks *peaks;
    digest expected;
} filtering;

static void run(void *state)
{
    filtering *timed = state;
    search_into(timed->on->context, &timed->volume.placed, &timed->search, &timed->peaks);
}

static bool is_right(void *state)
{
    const filtering *timed = state;
    return same_digest(digest_list(timed->peaks, &timed->search), timed->expected);
}

static digest expected_peaks(filtering *timed)
{
    vxp_filter_options filter = VXP_FILTER_OPTIONS_INIT;
    filter.filter = timed->search.filter;
    filter.sigma = timed->search.sigma;
    vxp_context *cpu = NULL;
    require(NULL, vxp_context_create("cpu", &cpu));
    require(cpu, vxp_apply_filter(cpu, &timed->volume.host, &filter, &timed->known.host));
    vxp_context_destroy(cpu);
    /* The oracle takes no NaN and nothing negative, and neither bears on a peak. */
    float *values = timed->known.host.data;
#pragma omp parallel for
    for (int64_t i = 0; i < voxel_count(timed->known.shape); i++)
        values[i] = values[i] > 0 ? values[i] : 0;
    timed->known.threshold = timed->search.threshold;
    oracle known = {.of = &timed->known};
    const digest expected = expected_digest(&known, timed->search.radius);
    release_oracle(&known);
    return expected;
}

static void punch_holes(const filtering *timed)
{
    generator random = {1};
    const int64_t voxels = voxel_count(timed->volume.shape);
    for (int64_t hole = 0; hole < voxels / 100 * HOLE_PERCENT; hole++)
        ((float *)timed->volume.host.data)[draw_between(&random, 0, voxels - 1)] = NAN;
    vxp_context *context = timed->on->context;
    if (timed->volume.placed.data != timed->volume.host.data)
        require(context, vxp_array_copy(context, &timed->volume.host, &timed->volume.placed));
}

static filtering start_filtering(const backend *on, const vxp_array *response)
{
    filtering timed = {.on = on,
                       .volume = make_input(on, SPOTS, VXP_F32, standard_shape(VXP_F32)),
                       .search = VXP_FIND_OPTIONS_INIT};
    timed.search.ties = VXP_TIES_LAST;
    timed.search.sigma = vxp_double3_all(SIGMA);
    timed.known.shape = timed.volume.shape;
    timed.known.host = *response;
    return timed;
}

/* Times the first `count` volumes in turn. */
static void time_kind(filtering *volumes, int count, const struct kind *kind, double *ms)
{
    checked_work work[VOLUMES];
    sampler samplers[VOLUMES];
    for (int i = 0; i < count; i++) {
        volumes[i].search.filter = kind->filter;
        volumes[i].search.threshold = kind->threshold;
        volumes[i].expected = expected_peaks(&volumes[i]);
        work[i] = (checked_work){.run = run, .is_right = is_right, .state = &volumes[i]};
        samplers[i] = (sampler){sample_checked, &work[i]};
    }
    time_in_turn(samplers, count, ms);
}

/* Prints a row with the times and targets of `measured`. */
static void report(const backend *on, const struct kind *kind, const char *suffix, row measured)
{
    measured.headings_name = "sigma";
    measured.count = 1;
    (void)snprintf(measured.work, sizeof measured.work, "spots, %s%s", kind->name, suffix);
    (void)snprintf(measured.cells[0].heading, sizeof measured.cells[0].heading, "%d", SIGMA);
    print_row(on, &measured);
}

/* The CPU's targets are ratios to SciPy, which filter_peers.py measures. */
void bench_filters(const backend *on)
{
    if (!is_selected("input", "spots") || !is_selected("type", "float32"))
        return;
    const vxp_int3 shape = standard_shape(VXP_F32);
    const vxp_array like = vxp_array_3d(NULL, VXP_F32, shape.z, shape.y, shape.x);
    vxp_array response = allocate_array(on, &like, VXP_MEMORY_HOST);
    const int count = is_selected("voxels", "nan") ? VOLUMES : HOLED;
    filtering volumes[VOLUMES];
    for (int i = 0; i < count; i++)
        volumes[i] = start_filtering(on, &response);
    if (count > HOLED)
        punch_holes(&volumes[HOLED]);
    const double floor = floor_ms(on, &volumes[CLEAN].volume.placed);
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        double ms[VOLUMES];
        time_kind(volumes, count, kind, ms);
        report(on, kind, "",
               (row){.baseline_name = "floor",
                     .floor_ms = floor,
                     .wanted = on->is_cuda ? kind->on_cuda : (targets){0, 0},
                     .cells = {{.ms = ms[CLEAN], .baseline = floor}}});
        if (count > HOLED)
            report(on, kind, ", 1% NaN",
                   (row){.baseline_name = "clean",
                         .floor_ms = floor,
                         .wanted = {0, 3},
                         .cells = {{.ms = ms[HOLED], .baseline = ms[CLEAN]}}});
    }
    for (int i = 0; i < count; i++) {
        vxp_peaks_destroy(volumes[i].peaks);
        release_input(&volumes[i].volume);
    }
    vxp_array_release(&response);
}
