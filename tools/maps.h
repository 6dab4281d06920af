/* The images that are read at the peaks: thresholds, labels and samples. */
#ifndef TOOLS_MAPS_H
#define TOOLS_MAPS_H

#include "settings.h"

#define MOST_MAPS (VXP_MAP_SAMPLES + VXP_MAX_SAMPLES)

typedef struct file_map {
    vxp_file *source; /* `file`, or the image itself; NULL for a map that was not given */
    vxp_file *file;
    int64_t channel;
    vxp_array form; /* as the library sees it */
} file_map;

/* By the library's numbers. It points into itself and the settings, so it must stay where it is. */
typedef struct file_maps {
    file_map of[MOST_MAPS];
    vxp_named_array samples[VXP_MAX_SAMPLES];
} file_maps;

/* Opens those that the settings name, and adds them to the options. `maps` starts zeroed. Close it
 * after a failure too. */
outcome maps_open(const find_settings *settings, vxp_file *image, file_maps *maps,
                  vxp_find_options *options);

bool maps_are_cached(const file_maps *maps);

/* Fills `elements` with a box of a map's own shape, for a frame of the image. */
outcome maps_read(const file_maps *maps, int number, vxp_file_region region, void *elements);

void maps_close(file_maps *maps);

#endif
