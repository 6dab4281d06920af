/* The voxels round a peak, on their way into a fit.
 *
 * A first pass finds their range, and a second scales them to run from 0 to 1, upside down for a
 * dip. That is done in double. So the fit itself can work in float32, whatever the type and however
 * large the values or their pedestal, and sees only spots that rise. */
#ifndef VXP_SHARED_FIT_BOX_H
#define VXP_SHARED_FIT_BOX_H

#include <float.h>

#include "shared/elementary.h"
#include "shared/fit.h"
#include "shared/lanes.h"

/* A voxel's variance in photons is its expected count, but at least this. That keeps the weights
 * finite where the background is 0, and lets counts under the offset be used as they are. */
#define VXP_FIT_LEAST_VARIANCE 0.125
/* Nor can float32 tell a smaller share of the box's range from 0. */
#define VXP_FIT_LEAST_SHARE 1e-6

typedef struct vxp_fit_box {
    const char *voxel, *mask; /* at the centre; the second may be NULL */
    int first[3], last[3];    /* offsets from there, cut to the array */
    int present;
    double lowest, highest; /* of the voxels that can be read */
} vxp_fit_box;

VXP_LANES_INLINE int64_t vxp_fit_along(const vxp_fitting *job, int axis, vxp_int3 values)
{
    const vxp_int3 unit = job->axes[axis].unit;
    return unit.z * values.z + unit.y * values.y + unit.x * values.x;
}

/* In bytes, along the job's axes. */
VXP_LANES_INLINE void vxp_fit_strides(const vxp_fitting *job, const vxp_rows *rows, int size,
                                      int64_t *strides)
{
    VXP_UNROLLED
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = vxp_fit_along(job, axis, vxp_int3_of(rows->z_stride, rows->y_stride, size));
}

VXP_LANES_INLINE vxp_fit_box vxp_fit_box_of(const vxp_fitting *job, int64_t index)
{
    const vxp_volume *volume = &job->volume;
    const vxp_site site = vxp_site_of(volume, index);
    const vxp_int3 at = site.voxel;
    vxp_fit_box box = {NULL, NULL, {0}, {0}, 0, DBL_MAX, -DBL_MAX};
    box.voxel = vxp_row(&volume->voxels, site.item, at.z, at.y) + at.x * volume->keys.size;
    if (volume->mask.data != NULL)
        box.mask = vxp_row(&volume->mask, site.item, at.z, at.y) + at.x;
    VXP_UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const int64_t before = vxp_fit_along(job, axis, at);
        const int64_t after = vxp_max(vxp_fit_along(job, axis, volume->shape) - 1 - before, 0);
        box.first[axis] = (int)-vxp_min(job->axes[axis].radius, before);
        box.last[axis] = (int)vxp_min(job->axes[axis].radius, after);
    }
    return box;
}

/* Reads an element, and returns whether a fit can use it: it is finite, and not saturated. */
VXP_LANES_INLINE bool vxp_fit_read(vxp_type type, const char *element, double *value)
{
    const vxp_format format = vxp_format_of(type);
    const uint64_t bits = vxp_load_bits(element, format.size);
    if (type == VXP_F32)
        *value = vxp_float_from_bits((uint32_t)bits);
    else
        *value = vxp_element_to_double(format, bits);
    if (format.mantissa_bits != 0)
        return fabs(*value) <= DBL_MAX;
    return bits != vxp_low_bits(8 * format.size - format.is_signed);
}

/* Cameras of 10 to 16 bits saturate below the highest value of the types that their images are kept
 * in. This is the value at which a box seems cut off so, or infinity. A top that has it by chance
 * loses a voxel, which does little harm; but 255 is the top of too many faint spots. */
VXP_LANES_INLINE double vxp_fit_ceiling(const vxp_fit_box *box)
{
    const double top = box->highest;
    return top == 1023 || top == 4095 || top == 16383 || top == 65535 ? top : (double)INFINITY;
}

/* Whether a box seems to hold counts of less than `most` apart, in whatever type. */
VXP_LANES_INLINE bool vxp_fit_has_few_counts(const vxp_fit_box *box, double most)
{
    return box->highest - box->lowest < most && box->lowest == floor(box->lowest) &&
           box->highest == floor(box->highest);
}

/* The value at which a dip seems cut off, or minus infinity: 0, or a signed integer type's lowest.
 * Among a few photons 0 is a count like any other, and leaving it out would make dips shallower. */
VXP_LANES_INLINE double vxp_fit_floor(const vxp_fitting *job, const vxp_fit_box *box)
{
    if (!job->minima)
        return -(double)INFINITY;
    const vxp_format format = vxp_format_of(job->type);
    const bool is_lowest = format.mantissa_bits == 0 && format.is_signed &&
                           -box->lowest == (double)(UINT64_C(1) << (8 * format.size - 1));
    return is_lowest || (box->lowest == 0 && !vxp_fit_has_few_counts(box, 32)) ? box->lowest
                                                                               : -(double)INFINITY;
}

/* How a box's values are scaled. Halves cannot overflow when they are subtracted. */
VXP_LANES_INLINE double vxp_fit_ground(const vxp_fitting *job, const vxp_fit_box *box)
{
    return job->minima ? box->highest : box->lowest;
}

VXP_LANES_INLINE double vxp_fit_half_range(const vxp_fitting *job, const vxp_fit_box *box)
{
    return (job->minima ? -1 : 1) * (box->highest / 2 - box->lowest / 2);
}

VXP_LANES_INLINE void vxp_fit_scan_as(vxp_type type, bool has_mask, const vxp_fitting *job,
                                      vxp_fit_team team, vxp_fit_box *box, bool is_copying,
                                      float *scratch)
{
    int64_t stride[3];
    int64_t mask_stride[3];
    vxp_fit_strides(job, &job->volume.voxels, job->volume.keys.size, stride);
    vxp_fit_strides(job, &job->volume.mask, 1, mask_stride);
    const double half_ground = vxp_fit_ground(job, box) / 2;
    const double scale = is_copying ? 1 / vxp_fit_half_range(job, box) : 0;
    const double ceiling = vxp_fit_ceiling(box);
    const double bottom = is_copying ? vxp_fit_floor(job, box) : 0;
    const int rows = box->last[1] - box->first[1] + 1;
    for (int row = team.member; row < rows * (box->last[2] - box->first[2] + 1); row += team.size) {
        const int y = box->first[1] + row % rows;
        const int z = box->first[2] + row / rows;
        const char *elements = box->voxel + (z * stride[2] + y * stride[1]);
        const int middle =
            ((z + job->axes[2].radius) * vxp_fit_side(job, 1) + y + job->axes[1].radius) *
                vxp_fit_side(job, 0) +
            job->axes[0].radius;
        /* The row's own, so that it need not wait for the rows before it. */
        double lowest = DBL_MAX;
        double highest = -DBL_MAX;
        int present = 0;
        for (int x = box->first[0]; x <= box->last[0]; x++) {
            double value = 0;
            bool is_present = vxp_fit_read(type, elements + x * stride[0], &value);
            if (has_mask)
                is_present &=
                    box->mask[z * mask_stride[2] + y * mask_stride[1] + x * mask_stride[0]] != 0;
            if (is_copying) {
                is_present &= (value < ceiling) & (value > bottom);
                present += is_present;
                scratch[(ptrdiff_t)(middle + x) * VXP_LANES] =
                    is_present ? (float)((value / 2 - half_ground) * scale) : NAN;
            } else if (is_present) {
                lowest = vxp_lower(lowest, value);
                highest = vxp_higher(highest, value);
            }
        }
        box->present += present;
        box->lowest = vxp_lower(box->lowest, lowest);
        box->highest = vxp_higher(box->highest, highest);
    }
}

/* One pass over a member's rows. Cameras' usual types get loops of their own. */
VXP_LANES_INLINE void vxp_fit_scan(const vxp_fitting *job, vxp_fit_team team, vxp_fit_box *box,
                                   bool is_copying, float *scratch)
{
    if (box->mask == NULL && job->type == VXP_U16)
        vxp_fit_scan_as(VXP_U16, false, job, team, box, is_copying, scratch);
    else if (box->mask == NULL && job->type == VXP_U8)
        vxp_fit_scan_as(VXP_U8, false, job, team, box, is_copying, scratch);
    else if (box->mask == NULL && job->type == VXP_F32)
        vxp_fit_scan_as(VXP_F32, false, job, team, box, is_copying, scratch);
    else
        vxp_fit_scan_as(job->type, box->mask != NULL, job, team, box, is_copying, scratch);
}

/* Makes what the members have written visible to each other. The whole warp must call it. */
VXP_LANES_INLINE void vxp_fit_meet(vxp_fit_team team)
{
#ifdef __CUDACC__
    if (team.size > 1)
        __syncwarp();
#else
    (void)team;
#endif
}

/* Gives each member the count of all. */
VXP_LANES_INLINE void vxp_fit_pool_count(vxp_fit_team team, vxp_fit_box *box)
{
#ifdef __CUDACC__
    for (int apart = team.size / 2; apart > 0; apart /= 2)
        box->present += __shfl_xor_sync(0xffffffff, box->present, apart);
#else
    (void)team;
    (void)box;
#endif
}

/* Gives each member the range of all. */
VXP_LANES_INLINE void vxp_fit_pool_range(vxp_fit_team team, vxp_fit_box *box)
{
#ifdef __CUDACC__
    for (int apart = team.size / 2; apart > 0; apart /= 2) {
        box->lowest = fmin(box->lowest, __shfl_xor_sync(0xffffffff, box->lowest, apart));
        box->highest = fmax(box->highest, __shfl_xor_sync(0xffffffff, box->highest, apart));
    }
#else
    (void)team;
#endif
    /* Which of the two zeros was met first must not show. */
    box->lowest += 0.0;
    box->highest += 0.0;
}

/* Fills one lane of the scratch, which starts at `scratch`, with the box's voxels and the tables of
 * what is inside the array. An absent voxel becomes NaN. One outside the array becomes 0, as the
 * model is there, and so needs no weight. */
VXP_LANES_INLINE vxp_fit_box vxp_fit_load(const vxp_fitting *job, int axes, vxp_fit_team team,
                                          const vxp_fit_layout *layout, int64_t index,
                                          float *scratch)
{
    vxp_fit_box box = vxp_fit_box_of(job, index);
    bool is_cut = false;
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        is_cut |= box.last[axis] - box.first[axis] + 1 < vxp_fit_side(job, axis);
        for (int i = team.member; i < vxp_fit_side(job, axis); i += team.size) {
            const int offset = i - job->axes[axis].radius;
            const ptrdiff_t place = layout->tables[axis] + i * VXP_FIT_TABLES + VXP_FIT_INSIDE;
            scratch[place * VXP_LANES] =
                offset >= box.first[axis] && offset <= box.last[axis] ? 1.0F : 0.0F;
        }
    }
    for (ptrdiff_t i = team.member; is_cut && i < layout->tables[0]; i += team.size)
        scratch[i * VXP_LANES] = 0;
    vxp_fit_scan(job, team, &box, false, scratch);
    vxp_fit_pool_range(team, &box);
    vxp_fit_meet(team);
    vxp_fit_scan(job, team, &box, true, scratch);
    vxp_fit_pool_count(team, &box);
    vxp_fit_meet(team);
    return box;
}

/* What a fit needs to know of its box, beside the voxels. With a gain, a scaled voxel whose model
 * is m has the variance `unit` × max(`rise` × m + `base`, `least`). */
enum {
    VXP_FIT_PRESENT,
    VXP_FIT_ABSENT,
    VXP_FIT_UNIT,
    VXP_FIT_RISE,
    VXP_FIT_BASE,
    VXP_FIT_LEAST,
    VXP_FIT_FACTS
};

/* Fills one lane of an array of them. A box that is empty or flat counts as having no voxels. */
VXP_LANES_INLINE void vxp_fit_facts(const vxp_fitting *job, const vxp_fit_box *box, float *facts)
{
    int inside = 1;
    VXP_UNROLLED
    for (int axis = 0; axis < 3; axis++)
        inside *= box->last[axis] - box->first[axis] + 1;
    double all[VXP_FIT_FACTS] = {0, 0, 1, 0, 1, 1};
    all[VXP_FIT_PRESENT] = box->highest > box->lowest ? box->present : 0;
    all[VXP_FIT_ABSENT] = inside - box->present;
    if (job->gain > 0) {
        const double photons = vxp_fit_half_range(job, box) / job->gain * 2;
        const double ground = (vxp_fit_ground(job, box) - job->offset) / job->gain +
                              job->read_noise * job->read_noise;
        const double most = fabs(photons) + fabs(ground) + VXP_FIT_LEAST_VARIANCE;
        all[VXP_FIT_UNIT] = most / photons / photons;
        all[VXP_FIT_RISE] = photons / most;
        all[VXP_FIT_BASE] = ground / most;
        all[VXP_FIT_LEAST] = fmax(VXP_FIT_LEAST_VARIANCE / most, VXP_FIT_LEAST_SHARE);
    }
    VXP_UNROLLED
    for (ptrdiff_t fact = 0; fact < VXP_FIT_FACTS; fact++)
        facts[fact * VXP_LANES] = (float)all[fact];
}

#endif
