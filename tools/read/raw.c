#include "raw.h"

#include <stdlib.h>
#include <string.h>

typedef struct axis {
    int64_t count, file_step, memory_step;
} axis;

outcome raw_check_size(const image_reader *reader, int64_t offset)
{
    const vxp_int3 shape = reader->shape;
    const double needed = (double)offset + (double)reader->frames * (double)reader->channels *
                                               (double)shape.z * (double)shape.y * (double)shape.x *
                                               (double)vxp_type_size(reader->type);
    if (needed > (double)reader->bytes.size)
        return FAIL(reader->path,
                    "the file is truncated or corrupt: its header calls for %.0f bytes, but it "
                    "has %lld",
                    needed, (long long)reader->bytes.size);
    return DONE;
}

void copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
                   size_t size)
{
    if (to_step == 1 && from_step == 1) {
        memcpy(to, from, (size_t)count * size);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)to + i * to_step * size, (const char *)from + i * from_step * size, size);
}

static void swap_bytes(void *voxels, int64_t count, size_t size)
{
    for (int64_t i = 0; size == 2 && i < count; i++)
        ((uint16_t *)voxels)[i] = __builtin_bswap16(((uint16_t *)voxels)[i]);
    for (int64_t i = 0; size == 4 && i < count; i++)
        ((uint32_t *)voxels)[i] = __builtin_bswap32(((uint32_t *)voxels)[i]);
    for (int64_t i = 0; size == 8 && i < count; i++)
        ((uint64_t *)voxels)[i] = __builtin_bswap64(((uint64_t *)voxels)[i]);
}

/* Slowest in the file first. An axis of one element has no order, and goes outermost. */
static int compare_axes(const void *a, const void *b)
{
    const axis *left = a;
    const axis *right = b;
    if ((left->count == 1) != (right->count == 1))
        return left->count == 1 ? -1 : 1;
    return (left->file_step < right->file_step) - (left->file_step > right->file_step);
}

/* Reads each run along axes[2], going only forwards in the file. A run that is not contiguous both
 * there and in memory passes through `buffer`. */
static outcome read_runs(image_reader *reader, int64_t offset, const axis *axes, void *buffer,
                         char *voxels)
{
    const int64_t size = (int64_t)vxp_type_size(reader->type);
    const axis run = axes[2];
    const int64_t span = ((run.count - 1) * run.file_step + 1) * size;
    for (int64_t i = 0; i < axes[0].count; i++)
        for (int64_t j = 0; j < axes[1].count; j++) {
            const int64_t from = offset + (i * axes[0].file_step + j * axes[1].file_step) * size;
            char *to = voxels + (i * axes[0].memory_step + j * axes[1].memory_step) * size;
            TRY(bytes_read(&reader->bytes, from, span, buffer != NULL ? buffer : to));
            if (buffer != NULL)
                copy_elements(to, run.memory_step, buffer, run.file_step, run.count, (size_t)size);
        }
    return DONE;
}

static outcome read_region(image_reader *reader, const image_region *region, void *voxels)
{
    const raw_layout *layout = reader->state;
    const vxp_int3 steps = layout->steps;
    const size_t size = vxp_type_size(reader->type);
    const int64_t width = reader->shape.x;
    const int64_t first = region->frame * layout->frame_step +
                          region->channel * layout->channel_step + region->first_plane * steps.z +
                          region->first_row * steps.y;
    axis axes[] = {{region->planes, steps.z, region->rows * width},
                   {region->rows, steps.y, width},
                   {width, steps.x, 1}};
    void *buffer = NULL;
    if (steps.x == 1 && steps.y == width) {
        axes[1].count = 1;
        axes[2].count = region->rows * width;
    } else {
        qsort(axes, 3, sizeof *axes, compare_axes);
        buffer = allocate((axes[2].count - 1) * axes[2].file_step + 1, size);
        if (buffer == NULL)
            return FAILED;
    }
    const outcome result =
        read_runs(reader, layout->offset + first * (int64_t)size, axes, buffer, voxels);
    free(buffer);
    if (layout->big_endian != MACHINE_IS_BIG_ENDIAN)
        swap_bytes(voxels, region->planes * region->rows * width, size);
    return result;
}

outcome raw_attach(image_reader *reader, const raw_layout *layout)
{
    raw_layout *kept = allocate(1, sizeof *kept);
    if (kept == NULL)
        return FAILED;
    *kept = *layout;
    if (reader->release != NULL)
        reader->release(reader->state);
    reader->state = kept;
    reader->release = free;
    reader->read = read_region;
    return DONE;
}
