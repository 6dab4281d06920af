/* What the user's settings come to on one file, in the library's terms. */
#ifndef TOOLS_REQUEST_H
#define TOOLS_REQUEST_H

#include "identity.h"
#include "maps.h"

/* It points into itself, so it must not be copied. */
typedef struct search_request {
    int64_t channel;
    int64_t first_frame, frame_count;
    int axes;                           /* of one search: 2 with --slices */
    vxp_double3 spacing;                /* in micrometres; 0 where it is not known */
    vxp_world world;                    /* the file's, with that spacing */
    vxp_double3 sigma, distance, width; /* in voxels */
    bool distance_has_unit;
    vxp_find_options options; /* all but the mask */
    vxp_array footprint;
    file_set read;  /* the footprint's files, for others to add theirs to */
    file_maps maps; /* for maps_open() to fill */
} search_request;

/* Refuses a choice of --channel or --frame that the file does not have. */
outcome check_place(const char *path, const char *name, int64_t place, int64_t count);

/* Reads nothing from the image. Release the request after a failure too. */
outcome request_make(const find_settings *settings, const vxp_file *image, search_request *request);

void request_release(search_request *request);

#endif
