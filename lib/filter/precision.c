#include "filter/precision.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define FEWEST_LEVELS 64 /* of float32, between the lowest value and the highest */
#define FLOAT64_NOISE                                                                              \
    0x1p-44                  /* a span under this share of the values is float64's own rounding    \
                              */
#define LARGEST_EXACT 0x1p24 /* of the integers that float32 holds */

void vxp_join_value_ranges(vxp_value_range *range, vxp_value_range other)
{
    range->all = vxp_join_extremes(range->all, other.all);
    range->nonzero = vxp_join_extremes(range->nonzero, other.nonzero);
}

static vxp_status find_extremes(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                                vxp_key_range *of_all)
{
    vxp_key_range *of_items = vxp_allocate_zeroed(engine->error, volume->items, sizeof *of_items);
    const vxp_status status = of_items != NULL
                                  ? engine->backend->extremes(engine, volume, within, of_items)
                                  : VXP_ERROR_MEMORY;
    *of_all = VXP_NO_EXTREMES;
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++)
        *of_all = vxp_join_extremes(*of_all, of_items[item]);
    free(of_items);
    return status;
}

vxp_status vxp_widen_value_range(vxp_worker *worker, const vxp_filtering *image, vxp_rows mask,
                                 vxp_value_range *range)
{
    if (vxp_type_size(image->type) < sizeof(float) || image->type == VXP_F32)
        return VXP_OK;
    const vxp_volume volume = {.voxels = image->voxels,
                               .mask = mask,
                               .items = image->items,
                               .shape = image->shape,
                               .keys = vxp_key_rule_of(image->type, false)};
    vxp_key_range within = vxp_finite_keys(&volume.keys);
    /* The largest float64 is a common mark for no data, and is rightly a hole. */
    if (image->type == VXP_F64)
        within = (vxp_key_range){within.first + 1, within.last - 1};
    vxp_value_range own;
    VXP_TRY(find_extremes(worker->engine, &volume, within, &own.all));
    const uint64_t zero = vxp_key(&volume.keys, 0);
    own.nonzero = own.all;
    if (own.all.first == zero)
        VXP_TRY(find_extremes(worker->engine, &volume, (vxp_key_range){zero + 1, within.last},
                              &own.nonzero));
    else if (own.all.last == zero && own.all.first < zero)
        VXP_TRY(find_extremes(worker->engine, &volume, (vxp_key_range){within.first, zero - 1},
                              &own.nonzero));
    vxp_join_value_ranges(range, own);
    return VXP_OK;
}

/* An image whose magnitude is at most `exempt` passes. */
static vxp_status check_keys(vxp_error *error, vxp_type type, vxp_key_range keys, double exempt)
{
    if (keys.first > keys.last)
        return VXP_OK;
    const vxp_key_rule rule = vxp_key_rule_of(type, false);
    const double low =
        vxp_element_to_double(vxp_format_of(type), vxp_key_element(&rule, keys.first));
    const double high =
        vxp_element_to_double(vxp_format_of(type), vxp_key_element(&rule, keys.last));
    const double magnitude = fmax(fabs(low), fabs(high));
    const double span = type == VXP_F64 ? high - low : (double)(keys.last - keys.first);
    const bool is_flat = span <= (type == VXP_F64 ? FLOAT64_NOISE * magnitude : 0);
    const char *remedy = NULL;
    if (magnitude > FLT_MAX)
        remedy = "divide it by a constant";
    else if (magnitude <= exempt || is_flat)
        return VXP_OK;
    else if (span < FEWEST_LEVELS * magnitude / LARGEST_EXACT)
        remedy = "subtract its background level";
    else if (span < FEWEST_LEVELS * (double)FLT_TRUE_MIN)
        remedy = "multiply it by a constant";
    else
        return VXP_OK;
    return VXP_FAIL(error, VXP_ERROR_LIMIT,
                    "filters compute in float32, which cannot resolve an image of %s with values "
                    "from %.15g to %.15g: %s first",
                    vxp_type_name(type), low, high, remedy);
}

/* Zeros are often padding, and then hide that the rest lies on a high level. */
vxp_status vxp_check_precision(vxp_error *error, vxp_type type, vxp_value_range range)
{
    VXP_TRY(check_keys(error, type, range.all, type == VXP_F64 ? 0 : LARGEST_EXACT));
    return check_keys(error, type, range.nonzero, LARGEST_EXACT);
}
