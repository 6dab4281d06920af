/* Blank voxels, whose value means "no data", and the evidence that 0 is such a value.
 *
 * Zeros are padding if they come in patches, if the data break off beside them without fading, and
 * if those data are a field rather than spots or a drawing. Each of these is a ratio of counts over
 * a sample of the voxels. Counts add up in any order, so blocks and threads need not agree on one,
 * and an image without zeros costs a single read of each voxel in the sample.
 *
 * A small item's sample is so dense that even this would touch all of its memory. So such an item
 * is first screened for zeros, in short runs that are staggered from row to row. Those meet every
 * row, and every column of a few rows. */
#ifndef VXP_SHARED_BLANK_H
#define VXP_SHARED_BLANK_H

#include "shared/convert.h"
#include "shared/neighbours.h"

/* An element is blank if its bits under `care` are `bits`. That lets -0 be 0. */
typedef struct vxp_blanks {
    const uint8_t *items; /* whether each item has blanks; NULL if none has */
    uint64_t bits, care;
} vxp_blanks;

VXP_INLINE bool vxp_is_blank(const vxp_blanks *blanks, int64_t item, uint64_t bits)
{
    return blanks->items != NULL && (bits & blanks->care) == blanks->bits && blanks->items[item];
}

/* Makes blanks absent, in C order with no gaps: as a mask, and for a filter also as float32 with
 * NaN in their place. */
typedef struct vxp_blanking {
    vxp_volume image; /* its mask goes into the new one */
    vxp_type type;
    vxp_blanks blanks;
    float *floats; /* or NULL */
    uint8_t *flags;
} vxp_blanking;

/* What is counted in an item's sample. */
typedef enum vxp_evidence {
    VXP_EVIDENCE_DATA,       /* voxels that are neither 0 nor NaN */
    VXP_EVIDENCE_DATA_SIZE,  /* the sum of their vxp_log_size() */
    VXP_EVIDENCE_STRAY,      /* zeros that are in no patch */
    VXP_EVIDENCE_PATCH,      /* the other zeros */
    VXP_EVIDENCE_RIM,        /* those of them that share a face with data */
    VXP_EVIDENCE_RIM_PLANAR, /* ... within their plane */
    VXP_EVIDENCE_RIM_UNEVEN, /* ... with data that differ from the next voxel on */
    VXP_EVIDENCE_RIM_SHEER,  /* ... but by under a quarter of their own size */
    VXP_EVIDENCE_RIM_SIZE,   /* the sum of vxp_log_size() over the rim's data */
    VXP_EVIDENCE_SCREENED,   /* not 0 if the screening met a zero, or if there is none */
    VXP_EVIDENCE_COUNT
} vxp_evidence;

typedef struct vxp_padding {
    uint64_t counts[VXP_EVIDENCE_COUNT];
} vxp_padding;

/* How far from a voxel of the sample the rule looks. */
#define VXP_PADDING_REACH 2

#define VXP_OCTAVE 128

/* Close to the logarithm of the magnitude, in steps of 1 / VXP_OCTAVE of a doubling. */
VXP_INLINE uint32_t vxp_log_size(float value)
{
    return (vxp_float_to_bits(value) & 0x7fffffff) >> 16;
}

/* The sample is the voxels of `core` whose index in the whole is a multiple of `step`. */
typedef struct vxp_padding_survey {
    vxp_volume image; /* with VXP_PADDING_REACH round the core, as far as the whole goes */
    vxp_type type;
    vxp_box core;           /* within the image */
    vxp_int3 origin, whole; /* the image's place in the whole, and the whole's shape */
    int64_t step;
    int period;    /* one run in so many is screened; 0 for no screening */
    bool is_whole; /* so nothing else is wanted of an item in which screening finds no zero */
} vxp_padding_survey;

#define VXP_SCREENED_RUN 32 /* voxels */

/* The runs of a row come in groups of `period`. These are the groups that meet the core. */
typedef struct vxp_run_groups {
    int64_t first, count;
} vxp_run_groups;

VXP_INLINE vxp_run_groups vxp_run_groups_of(const vxp_padding_survey *job)
{
    const int64_t width = (int64_t)job->period * VXP_SCREENED_RUN;
    const int64_t first = (job->origin.x + job->core.first.x) / width;
    const vxp_run_groups groups = {first, (job->origin.x + job->core.last.x) / width - first + 1};
    return groups;
}

/* The voxels of the core that are screened in a group of a row. There may be none. */
typedef struct vxp_screened_run {
    const char *voxels;
    int count;
} vxp_screened_run;

VXP_INLINE vxp_screened_run vxp_screened_run_of(const vxp_padding_survey *job, int size,
                                                int64_t item, int64_t z, int64_t y, int64_t group)
{
    const uint32_t turn = (uint32_t)(job->origin.z + z + job->origin.y + y) % (uint32_t)job->period;
    const int64_t start = (group * job->period + turn) * VXP_SCREENED_RUN - job->origin.x;
    const int64_t first = vxp_min(vxp_max(start, job->core.first.x), job->core.last.x + 1);
    const int64_t end = vxp_max(vxp_min(start + VXP_SCREENED_RUN, job->core.last.x + 1), first);
    const vxp_screened_run found = {vxp_row(&job->image.voxels, item, z, y) + first * size,
                                    (int)(end - first)};
    return found;
}

/* The bits of an element that are all 0 in a zero. */
VXP_INLINE uint64_t vxp_magnitude_bits(vxp_format format)
{
    return vxp_low_bits(8 * format.size - (format.mantissa_bits != 0));
}

/* NaN outside the image. */
VXP_INLINE float vxp_survey_voxel(const vxp_padding_survey *job, vxp_type type, int64_t item,
                                  vxp_int3 at)
{
    if (!vxp_box_contains(vxp_whole_box(job->image.shape), at))
        return vxp_float_from_bits(VXP_NAN_BITS);
    const uint64_t bits = vxp_voxel_bits(&job->image, vxp_format_of(type).size, item, at);
    const float value = vxp_element_to_float(type, bits);
    /* A double may be too small for a float, and yet is not 0. */
    return type == VXP_F64 && value == 0 && bits << 1 != 0 ? 0x1p-149F : value;
}

VXP_INLINE bool vxp_is_data(float value)
{
    return fabsf(value) > 0;
}

/* A patch is 2 x 2 voxels of a plane with no data. It may reach out of the array, so that a single
 * row of zeros along a face is one. */
VXP_INLINE bool vxp_is_in_patch(const vxp_padding_survey *job, vxp_type type, vxp_site zero)
{
    const vxp_int3 at = zero.voxel;
    for (int64_t y = at.y - 1; y <= at.y + 1; y += 2)
        for (int64_t x = at.x - 1; x <= at.x + 1; x += 2)
            if (!vxp_is_data(vxp_survey_voxel(job, type, zero.item, vxp_int3_of(at.z, at.y, x))) &&
                !vxp_is_data(vxp_survey_voxel(job, type, zero.item, vxp_int3_of(at.z, y, at.x))) &&
                !vxp_is_data(vxp_survey_voxel(job, type, zero.item, vxp_int3_of(at.z, y, x))))
                return true;
    return false;
}

/* Looks for data on both sides along x, then y, then z, and counts the first. */
VXP_INLINE void vxp_survey_rim(const vxp_padding_survey *job, vxp_type type, vxp_site zero,
                               vxp_padding *found)
{
    const vxp_int3 at = zero.voxel;
    for (int side = 0; side < 6; side++) {
        const int64_t sign = side % 2 == 0 ? -1 : 1;
        const vxp_int3 unit = {sign * (side / 2 == 2), sign * (side / 2 == 1),
                               sign * (side / 2 == 0)};
        const vxp_int3 beside = {at.z + unit.z, at.y + unit.y, at.x + unit.x};
        const float value = vxp_survey_voxel(job, type, zero.item, beside);
        if (!vxp_is_data(value))
            continue;
        const vxp_int3 beyond = {beside.z + unit.z, beside.y + unit.y, beside.x + unit.x};
        const float next = vxp_survey_voxel(job, type, zero.item, beyond);
        found->counts[VXP_EVIDENCE_RIM]++;
        found->counts[VXP_EVIDENCE_RIM_PLANAR] += unit.z == 0;
        const bool is_uneven = vxp_is_data(next) && next != value;
        found->counts[VXP_EVIDENCE_RIM_UNEVEN] += is_uneven;
        found->counts[VXP_EVIDENCE_RIM_SHEER] +=
            is_uneven && 4 * fabsf(next - value) < fabsf(value);
        found->counts[VXP_EVIDENCE_RIM_SIZE] += vxp_log_size(value);
        return;
    }
}

/* Adds the sample's voxels in one row of the core. `type` is the job's, given apart to be a
 * constant. */
VXP_INLINE void vxp_survey_row(const vxp_padding_survey *job, vxp_type type, int64_t item,
                               int64_t row, vxp_turns turns, vxp_padding *found)
{
    const int64_t rows = vxp_box_shape(job->core).y;
    vxp_site site = {item, job->core.first};
    site.voxel.z += row / rows;
    site.voxel.y += row % rows;
    const int64_t start = vxp_index_of(job->whole, vxp_int3_of(job->origin.z + site.voxel.z,
                                                               job->origin.y + site.voxel.y,
                                                               job->origin.x + site.voxel.x));
    site.voxel.x += (job->step - start % job->step) % job->step + turns.first * job->step;
    for (; site.voxel.x <= job->core.last.x; site.voxel.x += turns.step * job->step) {
        const float value = vxp_survey_voxel(job, type, item, site.voxel);
        if (vxp_is_data(value)) {
            found->counts[VXP_EVIDENCE_DATA]++;
            found->counts[VXP_EVIDENCE_DATA_SIZE] += vxp_log_size(value);
        } else if (value == 0 && vxp_is_in_patch(job, type, site)) {
            found->counts[VXP_EVIDENCE_PATCH]++;
            vxp_survey_rim(job, type, site, found);
        } else {
            found->counts[VXP_EVIDENCE_STRAY] += value == 0;
        }
    }
}

#endif
