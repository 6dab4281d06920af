#include "model/patterns.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "model/element.h"

/* A pattern paints heights from 0 to 1, which a scale then turns into elements. The items of a
 * batch are painted as one tall volume. */
typedef struct canvas {
    generator *random;
    vxp_int3 shape;
    int64_t count;
    double *heights;
} canvas;

static canvas new_canvas(generator *random, const vxp_array *packed)
{
    canvas blank = {random, last_sides(packed, packed->axes), element_count(packed), NULL};
    blank.shape.z = blank.count / blank.shape.y / blank.shape.x;
    blank.heights = allocate(blank.count, sizeof *blank.heights);
    return blank;
}

static void paint_flat(const canvas *on)
{
    const double height = (double)draw_between(on->random, 0, 2) / 2;
    for (int64_t i = 0; i < on->count; i++)
        on->heights[i] = height;
}

static void paint_noise(const canvas *on)
{
    for (int64_t i = 0; i < on->count; i++)
        on->heights[i] = draw_fraction(on->random);
}

static void paint_few_values(const canvas *on)
{
    const int64_t most = draw_between(on->random, 1, 4);
    for (int64_t i = 0; i < on->count; i++)
        on->heights[i] = (double)draw_between(on->random, 0, most) / (double)most;
}

static double along(int64_t slope, int64_t at, int64_t side)
{
    return (double)(slope >= 0 ? slope * at : -slope * (side - 1 - at));
}

static void paint_ramp(const canvas *on)
{
    const int64_t z = draw_between(on->random, -1, 2);
    const int64_t y = draw_between(on->random, -1, 2);
    const int64_t x = draw_between(on->random, -1, 2);
    const vxp_int3 shape = on->shape;
    const double top = (double)(llabs(z) * shape.z + llabs(y) * shape.y + llabs(x) * shape.x + 1);
    for (int64_t i = 0; i < on->count; i++) {
        const vxp_int3 at = voxel_at(shape, i);
        on->heights[i] =
            (along(z, at.z, shape.z) + along(y, at.y, shape.y) + along(x, at.x, shape.x)) / top;
    }
}

static void paint_blob(const canvas *on)
{
    const vxp_int3 at = voxel_at(on->shape, draw_between(on->random, 0, on->count - 1));
    const int64_t reach = draw_between(on->random, 0, 4);
    /* Some are too high for the scale, and so have flat tops. */
    const double top = 0.3 + draw_fraction(on->random);
    for (int64_t z = larger(at.z - reach, 0); z <= smaller(at.z + reach, on->shape.z - 1); z++)
        for (int64_t y = larger(at.y - reach, 0); y <= smaller(at.y + reach, on->shape.y - 1); y++)
            for (int64_t x = larger(at.x - reach, 0); x <= smaller(at.x + reach, on->shape.x - 1);
                 x++) {
                const int64_t away = llabs(z - at.z) + llabs(y - at.y) + llabs(x - at.x);
                double *height = &on->heights[index_at(on->shape, vxp_int3_of(z, y, x))];
                *height = fmin(1, fmax(*height, top / (1 + 0.25 * (double)away)));
            }
}

static void paint_blobs(const canvas *on)
{
    const double background = draw_chance(on->random, 50) ? 0.1 : 0;
    for (int64_t i = 0; i < on->count; i++)
        on->heights[i] = background * draw_fraction(on->random);
    const int64_t room = INT64_C(256) << draw_between(on->random, 0, 8);
    for (int64_t blobs = on->count / room + 2; blobs > 0; blobs--)
        paint_blob(on);
}

static void paint_plateaus(const canvas *on)
{
    const int64_t deep = draw_between(on->random, 1, 20);
    const int64_t high = draw_between(on->random, 1, 40);
    const int64_t wide = draw_between(on->random, 2, 150);
    const uint64_t salt = draw_bits(on->random);
    for (int64_t i = 0; i < on->count; i++) {
        const vxp_int3 at = voxel_at(on->shape, i);
        const vxp_int3 block = vxp_int3_of(at.z / deep, at.y / high, at.x / wide);
        on->heights[i] = (double)(scramble(salt + (uint64_t)index_at(on->shape, block)) % 4) / 4;
    }
    for (int64_t hot = draw_between(on->random, 0, 12); hot > 0; hot--)
        on->heights[draw_between(on->random, 0, on->count - 1)] = 1;
}

static const struct pattern {
    const char *name;
    void (*paint)(const canvas *on);
} patterns[] = {
    {"noise", paint_noise},           {"noise", paint_noise},       {"noise", paint_noise},
    {"few values", paint_few_values}, {"blobs", paint_blobs},       {"blobs", paint_blobs},
    {"blobs", paint_blobs},           {"plateaus", paint_plateaus}, {"plateaus", paint_plateaus},
    {"few values", paint_few_values}, {"ramp", paint_ramp},         {"flat", paint_flat}};

/* Heights 0 and 1 become the ranks `first` and `first + span`. */
typedef struct scale {
    uint64_t first, span;
} scale;

/* Narrow spans make neighbours differ in their last bits only. They lie where comparisons go wrong:
 * at the ends of the range, and across the change of sign with its zeros and denormals. */
static scale draw_scale(generator *random, vxp_type type)
{
    const uint64_t highest = highest_rank(type);
    const uint64_t spans[] = {4, 255, highest >> (highest > 255 ? 6 : 2), highest / 2, highest};
    const uint64_t span = DRAW_FROM(random, spans);
    const uint64_t room = highest - span;
    const uint64_t one = rank_of_value(type, 1);
    const uint64_t anywhere = draw_up_to(random, room);
    const uint64_t firsts[] = {0, room, room / 2, one < room ? one : room, anywhere};
    return (scale){DRAW_FROM(random, firsts), span};
}

static uint64_t draw_special(generator *random, vxp_type type, bool only_nan)
{
    if (is_float_type(type) && (only_nan || draw_chance(random, 30)))
        return nan_element(type, draw_chance(random, 30) ? 0 : draw_bits(random));
    const uint64_t top = highest_rank(type);
    const uint64_t ranks[] = {0, 1, top / 2 - 1, top / 2, top / 2 + 1, top / 2 + 2, top - 1, top};
    return element_of_rank(type, DRAW_FROM(random, ranks));
}

static void strew_specials(generator *random, const vxp_array *packed)
{
    static const double shares[] = {0, 0, 0, 0, 0, 1e-5, 1e-5, 1e-3, 0.02, 0.3, 3};
    const double share = DRAW_FROM(random, shares);
    const bool only_nan = draw_chance(random, 50);
    const int64_t count = element_count(packed);
    const int64_t strewn = (int64_t)ceil(share * (double)count);
    describe_case(", %" PRId64 " special values", strewn);
    for (int64_t i = 0; i < strewn; i++) {
        const int64_t index = draw_between(random, 0, count - 1);
        set_element(packed, index, draw_special(random, packed->type, only_nan));
    }
}

void draw_voxels(generator *random, const vxp_array *packed, bool dark)
{
    if (element_count(packed) == 0)
        return;
    const vxp_type type = packed->type;
    const canvas on = new_canvas(random, packed);
    const struct pattern pattern = DRAW_FROM(random, patterns);
    const scale ranks = draw_scale(random, type);
    describe_case("; %s from %.20Lg to %.20Lg", pattern.name,
                  element_value(type, element_of_rank(type, ranks.first)),
                  element_value(type, element_of_rank(type, ranks.first + ranks.span)));
    pattern.paint(&on);
    for (int64_t i = 0; i < on.count; i++) {
        const double step = on.heights[i] * ((double)ranks.span + 1);
        const uint64_t rise = step < (double)ranks.span ? (uint64_t)step : ranks.span;
        set_element(packed, i,
                    element_of_rank(type, ranks.first + (dark ? ranks.span - rise : rise)));
    }
    free(on.heights);
    strew_specials(random, packed);
}

/* Keeps 14 leading bits, and makes the last ones follow from those, for float32 to round away. */
static uint64_t coarsened(uint64_t magnitude, int bits)
{
    const int dropped = bits - 14;
    const uint64_t kept = magnitude >> dropped;
    return kept << dropped | scramble(kept) >> (64 - (dropped - 2));
}

void make_filterable(const vxp_array *packed)
{
    const vxp_type type = packed->type;
    for (int64_t i = 0; vxp_type_size(type) >= 4 && type != VXP_F32 && i < element_count(packed);
         i++) {
        const long double value = get_value(packed, i);
        const uint64_t bits = get_element(packed, i);
        if (type != VXP_F64 && fabsl(value) >= 0x1p23) {
            const uint64_t own =
                value < 0 ? ~bits & (UINT64_MAX >> (64 - 8 * vxp_type_size(type))) : bits;
            const uint64_t coarse = coarsened(own, 64 - __builtin_clzll(own));
            set_element(packed, i, value < 0 ? ~coarse : coarse);
        } else if (type == VXP_F64 && isfinite(value) && value != 0) {
            const uint64_t exponent =
                (uint64_t)smaller(larger((int64_t)(bits >> 52 & 2047), 1023 - 120), 1023 + 126);
            const uint64_t fraction = coarsened(bits << 12 >> 12, 52);
            set_element(packed, i, bits >> 63 << 63 | exponent << 52 | fraction);
        }
    }
}

void draw_mask(generator *random, const vxp_array *packed)
{
    static const double shares[] = {0, 0.01, 0.2, 0.2, 0.5, 0.5, 0.7, 0.99, 2};
    static const uint8_t admitting[] = {1, 1, 2, 128, 255};
    if (element_count(packed) == 0)
        return;
    const canvas on = new_canvas(random, packed);
    const bool blocks = draw_chance(random, 50);
    const double share = DRAW_FROM(random, shares);
    describe_case("; mask of %d axes, 0 in %s under %g", packed->axes,
                  blocks ? "plateaus" : "noise", share);
    (blocks ? paint_plateaus : paint_noise)(&on);
    for (int64_t i = 0; i < on.count; i++)
        set_element(packed, i, on.heights[i] < share ? 0 : DRAW_FROM(random, admitting));
    free(on.heights);
}

vxp_array new_noise(uint64_t seed, vxp_type type, vxp_int3 shape)
{
    const vxp_array noise = new_array(type, 3, (const int64_t[]){shape.z, shape.y, shape.x});
    generator random = {scramble(seed)};
    for (int64_t i = element_count(&noise) - 1; i >= 0; i--)
        set_element(&noise, i, element_of_rank(type, draw_up_to(&random, highest_rank(type))));
    return noise;
}
