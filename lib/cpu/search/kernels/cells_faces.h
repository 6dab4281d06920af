/* Whether the best voxel of a cell that lies face to face beats a cell's own. That settles most
 * cells of noise, and those that hold only the edge of a spot. */
#ifndef VXP_CPU_SEARCH_KERNELS_CELLS_FACES_H
#define VXP_CPU_SEARCH_KERNELS_CELLS_FACES_H

#include "cpu/search/cells.h"
#include "cpu/simd/vector.h"

#define FACES 6

typedef struct face {
    int64_t step;   /* to the other cell's number; 0 if there is none */
    uint32_t field; /* of the places, for the axis along which the two meet */
} face;

/* The two along x come last. */
ALWAYS_INLINE void list_faces(const vxp_cells *cells, vxp_int3 at, face faces[FACES])
{
    const vxp_int3 grid = cells->grid.count;
    const uint32_t x_field = (uint32_t)vxp_low_bits(cells->y_shift);
    const uint32_t z_field = (uint32_t)~vxp_low_bits(cells->z_shift);
    const uint32_t y_field = ~(x_field | z_field);
    faces[0] = (face){at.z > 0 ? -grid.y * grid.x : 0, z_field};
    faces[1] = (face){at.z + 1 < grid.z ? grid.y * grid.x : 0, z_field};
    faces[2] = (face){at.y > 0 ? -grid.x : 0, y_field};
    faces[3] = (face){at.y + 1 < grid.y ? grid.x : 0, y_field};
    faces[4] = (face){at.x > 0 ? -1 : 0, x_field};
    faces[5] = (face){at.x + 1 < grid.x ? 1 : 0, x_field};
}

/* The two best voxels are in reach if they lie nearer than a cell. */
ALWAYS_INLINE bool is_in_reach(const uint32_t *place, face other)
{
    const uint32_t flip = other.step < 0 ? other.field : 0;
    return ((place[other.step] & other.field) ^ flip) < ((*place & other.field) ^ flip);
}

ALWAYS_INLINE bool loses_at_a_face(const vxp_cells *cells, int64_t item, vxp_int3 at)
{
    const int64_t number = vxp_cell_number(cells, item, at);
    const lane *best = (const lane *)cells->best + number;
    face faces[FACES];
    list_faces(cells, at, faces);
    bool loses = false;
#pragma GCC unroll 6
    for (int i = 0; i < FACES; i++) {
        /* The place of a cell that is no higher is not fetched. */
        faces[i].step = best[faces[i].step] > *best ? faces[i].step : 0;
        loses |= is_in_reach(cells->places + number, faces[i]);
    }
    return loses;
}

ALWAYS_INLINE void mark_beaten(const vxp_cells *cells, int64_t number, face other, int64_t count,
                               lane *unbeaten)
{
    const lane *bests = (const lane *)cells->best + number;
    const uint32_t *places = cells->places + number;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const bool loses = is_in_reach(places + i, other) & (bests[i + other.step] > bests[i]);
        unbeaten[i] = (lane)(loses ? ABSENT : unbeaten[i]);
    }
}

/* The same for `count` cells of a line, in vectors. Copies their bests, and ABSENT for the losers.
 */
static void list_unbeaten(const vxp_cells *cells, int64_t item, vxp_int3 first, int64_t count,
                          lane *unbeaten)
{
    const int64_t number = vxp_cell_number(cells, item, first);
    memcpy(unbeaten, (const lane *)cells->best + number, (size_t)count * sizeof *unbeaten);
    vec_store(unbeaten + count, vec_all(ABSENT));
    face faces[FACES];
    list_faces(cells, first, faces);
    for (int i = 0; i < FACES - 2; i++)
        if (faces[i].step != 0)
            mark_beaten(cells, number, faces[i], count, unbeaten);
    const uint32_t x_field = faces[FACES - 1].field;
    mark_beaten(cells, number + 1, (face){-1, x_field}, count - 1, unbeaten + 1);
    mark_beaten(cells, number, (face){1, x_field}, count - 1, unbeaten);
}

#endif
