/* A frame that is searched where the system's cache holds it. Copying it out would take longer than
 * the search; but a file that is not cached yet comes faster by large reads than by page faults. */
#ifndef TOOLS_MAPPING_H
#define TOOLS_MAPPING_H

#include "read/reader.h"

typedef struct mapped_frame {
    const void *voxels; /* as reader_view() takes them; NULL if the frame must be read */
    const byte_source *file;
    void *pages;
    int64_t offset, size; /* of the pages, in the file */
} mapped_frame;

/* Maps a large, cached frame that the file holds just as memory would. Should the file then be cut
 * short, the command ends with a message and without its outputs. */
mapped_frame mapping_open(const image_reader *image, int64_t frame, int64_t channel);

/* Lets go of the pages that have been touched, which would count as the command's own memory. */
outcome mapping_shed(const mapped_frame *frame);

void mapping_close(mapped_frame *frame);

#endif
