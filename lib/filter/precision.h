/* Filters compute in float32. An image whose contrast would not survive that is refused, since its
 * response would have no peaks, or those of the rounding. */
#ifndef VXP_FILTER_PRECISION_H
#define VXP_FILTER_PRECISION_H

#include "runtime/context.h"
#include "shared/extremes.h"

/* The keys of an image's finite values, and of those among them that are not 0. */
typedef struct vxp_value_range {
    vxp_key_range all, nonzero;
} vxp_value_range;

#define VXP_NO_VALUES ((vxp_value_range){VXP_NO_EXTREMES, VXP_NO_EXTREMES})

void vxp_join_value_ranges(vxp_value_range *range, vxp_value_range other);

/* Adds the values of an image in the worker's memory, unless float32 holds all of its type. */
vxp_status vxp_widen_value_range(vxp_worker *worker, const vxp_filtering *image, vxp_rows mask,
                                 vxp_value_range *range);

/* For the range of a whole array, so that its items and blocks may be as flat as they like. */
vxp_status vxp_check_precision(vxp_error *error, vxp_type type, vxp_value_range range);

#endif
