#include "search/noise/gain.h"

static int64_t place_count(const vxp_axis_taps *taps, int64_t length)
{
    return vxp_min(taps->second.radius + 1, (length + 1) / 2);
}

int64_t vxp_gain_places(const vxp_filtering *filter)
{
    return place_count(&filter->z, filter->shape.z) + place_count(&filter->y, filter->shape.y) +
           place_count(&filter->x, filter->shape.x);
}

static double tap(vxp_taps taps, int64_t offset)
{
    return offset > taps.radius ? 0 : (offset == 0 ? 2.0 : 1.0) * (double)taps.weights[offset];
}

/* The weight of a voxel in the response at a place: its own, and those of its two mirror images. */
static double weight(vxp_taps taps, int64_t length, int64_t place, int64_t voxel)
{
    return tap(taps, vxp_abs(voxel - place)) + tap(taps, place + voxel + 1) +
           tap(taps, 2 * length - 1 - place - voxel);
}

static vxp_axis_folds fold_axis(vxp_recipe recipe, const vxp_axis_taps *taps, int64_t length,
                                vxp_folded_taps *places)
{
    const int64_t count = place_count(taps, length);
    for (int64_t place = 0; place < count; place++) {
        vxp_folded_taps sums = {0};
        for (int64_t voxel = 0; voxel < vxp_min(place + taps->second.radius + 1, length); voxel++) {
            const double first = weight(taps->first, length, place, voxel);
            const double second = weight(taps->second, length, place, voxel);
            sums.firsts += first * first;
            sums.mixed += first * second;
            sums.seconds += second * second;
            sums.ramp +=
                (recipe == VXP_RECIPE_LOG ? second : first - second) * (double)(place - voxel);
        }
        /* Out of a face's reach, what is left of the ramp is rounding. */
        places[place] = sums;
        places[place].ramp = place < taps->second.radius ? sums.ramp : 0;
    }
    return (vxp_axis_folds){places, count};
}

static double centre_weight(const vxp_filtering *filter)
{
    const vxp_axis_taps *axes[] = {&filter->z, &filter->y, &filter->x};
    const int64_t lengths[] = {filter->shape.z, filter->shape.y, filter->shape.x};
    double a = 1; /* the two fields of vxp_recipe */
    double b = filter->recipe == VXP_RECIPE_DOG;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t middle = (lengths[axis] - 1) / 2;
        const double first = weight(axes[axis]->first, lengths[axis], middle, middle);
        const double second = weight(axes[axis]->second, lengths[axis], middle, middle);
        b = filter->recipe == VXP_RECIPE_LOG ? second * a + first * b : second * b;
        a *= first;
    }
    return filter->recipe == VXP_RECIPE_LOG ? b : a - b;
}

vxp_noise_gain vxp_gain_of(const vxp_filtering *filter, vxp_folded_taps *places)
{
    vxp_noise_gain gain = {.filter = (vxp_filter)filter->recipe, .centre = centre_weight(filter)};
    gain.z = fold_axis(filter->recipe, &filter->z, filter->shape.z, places);
    gain.y = fold_axis(filter->recipe, &filter->y, filter->shape.y, places + gain.z.count);
    gain.x = fold_axis(filter->recipe, &filter->x, filter->shape.x,
                       places + gain.z.count + gain.y.count);
    gain.norm = sqrt(
        fmax(vxp_squared_weights(gain.filter, gain.z.places[gain.z.count - 1],
                                 gain.y.places[gain.y.count - 1], gain.x.places[gain.x.count - 1]),
             0));
    return gain;
}
