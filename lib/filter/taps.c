#include "filter/taps.h"

#include "shared/elementary.h"

#define DIRECT_CUT 4   /* sigmas, as in SciPy */
#define COARSE_CUT 4.5 /* so that the cut costs no more accuracy than the grid does */

/* A second difference must be right up to nearly the grid's shortest waves, unless a Gaussian has
 * damped those. So the narrower the Gaussian, the further the difference reaches. */
#define COARSE_CURVATURE_REACH 12
#define LEAST_DIFFERENCE_REACH 6

static int reach_of(double sigma, double cut)
{
    return (int)floor(cut * sigma + 0.5);
}

static vxp_curve gaussian_curve(double sigma, double cut)
{
    return (vxp_curve){VXP_CURVE_GAUSSIAN, sigma, 1, reach_of(sigma, cut)};
}

vxp_curves vxp_direct_curves(vxp_filter filter, double sigma)
{
    const vxp_curve first = gaussian_curve(sigma, DIRECT_CUT);
    if (filter == VXP_FILTER_DOG)
        return (vxp_curves){first, gaussian_curve(VXP_DOG_RATIO * sigma, DIRECT_CUT)};
    if (filter == VXP_FILTER_LOG)
        return (vxp_curves){first, {VXP_CURVE_CURVATURE, sigma, 1, first.reach}};
    return (vxp_curves){first, first};
}

/* The variances of Gaussians in turn add up. */
static vxp_curve rest_of(double sigma, double done)
{
    return gaussian_curve(sqrt(sigma * sigma - done * done), COARSE_CUT);
}

vxp_curves vxp_coarse_curves(vxp_filter filter, double sigma, double done)
{
    const vxp_curve first = rest_of(sigma, done);
    if (filter == VXP_FILTER_DOG)
        return (vxp_curves){first, rest_of(VXP_DOG_RATIO * sigma, done)};
    if (filter == VXP_FILTER_LOG) {
        const int reach =
            (int)vxp_max(COARSE_CURVATURE_REACH, first.reach + LEAST_DIFFERENCE_REACH);
        return (vxp_curves){first, {VXP_CURVE_COARSE_CURVATURE, first.sigma, sigma * sigma, reach}};
    }
    return (vxp_curves){first, first};
}

typedef struct gaussian {
    double sigma;
    int reach;
    double total;    /* of the heights at all offsets */
    double variance; /* of the samples, which is less than sigma squared */
} gaussian;

static double height(double sigma, int64_t offset)
{
    return offset == 0 ? 1 : vxp_exp(-(double)(offset * offset) / (2 * sigma * sigma));
}

static gaussian gaussian_of(double sigma, int reach)
{
    gaussian bell = {sigma, reach, 0, 0};
    for (int64_t offset = reach; offset >= 0; offset--) {
        const double pair = (offset == 0 ? 1 : 2) * height(sigma, offset);
        bell.total += pair;
        bell.variance += pair * (double)(offset * offset);
    }
    bell.variance /= bell.total;
    return bell;
}

static double smoothing(const gaussian *bell, int64_t offset)
{
    return vxp_abs(offset) <= bell->reach ? height(bell->sigma, offset) / bell->total : 0;
}

/* Using the samples' own variance makes the taps sum to 0, so that no background passes. */
static double curvature(const gaussian *bell, int64_t offset)
{
    if (bell->reach == 0)
        return 0;
    return smoothing(bell, offset) * (bell->variance - (double)(offset * offset)) /
           (bell->sigma * bell->sigma);
}

/* The central difference that reaches n samples is exact for polynomials of degree 2n + 1. Its
 * weight at k is 2 (-1)^(k+1) n!^2 / (k^2 (n-k)! (n+k)!). */
static double second_difference(const gaussian *bell, int n, int64_t offset)
{
    const double centre = smoothing(bell, offset);
    double sum = 0, ratio = -2;
    for (int k = 1; k <= n; k++) {
        ratio *= -(double)(n - k + 1) / (n + k);
        sum += ratio / (k * k) *
               (smoothing(bell, offset - k) + smoothing(bell, offset + k) - 2 * centre);
    }
    return sum;
}

/* The centre has half its weight, as vxp_taps wants. */
static double weight(const vxp_curve *curve, const gaussian *bell, int64_t offset)
{
    const double share = offset == 0 ? 0.5 : 1;
    if (curve->kind == VXP_CURVE_COARSE_CURVATURE)
        return -share * curve->scale * second_difference(bell, curve->reach - bell->reach, offset);
    return share *
           (curve->kind == VXP_CURVE_CURVATURE ? curvature(bell, offset) : smoothing(bell, offset));
}

/* A mirrored axis repeats every 2 x length, so taps past its length fold onto nearer ones. That
 * bounds the work by the side, however large sigma is. */
static vxp_taps make_taps(const vxp_curve *curve, int64_t length, float *weights)
{
    const bool is_difference = curve->kind == VXP_CURVE_COARSE_CURVATURE;
    const gaussian bell = gaussian_of(
        curve->sigma, is_difference ? reach_of(curve->sigma, COARSE_CUT) : curve->reach);
    const int radius = (int)vxp_min(curve->reach, length);
    for (int tap = 0; tap <= radius; tap++) {
        double sum = 0;
        for (int64_t offset = tap; offset <= curve->reach; offset += 2 * length)
            sum += weight(curve, &bell, offset);
        if (tap != 0 && tap != length)
            for (int64_t offset = 2 * length - tap; offset <= curve->reach; offset += 2 * length)
                sum += weight(curve, &bell, offset);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every curve has a tap */
        weights[tap] = (float)sum;
    }
    return (vxp_taps){weights, radius};
}

vxp_status vxp_sample_curves(vxp_worker *cpu, vxp_filter filter, const vxp_curves curves[3],
                             vxp_filtering *job)
{
    const int64_t lengths[] = {job->shape.z, job->shape.y, job->shape.x};
    vxp_axis_taps *const axes[] = {&job->z, &job->y, &job->x};
    int64_t room = 0;
    for (int axis = 0; axis < 3; axis++)
        room += 2 * (curves[axis].second.reach + 1);
    vxp_buffer *buffer = &cpu->scratch[VXP_SCRATCH_TAPS];
    VXP_TRY(vxp_buffer_reserve(cpu->engine, buffer, room, sizeof(float)));
    float *weights = buffer->data;
    job->recipe = (vxp_recipe)filter;
    for (int axis = 0; axis < 3; axis++) {
        axes[axis]->first = make_taps(&curves[axis].first, lengths[axis], weights);
        weights += axes[axis]->first.radius + 1;
        axes[axis]->second = make_taps(&curves[axis].second, lengths[axis], weights);
        weights += axes[axis]->second.radius + 1;
    }
    return VXP_OK;
}

vxp_status vxp_set_taps(vxp_worker *cpu, vxp_filter filter, const double sigma[3],
                        vxp_filtering *job)
{
    const vxp_curves curves[] = {vxp_direct_curves(filter, sigma[0]),
                                 vxp_direct_curves(filter, sigma[1]),
                                 vxp_direct_curves(filter, sigma[2])};
    return vxp_sample_curves(cpu, filter, curves, job);
}
