/* Whole MRC, NumPy, EM, DeltaVision and NIfTI files. One that opens has no more than two voxels to
 * a byte, and can be read. */
#include "fuzz.h"

static void read_last_frame(image_reader *reader)
{
    const vxp_int3 shape = reader->shape;
    const int64_t size = (int64_t)vxp_type_size(reader->type);
    fuzz_require(shape.z > 0 && shape.y > 0 && shape.x > 0 && size > 0);
    fuzz_require(reader->frames * reader->channels * reader_voxels(reader) <=
                 2 * reader->bytes.size);
    vxp_file_region region = {reader->frames - 1, reader->channels - 1, {0, 0, 0}, shape};
    char *voxels = allocate(reader_voxels(reader), (size_t)size);
    fuzz_require(voxels != NULL && reader_read(reader, &region, voxels) == DONE);

    region.origin = vxp_int3_of(shape.z / 2, shape.y / 2, shape.x / 2);
    region.shape = vxp_int3_all(1);
    const int64_t index = (region.origin.z * shape.y + region.origin.y) * shape.x + region.origin.x;
    uint64_t middle = 0;
    fuzz_require(reader_read(reader, &region, &middle) == DONE);
    fuzz_require(memcmp(&middle, voxels + index * size, (size_t)size) == 0);
    free(voxels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* tiff.c has the first two, and libraries parse the last three. */
    static const char *const others[] = {"II", "MM", "\x89P", "\x89H", "SI"};
    bool is_other = false;
    for (size_t i = 0; size >= 2 && i < sizeof others / sizeof *others; i++)
        is_other |= memcmp(data, others[i], 2) == 0;
    if (!is_other)
        fuzz_file(data, size, read_last_frame);
    return 0;
}
