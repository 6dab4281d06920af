/* The best k peaks of each item, without a list of all its peaks.
 *
 * An item is read in tiles, which are dealt to a few segments. A segment keeps the best k peaks
 * that it has met, and looks at a voxel's window only if the voxel would displace one of them.
 * After the first tile that is seldom so, and the search costs little more than a read. The tiles
 * come in a scrambled order, or on a ramp every one would displace the last. Then the segments'
 * peaks are merged. Key and index rank peaks with no ties, so neither the order nor the number of
 * segments bears on the result.
 *
 * A window is searched in boxes that double in size, and the first box that beats the voxel ends
 * that. With VXP_TIES_LAST, no two voxels that pass a box lie in each other's, so each size costs
 * the same few looks for each voxel of the map, whatever the data. */
#ifndef VXP_SHARED_TOP_H
#define VXP_SHARED_TOP_H

#include <voxpeak/top.h>

#include "shared/refine.h"

#define VXP_TOP_TILE 4096 /* voxels that follow each other in an item */

/* Unasked, nvcc would unroll loops of a few rounds into several times the code. */
#ifdef __CUDA_ARCH__
#define VXP_ROLLED _Pragma("unroll 1")
#else
#define VXP_ROLLED
#endif

/* Pointers are to the back end's memory, and arrays are aligned and in C order with no gaps. There
 * is at least one item, and one place. */
typedef struct vxp_top_job {
    /* Its response has each map as an item, and is not squeezed. It has a window and a polarity,
     * and of the options, `refine`. */
    vxp_peak_job maps;
    int64_t items, item_voxels;
    int64_t tiles;     /* of an item; 0 if nothing can pass the threshold */
    int64_t tile_step; /* which has no factor in common with that */
    int64_t k;
    uint64_t least_key; /* that passes the threshold */
    uint64_t unused;    /* the element for places that are left over */
    int item_axes;
    int64_t sides[VXP_MAX_AXES]; /* of an item */
    void *values;
    float *positions;
    void *workspace; /* the caller's, or NULL */
} vxp_top_job;

VXP_INLINE const char *vxp_top_item(const vxp_top_job *job, int size, int64_t item)
{
    return job->maps.inputs.response.voxels.data + item * job->item_voxels * size;
}

/* The index at which the tile starts that is taken at this turn. */
VXP_INLINE uint32_t vxp_top_tile_start(const vxp_top_job *job, int64_t turn)
{
    return (uint32_t)(turn * job->tile_step % job->tiles * VXP_TOP_TILE);
}

/* The least key with which a voxel may displace the weakest peak, of this key. Where that peak
 * comes earlier an equal key will not do, which keeps flat maps quick. */
VXP_INLINE uint64_t vxp_least_key_after(int size, uint64_t key, bool is_earlier)
{
    return key + (is_earlier && key < vxp_low_bits(8 * size));
}

/* A voxel that may be a peak. */
typedef struct vxp_top_voxel {
    const char *element;
    uint64_t key;
    int32_t z, y, x; /* in its map */
} vxp_top_voxel;

/* The offsets along one axis that are within `reach`, the window and the map. */
typedef struct vxp_offsets {
    int32_t first, last;
} vxp_offsets;

VXP_INLINE vxp_offsets vxp_offsets_within(int32_t reach, int32_t radius, int32_t at, int32_t side)
{
    const int32_t most = reach < radius ? reach : radius;
    const vxp_offsets offsets = {-(at < most ? at : most),
                                 side - 1 - at < most ? side - 1 - at : most};
    return offsets;
}

VXP_INLINE int32_t vxp_up_to(vxp_offsets offsets, int32_t offset)
{
    return offset < offsets.last ? offset : offsets.last;
}

/* Whether a voxel of its window that is at most `reach` away beats it. Threads may share the rows
 * and the columns, and then each answers for its own. Each reads 3 x 3 voxels at a time, so that
 * their loads overlap; past the window's edge it reads the edge again. */
VXP_ALWAYS_INLINE bool vxp_is_beaten_within(const vxp_top_job *job, int size, vxp_top_voxel voxel,
                                            int32_t reach, vxp_turns rows, vxp_turns columns)
{
    const vxp_int3 shape = job->maps.inputs.response.shape;
    const vxp_int3 radius = job->maps.window.box;
    const vxp_offsets zs = vxp_offsets_within(reach, (int32_t)radius.z, voxel.z, (int32_t)shape.z);
    const vxp_offsets ys = vxp_offsets_within(reach, (int32_t)radius.y, voxel.y, (int32_t)shape.y);
    const vxp_offsets xs = vxp_offsets_within(reach, (int32_t)radius.x, voxel.x, (int32_t)shape.x);
    vxp_key_rule keys = job->maps.inputs.response.keys;
    keys.weakest_pass = false; /* as a constant */
    VXP_ROLLED
    for (int32_t z = zs.first; z <= zs.last; z++) {
        VXP_ROLLED
        for (int32_t y = ys.first + rows.first; y <= ys.last; y += 3 * rows.step) {
            VXP_ROLLED
            for (int32_t x = xs.first + columns.first; x <= xs.last; x += 3 * columns.step) {
                int32_t offsets[9];
                uint64_t bits[9];
                UNROLLED(9)
                for (int i = 0; i < 9; i++) {
                    const int32_t row = z * (int32_t)shape.y + vxp_up_to(ys, y + i / 3 * rows.step);
                    offsets[i] = row * (int32_t)shape.x + vxp_up_to(xs, x + i % 3 * columns.step);
                    bits[i] = vxp_load_bits(voxel.element + (int64_t)offsets[i] * size, size);
                }
                bool is_beaten = false;
                UNROLLED(9)
                for (int i = 0; i < 9; i++) {
                    const uint64_t other = vxp_sized_key(&keys, size, bits[i]);
                    is_beaten |= (other > voxel.key) | ((other == voxel.key) & (offsets[i] > 0));
                }
                if (is_beaten)
                    return true;
            }
        }
    }
    return false;
}

VXP_INLINE int32_t vxp_top_longest_radius(const vxp_top_job *job)
{
    const vxp_int3 radius = job->maps.window.box;
    return (int32_t)vxp_max(radius.z, vxp_max(radius.y, radius.x));
}

/* Fills one of an item's places with the peak at an index of the item, or for -1 with none. */
VXP_INLINE void vxp_write_top_place(const vxp_top_job *job, int64_t item, int64_t place,
                                    int64_t index)
{
    const vxp_volume *maps = &job->maps.inputs.response;
    const int size = maps->keys.size;
    char *value = (char *)job->values + (item * job->k + place) * size;
    float *position = job->positions + (item * job->k + place) * job->item_axes;
    if (index < 0) {
        vxp_store_bits(value, size, job->unused);
        VXP_ROLLED
        for (int axis = 0; axis < job->item_axes; axis++)
            position[axis] = -1;
        return;
    }
    const uint64_t bits = vxp_load_bits(vxp_top_item(job, size, item) + index * size, size);
    vxp_store_bits(value, size, bits);
    vxp_double3 move = {0, 0, 0};
    if (job->maps.options.refine != VXP_REFINE_NONE)
        move = vxp_refining_moves(&job->maps, vxp_site_of(maps, item * job->item_voxels + index),
                                  bits);
    uint32_t rest = (uint32_t)index;
    VXP_ROLLED
    for (int axis = job->item_axes - 1; axis >= 0; axis--) {
        const uint32_t side = (uint32_t)job->sides[axis];
        position[axis] = (float)((double)(rest % side) + move.x);
        rest /= side;
        move = vxp_double3_of(0, move.z, move.y);
    }
}

/* How a GPU shares out the work, which the core must know for the size of the workspace. A block of
 * threads takes a segment, and holds each peak as a rank: its key, over its index inverted. */

#define VXP_TOP_BLOCKS 512 /* about as many as a large GPU runs at once */
#define VXP_TOP_SHARED_BYTES 24576

typedef struct vxp_top_layout {
    int64_t segments; /* of an item */
    int64_t capacity; /* the ranks that a block can hold, which leaves a third to spare */
    /* The workspace has k ranks for each segment, unless an item is one. Then it has those that
     * each block holds, unless shared memory has room for them. */
    int64_t listed_bytes, held_bytes;
} vxp_top_layout;

static inline vxp_top_layout vxp_top_layout_of(const vxp_top_job *job)
{
    const int64_t rank_size = job->maps.inputs.response.keys.size == 8 ? 16 : 8;
    const int64_t most = vxp_min(VXP_TOP_BLOCKS / job->items, job->item_voxels / VXP_TOP_TILE);
    /* One block merges an item's segments, which should take no longer than searching one. */
    int64_t segments = 1;
    while (segments < most && (segments + 1) * (segments + 1) * job->k <= job->item_voxels)
        segments++;
    const int64_t bytes_a_place = job->items * segments * rank_size;
    const int64_t at_hand = VXP_TOP_SHARED_BYTES / rank_size;
    const int64_t capacity = vxp_max(job->k + job->k / 2, at_hand);
    const vxp_top_layout layout = {segments, capacity, segments > 1 ? job->k * bytes_a_place : 0,
                                   capacity > at_hand ? capacity * bytes_a_place : 0};
    return layout;
}

#endif
