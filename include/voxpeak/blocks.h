/* A search in steps, for callers who schedule blocks themselves, on any number of machines:
 *
 *   vxp_blocks_plan()                       gives the halo, and the rounds of statistics
 *   for each round, unless vxp_blocks_is_settled() says that it is not needed:
 *       vxp_blocks_measure() on each block, and vxp_blocks_merge() on what they give
 *   vxp_blocks_collect() on each block, and vxp_blocks_merge() on what they give
 *   vxp_blocks_select()                     gives exactly the list that vxp_find_peaks() would
 *
 * Every call takes the same `whole` and `options`, and any context. Of `whole` and the options'
 * maps only the type and the shape count, and of their mask only whether it is NULL: blocks bring
 * the elements. */
#ifndef VOXPEAK_BLOCKS_H
#define VOXPEAK_BLOCKS_H

#include <voxpeak/find.h>

VXP_BEGIN_DECLS

typedef struct vxp_block_plan {
    int64_t halo[VXP_MAX_AXES]; /* the voxels needed on each side of a core, for each axis */
    int32_t rounds;             /* the most of vxp_blocks_measure(): 0, 1 or 2 */
    uint64_t reserved[4];       /* set to 0 */
} vxp_block_plan;

/* A part of the whole. In each round, every voxel lies in the core of exactly one block. Cores may
 * have any shape, empty ones too, and need not be the same from round to round. */
typedef struct vxp_block {
    /* The core and at least its halo, as far as the whole goes; with the whole's type and axes, in
     * any memory. */
    vxp_array voxels;
    const vxp_array *mask;             /* for those voxels, if the search has one; otherwise NULL */
    int64_t origin[VXP_MAX_AXES];      /* of `voxels`, in the whole */
    int64_t core_origin[VXP_MAX_AXES]; /* in the whole too */
    int64_t core_shape[VXP_MAX_AXES];
    /* The search's maps for those voxels, by their numbers; or NULL if it has none. Each has its
     * type in the options, and broadcasts to `voxels`. vxp_blocks_measure() looks only at the
     * threshold map, and no step at the places of those that the search lacks. */
    const vxp_array *maps;
    uint64_t reserved[3]; /* must be 0 */
} vxp_block;

/* Statistics or candidates, as plain bytes to store or send. They are the same on every machine and
 * back end, and for every order of merging. Bytes that are damaged, or from another search or
 * another version of the format, are VXP_ERROR_ARGUMENT. A step overwrites its result without
 * freeing it, and leaves it as it was if it fails. */
typedef struct vxp_bytes {
    void *data;
    size_t size;
} vxp_bytes;

/* Frees bytes that a step gave, and zeroes the struct. Takes NULL too. */
VXP_API void vxp_bytes_release(vxp_bytes *bytes);

/* Tells how wide a halo the blocks need, and how many rounds of statistics there can be. */
VXP_API vxp_status vxp_blocks_plan(vxp_context *context, const vxp_array *whole,
                                   const vxp_find_options *options, vxp_block_plan *plan);

/* The statistics of one block. `earlier` is those of all blocks from the round before, merged; in
 * the first round it is NULL or empty. */
VXP_API vxp_status vxp_blocks_measure(vxp_context *context, const vxp_array *whole,
                                      const vxp_find_options *options, const vxp_bytes *earlier,
                                      const vxp_block *block, vxp_bytes *statistics);

/* Tells whether the merged statistics of a round are all that vxp_blocks_collect() needs. The last
 * round may only be there in case 0 proves blank. Running it all the same does no harm. */
VXP_API vxp_status vxp_blocks_is_settled(vxp_context *context, const vxp_array *whole,
                                         const vxp_find_options *options,
                                         const vxp_bytes *statistics, int32_t *is_settled);

/* The candidates in one block's core. `statistics` is those of all blocks from the last round,
 * merged; with no rounds it is NULL or empty. */
VXP_API vxp_status vxp_blocks_collect(vxp_context *context, const vxp_array *whole,
                                      const vxp_find_options *options, const vxp_bytes *statistics,
                                      const vxp_block *block, vxp_bytes *candidates);

/* Joins one or more `parts`: statistics of one round, or candidates. They may come in any order,
 * and may have been merged themselves. */
VXP_API vxp_status vxp_blocks_merge(vxp_context *context, const vxp_array *whole,
                                    const vxp_find_options *options, const vxp_bytes *parts,
                                    int64_t count, vxp_bytes *merged);

/* The peaks, from the merged candidates of all blocks, as a new list in host memory. A block that
 * is missing or there twice is VXP_ERROR_ARGUMENT. After a failure *peaks is NULL. */
VXP_API vxp_status vxp_blocks_select(vxp_context *context, const vxp_array *whole,
                                     const vxp_find_options *options, const vxp_bytes *candidates,
                                     vxp_peaks **peaks);

VXP_END_DECLS

#endif
