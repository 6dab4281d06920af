/* An NDTiff.index. In one that is accepted, every image lies on every axis, and in the folder. */
#include "fuzz.h"
#include "io/ndtiff_index.h"

static void check_image(const ndtiff_index *index, const ndtiff_image *image)
{
    fuzz_require(memchr(image->file.start, '/', (size_t)image->file.length) == NULL);
    for (int i = 0; i < index->axis_count; i++) {
        const ndtiff_axis *axis = &index->axes[i];
        fuzz_require(axis->lowest <= image->values[i] && image->values[i] <= axis->highest);
        fuzz_require((axis->first_change > 0) == (axis->lowest < axis->highest));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = allocate((int64_t)size + 1, 1);
    ndtiff_index *index = allocate(1, sizeof *index);
    fuzz_require(bytes != NULL && index != NULL);
    memcpy(bytes, data, size);
    if (ndtiff_index_parse(index, bytes, (int64_t)size) == DONE)
        for (int64_t i = 0; i < index->count; i++)
            check_image(index, &index->images[i]);
    free(index->images);
    free(index);
    free(bytes);
    return 0;
}
