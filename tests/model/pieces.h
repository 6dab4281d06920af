/* Searches in blocks: through a reader, and through the public steps. */
#ifndef TESTS_PIECES_H
#define TESTS_PIECES_H

#include "model/maps.h"

/* The packed host arrays that a reader reads from, and what it has seen. */
typedef struct source {
    vxp_array voxels, mask;
    const map_set *maps; /* or NULL */
    int64_t reads, voxels_read, largest_read;
    int64_t reports;
    double fraction;
    bool went_back;                    /* a fraction was lower than the one before */
    int64_t failing_read, last_report; /* counted from 1; 0 for never */
} source;

/* It reads the mask and the maps too, if the source has them. */
vxp_reader reader_of(source *from);

/* The block around a core, with this halo. `mask` is NULL, or is made the block's part of it. */
vxp_block cut_block(const vxp_array *input, vxp_array *mask, const int64_t *core_origin,
                    const int64_t *core_shape, const int64_t *halo);

/* The merged candidates of random chunkings, for vxp_bytes_release(). Chunks come in random order,
 * and some go to the CPU. The test ends if a step fails. */
vxp_bytes collect_in_chunks(generator *random, const vxp_array *input,
                            const vxp_find_options *options);

#endif
