/* BigDataViewer's XML, and the same bytes as a chunk under each HDF5 filter. */
#include "fuzz.h"
#include "io/hdf5/bdv_xml.h"
#include "io/hdf5/filters.h"

#if defined(HAVE_HDF5) && defined(HAVE_EXPAT)
#define CHUNK_SIZE 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *xml = fuzz_text(data, size);
    bdv_sequence sequence = {0};
    const bool is_read = bdv_parse("in.xml", xml, &sequence) == DONE;
    for (int64_t i = 0; is_read && i < sequence.count; i++)
        fuzz_require(sequence.setups[i].id >= 0 && sequence.setups[i].id <= INT32_MAX);
    free(sequence.setups);
    free(xml);

    static const int filters[] = {NO_FILTER, 32000, 32004};
    char chunk[CHUNK_SIZE];
    decompressor state = {0};
    for (size_t i = 0; size > 0 && i < sizeof filters / sizeof *filters; i++)
        filter_undo(&state, filters[i], (const char *)data, (int64_t)size, chunk, sizeof chunk);
    decompressor_release(&state);
    return 0;
}
#endif
