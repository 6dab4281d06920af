#include "mask.h"

#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "text.h"

#define PIECE_VOXELS (INT64_C(1) << 20)

static bool serves(int64_t own, int64_t side)
{
    return own == 1 || own == side;
}

static outcome check_fit(const char *option, const vxp_file *mask, const vxp_file *image)
{
    if (mask->channels != 1)
        return FAIL(mask->path, "--%s takes one channel, but this has %lld%s", option,
                    (long long)mask->channels, hint_of_planes(mask));
    if (!serves(mask->shape.x, image->shape.x) || !serves(mask->shape.y, image->shape.y) ||
        !serves(mask->shape.z, image->shape.z))
        return FAIL(mask->path, "--%s has shape %s, but the image has %s%s", option,
                    format_shape(mask->shape, axes_of(mask->shape)).text,
                    format_shape(image->shape, axes_of(image->shape)).text,
                    image->frames > 1 && mask->shape.z == image->frames * image->shape.z
                        ? " in each frame: save one for each frame as TIFF, with an axis T"
                        : "");
    if (!serves(mask->frames, image->frames))
        return FAIL(mask->path, "--%s has %lld frames, but the image has %lld", option,
                    (long long)mask->frames, (long long)image->frames);
    return DONE;
}

outcome mask_open(const char *option, const char *path, const vxp_file *image, vxp_file **mask)
{
    vxp_open_options options = VXP_OPEN_OPTIONS_INIT;
    options.image = image;
    TRY(image_open(path, &options, mask));
    return check_fit(option, *mask, image);
}

/* A float's sign bit is ignored, since -0 is 0. */
void mask_reduce_to_bytes(uint8_t *bytes, int64_t count, vxp_type type)
{
    const bool is_float = is_float_type(type);
    const size_t size = vxp_type_size(type);
    const size_t sign_byte = MACHINE_IS_BIG_ENDIAN ? 0 : size - 1;
    for (int64_t i = 0; size > 1 && i < count; i++) {
        uint8_t any = 0;
        for (size_t byte = 0; byte < size; byte++)
            any |= bytes[i * size + byte] & (is_float && byte == sign_byte ? 0x7F : 0xFF);
        bytes[i] = any;
    }
}

/* Reads a part of one plane in pieces, since the file's elements may be wider than bytes. */
static outcome read_plane(vxp_file *reader, const vxp_file_region *plane, uint8_t *elements,
                          uint8_t *bytes)
{
    const vxp_int3 shape = plane->shape;
    const int64_t rows = larger(PIECE_VOXELS / shape.x, 1);
    for (int64_t y = 0; y < shape.y; y += rows) {
        for (int64_t x = 0; x < shape.x; x += PIECE_VOXELS) {
            vxp_file_region piece = *plane;
            piece.origin.y += y;
            piece.origin.x += x;
            piece.shape =
                vxp_int3_of(1, smaller(rows, shape.y - y), smaller(PIECE_VOXELS, shape.x - x));
            TRY(image_read(reader, &piece, elements));
            mask_reduce_to_bytes(elements, region_voxels(&piece), reader->type);
            memcpy(bytes + y * shape.x + x, elements, (size_t)region_voxels(&piece));
        }
    }
    return DONE;
}

static outcome read_wide(vxp_file *reader, const vxp_file_region *region, uint8_t *bytes)
{
    vxp_file_region plane = *region;
    plane.shape.z = 1;
    const int64_t count = region_voxels(&plane);
    uint8_t *elements = allocate(smaller(count, PIECE_VOXELS), vxp_type_size(reader->type));
    outcome result = elements != NULL ? DONE : FAILED;
    for (int64_t z = 0; result == DONE && z < region->shape.z; z++, plane.origin.z++)
        result = read_plane(reader, &plane, elements, bytes + z * count);
    free(elements);
    return result;
}

/* Makes `count` copies of each of the first `runs` runs of bytes, in place. */
static void repeat(uint8_t *bytes, int64_t runs, int64_t length, int64_t count)
{
    for (int64_t copy = count > 1 ? runs * count - 1 : 0; copy > 0; copy--)
        memmove(bytes + copy * length, bytes + copy / count * length, (size_t)length);
}

outcome mask_read(vxp_file *mask, const vxp_file_region *region, uint8_t *bytes)
{
    const vxp_int3 own = mask->shape, origin = region->origin, shape = region->shape;
    const vxp_file_region part = {
        mask->frames > 1 ? region->frame : 0,
        0,
        {own.z > 1 ? origin.z : 0, own.y > 1 ? origin.y : 0, own.x > 1 ? origin.x : 0},
        {smaller(own.z, shape.z), smaller(own.y, shape.y), smaller(own.x, shape.x)}};
    const size_t size = vxp_type_size(mask->type);
    TRY(size == 1 ? image_read(mask, &part, bytes) : read_wide(mask, &part, bytes));
    repeat(bytes, part.shape.z * part.shape.y, 1, shape.x / part.shape.x);
    repeat(bytes, part.shape.z, shape.x, shape.y / part.shape.y);
    repeat(bytes, 1, shape.y * shape.x, shape.z / part.shape.z);
    return DONE;
}
