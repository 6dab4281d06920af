#include "filter/taps.h"

#define DOG_RATIO 1.6
#define MOST_REACH (7 * VXP_MAX_SIGMA) /* above 4 x DOG_RATIO x sigma */

/* e^-x for x from 0 to 32, to 13 digits. libm's last bit differs from machine to machine, and that
 * of plain arithmetic does not. */
static double decay(double x)
{
    double power = 1;
    for (int term = 16; term > 0; term--)
        power = 1 + power * (x / (64 * term));
    for (int squaring = 0; squaring < 6; squaring++)
        power *= power;
    return 1 / power;
}

typedef struct gaussian {
    double sigma;
    int reach;
    double total;    /* of the heights at all offsets */
    double variance; /* of the samples, which is less than sigma squared */
} gaussian;

static int reach_of(double sigma)
{
    return (int)floor(4 * sigma + 0.5);
}

/* The centre has half its height, as vxp_taps wants. */
static double height(double sigma, int64_t offset)
{
    return offset == 0 ? 0.5 : decay((double)(offset * offset) / (2 * sigma * sigma));
}

static gaussian gaussian_of(double sigma)
{
    gaussian curve = {sigma, reach_of(sigma), 0, 0};
    for (int64_t offset = curve.reach; offset >= 0; offset--) {
        const double pair = 2 * height(sigma, offset);
        curve.total += pair;
        curve.variance += pair * (double)(offset * offset);
    }
    curve.variance /= curve.total;
    return curve;
}

static double smoothing(const gaussian *curve, int64_t offset)
{
    return height(curve->sigma, offset) / curve->total;
}

/* Minus sigma squared times the second derivative. Using the samples' own variance makes the taps
 * sum to 0, so that no background passes. */
static double curvature(const gaussian *curve, int64_t offset)
{
    if (curve->reach == 0)
        return 0;
    return smoothing(curve, offset) * (curve->variance - (double)(offset * offset)) /
           (curve->sigma * curve->sigma);
}

/* A mirrored axis repeats every 2 x length, so taps past its length fold onto nearer ones. That
 * bounds the work by the side, however large sigma is. */
static vxp_taps make_taps(double (*weight)(const gaussian *, int64_t), double sigma, int64_t length,
                          float *weights)
{
    const gaussian curve = gaussian_of(sigma);
    const int radius = (int)vxp_min(curve.reach, length);
    for (int tap = 0; tap <= radius; tap++) {
        double sum = 0;
        for (int64_t offset = tap; offset <= curve.reach; offset += 2 * length)
            sum += weight(&curve, offset);
        if (tap != 0 && tap != length)
            for (int64_t offset = 2 * length - tap; offset <= curve.reach; offset += 2 * length)
                sum += weight(&curve, offset);
        weights[tap] = (float)sum;
    }
    return (vxp_taps){weights, radius};
}

int vxp_filter_reach(vxp_filter filter, double sigma)
{
    return reach_of(filter == VXP_FILTER_DOG ? DOG_RATIO * sigma : sigma);
}

/* `weights` has room for two sets of taps. */
static vxp_axis_taps make_axis(vxp_filter filter, double sigma, int64_t length, float *weights)
{
    const vxp_taps first = make_taps(smoothing, sigma, length, weights);
    weights += first.radius + 1;
    if (filter == VXP_FILTER_DOG)
        return (vxp_axis_taps){first, make_taps(smoothing, DOG_RATIO * sigma, length, weights)};
    if (filter == VXP_FILTER_LOG)
        return (vxp_axis_taps){first, make_taps(curvature, sigma, length, weights)};
    return (vxp_axis_taps){first, first};
}

vxp_status vxp_set_taps(vxp_worker *cpu, vxp_filter filter, const double sigma[3],
                        vxp_filtering *job)
{
    const int64_t room = 2 * (MOST_REACH + 1);
    vxp_buffer *buffer = &cpu->scratch[VXP_SCRATCH_TAPS];
    VXP_TRY(vxp_buffer_reserve(cpu->engine, buffer, 3 * room, sizeof(float)));
    float *weights = buffer->data;
    job->recipe = (vxp_recipe)filter;
    job->z = make_axis(filter, sigma[0], job->shape.z, weights);
    job->y = make_axis(filter, sigma[1], job->shape.y, weights + room);
    job->x = make_axis(filter, sigma[2], job->shape.x, weights + 2 * room);
    return VXP_OK;
}
