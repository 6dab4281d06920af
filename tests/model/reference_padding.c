#include <math.h>

#include "model/grid.h"
#include "model/reference_noise.h"

typedef struct evidence {
    double data, data_size, stray, patch, rim, planar, uneven, sheer, rim_size;
} evidence;

/* 0 for all that is not data. */
static float data_at(const float *values, vxp_int3 shape, vxp_int3 at, vxp_int3 step, int steps)
{
    at = vxp_int3_of(at.z + steps * step.z, at.y + steps * step.y, at.x + steps * step.x);
    if (at.z < 0 || at.y < 0 || at.x < 0 || at.z >= shape.z || at.y >= shape.y || at.x >= shape.x)
        return 0;
    return isnan(values[index_at(shape, at)]) ? 0 : values[index_at(shape, at)];
}

/* The exponent of a float, and the first seven bits of its fraction. */
static double octaves(float value)
{
    const double size = fabsf(value);
    if (isinf(size) || size < 0x1p-126)
        return isinf(size) ? 255 : floor(size * 0x1p133) / 128;
    return 127 + ilogb(size) + floor(128 * (ldexp(size, -ilogb(size)) - 1)) / 128;
}

static void weigh_zero(const float *values, vxp_int3 shape, vxp_int3 at, evidence *seen)
{
    static const vxp_int3 faces[] = {{0, 0, -1}, {0, 0, 1},  {0, -1, 0},
                                     {0, 1, 0},  {-1, 0, 0}, {1, 0, 0}};
    bool is_in_patch = false;
    for (int corner = 0; corner < 4; corner++) {
        const vxp_int3 along = faces[corner % 2];
        const vxp_int3 across = faces[2 + corner / 2];
        is_in_patch |= data_at(values, shape, at, along, 1) == 0 &&
                       data_at(values, shape, at, across, 1) == 0 &&
                       data_at(values, shape, at, vxp_int3_of(0, across.y, along.x), 1) == 0;
    }
    seen->stray += !is_in_patch;
    seen->patch += is_in_patch;
    int face = 0;
    while (face < 6 && data_at(values, shape, at, faces[face], 1) == 0)
        face++;
    if (!is_in_patch || face == 6)
        return;
    const float edge = data_at(values, shape, at, faces[face], 1);
    const float next = data_at(values, shape, at, faces[face], 2);
    seen->rim++;
    seen->planar += face < 4;
    seen->uneven += next != 0 && next != edge;
    seen->sheer += next != 0 && next != edge && 4 * fabsf(next - edge) < fabsf(edge);
    seen->rim_size += octaves(edge);
}

bool share_a_factor(int64_t small, int64_t large)
{
    for (int64_t factor = 2; factor <= small; factor++)
        if (small % factor == 0 && large % factor == 0)
            return true;
    return false;
}

bool reference_is_padded(const float *values, vxp_int3 shape)
{
    const int64_t count = shape.z * shape.y * shape.x;
    const int64_t section = smaller(shape.z * shape.y, smaller(shape.z, shape.y) * shape.x);
    int64_t step = larger(smaller(section, (int64_t)sqrt((double)count)) / 16, 1);
    while (share_a_factor(step, count))
        step++;
    const int64_t period = larger(smaller(step / 2, (shape.x + 31) / 32), 1);
    bool is_screened = step >= 256;
    for (int64_t i = 0; i < count && !is_screened; i++) {
        const vxp_int3 at = voxel_at(shape, i);
        is_screened = values[i] == 0 && at.x / 32 % period == (at.z + at.y) % period;
    }
    evidence seen = {0};
    for (int64_t i = 0; i < count; i += step)
        if (values[i] == 0) {
            weigh_zero(values, shape, voxel_at(shape, i), &seen);
        } else if (!isnan(values[i])) {
            seen.data++;
            seen.data_size += octaves(values[i]);
        }
    return is_screened && seen.patch >= 4 && seen.rim >= 1 && 1000 * seen.stray <= seen.data &&
           seen.data >= 10 * seen.planar && 4 * seen.uneven >= seen.rim &&
           (2 * seen.sheer >= seen.rim ||
            seen.rim_size / seen.rim + 2 >= seen.data_size / seen.data);
}
