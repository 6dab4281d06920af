/* Blobs are taken strongest first, and each is kept unless it overlaps one that was kept.
 *
 * Their sizes can differ a thousandfold, so no one grid suits them. Each octave of size has a
 * hashed grid of its own, whose cells are wider than its blobs. A blob looks only in the grids of
 * its own octave and above, which takes a few cells of each. If it is kept, it drops the weaker
 * blobs that it meets there. A smaller one that is weaker finds it in its own turn.
 *
 * Most blobs meet none. All threads sort those out first, which leaves little to do in order. */
#include "search/blobs/overlap.h"

#include <math.h>
#include <stdlib.h>

#include "os/cancel.h"
#include "os/float_mode.h"
#include "os/threads.h"
#include "search/blobs/share.h"
#include "search/candidates.h"

#define MOST_OCTAVES VXP_MAX_SCALES
#define RADII_IN_CELL 4
#define LOOK_BYTES 4096 /* that could be read in the time of one look round a blob */

const vxp_column_kind vxp_sigma_column = {.names = {"sigma_z", "sigma_y", "sigma_x"},
                                          .type = VXP_F64};

typedef enum fate {
    UNDECIDED,
    KEPT,
    DROPPED
} fate;

typedef struct blob {
    vxp_site site;
    double radius; /* in voxels along x */
    int64_t next;  /* in its bucket: 1 + its number, or 0 */
    uint8_t octave;
    uint8_t fate;
    bool meets_any;
} blob;

typedef struct octave {
    double radius; /* its largest, or 0 if it has no blobs */
    vxp_int3 cell_bits;
} octave;

typedef struct blob_grids {
    int axes;
    double overlap;
    vxp_int3 shape;
    vxp_double3 proportion; /* of sigma to that along x; 0 where blobs are one voxel thick */
    blob *blobs;
    int64_t *buckets;
    int bucket_bits;
    octave octaves[MOST_OCTAVES];
    int octave_count;
} blob_grids;

/* A length along x, as whole voxels along each axis. */
static vxp_int3 in_voxels(const blob_grids *grids, double length)
{
    return vxp_int3_of((int64_t)(length * grids->proportion.z),
                       (int64_t)(length * grids->proportion.y), (int64_t)length);
}

static vxp_int3 cell_of(const octave *size, vxp_int3 voxel)
{
    return vxp_int3_of(voxel.z >> size->cell_bits.z, voxel.y >> size->cell_bits.y,
                       voxel.x >> size->cell_bits.x);
}

static int64_t *bucket_of(const blob_grids *grids, int number, int64_t item, vxp_int3 cell)
{
    const uint64_t place =
        (uint64_t)(item * vxp_voxel_count(grids->shape) + vxp_index_of(grids->shape, cell));
    const uint64_t mixed = (place * MOST_OCTAVES + (uint64_t)number) * UINT64_C(0x9e3779b97f4a7c15);
    return &grids->buckets[(mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) >>
                           (64 - grids->bucket_bits)];
}

static double square_along(int64_t voxels, double proportion)
{
    const double length = voxels == 0 ? 0 : proportion > 0 ? (double)voxels / proportion : INFINITY;
    return length * length;
}

static bool overlap(const blob_grids *grids, const blob *a, const blob *b)
{
    const double square = square_along(a->site.voxel.z - b->site.voxel.z, grids->proportion.z) +
                          square_along(a->site.voxel.y - b->site.voxel.y, grids->proportion.y) +
                          square_along(a->site.voxel.x - b->site.voxel.x, 1);
    if (a->site.item != b->site.item || square >= (a->radius + b->radius) * (a->radius + b->radius))
        return false;
    const double small = fmin(a->radius, b->radius), large = fmax(a->radius, b->radius);
    return vxp_shared_part(grids->axes, large / small, sqrt(square) / small) > grids->overlap;
}

/* Whether another blob of a fate overlaps `own`, in its octave or above. If `drops`, all such are
 * dropped instead. */
static bool meet(const blob_grids *grids, const blob *own, fate wanted, bool drops)
{
    for (int number = own->octave; number < grids->octave_count; number++) {
        const octave *size = &grids->octaves[number];
        if (size->radius == 0)
            continue;
        /* To share over a half, the smaller must have its centre in the larger. */
        const double reach = size->radius + (grids->overlap < 0.5 ? own->radius : 0);
        const vxp_box near =
            vxp_window(own->site.voxel, in_voxels(grids, reach * 1.000001), grids->shape);
        const vxp_box cells = {cell_of(size, near.first), cell_of(size, near.last)};
        for (vxp_int3 at = cells.first; at.z <= cells.last.z; at = vxp_next_in_box(cells, at))
            for (int64_t next = *bucket_of(grids, number, own->site.item, at); next != 0;) {
                blob *other = &grids->blobs[next - 1];
                next = other->next;
                if (other->fate != wanted || other == own ||
                    !vxp_box_contains(near, other->site.voxel) || !overlap(grids, own, other))
                    continue;
                if (!drops)
                    return true;
                other->fate = DROPPED;
            }
    }
    return false;
}

static void fill_grids(blob_grids *grids, const vxp_plan *plan)
{
    const vxp_list_view stored = vxp_list_view_of(&plan->stored->list);
    const vxp_double3 *sigmas = vxp_table_column(plan->stored, &vxp_sigma_column);
    const vxp_placement *place = &plan->inputs.place;
    for (int64_t at = 0; at < stored.count; at++) {
        /* The bytes of a step could hold any number. */
        const vxp_scales *scales = &plan->request->scales;
        const double sigma = fmin(fmax(sigmas[at].x, scales->least.x), scales->most);
        const int number = (int)vxp_min(ilogb(sigma / scales->least.x), MOST_OCTAVES - 1);
        grids->blobs[at] = (blob){.site = vxp_site_in_whole(place, stored.indices[at]),
                                  .radius = sigma * sqrt(grids->axes),
                                  .octave = (uint8_t)number};
        grids->octaves[number].radius =
            fmax(grids->octaves[number].radius, grids->blobs[at].radius);
        grids->octave_count = (int)vxp_max(grids->octave_count, number + 1);
    }
    for (octave *size = grids->octaves; size < grids->octaves + grids->octave_count; size++) {
        const vxp_int3 cell = in_voxels(grids, RADII_IN_CELL * size->radius);
        size->cell_bits =
            vxp_int3_of(vxp_bit_width((uint64_t)cell.z / 2), vxp_bit_width((uint64_t)cell.y / 2),
                        vxp_bit_width((uint64_t)cell.x / 2));
    }
    for (int64_t at = 0; at < stored.count; at++) {
        blob *own = &grids->blobs[at];
        int64_t *bucket = bucket_of(grids, own->octave, own->site.item,
                                    cell_of(&grids->octaves[own->octave], own->site.voxel));
        own->next = *bucket;
        *bucket = at + 1;
    }
}

static void look_round_each(const blob_grids *grids, const vxp_plan *plan)
{
    const int64_t count = plan->stored->list.count;
#pragma omp parallel num_threads(vxp_threads_for(plan->worker->engine, count *LOOK_BYTES))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t at = 0; at < count; at++)
            grids->blobs[at].meets_any = meet(grids, &grids->blobs[at], UNDECIDED, false);
        vxp_float_mode_leave(&callers);
    }
}

static vxp_status keep_strongest(const blob_grids *grids, vxp_plan *plan)
{
    vxp_list *kept = &plan->worker->candidates;
    VXP_TRY(vxp_sort_candidates(plan->worker, &plan->inputs.response, VXP_ORDER_VALUE));
    const vxp_list_view stored = vxp_list_view_of(&plan->stored->list);
    const vxp_list_view sorted = vxp_list_view_of(kept);
    kept->count = 0;
    for (int64_t at = 0; at < sorted.count; at++) {
        if (at % 4096 == 0)
            VXP_TRY(vxp_check_cancel(plan->worker->engine));
        blob *own =
            &grids->blobs[vxp_count_below(stored.indices, stored.count, sorted.indices[at])];
        if (own->fate == UNDECIDED)
            own->fate = own->meets_any && meet(grids, own, KEPT, false) ? DROPPED : KEPT;
        if (own->fate == DROPPED)
            continue;
        if (own->meets_any)
            (void)meet(grids, own, UNDECIDED, true);
        vxp_list_append(kept, sorted.indices[at], sorted.values[at]);
    }
    return VXP_OK;
}

vxp_status vxp_drop_overlapping(vxp_plan *plan)
{
    const vxp_request *request = plan->request;
    const int64_t count = plan->worker->candidates.count;
    if (count < 2 || request->options.overlap == 1)
        return VXP_OK;
    const vxp_double3 least = request->scales.least;
    blob_grids grids = {.axes = request->scales.axes,
                        .overlap = request->options.overlap,
                        .shape = request->shape,
                        .proportion = {least.z / least.x, least.y / least.x, 1},
                        .bucket_bits = vxp_bit_width((uint64_t)count) + 1};
    vxp_error *error = &plan->context->error;
    grids.blobs = vxp_allocate_zeroed(error, count, sizeof *grids.blobs);
    grids.buckets =
        vxp_allocate_zeroed(error, INT64_C(1) << grids.bucket_bits, sizeof *grids.buckets);
    vxp_status status = VXP_ERROR_MEMORY;
    if (grids.blobs != NULL && grids.buckets != NULL) {
        fill_grids(&grids, plan);
        look_round_each(&grids, plan);
        status = keep_strongest(&grids, plan);
    }
    free(grids.blobs);
    free(grids.buckets);
    return status;
}
