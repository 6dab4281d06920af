#include "model/streamed.h"

#include "model/element.h"
#include "model/result.h"

vxp_status search_streamed(int64_t limit, const vxp_array *input, const vxp_find_options *options,
                           const vxp_reader *reader)
{
    vxp_context *context = test_context();
    vxp_find_options streamed = *options;
    vxp_array whole = *input;
    if (reader->read != NULL)
        whole.data = NULL;
    if (reader->read_mask != NULL)
        streamed.mask = NULL;
    map_set maps;
    copy_maps(options, &maps);
    use_maps(&maps, &streamed);
    /* The second sample stays in memory, beside those that are read. */
    for (int map = 0; reader->read_map != NULL && map < MOST_MAPS; map++)
        if (map != VXP_MAP_SAMPLES + 1)
            maps.of[map].data = NULL;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_context_set_memory_limit(context, limit));
    const vxp_status status = vxp_find_peaks_streamed(context, &whole, &streamed, reader, &peaks);
    ck_assert((peaks != NULL) == (status == VXP_OK));
    ASSERT_OK(context, vxp_context_set_memory_limit(context, 0));
    if (status == VXP_OK)
        expect_as_at_once("streamed", context, peaks, input, options);
    return status;
}

vxp_status read_from(source *from, int64_t limit, const vxp_find_options *options)
{
    const vxp_reader reader = reader_of(from);
    return search_streamed(limit, &from->voxels, options, &reader);
}

vxp_status read_in_parallel(source *from, int64_t limit, const vxp_find_options *options)
{
    vxp_reader reader = reader_of(from);
    reader.parallel = 1;
    return search_streamed(limit, &from->voxels, options, &reader);
}

source noise_source(vxp_type type, int64_t nz, int64_t ny, int64_t nx)
{
    const source from = {.voxels = new_array(type, 3, (const int64_t[]){nz, ny, nx})};
    for (int64_t i = 1; i < element_count(&from.voxels); i++) {
        const uint64_t value = 1 + scramble(i) % 1000;
        if (type == VXP_U16)
            ((uint16_t *)from.voxels.data)[i] = (uint16_t)value;
        else
            ((uint64_t *)from.voxels.data)[i] = value;
    }
    return from;
}

vxp_find_options top_ten(void)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.top = 10;
    return options;
}
