/* Rows of an MRC file that hold two pixels in a byte, or that run from the last to the first. Both
 * are put right in the caller's memory, after a plain read. */
#include <stdlib.h>

#include "mrc_header.h"

typedef struct stored_rows {
    raw_layout layout;
    int64_t count; /* in a plane */
    bool are_packed, are_inverted;
} stored_rows;

/* The low half of a byte comes first. Going backwards, no byte is overwritten before it is read. */
static void unpack(uint8_t *pixels, const vxp_file_region *region, int64_t row_bytes)
{
    const int64_t width = region->shape.x;
    const int64_t skipped = region->origin.x % 2;
    for (int64_t row = region->shape.z * region->shape.y - 1; row >= 0; row--)
        for (int64_t half = skipped + width - 1; half >= skipped; half--)
            pixels[row * width + half - skipped] =
                pixels[row * row_bytes + half / 2] >> (half % 2 * 4) & 0xF;
}

static void swap_rows(char *restrict first, char *restrict second, int64_t size)
{
    char held[4096];
    for (int64_t done = 0; done < size; done += sizeof held) {
        const size_t count = (size_t)smaller(size - done, sizeof held);
        memcpy(held, first + done, count);
        memcpy(first + done, second + done, count);
        memcpy(second + done, held, count);
    }
}

static void invert(char *voxels, vxp_int3 shape, size_t size)
{
    const int64_t row = shape.x * (int64_t)size;
    for (int64_t z = 0; z < shape.z; z++, voxels += shape.y * row)
        for (int64_t y = 0; y < shape.y / 2; y++)
            swap_rows(voxels + y * row, voxels + (shape.y - 1 - y) * row, row);
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    const stored_rows *rows = reader->state;
    const size_t size = vxp_type_size(reader->type);
    vxp_file_region stored = *region;
    if (rows->are_inverted)
        stored.origin.y = rows->count - region->origin.y - region->shape.y;
    if (rows->are_packed) {
        stored.origin.x = region->origin.x / 2;
        stored.shape.x = vxp_divide_up(region->origin.x + region->shape.x, 2) - stored.origin.x;
    }
    TRY(raw_read(&reader->bytes, &rows->layout, size, &stored, voxels));
    if (rows->are_inverted)
        invert(voxels, stored.shape, size);
    if (rows->are_packed)
        unpack(voxels, region, stored.shape.x);
    return DONE;
}

outcome mrc_attach_rows(image_reader *reader, const raw_layout *layout, bool packed, int64_t width)
{
    TRY(raw_attach(reader, layout));
    if (!packed && !reader->is_y_inverted)
        return DONE;
    stored_rows *rows = allocate(1, sizeof *rows);
    if (rows == NULL)
        return FAILED;
    *rows = (stored_rows){*layout, reader->shape.y, packed, reader->is_y_inverted};
    reader->release(reader->state);
    reader->state = rows;
    reader->release = free;
    reader->read = read_region;
    if (packed)
        reader->shape.x = width;
    return DONE;
}
