/* Prominence, on nuclei in noise with no threshold. They stand on a grid, so that the right list is
 * known: one peak near the middle of each cell. */
#include <math.h>
#include <stdlib.h>

#include "groups.h"
#include "input.h"
#include "table.h"

#define CELL 32
#define LEVEL 100
#define HEIGHT 200
#define NOISE_RANGE 35 /* uniform, with a standard deviation of 10 */

typedef struct search {
    const backend *on;
    input volume;
    vxp_find_options options;
    vxp_peaks *peaks;
} search;

static input make_nuclei(const backend *on)
{
    const vxp_int3 shape = {256, 1024, 1024};
    double along_z[CELL], across[CELL];
    for (int at = 0; at < CELL; at++) {
        along_z[at] = exp(-pow((at - 0.5 * CELL) / 3, 2) / 2);
        across[at] = exp(-pow((at - 0.5 * CELL) / 8, 2) / 2);
    }
    const vxp_array like = vxp_array_3d(NULL, VXP_U16, shape.z, shape.y, shape.x);
    input made = {.shape = shape, .host = allocate_array(on, &like, VXP_MEMORY_HOST)};
    uint16_t *voxels = made.host.data;
#pragma omp parallel for num_threads(thread_count())
    for (int64_t i = 0; i < voxel_count(shape); i++) {
        const double light = HEIGHT * along_z[i / shape.x / shape.y % CELL] *
                             across[i / shape.x % CELL] * across[i % CELL];
        voxels[i] = (uint16_t)(LEVEL + light + (double)(scramble((uint64_t)i + 1) % NOISE_RANGE));
    }
    place_input(on, &made);
    return made;
}

static void run_search(void *state)
{
    search *timed = state;
    search_into(timed->on->context, &timed->volume.placed, &timed->options, &timed->peaks);
}

static bool is_central(int64_t coordinate)
{
    return llabs(coordinate % CELL - CELL / 2) <= CELL / 8;
}

static bool is_right(void *state)
{
    const search *timed = state;
    const int64_t count = vxp_peaks_count(timed->peaks);
    vxp_peak *peaks = allocate(count, sizeof *peaks);
    require(timed->on->context, vxp_peaks_read(timed->on->context, timed->peaks, 0, count, peaks));
    int64_t central = 0;
    for (const vxp_peak *peak = peaks; peak < peaks + count; peak++)
        central +=
            is_central(peak->voxel.z) && is_central(peak->voxel.y) && is_central(peak->voxel.x);
    free(peaks);
    return central == count && count * CELL * CELL * CELL == voxel_count(timed->volume.shape);
}

void bench_prominence(const backend *on)
{
    search timed = {.on = on, .volume = make_nuclei(on), .options = VXP_FIND_OPTIONS_INIT};
    timed.options.filter = VXP_FILTER_GAUSSIAN;
    timed.options.sigma = vxp_double3_all(2);
    timed.options.prominence = 30;
    row measured = {.work = "nuclei uint16, prominence",
                    .headings_name = "sigma",
                    .baseline_name = "floor",
                    .wanted.then = on->is_cuda ? 150 : 400,
                    .count = 1,
                    .cells = {{.heading = "2"}}};
    const checked_work work = {.run = run_search, .is_right = is_right, .state = &timed};
    measured.cells[0].ms =
        time_beside_floor(work, floor_of(on, &timed.volume.placed), &measured.cells[0].baseline);
    measured.floor_ms = measured.cells[0].baseline;
    print_row(on, &measured);
    vxp_peaks_destroy(timed.peaks);
    release_input(&timed.volume);
}
