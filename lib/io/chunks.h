/* Images that are stored as a regular grid of chunks, each of which is decoded whole. A format says
 * how to decode one. This reads any region from them, on several threads and through a cache. Any
 * number of threads may read at once. */
#ifndef VXP_IO_CHUNKS_H
#define VXP_IO_CHUNKS_H

#include "image.h"

/* Everything here that has five members has them in this order. */
enum {
    CHUNK_T,
    CHUNK_C,
    CHUNK_Z,
    CHUNK_Y,
    CHUNK_X,
    CHUNK_AXES
};

typedef struct chunk_index {
    int64_t on[CHUNK_AXES];
} chunk_index;

typedef struct chunk_format {
    chunk_index shape; /* of a chunk, also where the image ends within it */
    chunk_index steps; /* between the elements of a decoded chunk */
    int64_t size;      /* of a decoded chunk, in bytes */
    char fill[8];      /* the element that a missing chunk is full of */

    /* Decodes the chunk at a place in the grid, in the machine's byte order, or says that it is
     * missing. Threads call it at once, each with a `decoder` of its own, which starts zeroed. */
    outcome (*decode)(void *source, void *decoder, chunk_index place, void *elements,
                      bool *is_missing);
    /* In place of that, reads the part of the image that a chunk has, as reader_read() does. */
    outcome (*read_part)(void *source, void *decoder, const vxp_file_region *part, void *voxels);
    void *source;
    size_t decoder_size;
    void (*release_decoder)(void *decoder);
} chunk_format;

/* Sets the first three of those for an array with these axes, whose chunks have these `sides`. An
 * axis of length 1 needs no letter. `order` lists the axes from the slowest, or is NULL for C's. */
void chunks_lay_out(chunk_format *format, const axis_list *axes, const int64_t *sides,
                    const int *order, vxp_type type);

/* A chunk's place in the grid along one of those axes. */
int64_t chunks_place_along(chunk_index place, const axis_list *axes, int axis);

/* Makes a reader that has its type and lengths read through `format`, and sets its grain. */
outcome chunks_attach(image_reader *reader, const chunk_format *format);

/* The same for a format with `read_part`, whose chunks are the reader's grain, within a plane. */
outcome chunks_attach_parts(image_reader *reader, chunk_format format);

/* From now on decodes on at most so many threads, and holds about so many bytes, or two chunks if
 * that is more. 0 stands for the default. Takes NULL too, as do the next two. */
void chunks_limit(chunk_reader *chunks, int threads, int64_t bytes);

/* Of a decoded chunk, in bytes. */
int64_t chunks_size(const chunk_reader *chunks);

void chunks_close(chunk_reader *chunks);

#endif
