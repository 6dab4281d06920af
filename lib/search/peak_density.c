#include "search/peak_density.h"

#include <math.h>

#include "runtime/view.h"

/* So few that the estimate costs little beside the quickest search. */
#define VOXELS_PER_LOOK 16384
#define MOST_LOOKS 64

/* In noise, one voxel in three beats both its neighbours. */
#define NOISE_SHARE (1.0 / 3)

/* From 0 up to `count`, scattered but the same each time. */
static int64_t next_below(uint64_t *state, int64_t count)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (int64_t)((double)(*state >> 32) * 0x1p-32 * (double)count);
}

static double strength_at(vxp_polarity polarity, const char *element)
{
    return vxp_strength(polarity, vxp_load_bits(element, polarity.format.size));
}

double vxp_peak_density(const vxp_request *request)
{
    const vxp_array *input = &request->input;
    const int64_t looks = vxp_min(vxp_view_count(input) / VOXELS_PER_LOOK, MOST_LOOKS);
    int row = input->axes - 1;
    while (row > 0 && input->shape[row] < 3)
        row--;
    if (looks == 0 || input->shape[row] < 3 || !vxp_view_is_aligned(input))
        return 0;
    const vxp_polarity polarity = vxp_polarity_of(request);
    const double threshold = request->options.threshold;
    const double threshold_key = threshold == VXP_UNSET ? -INFINITY
                                 : polarity.minima      ? -threshold
                                                        : threshold;
    const int64_t step = input->strides[row];
    uint64_t state = 1;
    int peaks = 0;
    for (int64_t look = 0; look < looks; look++) {
        const char *at = (const char *)input->data + step;
        for (int axis = 0; axis < input->axes; axis++)
            at += input->strides[axis] *
                  next_below(&state, input->shape[axis] - (axis == row ? 2 : 0));
        const double own = strength_at(polarity, at);
        peaks += own > threshold_key && own > strength_at(polarity, at - step) &&
                 own > strength_at(polarity, at + step);
    }
    return fmin(peaks / (NOISE_SHARE * (double)looks), 1);
}
