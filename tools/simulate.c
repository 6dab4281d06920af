#include "simulate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "numbers.h"

#define SPOT_REACH 6 /* voxels: four sigmas */
#define GROUND 20.0  /* photons */
#define EDGE 0.08    /* the width of a cell's edge, over its radius */

/* An ellipsoid in the middle plane, turned about z. Lengths are shares of the stack's sides. */
typedef struct cell {
    double y, x, length, width, angle;
    double glow; /* photons */
} cell;

#define CELL_DEPTH 0.42

static const cell cells[CELL_COUNT] = {
    {0.20, 0.22, 0.19, 0.14, 0.5, 110}, {0.21, 0.70, 0.24, 0.14, -0.3, 70},
    {0.53, 0.44, 0.19, 0.14, 0.9, 130}, {0.61, 0.86, 0.20, 0.13, 1.4, 100},
    {0.75, 0.15, 0.20, 0.12, 1.2, 60},  {0.87, 0.56, 0.21, 0.11, -0.1, 90}};

static double gaussian_noise(unsigned short *state)
{
    const double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

/* The square of a place's distance from the cell's middle along y and x, which is 1 at its edge. */
static double squared_radius(const cell *own, vxp_int3 shape, double y, double x)
{
    const double down = y / (double)shape.y - own->y, right = x / (double)shape.x - own->x;
    const double along = (right * cos(own->angle) + down * sin(own->angle)) / own->length;
    const double across = (down * cos(own->angle) - right * sin(own->angle)) / own->width;
    return along * along + across * across;
}

/* The same along z. */
static double squared_depth(vxp_int3 shape, double z)
{
    return pow((z / (double)shape.z - 0.5) / CELL_DEPTH, 2);
}

/* Light from out of focus makes it fade slowly along z. */
static double glow_in_plane(const cell *own, vxp_int3 shape, double z)
{
    return own->glow * exp(-squared_depth(shape, z));
}

static double share_of_glow(const cell *own, vxp_int3 shape, double y, double x)
{
    return 1 / (1 + exp((sqrt(squared_radius(own, shape, y, x)) - 1) / EDGE));
}

static void add_cell(float *light, vxp_int3 shape, const cell *own)
{
    for (int64_t y = 0; y < shape.y; y++)
        for (int64_t x = 0; x < shape.x; x++) {
            const double share = share_of_glow(own, shape, (double)y, (double)x);
            for (int64_t z = 0; share > 1e-3 && z < shape.z; z++)
                light[(z * shape.y + y) * shape.x + x] +=
                    (float)(share * glow_in_plane(own, shape, (double)z));
        }
}

static vxp_double3 random_place(unsigned short *state, vxp_int3 shape, const cell *own)
{
    vxp_double3 place;
    do {
        place.z = erand48(state) * (double)(shape.z - 1);
        place.y = erand48(state) * (double)(shape.y - 1);
        place.x = erand48(state) * (double)(shape.x - 1);
    } while (squared_radius(own, shape, place.y, place.x) + squared_depth(shape, place.z) > 0.8);
    return place;
}

static void add_spot(float *light, vxp_int3 shape, vxp_double3 centre, double height)
{
    const vxp_int3 near = vxp_int3_of(llround(centre.z), llround(centre.y), llround(centre.x));
    for (int64_t z = larger(near.z - SPOT_REACH, 0); z < smaller(near.z + SPOT_REACH + 1, shape.z);
         z++)
        for (int64_t y = larger(near.y - SPOT_REACH, 0);
             y < smaller(near.y + SPOT_REACH + 1, shape.y); y++)
            for (int64_t x = larger(near.x - SPOT_REACH, 0);
                 x < smaller(near.x + SPOT_REACH + 1, shape.x); x++) {
                const double squared = pow((double)z - centre.z, 2) + pow((double)y - centre.y, 2) +
                                       pow((double)x - centre.x, 2);
                light[(z * shape.y + y) * shape.x + x] +=
                    (float)(height * exp(-squared / (2 * SPOT_SIGMA * SPOT_SIGMA)));
            }
}

outcome simulate(vxp_int3 shape, simulation *made)
{
    const int64_t count = shape.z * shape.y * shape.x;
    uint16_t *voxels = allocate(count, sizeof *voxels);
    made->volume = vxp_array_3d(voxels, VXP_U16, shape.z, shape.y, shape.x);
    float *light = voxels != NULL ? allocate(count, sizeof *light) : NULL;
    if (light == NULL)
        return FAILED;
    for (int64_t i = 0; i < count; i++)
        light[i] = GROUND;
    for (int i = 0; i < CELL_COUNT; i++)
        add_cell(light, shape, &cells[i]);
    unsigned short state[3] = {1, 2, 3};
    for (int i = 0; i < SPOT_COUNT; i++) {
        const cell *own = &cells[i % CELL_COUNT];
        const vxp_double3 place = made->spots[i] = random_place(state, shape, own);
        const double glow =
            share_of_glow(own, shape, place.y, place.x) * glow_in_plane(own, shape, place.z);
        const double ratio = FAINTEST_SPOT + erand48(state) * (BRIGHTEST_SPOT - FAINTEST_SPOT);
        add_spot(light, shape, place, ratio * sqrt(GROUND + glow));
    }
    /* At these counts a normal distribution is close to Poisson's. */
    for (int64_t i = 0; i < count; i++) {
        const double mean = light[i];
        voxels[i] = (uint16_t)lround(fmax(mean + sqrt(mean) * gaussian_noise(state), 0));
    }
    free(light);
    return DONE;
}
