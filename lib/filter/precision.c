#include "filter/precision.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Of float32, between the lowest value and the highest. */
#define FEWEST_LEVELS 64
/* A span under this share of the values is float64's own rounding. */
#define FLOAT64_NOISE 0x1p-44
/* Of the integers that float32 holds. */
#define LARGEST_EXACT (INT64_C(1) << 24)

enum {
    ALL,
    HIGH,
    LOW
};

bool vxp_is_wider_than_float32(vxp_type type)
{
    return vxp_type_size(type) >= sizeof(float) && type != VXP_F32;
}

static uint64_t key_of(vxp_type type, const vxp_key_rule *rule, int64_t value)
{
    return vxp_key(rule, type == VXP_F64 ? vxp_double_to_bits((double)value)
                                         : (uint64_t)value & vxp_low_bits(8 * rule->size));
}

/* The ends of a type are common marks for no data, and say nothing of the image's level. */
static vxp_value_range keys_that_count(vxp_type type, const vxp_key_rule *rule)
{
    const vxp_key_range finite = vxp_finite_keys(rule);
    const vxp_key_range all =
        type == VXP_F64 ? (vxp_key_range){finite.first + 1, finite.last - 1} : finite;
    vxp_value_range within = {
        {all, {key_of(type, rule, LARGEST_EXACT) + 1, finite.last - 2}, VXP_NO_EXTREMES}};
    if (vxp_format_of(type).is_signed)
        within.keys[LOW] =
            (vxp_key_range){finite.first + 2, key_of(type, rule, -LARGEST_EXACT) - 1};
    return within;
}

/* `found` has room for each item. Most images take one read, since they have no large values. */
static vxp_status widen(vxp_engine *engine, const vxp_volume *volume, vxp_type type,
                        vxp_key_range *found, vxp_value_range *ranges)
{
    const vxp_value_range within = keys_that_count(type, &volume->keys);
    vxp_key_range seen = VXP_NO_EXTREMES;
    for (int part = 0; part < VXP_VALUE_PARTS; part++) {
        const vxp_key_range own = within.keys[part];
        if (part != ALL && (own.first > own.last || own.first > seen.last || own.last < seen.first))
            continue;
        VXP_TRY(engine->backend->extremes(engine, volume, own, found));
        for (int64_t item = 0; item < volume->items; item++) {
            ranges[item].keys[part] = vxp_join_extremes(ranges[item].keys[part], found[item]);
            seen = vxp_join_extremes(seen, found[item]);
        }
    }
    return VXP_OK;
}

vxp_status vxp_watch_precision(vxp_worker *worker, const vxp_filtering *image, vxp_rows mask,
                               vxp_value_range *ranges)
{
    if (!vxp_is_wider_than_float32(image->type))
        return VXP_OK;
    vxp_engine *engine = worker->engine;
    const vxp_volume volume = {image->voxels, mask, image->items, image->shape,
                               vxp_key_rule_of(image->type, false)};
    vxp_key_range *found = vxp_allocate_zeroed(engine->error, image->items, sizeof *found);
    vxp_value_range *own = vxp_allocate_zeroed(engine->error, image->items, sizeof *own);
    vxp_status status = found != NULL && own != NULL ? VXP_OK : VXP_ERROR_MEMORY;
    for (int64_t item = 0; status == VXP_OK && item < image->items; item++)
        own[item] = VXP_NO_VALUES;
    if (status == VXP_OK)
        status = widen(engine, &volume, image->type, found, ranges != NULL ? ranges : own);
    if (status == VXP_OK)
        status = vxp_check_precision(engine->error, image->type, own, image->items);
    free(found);
    free(own);
    return status;
}

/* What would let float32 resolve such values, or NULL if it does. */
static const char *remedy_for(vxp_type type, double magnitude, double span)
{
    if (magnitude > FLT_MAX)
        return "divide it by a constant";
    if (type == VXP_F64 ? span <= FLOAT64_NOISE * magnitude
                        : span == 0 || magnitude <= LARGEST_EXACT)
        return NULL;
    if (span < FEWEST_LEVELS * magnitude / LARGEST_EXACT)
        return "subtract its background level";
    return span < FEWEST_LEVELS * (double)FLT_TRUE_MIN ? "multiply it by a constant" : NULL;
}

static vxp_status check_keys(vxp_error *error, vxp_type type, vxp_key_range keys, const char *name)
{
    const vxp_key_rule rule = vxp_key_rule_of(type, false);
    const vxp_format format = vxp_format_of(type);
    const double low = vxp_element_to_double(format, vxp_key_element(&rule, keys.first));
    const double high = vxp_element_to_double(format, vxp_key_element(&rule, keys.last));
    const char *remedy =
        remedy_for(type, fmax(fabs(low), fabs(high)),
                   type == VXP_F64 ? high - low : (double)(keys.last - keys.first));
    if (remedy == NULL)
        return VXP_OK;
    return VXP_FAIL(error, VXP_ERROR_LIMIT,
                    "filters compute in float32, which cannot resolve %s of %s with values from "
                    "%.15g to %.15g: %s first",
                    name, vxp_type_name(type), low, high, remedy);
}

vxp_status vxp_check_precision(vxp_error *error, vxp_type type, const vxp_value_range *ranges,
                               int64_t items)
{
    for (int64_t item = 0; item < items; item++)
        for (int part = 0; part < VXP_VALUE_PARTS; part++)
            if (ranges[item].keys[part].first <= ranges[item].keys[part].last)
                VXP_TRY(check_keys(error, type, ranges[item].keys[part],
                                   items > 1 ? "an item" : "an image"));
    return VXP_OK;
}
