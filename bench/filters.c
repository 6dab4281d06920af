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
    vxp_context *context = timed->on->context;
    const vxp_array *volume = &timed->volume.placed;
    require(context, timed->peaks == NULL
                         ? vxp_find_peaks(context, volume, &timed->search, &timed->peaks)
                         : vxp_find_peaks_into(context, volume, &timed->search, timed->peaks));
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

/* Prints a row with the baseline and targets of `measured`, and returns its time. */
static double report(filtering *timed, const struct kind *kind, const char *suffix, row measured)
{
    timed->search.filter = kind->filter;
    timed->search.threshold = kind->threshold;
    timed->expected = expected_peaks(timed);
    measured.headings_name = "sigma";
    measured.count = 1;
    (void)snprintf(measured.work, sizeof measured.work, "spots, %s%s", kind->name, suffix);
    (void)snprintf(measured.cells[0].heading, sizeof measured.cells[0].heading, "%d", SIGMA);
    measured.cells[0].ms = time_checked(run, is_right, timed);
    print_row(timed->on, &measured);
    return measured.cells[0].ms;
}

/* The CPU's targets are ratios to SciPy, which filter_peers.py measures. */
void bench_filters(const backend *on)
{
    if (!is_selected("input", "spots") || !is_selected("type", "float32"))
        return;
    filtering timed = {.on = on,
                       .volume = make_input(on, SPOTS, VXP_F32, standard_shape(VXP_F32)),
                       .search = VXP_FIND_OPTIONS_INIT};
    timed.search.sigma = vxp_double3_all(SIGMA);
    timed.known.shape = timed.volume.shape;
    timed.known.host = allocate_array(on, &timed.volume.host, VXP_MEMORY_HOST);
    const double floor = floor_ms(on, &timed.volume.placed);
    double clean[COUNT_OF(kinds)];
    for (int i = 0; i < COUNT_OF(kinds); i++)
        clean[i] = report(&timed, &kinds[i], "",
                          (row){.baseline_name = "floor",
                                .floor_ms = floor,
                                .wanted = on->is_cuda ? kinds[i].on_cuda : (targets){0, 0},
                                .cells = {{.baseline = floor}}});
    if (is_selected("voxels", "nan"))
        punch_holes(&timed);
    for (int i = 0; i < COUNT_OF(kinds) && is_selected("voxels", "nan"); i++)
        (void)report(&timed, &kinds[i], ", 1% NaN",
                     (row){.baseline_name = "clean",
                           .floor_ms = floor,
                           .wanted = {0, 3},
                           .cells = {{.baseline = clean[i]}}});
    vxp_peaks_destroy(timed.peaks);
    vxp_array_release(&timed.known.host);
    release_input(&timed.volume);
}
