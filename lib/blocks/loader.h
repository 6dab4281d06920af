/* Getting blocks from the caller's arrays or functions, the next while one is in use. */
#ifndef VXP_BLOCKS_LOADER_H
#define VXP_BLOCKS_LOADER_H

#include <pthread.h>

#include <voxpeak/reader.h>

#include "blocks/faces.h"
#include "blocks/part.h"

/* One of the given inputs. */
typedef struct vxp_supply {
    bool wanted;
    bool is_read;                    /* by one of the reader's functions */
    vxp_buffer *buffers;             /* two, of the context's scratch */
    vxp_array unread;                /* what that is to fill, with the caller's axes */
    int64_t origin[VXP_REGION_AXES]; /* of that */
    bool has_faces;  /* so the first buffer is always the block, and the second is read into */
    int64_t carried; /* elements that the block before has at its end, and this one at its start */
} vxp_supply;

typedef struct vxp_loader {
    const vxp_block_state *state;
    vxp_context *context;
    const vxp_reader *reader;
    vxp_supply supplies[VXP_GIVEN_INPUTS];
    int64_t capacity; /* of a buffer, in voxels */
    vxp_faces faces;  /* or zeros. They may be set before the first block. */
    int turn;         /* which buffers hold `part` */
    vxp_part part;    /* the latest that was started */
    bool has_part;
    bool shares_reads; /* among the context's threads. It may be set for a series of one block. */

    pthread_t thread;
    bool has_thread;
    int callers_threads;          /* the context's setting, while the search has one fewer */
    bool keeps_core;              /* for the reading thread */
    double started, read_seconds; /* of the latest read on that thread */
    int result;                   /* of the function that failed, or 0 */
    int failed;                   /* the input that it was to read */
} vxp_loader;

/* Starts a series of blocks for `context` to work on, with a set of their inputs. None will have
 * more than `capacity`. */
vxp_loader vxp_loader_of(const vxp_block_state *state, vxp_context *context,
                         const vxp_reader *reader, int64_t capacity, unsigned reads);

/* Gives back the memory of a context's blocks. */
void vxp_release_blocks(vxp_context *context);

/* Starts to get a block; the one before it stays as it is until vxp_loader_wait(), which
 * must follow a success. The first of a series is read on the caller's thread, which has nothing
 * else to do.
 */
vxp_status vxp_loader_start(vxp_loader *loader, const vxp_region *core, vxp_sides halo);

/* Completes `part`. An earlier failure, passed as `status`, keeps its message and is returned. */
vxp_status vxp_loader_wait(vxp_loader *loader, vxp_status status);

#endif
