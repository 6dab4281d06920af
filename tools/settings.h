/* What the user asked of `voxpeak find`. */
#ifndef TOOLS_SETTINGS_H
#define TOOLS_SETTINGS_H

#include "reader_options.h"
#include "values.h"

#define NOT_GIVEN (-1)
#define MOST_CHANNELS 256

/* In the order of vxp_list_format. napari's files end in .csv. */
#define LIST_EXTENSIONS "csv|tsv|npy|star"
#define LIST_FORMATS LIST_EXTENSIONS "|napari"

typedef struct channel_list {
    int64_t each[MOST_CHANNELS];
    int count;
} channel_list;

/* A file or a ball, or neither. */
typedef struct footprint_setting {
    const char *path;
    per_axis ball;
} footprint_setting;

typedef struct sample_setting {
    char name[VXP_MAX_NAME + 1];
    const char *path; /* or NULL, for a channel of the input */
    int64_t channel;
} sample_setting;

typedef struct sample_settings {
    sample_setting each[VXP_MAX_SAMPLES];
    int count;
} sample_settings;

typedef struct blank_setting {
    vxp_blank kind;
    double value;
} blank_setting;

typedef struct find_settings {
    operand_list inputs;
    channel_list channels;
    const char *input;  /* of one search, as is `channel` */
    const char *output; /* NULL for standard output */
    const char *name;
    const char *preview;
    const char *dense;
    const char *counts;
    const char *mask;
    const char *threshold_map;
    const char *labels;
    sample_settings samples;
    const char *backend;
    input_settings reading;
    per_axis sigmas[VXP_FILTER_LOG + 1]; /* by vxp_filter */
    vxp_filter filter;                   /* the one whose sigma was given */
    per_axis max_sigma;
    int64_t scales_per_octave;
    double overlap;
    per_axis radius;
    footprint_setting footprint;
    per_axis border;
    per_axis min_distance;
    per_axis spacing;
    per_axis width;
    exact_number threshold; /* or VXP_UNSET */
    double relative, snr;   /* likewise */
    double prominence;      /* likewise */
    double gain;            /* likewise */
    double offset, read_noise;
    int noise;
    blank_setting blank;
    double norm;
    int64_t top, top_per_label;
    int format; /* a vxp_list_format, or NOT_GIVEN */
    int ties;
    int refine;
    int background;
    int order;
    int64_t channel; /* or NOT_GIVEN */
    int64_t frame;   /* or NOT_GIVEN */
    int64_t threads;
    int64_t memory; /* in bytes; 0 for the default */
    bool minima;
    bool fixed_width;
    bool slices;
    bool sweep;
    bool quiet;
} find_settings;

extern const command_option find_options[];

/* Release them after a failure too. */
outcome settings_parse(int argc, char **argv, find_settings *settings);
void settings_release(find_settings *settings);

/* The option that asks for a filter, without its dashes. */
const char *filter_name(vxp_filter filter);

#endif
