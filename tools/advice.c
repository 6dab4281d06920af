#include "advice.h"

#include "footprint.h"
#include "numbers.h"

/* In voxels. */
#define NARROWEST_USEFUL_SIGMA 0.5

#define MOST_COLOURS 4
#define SMALLEST_PICTURE 16

static void doubt_unit(const char *name)
{
    report(NULL,
           "--%s is too short to reach the next voxel: a bare length counts voxels, and a bare "
           "--spacing is in um",
           name);
}

static void check_lengths(const search_request *request)
{
    const vxp_find_options *options = &request->options;
    if (options->filter != VXP_FILTER_NONE && longest(request->sigma) < NARROWEST_USEFUL_SIGMA)
        doubt_unit(filter_name(options->filter));
    if (options->min_distance > 0 && longest(request->distance) <= 1)
        doubt_unit("min-distance");
    if (options->footprint != NULL && !footprint_has_neighbours(options->footprint))
        doubt_unit("footprint");
}

static void check_axes(const vxp_file *image)
{
    const vxp_int3 shape = image->shape;
    if (shape.x > 1 && shape.x <= MOST_COLOURS && smaller(shape.z, shape.y) >= SMALLEST_PICTURE)
        report(NULL,
               "the last axis, of %lld, was searched as x: if it holds channels, give --axes YXC",
               (long long)shape.x);
}

void advise_on_request(const vxp_file *image, const search_request *request)
{
    check_lengths(request);
    check_axes(image);
    if (request->options.relative >= 1)
        report(NULL, "--relative is a share from 0 to 1, so %g leaves no peaks",
               request->options.relative);
}
