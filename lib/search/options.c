#include "search/options.h"

#include <math.h>

#include "runtime/check.h"
#include "shared/mix.h"

typedef enum form {
    FLAG,    /* int32_t */
    CHOICE,  /* an enum, from 0 to `last` */
    COUNT,   /* int64_t, from `least` up */
    REAL,    /* double, from `least` up */
    SIZES,   /* vxp_int3, and not negative */
    LENGTHS, /* vxp_double3, which its step checks; `neutral` on the axes that an item lacks */
    POINTER  /* to what its step checks */
} form;

typedef struct option {
    const char *name;
    size_t offset;
    double least, neutral;
    vxp_option_use uses;
    form form;
    int last;
    bool takes_nan, takes_unset;
} option;

#define OPTION(member, its_uses, ...)                                                              \
    {                                                                                              \
        .name = #member, .offset = offsetof(vxp_find_options, member), .uses = its_uses,           \
        .form = __VA_ARGS__                                                                        \
    }

/* Every member of vxp_find_options but its size. A test notices one that is missing. */
static const option table[] = {
    OPTION(batch, VXP_FOR_FIT, FLAG),
    OPTION(filter, VXP_FOR_SEARCH_ONLY, CHOICE, .last = VXP_FILTER_LOG),
    OPTION(sigma, VXP_FOR_SEARCH_ONLY, LENGTHS),
    OPTION(spacing, VXP_FOR_FIT | VXP_FOR_SELECTION, LENGTHS, .neutral = 1),
    OPTION(mask, VXP_FOR_FIT, POINTER),
    OPTION(minima, VXP_FOR_FIT, FLAG),
    OPTION(ties, VXP_FOR_SEARCH_ONLY, CHOICE, .last = VXP_TIES_MERGE),
    OPTION(threshold, VXP_FOR_SEARCH_ONLY, REAL, .least = -INFINITY),
    OPTION(relative, VXP_FOR_SEARCH_ONLY, REAL, .least = -INFINITY),
    OPTION(snr, VXP_FOR_SELECTION, REAL, .least = -INFINITY),
    OPTION(radius, VXP_FOR_SEARCH_ONLY, SIZES),
    OPTION(footprint, VXP_FOR_SEARCH_ONLY, POINTER),
    OPTION(border, VXP_FOR_SEARCH_ONLY, SIZES),
    OPTION(min_distance, VXP_FOR_SELECTION, REAL, .least = 0),
    OPTION(norm, VXP_FOR_SELECTION, REAL, .least = 1),
    OPTION(top, VXP_FOR_SELECTION, COUNT),
    OPTION(refine, VXP_FOR_SEARCH_ONLY, CHOICE, .last = VXP_REFINE_GAUSSIAN),
    OPTION(order, VXP_FOR_SELECTION, CHOICE, .last = VXP_ORDER_INDEX),
    OPTION(threshold_remainder, VXP_FOR_SEARCH_ONLY, REAL, .least = -INFINITY),
    OPTION(width, VXP_FOR_FIT, LENGTHS),
    OPTION(fixed_width, VXP_FOR_FIT, FLAG),
    OPTION(background, VXP_FOR_FIT, CHOICE, .last = VXP_BACKGROUND_FLAT),
    OPTION(gain, VXP_FOR_FIT, REAL, .least = -INFINITY),
    OPTION(offset, VXP_FOR_FIT, REAL, .least = -INFINITY),
    OPTION(read_noise, VXP_FOR_FIT, REAL, .least = 0),
    OPTION(threshold_map, VXP_FOR_SEARCH_ONLY, POINTER),
    OPTION(labels, VXP_FOR_SEARCH_ONLY, POINTER),
    OPTION(top_per_label, VXP_FOR_SELECTION, COUNT),
    OPTION(samples, VXP_FOR_SEARCH_ONLY, POINTER),
    OPTION(sample_count, VXP_FOR_SEARCH_ONLY, COUNT),
    OPTION(noise, VXP_FOR_SEARCH_ONLY, CHOICE, .last = VXP_NOISE_GLOBAL),
    OPTION(blank, VXP_FOR_FIT, CHOICE, .last = VXP_BLANK_VALUE),
    OPTION(blank_value, VXP_FOR_FIT, REAL, .least = -INFINITY, .takes_nan = true),
    OPTION(prominence, VXP_FOR_SEARCH_ONLY, REAL, .least = 0, .takes_unset = true),
    OPTION(max_sigma, VXP_FOR_SEARCH_ONLY, REAL, .least = 0, .takes_unset = true),
    OPTION(scales_per_octave, VXP_FOR_SEARCH_ONLY, COUNT, .least = 1),
    OPTION(overlap, VXP_FOR_SEARCH_ONLY, REAL, .least = 0),
};

#define TABLE_END (table + sizeof table / sizeof *table)

static vxp_status check_number(vxp_context *context, const option *row, double value)
{
    if (isnan(value) && !row->takes_nan)
        return VXP_REFUSE(context, "%s is NaN", row->name);
    if (value < row->least && !(row->takes_unset && value == VXP_UNSET))
        return VXP_REFUSE(context, "%s is %g, but must be %g or more", row->name, value,
                          row->least);
    return VXP_OK;
}

static vxp_status check_sizes(vxp_context *context, const option *row, int axes, vxp_int3 *sizes)
{
    *sizes = vxp_int3_of(axes >= 3 ? sizes->z : 0, axes >= 2 ? sizes->y : 0, sizes->x);
    const int64_t each[] = {sizes->z, sizes->y, sizes->x};
    for (int axis = 0; axis < 3; axis++)
        if (each[axis] < 0)
            return VXP_REFUSE(context, "%s is %lld along %c, but cannot be negative", row->name,
                              (long long)each[axis], "zyx"[axis]);
    return VXP_OK;
}

static vxp_status check_option(vxp_context *context, const option *row, int axes, void *value)
{
    int32_t *integer = value;
    vxp_double3 *lengths = value;
    switch (row->form) {
    case FLAG:
        *integer = *integer != 0;
        break;
    case CHOICE:
        if (*integer < 0 || *integer > row->last)
            return VXP_REFUSE(context, "%s is %d, which is no vxp_%s", row->name, *integer,
                              row->name);
        break;
    case COUNT:
        return check_number(context, row, (double)*(int64_t *)value);
    case REAL:
        return check_number(context, row, *(double *)value);
    case SIZES:
        return check_sizes(context, row, axes, value);
    case LENGTHS:
        lengths->z = axes >= 3 ? lengths->z : row->neutral;
        lengths->y = axes >= 2 ? lengths->y : row->neutral;
        break;
    case POINTER:
        break;
    }
    return VXP_OK;
}

vxp_status vxp_check_options(vxp_context *context, int axes, vxp_find_options *options)
{
    for (const option *row = table; row < TABLE_END; row++)
        VXP_TRY(check_option(context, row, axes, (char *)options + row->offset));
    return VXP_OK;
}

static size_t size_of(const option *row)
{
    if (row->form == FLAG || row->form == CHOICE)
        return sizeof(int32_t);
    if (row->form == POINTER)
        return sizeof(void *);
    return sizeof(int64_t) * (row->form == SIZES || row->form == LENGTHS ? 3 : 1);
}

vxp_find_options vxp_options_for(vxp_option_use use, const vxp_find_options *given)
{
    vxp_find_options own = VXP_FIND_OPTIONS_INIT;
    for (const option *row = table; row < TABLE_END; row++)
        if (row->uses & use)
            memcpy((char *)&own + row->offset, (const char *)given + row->offset, size_of(row));
    return own;
}

static uint64_t hash_option(uint64_t hash, const option *row, const char *value)
{
    if (row->form == POINTER)
        return vxp_mix(hash, *(const void *const *)value != NULL);
    if (row->form == FLAG || row->form == CHOICE)
        return vxp_mix(hash, *(const uint32_t *)value);
    uint64_t words[3] = {0};
    memcpy(words, value, size_of(row));
    return vxp_mix(vxp_mix(vxp_mix(hash, words[0]), words[1]), words[2]);
}

uint64_t vxp_hash_options(uint64_t hash, const vxp_find_options *options)
{
    for (const option *row = table; row < TABLE_END; row++)
        hash = hash_option(hash, row, (const char *)options + row->offset);
    return hash;
}
