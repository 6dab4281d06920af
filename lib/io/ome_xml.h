/* OME-XML, as far as it tells which directory of which file holds which plane, and a voxel's size.
 */
#ifndef VXP_IO_OME_XML_H
#define VXP_IO_OME_XML_H

#include "stack.h"

#define ALL_DIRECTORIES (-1)

/* A TiffData element: a run of directories that holds a run of planes. */
typedef struct ome_run {
    int64_t first[STACK_AXIS_COUNT];
    int64_t directory, count;
    char *file_name, *uuid; /* both NULL for the file that holds the XML; either may be "" */
} ome_run;

/* A size that is left out is 0. */
typedef struct ome_image {
    int64_t width, height, counts[STACK_AXIS_COUNT];
    char order[8];
    vxp_double3 spacing; /* in micrometres */
    int64_t first_run, runs;
} ome_image;

typedef struct ome_document {
    char uuid[128];          /* of the file that holds it, or "" */
    char metadata_file[256]; /* if it only refers to the XML in another file; otherwise "" */
    char modulo[16];         /* the element that folds in a further axis, or "" */
    ome_image *images;
    int64_t image_count, image_room;
    ome_run *runs;
    int64_t run_count, run_room;
} ome_document;

/* Fills a zeroed document, which is for ome_release() after a failure too. */
outcome ome_parse(const char *path, const char *xml, ome_document *document);
void ome_release(ome_document *document);

#endif
