/* Filters compute in float32. An item whose contrast would not survive that is refused, since its
 * response would have no peaks, or those of the rounding. */
#ifndef VXP_FILTER_PRECISION_H
#define VXP_FILTER_PRECISION_H

#include "runtime/context.h"
#include "shared/extremes.h"

#define VXP_VALUE_PARTS 3

/* The keys of an item's finite values: all, those over 2^24, and those under -2^24. The last two
 * show an image on a high level, whatever padding or marks for no data lie far from it. */
typedef struct vxp_value_range {
    vxp_key_range keys[VXP_VALUE_PARTS];
} vxp_value_range;

#define VXP_NO_VALUES ((vxp_value_range){{VXP_NO_EXTREMES, VXP_NO_EXTREMES, VXP_NO_EXTREMES}})

bool vxp_is_wider_than_float32(vxp_type type);

/* Adds the values of an image in the worker's memory to `ranges`, one for each item. With NULL for
 * those, its items are whole, and are checked at once. */
vxp_status vxp_watch_precision(vxp_worker *worker, const vxp_filtering *image, vxp_rows mask,
                               vxp_value_range *ranges);

vxp_status vxp_check_precision(vxp_error *error, vxp_type type, const vxp_value_range *ranges,
                               int64_t items);

#endif
