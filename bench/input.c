#include "input.h"

#include <math.h>
#include <stdio.h>

#include "model/grid.h"

#define BYTES_PER_SPOT (INT64_C(128) << 10)
#define SPOT_SIGMA 2.0
#define SPOT_REACH 8
#define NOISE_UNDER_SPOTS 0.1F
#define SPOT_THRESHOLD 0.3

const char *pattern_name(pattern kind)
{
    static const char *const names[] = {"spots", "noise", "ramp", "flat"};
    return names[kind];
}

vxp_int3 standard_shape(vxp_type type)
{
    return vxp_int3_of(512, type == VXP_U8 ? 1024 : 512, type == VXP_F32 ? 512 : 1024);
}

/* What the pattern's heights are multiplied by. */
static float scale_of(pattern kind, vxp_type type, vxp_int3 shape)
{
    const float highest[] = {[SPOTS] = 1 + NOISE_UNDER_SPOTS,
                             [NOISE] = 1,
                             [RAMP] = (float)(shape.z + shape.y + shape.x),
                             [FLAT] = 2};
    if (type == VXP_F32)
        return 1;
    return (type == VXP_U8 ? (float)UINT8_MAX : (float)UINT16_MAX) / highest[kind];
}

/* Integers are rounded down, and saturate. */
static inline void store(const vxp_array *host, int64_t index, float value)
{
    if (host->type == VXP_F32)
        ((float *)host->data)[index] = value;
    else if (host->type == VXP_U16)
        ((uint16_t *)host->data)[index] = (uint16_t)smaller((int)value, UINT16_MAX);
    else
        ((uint8_t *)host->data)[index] = (uint8_t)smaller((int)value, UINT8_MAX);
}

static void fill_row(const input *made, pattern kind, float scale, int64_t row)
{
    const vxp_array host = made->host;
    const int64_t width = made->shape.x;
    const int64_t ramp_start = row / made->shape.y + row % made->shape.y;
    const float noise_unit = scale * (kind == SPOTS ? NOISE_UNDER_SPOTS : 1) * 0x1p-24F;
    generator random = {scramble((uint64_t)row)};
    for (int64_t x = 0; x < width; x++) {
        if (kind == SPOTS || kind == NOISE)
            store(&host, row * width + x, noise_unit * (float)(int)(draw_bits(&random) >> 40));
        else
            store(&host, row * width + x, kind == RAMP ? scale * (float)(ramp_start + x) : scale);
    }
}

/* A spot's weights along one axis, for the voxels from `first` to `last`. */
typedef struct profile {
    int64_t first, last;
    double weights[2 * SPOT_REACH + 1];
} profile;

static profile draw_profile(generator *random, int64_t side)
{
    const double centre = draw_fraction(random) * (double)(side - 1);
    profile drawn = {larger(llround(centre) - SPOT_REACH, 0),
                     smaller(llround(centre) + SPOT_REACH, side - 1),
                     {0}};
    for (int64_t at = drawn.first; at <= drawn.last; at++)
        drawn.weights[at - drawn.first] = exp(-0.5 * pow(((double)at - centre) / SPOT_SIGMA, 2));
    return drawn;
}

static void add_spot(const input *made, generator *random, float scale)
{
    const vxp_array host = made->host;
    const profile deep = draw_profile(random, made->shape.z);
    const profile high = draw_profile(random, made->shape.y);
    const profile wide = draw_profile(random, made->shape.x);
    for (int64_t z = deep.first; z <= deep.last; z++)
        for (int64_t y = high.first; y <= high.last; y++) {
            const double top = scale * deep.weights[z - deep.first] * high.weights[y - high.first];
            const int64_t row = index_at(made->shape, vxp_int3_of(z, y, 0));
            for (int64_t x = wide.first; x <= wide.last; x++)
                store(&host, row + x,
                      (float)(value_at(&host, row + x) + top * wide.weights[x - wide.first]));
        }
}

static void save_if_asked(const input *made)
{
    const char *path = argument("save", NULL);
    if (path == NULL)
        return;
    const size_t count = (size_t)voxel_count(made->shape);
    FILE *file = fopen(path, "wb");
    if (file == NULL ||
        fwrite(made->host.data, vxp_type_size(made->host.type), count, file) != count ||
        fclose(file) != 0)
        fail("cannot write %s", path);
}

input make_input(const backend *on, pattern kind, vxp_type type, vxp_int3 shape)
{
    const vxp_array like = shape.z == 1 ? vxp_array_2d(NULL, type, shape.y, shape.x)
                                        : vxp_array_3d(NULL, type, shape.z, shape.y, shape.x);
    const float scale = scale_of(kind, type, shape);
    input made = {.shape = shape,
                  .host = allocate_array(on, &like, VXP_MEMORY_HOST),
                  .threshold = kind == SPOTS ? SPOT_THRESHOLD * scale : -INFINITY};
#pragma omp parallel for
    for (int64_t row = 0; row < shape.z * shape.y; row++)
        fill_row(&made, kind, scale, row);
    generator random = {1};
    const int64_t bytes = voxel_count(shape) * (int64_t)vxp_type_size(type);
    for (int64_t spot = 0; kind == SPOTS && spot * BYTES_PER_SPOT < bytes; spot++)
        add_spot(&made, &random, scale);
    save_if_asked(&made);
    place_input(on, &made);
    return made;
}

void place_input(const backend *on, input *made)
{
    made->placed = on->memory == VXP_MEMORY_HOST ? made->host : copy_to_backend(on, &made->host);
}

vxp_array copy_to_backend(const backend *on, const vxp_array *host)
{
    const vxp_array placed = allocate_array(on, host, on->memory);
    require(on->context, vxp_array_copy(on->context, host, &placed));
    return placed;
}

void release_input(input *made)
{
    if (made->placed.owner != made->host.owner)
        vxp_array_release(&made->placed);
    vxp_array_release(&made->host);
}

uint8_t *make_cylinder(vxp_int3 shape)
{
    uint8_t *inside = allocate(voxel_count(shape), 1);
    for (int64_t y = 0; y < shape.y; y++)
        for (int64_t x = 0; x < shape.x; x++)
            inside[y * shape.x + x] =
                hypot((double)y / (double)shape.y - 0.5, (double)x / (double)shape.x - 0.5) < 0.5;
    for (int64_t z = 1; z < shape.z; z++)
        memcpy(inside + z * shape.y * shape.x, inside, (size_t)(shape.y * shape.x));
    return inside;
}
