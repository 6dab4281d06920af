#include "mask.h"

#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "read/regroup.h"
#include "text.h"

#define PIECE_VOXELS (INT64_C(1) << 20)

static outcome check_fit(const image_reader *mask, const image_reader *image, bool slices)
{
    if (mask->channels != 1)
        return FAIL(mask->path, "a mask has one channel, but this has %lld%s",
                    (long long)mask->channels, reader_hint_of_planes(mask));
    if (mask->shape.x != image->shape.x || mask->shape.y != image->shape.y ||
        (mask->shape.z != image->shape.z && !(slices && mask->shape.z == 1)))
        return FAIL(mask->path, "the mask has shape %s, but the image has %s%s",
                    format_shape(mask->shape, reader_axes(mask)).text,
                    format_shape(image->shape, reader_axes(image)).text,
                    image->frames > 1 && mask->shape.z == image->frames * image->shape.z
                        ? " in each frame: save a mask for each frame as TIFF, with an axis T"
                        : "");
    if (mask->frames != 1 && mask->frames != image->frames)
        return FAIL(mask->path, "the mask has %lld frames, but the image has %lld",
                    (long long)mask->frames, (long long)image->frames);
    return DONE;
}

outcome mask_open(const char *path, const image_reader *image, bool slices, image_reader *mask)
{
    TRY(reader_open(path, mask));
    /* What --axes or an extension says of the image's one long axis holds for its mask too. */
    if (mask->channels == 1 && (mask->frames == 1 || mask->shape.z == 1) &&
        mask->frames * mask->shape.z == image->frames * image->shape.z &&
        (image->frames == 1 || image->shape.z == 1) && mask->frames != image->frames)
        TRY(regroup(mask, &(axis_list){2, "TZ", {image->frames, image->shape.z}}));
    return check_fit(mask, image, slices);
}

/* A float's sign bit is ignored, since -0 is 0. */
void mask_reduce_to_bytes(uint8_t *bytes, int64_t count, vxp_type type)
{
    const bool is_float = type == VXP_F16 || type == VXP_BF16 || type == VXP_F32 || type == VXP_F64;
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
static outcome read_plane(image_reader *reader, const image_region *plane, uint8_t *elements,
                          uint8_t *bytes)
{
    const vxp_int3 shape = plane->shape;
    const int64_t rows = larger(PIECE_VOXELS / shape.x, 1);
    for (int64_t y = 0; y < shape.y; y += rows) {
        for (int64_t x = 0; x < shape.x; x += PIECE_VOXELS) {
            image_region piece = *plane;
            piece.origin.y += y;
            piece.origin.x += x;
            piece.shape =
                vxp_int3_of(1, smaller(rows, shape.y - y), smaller(PIECE_VOXELS, shape.x - x));
            TRY(reader_read(reader, &piece, elements));
            mask_reduce_to_bytes(elements, region_voxels(&piece), reader->type);
            memcpy(bytes + y * shape.x + x, elements, (size_t)region_voxels(&piece));
        }
    }
    return DONE;
}

static outcome read_wide(image_reader *reader, const image_region *region, uint8_t *bytes)
{
    image_region plane = *region;
    plane.shape.z = 1;
    const int64_t count = region_voxels(&plane);
    uint8_t *elements = allocate(smaller(count, PIECE_VOXELS), vxp_type_size(reader->type));
    outcome result = elements != NULL ? DONE : FAILED;
    for (int64_t z = 0; result == DONE && z < region->shape.z; z++, plane.origin.z++)
        result = read_plane(reader, &plane, elements, bytes + z * count);
    free(elements);
    return result;
}

outcome mask_read(image_reader *mask, const image_region *region, uint8_t *bytes)
{
    image_region part = {mask->frames > 1 ? region->frame : 0, 0, region->origin, region->shape};
    if (mask->shape.z == 1) {
        part.origin.z = 0;
        part.shape.z = 1;
    }
    const size_t size = vxp_type_size(mask->type);
    TRY(size == 1 ? reader_read(mask, &part, bytes) : read_wide(mask, &part, bytes));
    const int64_t count = region->shape.y * region->shape.x;
    for (int64_t z = part.shape.z; z < region->shape.z; z++)
        memcpy(bytes + z * count, bytes, (size_t)count);
    return DONE;
}
