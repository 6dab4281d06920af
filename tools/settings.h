/* What the user asked of `voxpeak find`. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include "options.h"
#include "read/reader.h"

#define NOT_GIVEN (-1)

typedef struct find_settings {
    const char *input;
    const char *output; /* NULL for standard output */
    const char *mask;
    const char *backend;
    raw_format raw;
    per_axis radius;
    per_axis spacing;
    double threshold;
    int ties;
    int order;
    int64_t channel; /* or NOT_GIVEN */
    int64_t frame;   /* or NOT_GIVEN */
    int64_t threads;
    bool minima;
    bool slices;
    bool quiet;
} find_settings;

extern const command_option find_options[];

outcome settings_parse(int argc, char **argv, find_settings *settings);

/* The library's options for a search over `axes` axes, without the mask. */
outcome settings_to_options(const find_settings *settings, int axes, vxp_find_options *options);

#endif
