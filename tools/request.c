/* The library checks its options too, but under its own names and in its own units. */
#include "request.h"

#include <math.h>
#include <stdlib.h>

#include "footprint.h"
#include "numbers.h"

outcome check_place(const char *path, const char *name, int64_t place, int64_t count)
{
    if (place >= count)
        return MISUSE(path, "--%s is %lld, but the file has %lld, counted from 0", name,
                      (long long)place, (long long)count);
    return DONE;
}

static outcome choose_channel_and_frames(const find_settings *settings, const vxp_file *image,
                                         search_request *request)
{
    if (settings->channel == NOT_GIVEN && image->channels > 1)
        return MISUSE(image->path, "there are %lld channels: choose one with --channel 0 to %lld%s",
                      (long long)image->channels, (long long)image->channels - 1,
                      channels_may_be_planes(image) ? " (if they are planes, give --axes ZYX)"
                                                    : "");
    request->channel = settings->channel == NOT_GIVEN ? 0 : settings->channel;
    request->first_frame = settings->frame == NOT_GIVEN ? 0 : settings->frame;
    request->frame_count = settings->frame == NOT_GIVEN ? image->frames : 1;
    return check_place(image->path, "frame", request->first_frame, image->frames);
}

static outcome spread_counts(const char *name, const per_axis *given, int axes, vxp_int3 *counts)
{
    vxp_double3 values = vxp_double3_of((double)counts->z, (double)counts->y, (double)counts->x);
    TRY(per_axis_spread(name, given, axes, &values));
    *counts = vxp_int3_of((int64_t)values.z, (int64_t)values.y, (int64_t)values.x);
    return DONE;
}

static outcome choose_window(const find_settings *settings, search_request *request)
{
    vxp_find_options *options = &request->options;
    TRY(spread_counts("radius", &settings->radius, request->axes, &options->radius));
    TRY(footprint_make(&settings->footprint, request->axes, request->spacing, &request->world,
                       &request->footprint, &request->read));
    const vxp_int3 radius = options->radius;
    bool has_neighbours = radius.x > 0 || radius.y > 0 || (request->axes == 3 && radius.z > 0);
    if (request->footprint.data != NULL) {
        options->footprint = &request->footprint;
        has_neighbours = footprint_has_neighbours(&request->footprint);
    }
    if (options->refine == VXP_REFINE_CENTROID && !has_neighbours)
        return MISUSE(NULL, "--refine centroid needs a window, but --%s leaves none",
                      options->footprint != NULL ? "footprint" : "radius");
    return DONE;
}

/* The library has one unit for sigma and the distance. The distance decides which. */
static outcome choose_distance(const per_axis *distance, search_request *request)
{
    request->options.min_distance = distance->values[0];
    request->distance_has_unit = distance->in_micrometres && distance->values[0] > 0;
    TRY(per_axis_in_voxels("min-distance", distance, request->axes, request->spacing,
                           &request->world, &request->distance));
    if (request->distance_has_unit)
        request->options.spacing = request->spacing;
    return DONE;
}

/* The library divides by the spacing again. Coming out just short could cost the filter a tap. */
static double in_unit(double voxels, double spacing)
{
    const double length = voxels * spacing;
    return length / spacing < voxels ? nextafter(length, INFINITY) : length;
}

static outcome choose_filter(const find_settings *settings, search_request *request)
{
    if (settings->filter == VXP_FILTER_NONE)
        return DONE;
    const char *name = filter_name(settings->filter);
    TRY(per_axis_in_voxels(name, &settings->sigmas[settings->filter], request->axes,
                           request->spacing, &request->world, &request->sigma));
    const vxp_double3 sigma = request->sigma;
    const double widest = longest(sigma);
    if (widest > VXP_MAX_SIGMA)
        return MISUSE(NULL, "--%s comes to %g voxels, but the limit is %d", name, widest,
                      VXP_MAX_SIGMA);
    const vxp_double3 unit = request->options.spacing;
    request->options.filter = settings->filter;
    request->options.sigma = vxp_double3_of(in_unit(sigma.z, unit.z), in_unit(sigma.y, unit.y),
                                            in_unit(sigma.x, unit.x));
    return DONE;
}

static outcome choose_scales(const find_settings *settings, search_request *request)
{
    const per_axis *given = &settings->max_sigma;
    if (given->count == 0)
        return DONE;
    vxp_double3 voxels;
    TRY(per_axis_in_voxels("max-sigma", given, request->axes, request->spacing, &request->world,
                           &voxels));
    if (voxels.x < request->sigma.x)
        return MISUSE(NULL, "--max-sigma comes to %g voxels along x, which is under the %g of --%s",
                      voxels.x, request->sigma.x, filter_name(settings->filter));
    request->options.max_sigma = in_unit(voxels.x, request->options.spacing.x);
    request->options.scales_per_octave = settings->scales_per_octave;
    request->options.overlap = settings->overlap;
    return DONE;
}

static outcome choose_fit(const find_settings *settings, search_request *request)
{
    if (settings->refine != VXP_REFINE_GAUSSIAN)
        return DONE;
    request->width = request->sigma;
    if (settings->width.count > 0)
        TRY(per_axis_in_voxels("width", &settings->width, request->axes, request->spacing,
                               &request->world, &request->width));
    const vxp_double3 width = request->width, unit = request->options.spacing;
    if (longest(width) == 0)
        return MISUSE(NULL, "--width is 0 on every axis, which leaves nothing to fit");
    if (longest(width) > VXP_MAX_FIT_WIDTH)
        return MISUSE(NULL, "--width comes to %g voxels, but the limit is %d", longest(width),
                      VXP_MAX_FIT_WIDTH);
    vxp_find_options *options = &request->options;
    options->width = vxp_double3_of(in_unit(width.z, unit.z), in_unit(width.y, unit.y),
                                    in_unit(width.x, unit.x));
    options->fixed_width = settings->fixed_width;
    options->background = (vxp_background)settings->background;
    options->gain = settings->gain;
    options->offset = settings->offset;
    options->read_noise = settings->read_noise;
    return DONE;
}

static vxp_find_options plain_options(const find_settings *settings)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.minima = settings->minima;
    options.threshold = settings->threshold.nearest;
    options.threshold_remainder = settings->threshold.remainder;
    options.relative = settings->relative;
    options.snr = settings->snr;
    options.noise = (vxp_noise)settings->noise;
    options.blank = settings->blank.kind;
    options.blank_value = settings->blank.value;
    options.ties = (vxp_ties)settings->ties;
    options.prominence = settings->prominence;
    options.norm = settings->norm;
    options.top = settings->top;
    options.top_per_label = settings->top_per_label;
    options.refine = (vxp_refine)settings->refine;
    options.order = (vxp_order)settings->order;
    return options;
}

outcome request_make(const find_settings *settings, const vxp_file *image, search_request *request)
{
    const int file_axes = axes_of(image->shape);
    const int axes = settings->slices ? 2 : file_axes;
    *request = (search_request){
        .axes = axes, .spacing = image->spacing, .options = plain_options(settings)};
    request->options.batch = axes < file_axes;
    TRY(choose_channel_and_frames(settings, image, request));
    /* A volume's spacing is still z,y,x when its planes are searched one by one. */
    const int spacing_axes = settings->spacing.count == file_axes ? file_axes : axes;
    TRY(per_axis_spread("spacing", &settings->spacing, spacing_axes, &request->spacing));
    request->world = image->world;
    world_set_spacing(&request->world, request->spacing);
    TRY(spread_counts("border", &settings->border, axes, &request->options.border));
    TRY(choose_distance(&settings->min_distance, request));
    TRY(choose_filter(settings, request));
    TRY(choose_scales(settings, request));
    TRY(choose_fit(settings, request));
    return choose_window(settings, request);
}

void request_release(search_request *request)
{
    maps_close(&request->maps);
    free(request->footprint.data);
    free(request->read.files);
}
