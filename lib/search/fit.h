/* The Gaussian fit as a step of the search: its options and its columns. Its rule is in
 * shared/fit.h. */
#ifndef VXP_SEARCH_FIT_H
#define VXP_SEARCH_FIT_H

#include <voxpeak/find.h>

#include "table/table.h"

extern const vxp_column_kind vxp_intensity_column, vxp_background_column, vxp_width_column,
    vxp_error_column, vxp_fit_ok_column;

/* Checks what the table of options cannot, and gives `width` its default. */
vxp_status vxp_check_fit(vxp_context *context, int axes, vxp_int3 shape, vxp_find_options *options);

/* Of the box, in an item of this shape. */
vxp_int3 vxp_fit_radii(const vxp_find_options *options, vxp_int3 shape);

#endif
