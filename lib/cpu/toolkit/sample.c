/* Samples, patches and tiles. */
#include "cpu/bulk.h"
#include "os/float_mode.h"

/* What an element costs, as bytes of plain copying: it may read eight scattered voxels. */
#define BYTES_PER_SAMPLE 64

vxp_status vxp_cpu_find_unusable(vxp_engine *engine, const vxp_positions *positions,
                                 int64_t *number)
{
    (void)engine;
    const vxp_float_mode callers = vxp_float_mode_enter();
    *number = 0;
    while (*number < positions->count * positions->axes &&
           vxp_coordinate_is_usable(vxp_coordinate(positions, *number)))
        ++*number;
    vxp_float_mode_leave(&callers);
    return VXP_OK;
}

/* Copies what it can of a row straight from the source, from offset.x on; returns how much. */
static int64_t copy_inside(const vxp_sampling *job, vxp_anchors anchors, vxp_int3 offset, char *to)
{
    const vxp_texture_view *view = &job->source.view;
    if (job->interpolation != VXP_NEAREST || job->output_type != view->type)
        return 0;
    const vxp_int3 voxel = {vxp_edge_index(view->edge, anchors.z.voxel + offset.z, view->shape.z),
                            vxp_edge_index(view->edge, anchors.y.voxel + offset.y, view->shape.y),
                            anchors.x.voxel + offset.x};
    if (voxel.z < 0 || voxel.y < 0 || voxel.x < 0 || voxel.x >= view->shape.x)
        return 0;
    const int size = vxp_format_of(view->type).size;
    const int64_t count = vxp_min(job->patch.x - offset.x, view->shape.x - voxel.x);
    vxp_copy_strided(to, size, vxp_source_address(&job->source, voxel), job->source.strides.x,
                     count, size);
    return count;
}

static void sample_row(const vxp_sampling *job, int64_t row)
{
    const int size = vxp_format_of(job->output_type).size;
    const int64_t plane = row / job->patch.y;
    const vxp_anchors anchors = vxp_anchors_of(job, plane / job->patch.z);
    vxp_int3 offset = {plane % job->patch.z, row % job->patch.y, 0};
    while (offset.x < job->patch.x) {
        char *to = job->output + (row * job->patch.x + offset.x) * size;
        const int64_t copied = copy_inside(job, anchors, offset, to);
        if (copied == 0)
            vxp_store_bits(to, size, vxp_sample_element(job, vxp_read_memory, anchors, offset));
        offset.x += vxp_max(copied, 1);
    }
}

vxp_status vxp_cpu_sample(vxp_engine *engine, const vxp_sampling *job)
{
    const int64_t rows = job->positions.count * job->patch.z * job->patch.y;
#pragma omp parallel num_threads(vxp_threads_for(engine, rows * job->patch.x * BYTES_PER_SAMPLE))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(static) nowait
        for (int64_t row = 0; row < rows; row++)
            sample_row(job, row);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
