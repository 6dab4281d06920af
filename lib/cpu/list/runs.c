#include "cpu/list/runs.h"

#include "cpu/bulk.h"

#define RUNS_AHEAD 12
#define LONGEST_RUN 64 /* what the kernel `above` takes */
#define SHORTEST_RUN 3 /* that repays a call of it */

typedef struct vxp_member_run {
    vxp_offset first;
    int16_t length;
    bool is_later; /* than the centre */
} member_run;

/* A peak as the kernels see it. */
typedef struct keyed {
    vxp_volume volume;
    vxp_site site;
    uint64_t key;
} keyed;

/* Key 0 is an absent voxel's to them, so the weakest integer takes the keys of its own pass. */
static inline keyed keyed_of(const vxp_volume *volume, vxp_list_view peaks, int64_t peak)
{
    keyed own = {*volume, vxp_site_of(volume, peaks.indices[peak]),
                 vxp_key(&volume->keys, peaks.values[peak])};
    if (own.key == 0) {
        own.volume.keys.weakest_pass = true;
        own.key = VXP_WEAKEST_KEY;
    }
    return own;
}

static bool continues(const member_run *run, vxp_offset offset)
{
    return run->length < LONGEST_RUN && offset.z == run->first.z && offset.y == run->first.y &&
           offset.x == run->first.x + run->length;
}

vxp_status vxp_cpu_footprint_runs(vxp_engine *engine, const vxp_picking *job,
                                  vxp_footprint_runs *footprint)
{
    const vxp_neighbours *window = &job->window;
    const vxp_int3 centre = {0, 0, 0};
    const int64_t most = window->offset_count / SHORTEST_RUN;
    void *scratch = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, most, sizeof(member_run), &scratch));
    *footprint = (vxp_footprint_runs){vxp_cpu_kernels(engine, job->volume.keys.size), scratch, 0};
    member_run *runs = scratch;
    int64_t count = 0;
    for (int64_t i = 0; i < window->offset_count; i++) {
        const vxp_int3 offset = vxp_neighbour_offset(window, i);
        if (vxp_is_same_voxel(offset, centre))
            continue;
        if (count > 0 && continues(&runs[count - 1], window->offsets[i]))
            runs[count - 1].length++;
        else if (count < most)
            runs[count++] = (member_run){window->offsets[i], 1, vxp_is_later(offset, centre)};
        else
            return VXP_OK;
    }
    footprint->count = count;
    return VXP_OK;
}

/* From both ends in turn, as vxp_stands_among_offsets() goes. */
static member_run run_in_turn(const vxp_footprint_runs *footprint, int64_t turn)
{
    return footprint->runs[turn % 2 == 0 ? footprint->count - 1 - turn / 2 : turn / 2];
}

bool vxp_cpu_stands_among_runs(const vxp_picking *job, const vxp_footprint_runs *footprint,
                               int64_t peak)
{
    const keyed own = keyed_of(&job->volume, job->peaks, peak);
    const vxp_int3 at = own.site.voxel;
    const vxp_box whole = vxp_whole_box(own.volume.shape);
    const vxp_rows rows = own.volume.voxels;
    const int64_t size = own.volume.keys.size;
    const char *centre = vxp_row(&rows, own.site.item, at.z, at.y) + at.x * size;
    for (int64_t turn = 0; turn < footprint->count; turn++) {
        const member_run soon =
            run_in_turn(footprint, vxp_min(turn + RUNS_AHEAD, footprint->count - 1));
        const int64_t ahead =
            soon.first.z * rows.z_stride + soon.first.y * rows.y_stride + soon.first.x * size;
        vxp_prefetch_bytes(centre, ahead, 1);
        vxp_prefetch_bytes(centre, ahead + (soon.length - 1) * size, 1);

        const member_run run = run_in_turn(footprint, turn);
        const vxp_int3 first = {at.z + run.first.z, at.y + run.first.y,
                                vxp_max(at.x + run.first.x, 0)};
        const int64_t last = vxp_min(at.x + run.first.x + run.length - 1, whole.last.x);
        if (vxp_box_contains(whole, first) &&
            footprint->kernels->above(&own.volume, own.site.item, first, last,
                                      vxp_tolerated_key(own.key, job->ties, run.is_later)) != 0)
            return false;
    }
    return true;
}

/* How many equal peaks lie side by side in a row, leaving room for a voxel at each end. */
static int64_t run_length(const vxp_touching *job, int64_t first, int64_t end)
{
    const vxp_list_view peaks = job->peaks;
    const int64_t width = job->volume.shape.x;
    const int64_t most = vxp_min(end - first, LONGEST_RUN - 2);
    int64_t length = 1;
    while (length < most && peaks.indices[first + length] == peaks.indices[first] + length &&
           peaks.values[first + length] == peaks.values[first])
        length++;
    return length > 1 ? vxp_min(length, width - peaks.indices[first] % width) : 1;
}

static void count_for_run(const vxp_kernels *kernels, const vxp_touching *job, int64_t first,
                          int64_t length, uint8_t *counts)
{
    const keyed own = keyed_of(&job->volume, job->peaks, first);
    const vxp_int3 at = own.site.voxel;
    const vxp_box run = {at, {at.z, at.y, at.x + length - 1}};
    const vxp_box near = vxp_box_grow(run, job->extends, own.volume.shape);
    uint8_t columns[LONGEST_RUN] = {0}; /* the equal voxels at each x, from at.x - 1 on */
    for (int64_t z = near.first.z; z <= near.last.z; z++) {
        for (int64_t y = near.first.y; y <= near.last.y; y++) {
            const vxp_int3 start = {z, y, near.first.x};
            const uint64_t equal =
                kernels->above(&own.volume, own.site.item, start, near.last.x, own.key - 1) &
                ~kernels->above(&own.volume, own.site.item, start, near.last.x, own.key);
            for (int64_t x = start.x; x <= near.last.x; x++)
                columns[x - at.x + 1] += equal >> (x - start.x) & 1;
        }
    }
    for (int64_t i = 0; i < length; i++) /* less the peak itself */
        counts[first + i] =
            (uint8_t)(columns[i + 1] + job->extends.x * (columns[i] + columns[i + 2]) - 1);
}

void vxp_cpu_count_equals_in_runs(const vxp_kernels *kernels, const vxp_touching *job,
                                  int64_t first, int64_t end, uint8_t *counts)
{
    while (first < end) {
        const int64_t length = run_length(job, first, end);
        if (length >= SHORTEST_RUN) {
            count_for_run(kernels, job, first, length, counts);
            first += length;
        } else {
            counts[first] = vxp_count_equals(job, first);
            first++;
        }
    }
}
