/* Where an MRC file puts its voxels in space. */
#include <math.h>

#include "mrc_header.h"

/* In degrees and in angstroms. Less is rounding, or text in a field that was never set. */
#define LEAST_SKEW 1e-3
#define LEAST_ORIGIN 1e-6

/* A version is ten times a year, and old files have anything in its field. */
#define LAST_VERSION 21000

static double cosine_of(double degrees)
{
    return fabs(degrees - 90) < LEAST_SKEW ? 0 : cos(degrees * (M_PI / 180));
}

/* Crystallography's convention: the first axis lies along x, and the second in the plane of x and
 * y. It fails for angles that make no cell, such as the zeros that many programs leave. */
static bool orthogonalise(const float *angles, double (*directions)[3])
{
    for (int i = 0; i < 3; i++)
        if (!(angles[i] > 0 && angles[i] < 180))
            return false;
    const double alpha = cosine_of(angles[0]);
    const double beta = cosine_of(angles[1]);
    const double gamma = cosine_of(angles[2]);
    const double sine = sqrt(1 - gamma * gamma);
    const double lean = (alpha - beta * gamma) / sine;
    const double height = sqrt(1 - beta * beta - lean * lean);
    memcpy(directions, (double[3][3]){{1, 0, 0}, {gamma, sine, 0}, {beta, lean, height}},
           sizeof(double[3][3]));
    return height > 0;
}

/* IMOD once wrote the place of the world's origin in the map, which has the other sign. */
static float read_origin(mrc_header header, int axis)
{
    const int32_t version = integer_at(header, FORMAT_VERSION);
    const bool is_standard = !is_from_imod(header) || has_imod_flag(header, IMOD_STANDARD_ORIGIN) ||
                             (version >= FIRST_VERSION && version <= LAST_VERSION);
    const double origin = real_at(header, ORIGIN + axis);
    if (!isfinite(origin) || fabs(origin) < LEAST_ORIGIN)
        return 0;
    return (float)(is_standard ? origin : -origin);
}

void mrc_read_cell(image_reader *reader, mrc_header header, const int *order)
{
    vxp_map_cell *cell = &reader->cell;
    vxp_world *world = &reader->world;
    for (int i = 0; i < 3; i++) {
        cell->start[order[i]] = integer_at(header, START + i);
        cell->grid[i] = integer_at(header, GRID + i);
        cell->angles[i] = (float)real_at(header, ANGLES + i);
        cell->origin[i] = read_origin(header, i);
    }
    if (!orthogonalise(cell->angles, world->directions)) {
        cell->angles[0] = cell->angles[1] = cell->angles[2] = 90;
        orthogonalise(cell->angles, world->directions);
    }
    /* A start and an origin are two ways to give one shift, so they are never added. */
    const bool has_start = cell->start[0] != 0 || cell->start[1] != 0 || cell->start[2] != 0;
    world->name = has_start ? "the map's cell and start" : "the map's cell and origin";
    world->unit = "A";
    for (int i = 0; i < 3; i++) {
        world->steps[i] = cell->grid[i] > 0 ? real_at(header, CELL + i) / cell->grid[i] : 0;
        world->start[i] = cell->start[i];
        world->origin[i] = has_start ? 0 : cell->origin[i];
    }
    reader->spacing = world_spacing(world);
    reader->spacing_source = "the MRC header";
}
