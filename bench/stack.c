/* An input made of a real image. */
#include <stdio.h>
#include <stdlib.h>

#include "input.h"
#include "model/grid.h"

/* Of the spots' voxels, about one in this many is above their threshold. */
#define VOXELS_PER_PASSING 256

/* Leaves the file at the first voxel. */
static vxp_int3 read_header(FILE *file)
{
    static const char start[] = "{'descr': '<u2', 'fortran_order': False, 'shape': (";
    char magic[10];
    char line[256];
    if (fread(magic, sizeof magic, 1, file) != 1 || fgets(line, sizeof line, file) == NULL ||
        strncmp(line, start, strlen(start)) != 0)
        fail("the stack must be a .npy file of uint16 in C order");
    int64_t sides[3];
    char *at = line + strlen(start) - 1;
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = strtoll(at + 1, &at, 10);
        if (sides[axis] < 1 || sides[axis] > UINT16_MAX || *at != (axis < 2 ? ',' : ')'))
            fail("the stack must have 3 axes, each of 1 to %d voxels", UINT16_MAX);
    }
    return vxp_int3_of(sides[0], sides[1], sides[2]);
}

static double rare_value(const uint16_t *voxels, int64_t count)
{
    int64_t *tallies = allocate(UINT16_MAX + 1, sizeof *tallies);
    for (int64_t i = 0; i < count; i++)
        tallies[voxels[i]]++;
    int value = UINT16_MAX;
    for (int64_t above = 0; (above += tallies[value]) <= count / VOXELS_PER_PASSING;)
        value--;
    free(tallies);
    return value;
}

static void repeat(const uint16_t *voxels, vxp_int3 sides, const input *made)
{
    const vxp_int3 shape = made->shape;
#pragma omp parallel for
    for (int64_t line = 0; line < shape.z * shape.y; line++) {
        const vxp_int3 from = vxp_int3_of(line / shape.y % sides.z, line % shape.y % sides.y, 0);
        for (int64_t x = 0; x < shape.x; x += sides.x)
            memcpy((uint16_t *)made->host.data + line * shape.x + x, voxels + index_at(sides, from),
                   (size_t)smaller(sides.x, shape.x - x) * sizeof *voxels);
    }
}

input make_tiled_stack(const backend *on, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        fail("cannot open %s", path);
    const vxp_int3 sides = read_header(file);
    const int64_t count = voxel_count(sides);
    uint16_t *voxels = allocate(count, sizeof *voxels);
    if (fread(voxels, sizeof *voxels, (size_t)count, file) != (size_t)count)
        fail("%s ends early", path);
    (void)fclose(file);
    const vxp_int3 shape = standard_shape(VXP_U16);
    const vxp_array like = vxp_array_3d(NULL, VXP_U16, shape.z, shape.y, shape.x);
    input made = {.shape = shape,
                  .host = allocate_array(on, &like, VXP_MEMORY_HOST),
                  .threshold = rare_value(voxels, count)};
    repeat(voxels, sides, &made);
    place_input(on, &made);
    free(voxels);
    return made;
}
