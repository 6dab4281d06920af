/* The steps for blank voxels: deciding whether 0 is padding, and making blanks absent. */
#ifndef VXP_SEARCH_NOISE_BLANK_H
#define VXP_SEARCH_NOISE_BLANK_H

#include "search/plan.h"

/* Whether each item is asked if 0 is its padding, and whether any voxel may be blank. */
bool vxp_looks_for_padding(const vxp_request *request);
bool vxp_may_have_blanks(const vxp_request *request);

/* Whether a filter may meet voxels that are not finite. Integers have only blanks. */
static inline bool vxp_may_have_holes(const vxp_request *request)
{
    return vxp_format_of(request->input.type).mantissa_bits != 0 || vxp_may_have_blanks(request);
}

/* Gives the evidence in the plan's core, for each item, in the CPU worker's scratch memory. */
vxp_status vxp_survey_padding(vxp_plan *plan, const vxp_padding **evidence);

bool vxp_is_padded(const vxp_padding *evidence);

/* Settles that for each item of a whole array. */
vxp_status vxp_find_padding(vxp_plan *plan);

/* What is blank in the plan's items, in its worker's memory. */
vxp_status vxp_blanks_of(const vxp_plan *plan, vxp_blanks *blanks);

/* If an item has blanks, makes the input VXP_INPUT_PRESENT. With a filter it also leaves the image
 * with holes in their place as VXP_INPUT_RESPONSE, for the filter to start from. */
vxp_status vxp_leave_out_blanks(vxp_plan *plan);

#endif
