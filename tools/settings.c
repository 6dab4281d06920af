#include "settings.h"

#include "read/raw_options.h"

#define FIELD(name) offsetof(find_settings, name)

/* The words of a choice are in the order of the library's enumeration. */
const command_option find_options[] = {
    {"output", 'o', "OUT.csv", option_text, FIELD(output),
     "write the list here, not to standard output"},
    {"radius", 0, "R", option_counts, FIELD(radius), "a peak beats all within R voxels (1)"},
    {"threshold", 0, "T", option_real, FIELD(threshold), "peaks are above T (the lowest value)"},
    {"minima", 0, NULL, option_flag, FIELD(minima), "find minima, below the threshold"},
    {"ties", 0, "last|all|none", option_choice, FIELD(ties),
     "which of equal neighbours are peaks (last)"},
    {"mask", 0, "FILE", option_text, FIELD(mask), "look only where this image is not 0"},
    {"order", 0, "value|index", option_choice, FIELD(order),
     "strongest first, or by place (value)"},
    {"spacing", 0, "Z,Y,X", option_lengths, FIELD(spacing),
     "a voxel's size, in um or with a unit (the file's)"},
    {"channel", 0, "C", option_count, FIELD(channel), "the channel to search, counted from 0"},
    {"frame", 0, "T", option_count, FIELD(frame), "one time point, counted from 0 (each in turn)"},
    {"slices", 0, NULL, option_flag, FIELD(slices), "search each plane as an image of its own"},
    {"shape", 0, "Z,Y,X", option_raw_shape, FIELD(raw), "a raw file's shape"},
    {"type", 0, "TYPE", option_raw_type, FIELD(raw), "a raw file's type, as uint16 or float32be"},
    {"backend", 0, "NAME", option_text, FIELD(backend),
     "auto, cpu, cuda or cuda:N ($VOXPEAK_BACKEND, auto)"},
    {"threads", 0, "N", option_count, FIELD(threads), "the most CPU threads to use (all)"},
    {"quiet", 'q', NULL, option_flag, FIELD(quiet), "print no summary"},
    {0},
};

outcome settings_parse(int argc, char **argv, find_settings *settings)
{
    *settings = (find_settings){.threshold = VXP_UNSET, .channel = NOT_GIVEN, .frame = NOT_GIVEN};
    TRY(options_parse(find_options, argc, argv, settings, &settings->input));
    if (settings->input == NULL)
        return MISUSE(NULL, "find needs a file to search (see voxpeak --help)");
    if (settings->threads > VXP_MAX_THREADS)
        return MISUSE(NULL, "--threads takes at most %d", VXP_MAX_THREADS);
    for (int i = 0; i < settings->spacing.count; i++)
        if (settings->spacing.values[i] == 0)
            return MISUSE(NULL, "--spacing takes lengths above 0");
    return DONE;
}

static outcome spread_counts(const char *name, const per_axis *given, int axes, vxp_int3 *counts)
{
    vxp_double3 values = vxp_double3_of((double)counts->z, (double)counts->y, (double)counts->x);
    TRY(per_axis_spread(name, given, axes, &values));
    *counts = vxp_int3_of((int64_t)values.z, (int64_t)values.y, (int64_t)values.x);
    return DONE;
}

outcome settings_to_options(const find_settings *settings, int axes, vxp_find_options *options)
{
    *options = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    options->threshold = settings->threshold;
    options->ties = (vxp_ties)settings->ties;
    options->order = (vxp_order)settings->order;
    options->minima = settings->minima;
    return spread_counts("radius", &settings->radius, axes, &options->radius);
}
