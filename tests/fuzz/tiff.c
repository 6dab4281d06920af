/* Whole TIFF and PNG files, for what is built on the libraries' answers. Their pixels may fail to
 * decode. */
#include "fuzz.h"

#define LONGEST_SIDE 40

static void read_far_corner(image_reader *reader)
{
    const vxp_int3 all = reader->shape;
    fuzz_require(all.z > 0 && all.y > 0 && all.x > 0 && reader->channels > 0 && reader->frames > 0);
    const vxp_int3 shape = {smaller(all.z, 3), smaller(all.y, LONGEST_SIDE),
                            smaller(all.x, LONGEST_SIDE)};
    const vxp_file_region corner = {reader->frames - 1,
                                    reader->channels - 1,
                                    {all.z - shape.z, all.y - shape.y, all.x - shape.x},
                                    shape};
    void *voxels = allocate(region_voxels(&corner), vxp_type_size(reader->type));
    fuzz_require(voxels != NULL && reader_read(reader, &corner, voxels) != MISUSED);
    free(voxels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file(data, size, read_far_corner);
    return 0;
}
