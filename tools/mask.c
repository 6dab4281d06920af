#include "mask.h"

#include <stdlib.h>

#include "text.h"

static outcome check_fit(const image_reader *mask, const image_reader *image, bool slices)
{
    if (mask->channels != 1)
        return FAIL(mask->path, "a mask has one channel, but this has %lld",
                    (long long)mask->channels);
    if (mask->shape.x != image->shape.x || mask->shape.y != image->shape.y ||
        (mask->shape.z != image->shape.z && !(slices && mask->shape.z == 1)))
        return FAIL(mask->path, "the mask has shape %s, but the image has %s",
                    format_shape(mask->shape, reader_axes(mask)).text,
                    format_shape(image->shape, reader_axes(image)).text);
    if (mask->frames != 1 && mask->frames != image->frames)
        return FAIL(mask->path, "the mask has %lld frames, but the image has %lld",
                    (long long)mask->frames, (long long)image->frames);
    return DONE;
}

outcome mask_open(const char *path, const image_reader *image, bool slices, mask_file *mask)
{
    *mask = (mask_file){.frame = -1};
    TRY(reader_open(path, &mask->reader));
    TRY(check_fit(&mask->reader, image, slices));
    mask->voxels = reader_allocate_frame(&mask->reader);
    mask->array = reader_view(&mask->reader, mask->voxels, VXP_U8);
    return mask->voxels != NULL ? DONE : FAILED;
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

outcome mask_load(mask_file *mask, int64_t frame)
{
    const int64_t wanted = mask->reader.frames > 1 ? frame : 0;
    if (wanted == mask->frame)
        return DONE;
    TRY(reader_read_frame(&mask->reader, wanted, 0, mask->voxels));
    mask_reduce_to_bytes(mask->voxels, reader_voxels(&mask->reader), mask->reader.type);
    mask->frame = wanted;
    return DONE;
}

void mask_close(mask_file *mask)
{
    reader_close(&mask->reader);
    free(mask->voxels);
}
