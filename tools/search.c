#include "search.h"

#include "progress.h"

outcome search_open(const find_settings *settings, image_reader *image,
                    const search_request *request, file_search *search)
{
    *search = (file_search){.image = image,
                            .channel = request->channel,
                            .maps = &request->maps,
                            .has_mask = settings->mask != NULL};
    TRY(library_outcome(NULL, vxp_context_create(settings->backend, &search->context)));
    TRY(library_outcome(search->context,
                        vxp_context_set_threads(search->context, (int)settings->threads)));
    TRY(library_outcome(search->context,
                        vxp_context_set_memory_limit(search->context, settings->memory)));
    image->threads = vxp_context_threads(search->context);
    image->cache_limit = vxp_context_memory_limit(search->context) / 4 * 3 + 1;
    return search->has_mask ? mask_open("mask", settings->mask, image, &search->mask) : DONE;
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
    report_log *own = report_to(search->log);
    const outcome result = reader_read(search->image, &region, block->data);
    report_to(own);
    return result;
}

static int read_mask(void *user, const int64_t *origin, const vxp_array *block)
{
    file_search *search = user;
    const image_region region = region_of(search, origin, block);
    report_log *own = report_to(search->log);
    const outcome result = mask_read(&search->mask, &region, block->data);
    report_to(own);
    return result;
}

static int read_map(void *user, int map, const int64_t *origin, const vxp_array *block)
{
    const file_search *search = user;
    report_log *own = report_to(search->log);
    const outcome result =
        maps_read(search->maps, map, region_of(search, origin, block), block->data);
    report_to(own);
    return result;
}

static int show_progress(void *user, double fraction)
{
    (void)user;
    progress_show(fraction);
    return 0;
}

bool search_is_cached(const file_search *search)
{
    return search->image->is_cached && (!search->has_mask || search->mask.is_cached) &&
           maps_are_cached(search->maps);
}

static vxp_reader library_reader(file_search *search)
{
    const image_reader *image = search->image;
    vxp_reader reader = VXP_READER_INIT;
    reader.user = search;
    reader.read = read_voxels;
    reader.read_mask = search->has_mask ? read_mask : NULL;
    reader.read_map = read_map;
    reader.progress = search->hides_progress ? NULL : show_progress;
    reader.parallel = search_is_cached(search);
    const int64_t grain[] = {image->grain.z, image->grain.y, image->grain.x};
    /* From a disk or through gzip, whole planes come fastest, unless z runs through them. */
    const bool has_grain = reader.parallel || grain[0] > 1 || image->chunks != NULL;
    for (int axis = 0; has_grain && axis < reader_axes(image); axis++)
        reader.grain[axis] = grain[3 - reader_axes(image) + axis];
    return reader;
}

outcome search_frame_if_it_fits(file_search *search, int64_t frame, const vxp_find_options *options,
                                bool *fits)
{
    const image_reader *image = search->image;
    const vxp_reader reader = library_reader(search);
    const vxp_array whole = view_of(NULL, image->type, image->shape, reader_axes(image));
    search->frame = frame;
    search->log = report_current_log();
    vxp_peaks_destroy(search->peaks);
    const vxp_status status =
        vxp_find_peaks_streamed(search->context, &whole, options, &reader, &search->peaks);
    /* A function of ours that fails has said why. */
    if (status == VXP_ERROR_READ || status == VXP_ERROR_CANCELLED)
        return FAILED;
    *fits = status != VXP_ERROR_MEMORY;
    return *fits ? library_outcome(search->context, status) : DONE;
}

outcome search_frame(file_search *search, int64_t frame, const vxp_find_options *options)
{
    bool fits = false;
    TRY(search_frame_if_it_fits(search, frame, options, &fits));
    if (!fits)
        return FAIL(search->image->path, "%s (--memory sets the limit)",
                    vxp_context_error(search->context));
    return DONE;
}

void search_close(file_search *search)
{
    vxp_peaks_destroy(search->peaks);
    reader_close(&search->mask);
    vxp_context_destroy(search->context);
}
