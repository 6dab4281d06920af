#include "distance.h"

#include <math.h>

/* What one voxel along an axis counts for, where 1 is far enough. */
static double step_of(double spacing, double least)
{
    return fmin(spacing / least / (1 - 0x1p-40), 1);
}

static bool is_near(const vxp_distance *distance, vxp_int3 a, vxp_int3 b)
{
    const double z = (double)vxp_abs(a.z - b.z) * step_of(distance->spacing.z, distance->least);
    const double y = (double)vxp_abs(a.y - b.y) * step_of(distance->spacing.y, distance->least);
    const double x = (double)vxp_abs(a.x - b.x) * step_of(distance->spacing.x, distance->least);
    if (z >= 1 || y >= 1 || x >= 1)
        return false;
    return pow(z, distance->norm) + pow(y, distance->norm) + pow(x, distance->norm) < 1;
}

vxp_status vxp_keep_apart(vxp_context *context, vxp_worker *worker, const vxp_distance *distance,
                          const vxp_list *sorted, vxp_list *kept, int64_t *too_near)
{
    vxp_engine *engine = worker->engine;
    const size_t size = (size_t)sorted->count * sizeof(int64_t);
    kept->count = 0;
    kept->in_index_order = false;
    *too_near = 0;
    VXP_TRY(vxp_list_reserve(context->cpu->engine, kept, sorted->count));
    int64_t *indices = kept->indices.data;
    uint64_t *values = kept->values.data;
    VXP_TRY(engine->backend->transfer(engine, sorted->indices.data, size, indices));
    VXP_TRY(engine->backend->transfer(engine, sorted->values.data, size, values));
    const int64_t voxels = vxp_voxel_count(distance->shape);
    int64_t first = 0;
    for (int64_t i = 0; i < sorted->count; i++) {
        if (indices[i] / voxels != indices[first] / voxels)
            first = kept->count;
        if (kept->count - first == distance->top)
            continue;
        const vxp_int3 voxel = vxp_voxel_of(distance->shape, indices[i] % voxels);
        bool near = false;
        for (int64_t k = first; k < kept->count && !near; k++)
            near = is_near(distance, voxel, vxp_voxel_of(distance->shape, indices[k] % voxels));
        *too_near += near;
        if (!near) {
            indices[kept->count] = indices[i];
            values[kept->count++] = values[i];
        }
    }
    return VXP_OK;
}
