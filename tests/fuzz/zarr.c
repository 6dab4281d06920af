/* A Zarr store's files, with two form feeds between them. A voxel is the same however it is read.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "io/chunks.h"

#define SEPARATOR "\f\f"
#define LARGEST_CHUNK (1 << 20) /* in bytes, since libFuzzer limits the memory */
#define SIDE 5

static const char *const names[] = {"zarr.json", ".zattrs", "0/zarr.json", "0/.zarray", "0/0.0.0"};
#define NAME_COUNT (sizeof names / sizeof *names)

static void read_start(image_reader *reader)
{
    const vxp_int3 shape = reader->shape;
    const size_t size = vxp_type_size(reader->type);
    fuzz_require(shape.z > 0 && shape.y > 0 && shape.x > 0 && size > 0);
    vxp_file_region region = {
        .shape = {smaller(shape.z, SIDE), smaller(shape.y, SIDE), smaller(shape.x, SIDE)}};
    char voxels[sizeof(double) * SIDE * SIDE * SIDE];
    chunks_limit(reader->chunks, 1, 0);
    if (reader_read(reader, &region, voxels) != DONE)
        return;
    const int64_t index = region.shape.x * (region.shape.y / 2) + region.shape.x / 4;
    region.origin = vxp_int3_of(0, region.shape.y / 2, region.shape.x / 4);
    region.shape = vxp_int3_all(1);
    uint64_t voxel = 0;
    fuzz_require(reader_read(reader, &region, &voxel) == DONE);
    fuzz_require(memcmp(&voxel, voxels + (size_t)index * size, size) == 0);
}

/* An empty part is no file. */
static void write_files(const char *folder, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < NAME_COUNT; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        const uint8_t *end = size > 0 ? memmem(data, size, SEPARATOR, strlen(SEPARATOR)) : NULL;
        const size_t length = end != NULL ? (size_t)(end - data) : size;
        (void)remove(path);
        if (length > 0) {
            FILE *file = fopen(path, "wb");
            fuzz_require(file != NULL && fwrite(data, 1, length, file) == length);
            fuzz_require(fclose(file) == 0);
        }
        size -= end != NULL ? length + strlen(SEPARATOR) : length;
        data = end != NULL ? end + strlen(SEPARATOR) : data;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "/tmp/voxpeak-XXXXXX";
    char level[64];
    fuzz_require(mkdtemp(folder) != NULL);
    snprintf(level, sizeof level, "%s/0", folder);
    fuzz_require(mkdir(level, 0700) == 0);
    write_files(folder, data, size);
    reader_options options = {0};
    fuzz_require(size % 4 != 0 || axes_parse("XTY", &options.axes));
    image_reader reader;
    if (reader_open(size % 3 != 0 ? folder : level, &options, &reader) == DONE &&
        chunks_size(reader.chunks) <= LARGEST_CHUNK)
        read_start(&reader);
    reader_close(&reader);
    write_files(folder, data, 0);
    fuzz_require(rmdir(level) == 0 && rmdir(folder) == 0);
    return 0;
}
