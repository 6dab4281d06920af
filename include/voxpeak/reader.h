/* Searching what does not fit in memory. The library asks for one block after another, stays within
 * the context's memory limit, and gives exactly the list that vxp_find_peaks() would. */
#ifndef VOXPEAK_READER_H
#define VOXPEAK_READER_H

#include <voxpeak/find.h>

VXP_BEGIN_DECLS

/* Fills `block` with the part of the whole that starts at `origin`, which has a number for each
 * axis. The block is in host memory, in C order with no gaps. Returns 0, or anything else to end
 * the search with VXP_ERROR_READ.
 *
 * So that reading overlaps the search, calls may come on a thread of the library's. They come one
 * at a time unless the reader is `parallel`, and must not use the search's context. A block may be
 * asked for again. */
typedef int vxp_read_function(void *user, const int64_t *origin, const vxp_array *block);

/* The same for the map of that number, such as VXP_MAP_LABELS. `origin` and `block` have the map's
 * own axes, and keep within its own shape: nothing is read more often for being broadcast. */
typedef int vxp_read_map_function(void *user, int map, const int64_t *origin,
                                  const vxp_array *block);

/* Is told how much is done, from 0 to 1, on the caller's thread; between reads, unless the
 * reader is `parallel`. Returns 0, or anything else to end the search with VXP_ERROR_CANCELLED. It
 * starts over if "auto" has to go from a GPU back to the CPU. */
typedef int vxp_progress_function(void *user, double fraction);

/* Start from VXP_READER_INIT. Any of the functions may be NULL. */
typedef struct vxp_reader {
    uint64_t size; /* of the struct that the caller was compiled with */
    void *user;    /* passed to each function */

    /* Without it, the voxels are taken from the whole's `data`, in any memory. */
    vxp_read_function *read;

    /* In place of the options' mask: fills blocks of VXP_U8, with the axes of the whole. */
    vxp_read_function *read_mask;

    vxp_progress_function *progress;

    /* For each axis, a length under which reads are wasteful, or 0: a chunk's side, or all of z
     * where that runs fastest in a file. Blocks keep to it if the limit allows, but not across
     * items. */
    int64_t grain[VXP_MAX_AXES];

    /* Non-zero allows calls of the functions that read on several threads at once, for blocks in
     * any order, and even after one has failed. All have returned when the search does. It pays
     * where reads only copy memory, as from a cached file: each thread can search what it has read
     * while that is still in the processor's cache. Default 0. */
    int64_t parallel;

    /* Reads each map of the options whose `data` is NULL, in the type and shape that it has there.
     */
    vxp_read_map_function *read_map;
} vxp_reader;

/* clang-format off */
#define VXP_READER_INIT {sizeof(vxp_reader), NULL, NULL, NULL, NULL, {0}, 0, NULL}
/* clang-format on */

/* Finds the peaks of an array of the type and shape of `whole`, such as vxp_array_3d(NULL, ...),
 * as a new list in host memory. After a failure *peaks is NULL. Where the halo or the candidates
 * cannot fit in the memory limit, that is VXP_ERROR_MEMORY, and the message says what to change. */
VXP_API vxp_status vxp_find_peaks_streamed(vxp_context *context, const vxp_array *whole,
                                           const vxp_find_options *options,
                                           const vxp_reader *reader, vxp_peaks **peaks);

VXP_END_DECLS

#endif
