/* What a wide filter does about the holes of a row: it fills them, or writes NaN at their places.
 */
#include "cpu/filter/kernels/holes.h"
#include "cpu/filter/resample.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it loses count of the holes that are listed */
void JOIN(vxp_mend_row_, ISA_NAME, )(const vxp_mending *job, int64_t item, vxp_int3 first,
                                     int64_t count)
{
    const vxp_filtering *image = &job->image;
    const int64_t index = item * vxp_voxel_count(image->shape) + vxp_index_of(image->shape, first);
    const int64_t size = vxp_format_of(image->type).size;
    const char *voxels = vxp_row(&image->voxels, item, first.z, first.y) + first.x * size;
    _Alignas(VXP_CACHE_LINE) float line[VXP_MENDED_AT_ONCE];
    uint64_t marks[VXP_MENDED_AT_ONCE / VXP_FILTER_BLOCK];
    uint32_t holes[VXP_MENDED_AT_ONCE + 2];
    int64_t hole_count = 0;
    float *response = job->response + index;
    if (start_row(image->type, voxels, count, line)) {
        const int64_t blocks = vxp_divide_up(count, VXP_FILTER_BLOCK);
        memset(line + count, 0, (size_t)(blocks * VXP_FILTER_BLOCK - count) * sizeof *line);
        mark_holes(line, blocks, marks);
        hole_count = list_holes(marks, count, holes);
    }
    if (job->filled == NULL) {
        for (int64_t i = 0; i < hole_count; i++)
            response[holes[i]] = vxp_float_from_bits(VXP_NAN_BITS);
        return;
    }
    float *filled = job->filled + index;
    /* Asked for first, so that the cache misses overlap. */
    for (int64_t i = 0; i < hole_count; i++)
        __builtin_prefetch(response + holes[i]);
    vxp_prefetch_bytes((const char *)filled, 0, count * (int64_t)sizeof *filled);
    for (int64_t i = 0; i < hole_count; i++) {
        const int64_t x = holes[i];
        line[x] = vxp_filter_start(vxp_filled_hole(
            image, item, vxp_int3_of(first.z, first.y, first.x + x), response[x], filled[x]));
    }
    /* The next pass starts from these again, and so gets what it would from the voxels. */
    finish_row(VXP_RECIPE_GAUSSIAN, line, line, count, false, filled);
}
/* NOLINTEND(clang-analyzer-core.*) */
