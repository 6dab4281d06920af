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
