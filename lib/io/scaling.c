#include "scaling.h"

#include "formats.h"

/* Loops of a fixed count are what lets compilers use vectors at -O2. */
#define BATCH 256

typedef struct scaled {
    image_reader inner;
    value_scaling scaling;
} scaled;

typedef union batch {
    uint8_t u8[BATCH];
    int8_t i8[BATCH];
    uint16_t u16[BATCH];
    int16_t i16[BATCH];
    uint32_t u32[BATCH];
    int32_t i32[BATCH];
    uint64_t u64[BATCH];
    int64_t i64[BATCH];
    float f32[BATCH];
    double f64[BATCH];
} batch;

static void widen(const batch *restrict stored, vxp_type type, double *restrict values)
{
#define WIDEN(type, member)                                                                        \
    case type:                                                                                     \
        for (int i = 0; i < BATCH; i++)                                                            \
            values[i] = (double)stored->member[i];                                                 \
        break
    switch (type) {
        WIDEN(VXP_U8, u8);
        WIDEN(VXP_I8, i8);
        WIDEN(VXP_U16, u16);
        WIDEN(VXP_I16, i16);
        WIDEN(VXP_U32, u32);
        WIDEN(VXP_I32, i32);
        WIDEN(VXP_U64, u64);
        WIDEN(VXP_I64, i64);
        WIDEN(VXP_F32, f32);
    default:
        memcpy(values, stored, sizeof *stored);
    }
}

static void scale(const value_scaling *scaling, vxp_type stored_type, batch *elements)
{
    double values[BATCH];
    widen(elements, stored_type, values);
    const double blank = scaling->has_blank ? (double)scaling->blank : NAN;
    for (int i = 0; i < BATCH; i++)
        values[i] = values[i] == blank ? NAN : values[i] * scaling->slope + scaling->offset;
    if (scaling->type == VXP_F64)
        memcpy(elements, values, sizeof values);
    else
        for (int i = 0; i < BATCH; i++)
            elements->f32[i] = (float)values[i];
}

/* From the end, so that each batch widens over ones that have been used. */
static outcome read_scaled(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    scaled *state = reader->state;
    TRY(state->inner.read(&state->inner, region, voxels));
    const size_t from = vxp_type_size(state->inner.type);
    const size_t to = vxp_type_size(state->scaling.type);
    batch elements = {0};
    for (int64_t end = region_voxels(region); end > 0; end -= BATCH) {
        const size_t first = (size_t)larger(end - BATCH, 0);
        memcpy(&elements, (char *)voxels + first * from, (end - first) * from);
        scale(&state->scaling, state->inner.type, &elements);
        memcpy((char *)voxels + first * to, &elements, (end - first) * to);
    }
    return DONE;
}

static outcome read_with_other_sign(image_reader *reader, const vxp_file_region *region,
                                    void *voxels)
{
    image_reader *inner = reader->state;
    TRY(inner->read(inner, region, voxels));
    const int64_t size = (int64_t)vxp_type_size(inner->type);
    uint8_t sign_bits[BATCH] = {0};
    for (int64_t i = MACHINE_IS_BIG_ENDIAN ? 0 : size - 1; i < BATCH; i += size)
        sign_bits[i] = 0x80;
    uint8_t *bytes = voxels;
    int64_t left = region_voxels(region) * size;
    for (; left >= BATCH; left -= BATCH, bytes += BATCH)
        for (int i = 0; i < BATCH; i++)
            bytes[i] ^= sign_bits[i];
    for (int64_t i = 0; i < left; i++)
        bytes[i] ^= sign_bits[i];
    return DONE;
}

/* The type that adding `offset` turns this one into, or 0. */
static vxp_type with_other_sign(vxp_type type, double offset)
{
    static const vxp_type pairs[][2] = {
        {VXP_I8, VXP_U8}, {VXP_I16, VXP_U16}, {VXP_I32, VXP_U32}, {VXP_I64, VXP_U64}};
    const double half = ldexp(1, 8 * (int)vxp_type_size(type) - 1);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if ((type == pairs[i][0] && offset == half) || (type == pairs[i][1] && offset == -half))
            return pairs[i][type == pairs[i][0]];
    return 0;
}

outcome scaling_apply(image_reader *reader, const value_scaling *scaling)
{
    const bool only_adds = scaling->slope == 1 && !scaling->has_blank;
    if (only_adds && scaling->offset == 0)
        return DONE;
    const vxp_type integer = only_adds ? with_other_sign(reader->type, scaling->offset) : 0;
    scaled *state =
        reader_wrap(reader, sizeof *state, integer != 0 ? read_with_other_sign : read_scaled);
    if (state == NULL)
        return FAILED;
    state->scaling = *scaling;
    reader->type = integer != 0 ? integer : scaling->type;
    return DONE;
}
