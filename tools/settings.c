#include "settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "os/files.h"
#include "text.h"

#define FIELD(name) offsetof(find_settings, name)
#define BALL "ball:"
#define CHANNEL "channel:"

static outcome option_footprint(const command_option *option, const char *text, void *field)
{
    footprint_setting *footprint = field;
    *footprint = (footprint_setting){0};
    if (strncasecmp(text, BALL, strlen(BALL)) == 0)
        return option_lengths(option, text + strlen(BALL), &footprint->ball);
    return option_text(option, text, &footprint->path);
}

/* The library judges the name. */
static outcome option_sample(const command_option *option, const char *text, void *field)
{
    sample_settings *samples = field;
    const size_t length = strcspn(text, "=");
    if (length == 0 || text[length] == '\0' || text[length + 1] == '\0')
        return MISUSE(NULL, "--sample takes NAME=FILE or NAME=channel:N, not \"%s\"", text);
    if (samples->count == VXP_MAX_SAMPLES)
        return MISUSE(NULL, "--sample can be given at most %d times", VXP_MAX_SAMPLES);
    if (length > VXP_MAX_NAME)
        return MISUSE(NULL, "--sample takes a name of at most %d bytes", VXP_MAX_NAME);
    sample_setting *sample = &samples->each[samples->count++];
    memcpy(sample->name, text, length);
    const char *source = text + length + 1;
    if (strncasecmp(source, CHANNEL, strlen(CHANNEL)) == 0)
        return option_count(option, source + strlen(CHANNEL), &sample->channel);
    return option_text(option, source, &sample->path);
}

static outcome option_blank(const command_option *option, const char *text, void *field)
{
    blank_setting *blank = field;
    const int word = find_choice("auto|none", plain_word(text).text);
    *blank = (blank_setting){word >= 0 ? (vxp_blank)word : VXP_BLANK_VALUE, 0};
    if (word < 0 && !parse_real(plain_word(text).text, &blank->value))
        return MISUSE(NULL, "--%s takes a number, auto or none, not \"%.100s\"", option->name,
                      text);
    return DONE;
}

static outcome option_channels(const command_option *option, const char *text, void *field)
{
    channel_list *channels = field;
    const int count = parse_count_list(text, channels->each, MOST_CHANNELS);
    if (count == 0)
        return MISUSE(
            NULL, "--%s takes a whole number, 0 or more, or up to %d such as 0,2, not \"%.100s\"",
            option->name, MOST_CHANNELS, text);
    for (int i = 0; i < count; i++)
        for (int other = 0; other < i; other++)
            if (channels->each[other] == channels->each[i])
                return MISUSE(NULL, "--%s has %lld twice", option->name,
                              (long long)channels->each[i]);
    channels->count = count;
    return DONE;
}

/* The words of a choice are in the order of the library's enumeration. */
const command_option find_options[] = {
    {"output", 'o', "OUT", option_text, FIELD(output),
     "write the list here, not to standard output"},
    {"format", 0, LIST_FORMATS, option_choice, FIELD(format),

     "the list's format (by OUT's extension, or csv)\n"
     "A star file is RELION's, and napari opens its own as points if the name ends in .csv."},
    {"name", 0, "NAME", option_text, FIELD(name),

     "a STAR file's tomogram or micrograph (by FILE's name)\n"
     "RELION 5 needs a name such as TS_01, and Warp one such as TS_01.tomostar."},
    {"preview", 0, "OUT.png", option_text, FIELD(preview),
     "draw the image, with its peaks ringed\n"
     "The picture has projections of the first frame searched."},
    {"dense", 0, "OUT", option_text, FIELD(dense),

     "write the peaks as an image: .tif, .mrc or .npy\n"
     "It is 0 except at the peaks."},
    {"counts", 0, "OUT", option_text, FIELD(counts),
     "write how many peaks each label has: .csv or .tsv\n"
     "Labels with none are included."},
    {"sweep", 0, NULL, option_flag, FIELD(sweep),
     "print how many peaks each threshold leaves\n"
     "The table takes the place of the list on standard output."},
    {"gaussian", 0, "S", option_lengths, FIELD(sigmas[VXP_FILTER_GAUSSIAN]),
     "smooth first, with a Gaussian of sigma S"},
    {"dog", 0, "S", option_lengths, FIELD(sigmas[VXP_FILTER_DOG]),
     "or bring out spots of sigma S: difference of Gaussians"},
    {"log", 0, "S", option_lengths, FIELD(sigmas[VXP_FILTER_LOG]),
     "or the same with a Laplacian of Gaussian"},
    {"max-sigma", 0, "S", option_length, FIELD(max_sigma),
     "find blobs of every size, up to sigma S along x\n"
     "The sizes start from that of --dog or --log, and the other axes keep their proportion."},
    {"scales-per-octave", 0, "N", option_count, FIELD(scales_per_octave),
     "in N steps for each doubling of sigma (4)"},
    {"overlap", 0, "F", option_finite, FIELD(overlap),
     "drop the weaker of two blobs that share over F (0.5)\n"
     "F is a share of the smaller one."},
    {"mask", 0, "FILE", option_text, FIELD(mask),
     "look only where this image is not 0\n"
     "Here, as for thresholds, labels and samples, one plane serves a volume, and one frame a "
     "series."},
    {"blank", 0, "V|auto|none", option_blank, FIELD(blank),
     "V means no data (auto: with --snr, 0 if it is padding)"},
    {"minima", 0, NULL, option_flag, FIELD(minima),
     "find minima, below the threshold\n"
     "The threshold then counts down from the highest value or the median."},
    {"threshold", 0, "T", option_exact, FIELD(threshold), "peaks are above T (the lowest value)"},
    {"relative", 0, "F", option_finite, FIELD(relative),
     "and above share F of the way from lowest to highest"},
    {"snr", 0, "K", option_finite, FIELD(snr), "and K times the noise above the background"},
    {"noise", 0, "auto|local|pixel|global", option_choice, FIELD(noise),
     "where that noise is taken (auto: local with a filter)"},
    {"threshold-map", 0, "FILE", option_text, FIELD(threshold_map),
     "and above this image at their own voxel"},
    {"radius", 0, "R", option_counts, FIELD(radius),
     "a peak beats all within R voxels (1)\n"
     "That is R on every axis, so the window is a box."},
    {"footprint", 0, "ball:S|FILE", option_footprint, FIELD(footprint),

     "or all in a ball, or where this image is not 0\n"
     "The image needs odd sides."},
    {"ties", 0, "last|all|none|center|merge", option_choice, FIELD(ties),
     "which of equal neighbours are peaks (merge)\n"
     "center makes a plateau one peak, at its middle. merge does too, and also lets no two equal "
     "peaks share a window."},
    {"border", 0, "B", option_counts, FIELD(border), "drop peaks in the outer B voxels (0)"},
    {"labels", 0, "FILE", option_text, FIELD(labels),
     "give each peak its label here, and drop those on 0"},
    {"prominence", 0, "H", option_real, FIELD(prominence),
     "keep peaks at least H above the pass to higher ground\n"
     "Each frame or slice must then fit in memory whole."},
    {"min-distance", 0, "D", option_length, FIELD(min_distance),
     "drop peaks nearer than D to a stronger one that stays"},
    {"norm", 0, "P", option_real, FIELD(norm), "measure D in this norm, from 1 to inf (2)"},
    {"top-per-label", 0, "N", option_count, FIELD(top_per_label),
     "keep the N strongest of each label (all)"},
    {"top", 0, "N", option_count, FIELD(top),
     "keep the N strongest (all)\n"
     "They are counted in each frame or slice."},
    {"refine", 0, "none|parabola|centroid|gaussian", option_choice, FIELD(refine),
     "place peaks between voxels (none)\n"
     "gaussian fits the input round each peak, and adds its intensity, widths and errors."},
    {"width", 0, "S", option_lengths, FIELD(width),
     "the sigma that a fit starts from (the filter's)"},
    {"fixed-width", 0, NULL, option_flag, FIELD(fixed_width), "and keep it there"},
    {"background", 0, "plane|flat", option_choice, FIELD(background),
     "what a fitted spot stands on (plane)"},
    {"gain", 0, "G", option_finite, FIELD(gain),
     "the camera's counts for each photon (none)\n"
     "With it a fit is Poisson maximum likelihood and counts photons, and without it least "
     "squares."},
    {"offset", 0, "C", option_finite, FIELD(offset), "its counts in the dark (0)"},
    {"read-noise", 0, "E", option_finite, FIELD(read_noise),
     "and its noise there, in electrons (0)"},
    {"sample", 0, "NAME=FILE", option_sample, FIELD(samples),
     "add a column of this image's values, or NAME=channel:N\n"
     "They are those at the peaks' voxels. It can be given up to 16 times."},
    {"order", 0, "value|index", option_choice, FIELD(order),
     "strongest first, or by place (value)"},
    {"spacing", 0, "Z,Y,X", option_lengths, FIELD(spacing),
     "a voxel's size, in um or with a unit (the file's)"},
    {"channel", 0, "C", option_channels, FIELD(channels),
     "the channel to search, counted from 0, or several, as 0,2"},
    {"frame", 0, "N", option_count, FIELD(frame), "one time point, counted from 0 (each in turn)"},
    {"slices", 0, NULL, option_flag, FIELD(slices), "search each plane as an image of its own"},
    {"axes", 0, "AXES", option_axes, FIELD(reading),
     "the input's axes, as TYX, ZCYX or TZ5YX (the file's)"},
    {"shape", 0, "Z,Y,X", option_raw_shape, FIELD(reading), "a raw file's shape"},
    {"type", 0, "TYPE", option_raw_type, FIELD(reading),
     "a raw file's type, as uint16 or float32be"},
    {"level", 0, "N", option_level, FIELD(reading), "the level of a pyramid (0, the finest)"},
    {"series", 0, "N", option_series, FIELD(reading),
     "the image or position, in a file with several (0)"},
    {"dataset", 0, "NAME", option_dataset, FIELD(reading),
     "the array in an HDF5 file or Zarr group (the only one)"},
    {"backend", 0, "NAME", option_text, FIELD(backend),

     "use auto, cpu, cuda or cuda:N ($VOXPEAK_BACKEND, auto)\n"
     "The results are the same on each.\n"
     "auto uses a GPU where that should be quicker, and the CPU if it fails."},
    {"threads", 0, "N", option_count, FIELD(threads), "the most CPU threads to use (all)"},
    {"memory", 0, "SIZE", option_size, FIELD(memory),

     "search in blocks within this, as 512M or 2G (half of RAM)\n"
     "In a container or a batch job, the default is half of what that allows.\n"
     "A file of any size gives the same list."},
    {"quiet", 'q', NULL, option_flag, FIELD(quiet),
     "print no summary and no progress, only warnings"},
    {0},
};

const char *filter_name(vxp_filter filter)
{
    static const char *const names[] = {NULL, "gaussian", "dog", "log"};
    return names[filter];
}

static outcome choose_filter(find_settings *settings)
{
    for (vxp_filter filter = VXP_FILTER_GAUSSIAN; filter <= VXP_FILTER_LOG; filter++) {
        if (settings->sigmas[filter].count == 0)
            continue;
        if (settings->filter != VXP_FILTER_NONE)
            return MISUSE(NULL, "--%s and --%s are both filters: choose one",
                          filter_name(settings->filter), filter_name(filter));
        settings->filter = filter;
    }
    return DONE;
}

/* The first of the fit's options that is not at its default, or NULL. */
static const char *fit_option(const find_settings *settings)
{
    if (settings->width.count > 0)
        return "width";
    if (settings->fixed_width)
        return "fixed-width";
    if (settings->background != VXP_BACKGROUND_PLANE)
        return "background";
    if (settings->gain != VXP_UNSET)
        return "gain";
    if (settings->offset != 0)
        return "offset";
    return settings->read_noise != 0 ? "read-noise" : NULL;
}

static outcome check_fit(const find_settings *settings)
{
    if (settings->refine != VXP_REFINE_GAUSSIAN)
        return fit_option(settings) == NULL
                   ? DONE
                   : MISUSE(NULL, "--%s is for --refine gaussian", fit_option(settings));
    if (settings->width.count == 0 && settings->filter == VXP_FILTER_NONE)
        return MISUSE(NULL,
                      "--refine gaussian needs --width, or a filter whose sigma it can start from");
    if (settings->gain != VXP_UNSET && settings->gain <= 0)
        return MISUSE(NULL, "--gain takes a number above 0, not %g", settings->gain);
    if (settings->read_noise < 0)
        return MISUSE(NULL, "--read-noise takes 0 or more, not %g", settings->read_noise);
    if (settings->read_noise > 0 && settings->gain == VXP_UNSET)
        return MISUSE(NULL, "--read-noise counts electrons, and so needs --gain");
    return DONE;
}

static outcome check_scales(const find_settings *settings)
{
    const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
    if (settings->scales_per_octave < 1)
        return MISUSE(NULL, "--scales-per-octave takes 1 or more");
    if (settings->overlap < 0 || settings->overlap > 1)
        return MISUSE(NULL, "--overlap takes a share from 0 to 1, not %g", settings->overlap);
    if (settings->max_sigma.count > 0)
        return settings->filter == VXP_FILTER_DOG || settings->filter == VXP_FILTER_LOG
                   ? DONE
                   : MISUSE(NULL, "--max-sigma needs --dog or --log");
    if (settings->scales_per_octave != defaults.scales_per_octave)
        return MISUSE(NULL, "--scales-per-octave needs --max-sigma");
    return settings->overlap == defaults.overlap ? DONE
                                                 : MISUSE(NULL, "--overlap needs --max-sigma");
}

/* As in --radius 3 8, which must not search with a radius of 3. */
static outcome check_stray_numbers(const operand_list *inputs)
{
    for (int i = 0; inputs->count > 1 && i < inputs->count; i++) {
        double number = 0;
        const char *word = inputs->words[i];
        if (parse_real(word, &number) && !os_exists(word))
            return MISUSE(
                NULL, "\"%s\" follows no option, and is no file: a value takes commas, not spaces",
                word);
    }
    return DONE;
}

static outcome check_settings(const find_settings *settings)
{
    if (settings->inputs.count == 0)
        return MISUSE(NULL, "find needs a file to search (see voxpeak --help)");
    if (settings->threads > VXP_MAX_THREADS)
        return MISUSE(NULL, "--threads takes at most %d", VXP_MAX_THREADS);
    if (settings->sweep && settings->format != NOT_GIVEN && settings->output == NULL)
        return MISUSE(NULL, "--format is for the list, which needs -o beside --sweep");
    if (settings->labels == NULL &&
        (settings->counts != NULL || settings->top_per_label != INT64_MAX))
        return MISUSE(NULL, "--%s needs --labels",
                      settings->counts != NULL ? "counts" : "top-per-label");
    if (settings->prominence != VXP_UNSET && settings->prominence < 0)
        return MISUSE(NULL, "--prominence takes 0 or more, not %g", settings->prominence);
    if (settings->norm < 1)
        return MISUSE(NULL, "--norm takes 1 or more, or inf, not %g", settings->norm);
    if (settings->radius.count > 0 &&
        (settings->footprint.path != NULL || settings->footprint.ball.count > 0))
        return MISUSE(NULL, "--radius and --footprint both set the window: choose one");
    for (int i = 0; i < settings->spacing.count; i++)
        if (settings->spacing.values[i] == 0)
            return MISUSE(NULL, "--spacing takes lengths above 0");
    return DONE;
}

outcome settings_parse(int argc, char **argv, find_settings *settings)
{
    const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
    *settings = (find_settings){.threshold = {VXP_UNSET, 0},
                                .relative = VXP_UNSET,
                                .snr = VXP_UNSET,
                                .prominence = VXP_UNSET,
                                .scales_per_octave = defaults.scales_per_octave,
                                .overlap = defaults.overlap,
                                .ties = defaults.ties,
                                .norm = defaults.norm,
                                .gain = VXP_UNSET,
                                .format = NOT_GIVEN,
                                .top = INT64_MAX,
                                .top_per_label = INT64_MAX,
                                .channel = NOT_GIVEN,
                                .frame = NOT_GIVEN};
    TRY(options_parse_all(find_options, argc, argv, settings, &settings->inputs));
    TRY(check_stray_numbers(&settings->inputs));
    TRY(check_settings(settings));
    TRY(choose_filter(settings));
    TRY(check_scales(settings));
    return check_fit(settings);
}

void settings_release(find_settings *settings)
{
    free(settings->inputs.words);
}
