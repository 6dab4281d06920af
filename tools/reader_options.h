/* What the user says of an input. */
#ifndef TOOLS_READER_OPTIONS_H
#define TOOLS_READER_OPTIONS_H

#include "image.h"
#include "values.h"

/* Starts zeroed. */
typedef struct input_settings {
    per_axis shape;
    vxp_type type;
    bool is_big_endian;
    const char *axes, *dataset;
    int64_t level, series;
    bool has_series;
} input_settings;

/* Each sets its part of one input_settings. */
option_parser option_raw_shape;
option_parser option_raw_type;
option_parser option_axes;
option_parser option_level;
option_parser option_series;
option_parser option_dataset;

outcome input_open(const char *path, const input_settings *settings, vxp_file **image);

#endif
