#include "search.h"

#include "progress.h"

#define BANDED_BLOCK_HALOS 6 /* the thickness of such a block, with its halos */

outcome search_open(const find_settings *settings, image_reader *image, int64_t channel,
                    file_search *search)
{
    *search = (file_search){.image = image, .channel = channel, .has_mask = settings->mask != NULL};
    TRY(library_outcome(NULL, vxp_context_create(settings->backend, &search->context)));
    TRY(library_outcome(search->context,
                        vxp_context_set_threads(search->context, (int)settings->threads)));
    TRY(library_outcome(search->context,
                        vxp_context_set_memory_limit(search->context, settings->memory)));
    return search->has_mask ? mask_open(settings->mask, image, settings->slices, &search->mask)
                            : DONE;
}

static image_region region_of(const file_search *search, const int64_t *origin,
                              const vxp_array *block)
{
    const int y = block->axes - 2;
    return (image_region){
        search->frame, search->channel,
        vxp_int3_of(y > 0 ? origin[0] : 0, origin[y], origin[y + 1]),
        vxp_int3_of(y > 0 ? block->shape[0] : 1, block->shape[y], block->shape[y + 1])};
}

static int read_voxels(void *user, const int64_t *origin, const vxp_array *block)
{
    file_search *search = user;
    const image_region region = region_of(search, origin, block);
    return search->image->read(search->image, &region, block->data);
}

static int read_mask(void *user, const int64_t *origin, const vxp_array *block)
{
    file_search *search = user;
    const image_region region = region_of(search, origin, block);
    return mask_read(&search->mask, &region, block->data);
}

static int end_block(void *user, double fraction)
{
    const file_search *search = user;
    progress_show(fraction);
    return mapping_shed(&search->mapped);
}

/* A filter takes long enough to hide the reading. And a block that is cut into bands can bring all
 * of its planes into the command's memory, since pages are mapped many at a time. */
static bool is_worth_mapping(const file_search *search, const vxp_find_options *options)
{
    const vxp_array whole = reader_view(search->image, NULL, search->image->type);
    vxp_block_plan plan;
    return options->filter == VXP_FILTER_NONE &&
           vxp_blocks_plan(search->context, &whole, options, &plan) == VXP_OK &&
           BANDED_BLOCK_HALOS * plan.halo[0] + 1 <=
               vxp_context_memory_limit(search->context) / 2 / whole.strides[0];
}

outcome search_frame(file_search *search, int64_t frame, const vxp_find_options *options)
{
    if (is_worth_mapping(search, options))
        search->mapped = mapping_open(search->image, frame, search->channel);
    vxp_reader reader = VXP_READER_INIT;
    reader.user = search;
    reader.read = search->mapped.voxels == NULL ? read_voxels : NULL;
    reader.read_mask = search->has_mask ? read_mask : NULL;
    reader.progress = end_block;
    reader.grain[0] = search->image->z_runs_fastest ? search->image->shape.z : 0;
    search->frame = frame;
    vxp_peaks_destroy(search->peaks);
    const vxp_array whole = reader_view(search->image, search->mapped.voxels, search->image->type);
    const vxp_status status =
        vxp_find_peaks_streamed(search->context, &whole, options, &reader, &search->peaks);
    mapping_close(&search->mapped);
    /* A function of ours that fails has said why. */
    if (status == VXP_ERROR_READ || status == VXP_ERROR_CANCELLED)
        return FAILED;
    return library_outcome(search->context, status);
}

void search_close(file_search *search)
{
    vxp_peaks_destroy(search->peaks);
    reader_close(&search->mask);
    vxp_context_destroy(search->context);
}
