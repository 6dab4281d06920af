/* Work on records, as the back ends get it. */
#ifndef VXP_SHARED_RECORDS_H
#define VXP_SHARED_RECORDS_H

#include <voxpeak/layout.h>

#include "shared/peak.h"

/* A checked schema leaves no field more than 8 bytes, padding included. */
#define VXP_MAX_RECORD_SIZE (8 * VXP_MAX_FIELDS)
#define VXP_COLUMN_ALIGNMENT 16

/* A copy of `count` > 0 records, from one layout to another or the same. Nothing overlaps. */
typedef struct vxp_rearrangement {
    vxp_cursor from, to;
    int64_t count;
    int record_size;
    int field_count;
    struct {
        int offset, size;
    } fields[VXP_MAX_FIELDS];
} vxp_rearrangement;

/* The members of a vxp_peak all have 8 bytes. */
#define VXP_PEAK_FIELDS ((int)(sizeof(vxp_peak) / sizeof(uint64_t)))

/* Where one member of each peak goes, aligned. It describes any layout and any strided array. */
typedef struct vxp_target {
    char *data;           /* NULL if the member is not wanted */
    int64_t stride;       /* from peak to peak in a group */
    int64_t group_stride; /* from group to group */
} vxp_target;

/* Writes out `count` > 0 peaks, the first of them as number `at`. */
typedef struct vxp_export {
    const int64_t *indices;
    const uint64_t *values;
    const vxp_double3 *positions; /* NULL if they are the voxels */
    int64_t count;
    vxp_int3 shape;
    vxp_format format;
    int64_t at;
    vxp_target targets[VXP_PEAK_FIELDS];
} vxp_export;

VXP_INLINE void vxp_export_peak(const vxp_export *job, int64_t i)
{
    vxp_peak peak = vxp_peak_of(job->shape, job->format, job->indices[i], job->values[i]);
    if (job->positions != NULL)
        peak.position = job->positions[i];
    uint64_t members[VXP_PEAK_FIELDS];
    memcpy(members, &peak, sizeof peak);
    const int64_t group = (job->at + i) / VXP_GROUP;
    const int64_t place = (job->at + i) % VXP_GROUP;
    for (int field = 0; field < VXP_PEAK_FIELDS; field++) {
        const vxp_target *target = &job->targets[field];
        if (target->data != NULL)
            vxp_store_bits(target->data + (group * target->group_stride + place * target->stride),
                           sizeof *members, members[field]);
    }
}

#endif
