#include "model/api_jobs.h"

#include <math.h>

#include "model/api_calls.h"

#define NZ 24
#define NY 16
#define NX 32
#define VOXELS (NZ * NY * NX)

static float smooth[VOXELS]; /* from 0 to 1, with no ties to speak of */
static float holed[VOXELS];  /* the same, with some NaN */
static uint8_t coarse[VOXELS], admitted[VOXELS];
static uint8_t crowded[16 * 128 * 256];
static double terraced[12 * 64 * 64]; /* enough bytes for three threads, in few voxels */
static uint8_t long_row[17 << 20];    /* enough to be uploaded through pinned buffers */
static vxp_array mask, terraced_mask, footprint;

static void fill_arrays(void)
{
    static const uint8_t cross[3][3][5] = {
        {{0}, {0, 0, 1}, {0}}, {{0, 0, 1}, {1, 1, 1, 1, 1}, {0, 0, 1}}, {{0}, {0, 0, 1}, {0}}};
    generator random = {1};
    for (int i = 0; i < VOXELS; i++) {
        smooth[i] = (float)draw_fraction(&random);
        holed[i] = i % 1000 == 500 ? NAN : smooth[i];
        coarse[i] = (uint8_t)(smooth[i] * 12);
        admitted[i] = draw_chance(&random, 90);
    }
    for (int i = 0; i < COUNT_OF(crowded); i++)
        crowded[i] = (uint8_t)draw_up_to(&random, 9);
    for (int i = 0; i < COUNT_OF(terraced); i++)
        terraced[i] = (double)draw_up_to(&random, 6);
    long_row[12345] = long_row[COUNT_OF(long_row) - 9] = 1;
    mask = vxp_array_3d(admitted, VXP_U8, NZ, NY, NX);
    terraced_mask = vxp_array_3d(crowded, VXP_U8, 12, 64, 64);
    footprint = vxp_array_3d(cross, VXP_U8, 3, 3, 5);
}

static api_job *add(api_jobs *all, const char *name, api_job_function *run, vxp_array input)
{
    ck_assert_int_lt(all->count, MOST_API_JOBS);
    api_job *added = &all->list[all->count++];
    *added = (api_job){.name = name,
                       .run = run,
                       .input = input,
                       .options = VXP_FIND_OPTIONS_INIT,
                       .memory = on_cuda() ? VXP_MEMORY_DEVICE : VXP_MEMORY_HOST};
    return added;
}

static vxp_array floats(const float *data)
{
    return vxp_array_3d(data, VXP_F32, NZ, NY, NX);
}

static vxp_array bytes(const uint8_t *data)
{
    return vxp_array_3d(data, VXP_U8, NZ, NY, NX);
}

static void set_filter(api_job *job, vxp_filter filter, double sigma)
{
    job->options.filter = filter;
    job->options.sigma = vxp_double3_all(sigma);
}

static void add_searches(api_jobs *all)
{
    add(all, "the defaults", run_search, floats(smooth));

    api_job *job = add(all, "a batch by its noise", run_search, floats(smooth));
    job->options.batch = 1;
    job->options.mask = &mask;
    job->options.snr = 1.25;
    job->options.top = 2;
    job->options.order = VXP_ORDER_INDEX;

    job = add(all, "a large window", run_search, floats(holed));
    job->options.radius = vxp_int3_of(6, 7, 12);
    job->options.minima = 1;
    job->options.relative = 0.5;
    job->options.refine = VXP_REFINE_CENTROID;

    job = add(all, "ties in a large window", run_search, bytes(coarse));
    job->options.radius = vxp_int3_all(9);
    job->options.ties = VXP_TIES_ALL;

    job = add(all, "plateaus", run_search, bytes(coarse));
    job->options.footprint = &footprint;
    job->options.ties = VXP_TIES_CENTER;
    job->options.border = vxp_int3_all(1);
    job->options.min_distance = 3;
    job->options.refine = VXP_REFINE_PARABOLA;

    /* On a GPU, a failure sends this one down the search in blocks. */
    job = add(all, "a filtered host array", run_search, floats(holed));
    set_filter(job, VXP_FILTER_LOG, 1);
    job->options.top = 20;
    job->memory = VXP_MEMORY_HOST;

    job = add(all, "Gaussian fits", run_search, floats(holed));
    set_filter(job, VXP_FILTER_DOG, 0.6);
    job->options.top = 8;
    job->options.refine = VXP_REFINE_GAUSSIAN;

    job = add(all, "blobs", run_search, vxp_array_2d(smooth, VXP_F32, NY, NX));
    set_filter(job, VXP_FILTER_LOG, 0.8);
    job->options.max_sigma = 0.9;
    job->options.relative = 0.6;

    job = add(all, "prominence", run_search, bytes(coarse));
    job->options.prominence = 2;

    /* The first cutoff leaves fewer than this top. */
    job = add(all, "a distance with no window", run_search, floats(smooth));
    job->options.radius = vxp_int3_all(0);
    job->options.border = vxp_int3_all(1);
    job->options.min_distance = 6;
    job->options.top = 40;

    job = add(all, "a list that is used again", run_reuse, floats(smooth));
    job->options.refine = VXP_REFINE_PARABOLA;

    job = add(all, "a crowd", run_search, vxp_array_3d(crowded, VXP_U8, 16, 128, 256));
    job->options.ties = VXP_TIES_ALL;
    job->options.min_distance = 6;
    job->large = true;

    if (on_cuda()) {
        job =
            add(all, "a long upload", run_search, vxp_array_1d(long_row, VXP_U8, sizeof long_row));
        job->options.threshold = 0;
        job->large = true;
    }
}

static void add_searches_in_blocks(api_jobs *all)
{
    api_job *job = add(all, "a reader, above the weakest", run_reader, floats(smooth));
    job->options.top = 10;

    job = add(all, "a reader, in rounds", run_reader, floats(smooth));
    set_filter(job, VXP_FILTER_GAUSSIAN, 0.3);
    job->options.mask = &mask;
    job->options.relative = 0.99;
    job->options.min_distance = 2;
    job->options.refine = VXP_REFINE_PARABOLA;

    job = add(all, "a reader, with prominence", run_reader, floats(smooth));
    job->options.batch = 1;
    job->options.prominence = 0.9;

    job = add(all, "a reader, by items", run_reader, floats(smooth));
    job->options.batch = 1;
    job->options.snr = 1.3;
    job->options.ties = VXP_TIES_CENTER;

    job = add(all, "steps, by the noise", run_steps, bytes(coarse));
    job->options.mask = &mask;
    job->options.snr = 1;
    job->options.ties = VXP_TIES_CENTER;
    job->options.refine = VXP_REFINE_CENTROID;

    job = add(all, "steps, for blobs", run_steps, floats(smooth));
    set_filter(job, VXP_FILTER_DOG, 0.4);
    job->options.max_sigma = 0.45;
    job->options.threshold = 0.25;

    job = add(all, "steps, with a filter", run_steps, floats(smooth));
    set_filter(job, VXP_FILTER_DOG, 0.6);
    job->options.footprint = &footprint;
    job->options.top = 30;
}

static api_job *add_parallel_reader(api_jobs *all, const char *name)
{
    api_job *job = add(all, name, run_reader, vxp_array_3d(terraced, VXP_F64, 12, 64, 64));
    job->large = true;
    job->limit = INT64_C(1) << 26;
    return job;
}

/* When one thread fails, the others still add their blocks to what it left. */
static void add_parallel_readers(api_jobs *all)
{
    api_job *job = add_parallel_reader(all, "a parallel reader, above the weakest");
    job->options.ties = VXP_TIES_CENTER;
    job->options.top = 10;

    job = add_parallel_reader(all, "a parallel reader, in rounds");
    job->options.mask = &terraced_mask;
    job->options.relative = 0.9;
    job->options.refine = VXP_REFINE_PARABOLA;
}

static void add_toolkit(api_jobs *all)
{
    const vxp_memory pinned = on_cuda() ? VXP_MEMORY_PINNED : VXP_MEMORY_HOST;
    add(all, "the dense form", run_dense, floats(smooth));
    api_job *job = add(all, "the dense form, with a large window", run_dense, floats(smooth));
    job->options.radius = vxp_int3_all(10);
    job->memory = pinned;
    set_filter(add(all, "a narrow filter", run_filter, floats(holed)), VXP_FILTER_DOG, 1);
    job = add(all, "a wide filter", run_filter, floats(smooth));
    set_filter(job, VXP_FILTER_GAUSSIAN, 12);
    job->memory = pinned;
    add(all, "the best k", run_top, floats(smooth));
    add(all, "operations", run_operations, floats(smooth));
    add(all, "sampling", run_sampling, floats(smooth));
    add(all, "fits at positions", run_fit, floats(smooth))->options.width = vxp_double3_all(0.6);
    add(all, "records", run_export, floats(smooth))->options.refine = VXP_REFINE_PARABOLA;
}

/* About the highest limit that takes more than one block. */
static void fit_limit(api_job *job)
{
    source from = {0};
    for (job->limit = INT64_C(1) << 24; from.reads < 2;) {
        vxp_peaks *peaks = NULL;
        job->limit = job->limit * 3 / 4;
        ASSERT_OK(test_context(), search_source(test_context(), job, &from, &peaks));
        vxp_peaks_destroy(peaks);
    }
}

static void learn_digest(api_job *job)
{
    ASSERT_OK(cpu_context(), job->run(cpu_context(), job, &job->expected));
}

api_jobs all_api_jobs(void)
{
    api_jobs all = {0};
    set_variable("VOXPEAK_CPU_ISA", NULL); /* the quickest, since jobs are run very often */
    fill_arrays();
    add_searches(&all);
    add_searches_in_blocks(&all);
    if (!on_cuda())
        add_parallel_readers(&all);
    add_toolkit(&all);
    for (api_job *job = all.list; job < all.list + all.count; job++) {
        begin_case();
        describe_case("%s", job->name);
        learn_digest(job);
        ck_assert_msg(job->expected != 0, "the job has no result");
        if (job->run == run_reader && job->limit == 0)
            fit_limit(job);
    }
    begin_case();
    return all;
}

api_job search_api_job(const vxp_array *input, const vxp_find_options *options)
{
    api_job job = {.name = "a search", .run = run_search, .input = *input, .options = *options};
    learn_digest(&job);
    return job;
}

bool api_job_goes_well(vxp_context *context, const api_job *job)
{
    uint64_t digest = 0;
    return job->run(context, job, &digest) == VXP_OK && digest == job->expected;
}
