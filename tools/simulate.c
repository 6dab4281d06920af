#include "simulate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPOT_REACH 6 /* voxels: four sigmas */

static double gaussian_noise(unsigned short *state)
{
    const double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

static double background_at(vxp_int3 shape, int64_t index)
{
    const double y = sin(M_PI * (double)(index / shape.x % shape.y) / (double)shape.y);
    const double x = sin(M_PI * (double)(index % shape.x) / (double)shape.x);
    return BACKGROUND + HAZE * y * x;
}

/* Far enough from both ends for the whole spot to fit. */
static double random_place(unsigned short *state, int64_t length)
{
    return SPOT_REACH + erand48(state) * (double)(length - 1 - 2 * SPOT_REACH);
}

static void add_spot(uint16_t *voxels, vxp_int3 shape, vxp_double3 centre, double height)
{
    const vxp_int3 nearest = vxp_int3_of(llround(centre.z), llround(centre.y), llround(centre.x));
    for (int64_t z = nearest.z - SPOT_REACH; z <= nearest.z + SPOT_REACH; z++)
        for (int64_t y = nearest.y - SPOT_REACH; y <= nearest.y + SPOT_REACH; y++)
            for (int64_t x = nearest.x - SPOT_REACH; x <= nearest.x + SPOT_REACH; x++) {
                const double squared = pow((double)z - centre.z, 2) + pow((double)y - centre.y, 2) +
                                       pow((double)x - centre.x, 2);
                voxels[(z * shape.y + y) * shape.x + x] +=
                    (uint16_t)lround(height * exp(-squared / (2 * SPOT_SIGMA * SPOT_SIGMA)));
            }
}

outcome simulate(vxp_int3 shape, simulation *made)
{
    const int64_t count = shape.z * shape.y * shape.x;
    uint16_t *voxels = allocate(count, sizeof *voxels);
    if (voxels == NULL)
        return FAILED;
    made->volume = vxp_array_3d(voxels, VXP_U16, shape.z, shape.y, shape.x);
    unsigned short state[3] = {1, 2, 3};
    for (int64_t i = 0; i < count; i++)
        voxels[i] = (uint16_t)lround(background_at(shape, i) + NOISE_SIGMA * gaussian_noise(state));
    for (int i = 0; i < SPOT_COUNT; i++) {
        vxp_double3 *spot = &made->spots[i];
        spot->z = random_place(state, shape.z);
        spot->y = random_place(state, shape.y);
        spot->x = random_place(state, shape.x);
        add_spot(voxels, shape, *spot,
                 FAINTEST_SPOT + erand48(state) * (BRIGHTEST_SPOT - FAINTEST_SPOT));
    }
    return DONE;
}

static outcome read_region(image_reader *reader, const image_region *region, void *voxels)
{
    const vxp_int3 shape = reader->shape;
    const uint16_t *from = reader->state;
    uint16_t *to = voxels;
    const vxp_int3 origin = region->origin;
    for (int64_t z = origin.z; z < origin.z + region->shape.z; z++)
        for (int64_t y = origin.y; y < origin.y + region->shape.y; y++, to += region->shape.x)
            memcpy(to, from + (z * shape.y + y) * shape.x + origin.x, region->shape.x * sizeof *to);
    return DONE;
}

image_reader simulation_reader(const simulation *made)
{
    const vxp_array *volume = &made->volume;
    return (image_reader){.type = volume->type,
                          .shape = {volume->shape[0], volume->shape[1], volume->shape[2]},
                          .channels = 1,
                          .frames = 1,
                          .read = read_region,
                          .state = volume->data};
}
