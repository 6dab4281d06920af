#include "search.h"

#include "numbers.h"
#include "progress.h"

#define MAPS_TO_AN_IMAGE 4 /* in the memory for decoded chunks */

static void share_limits(const file_search *search)
{
    const int threads = vxp_context_threads(search->context);
    const int64_t memory = vxp_context_memory_limit(search->context);
    vxp_file_set_limits(search->image, threads, memory);
    vxp_file_set_limits(search->mask, threads, memory / MAPS_TO_AN_IMAGE + 1);
    for (int i = 0; i < MOST_MAPS; i++)
        vxp_file_set_limits(search->maps->of[i].file, threads, memory / MAPS_TO_AN_IMAGE + 1);
}

outcome search_open(const find_settings *settings, vxp_file *image, const search_request *request,
                    vxp_context *context, file_search *search)
{
    *search = (file_search){
        .context = context, .image = image, .channel = request->channel, .maps = &request->maps};
    if (settings->mask != NULL)
        TRY(mask_open("mask", settings->mask, image, &search->mask));
    share_limits(search);
    return DONE;
}

static vxp_file_region region_of(const file_search *search, const int64_t *origin,
                                 const vxp_array *block)
{
    vxp_file_region region = region_at(block->axes, origin, block->shape);
    region.frame = search->frame;
    return region;
}

static int read_voxels(void *user, const int64_t *origin, const vxp_array *block)
{
    const file_search *search = user;
    if (search->voxels.read(search->voxels.user, origin, block) == 0)
        return DONE;
    report_log *own = report_to(search->log);
    const outcome result = file_outcome(VXP_ERROR_READ);
    report_to(own);
    return result;
}

static int read_mask(void *user, const int64_t *origin, const vxp_array *block)
{
    const file_search *search = user;
    const vxp_file_region region = region_of(search, origin, block);
    report_log *own = report_to(search->log);
    const outcome result = mask_read(search->mask, &region, block->data);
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

bool search_maps_are_cached(const file_search *search)
{
    return (search->mask == NULL || search->mask->is_cached) && maps_are_cached(search->maps);
}

bool search_may_batch(const file_search *search, const vxp_find_options *options)
{
    bool has_maps = search->mask != NULL;
    for (int i = 0; i < MOST_MAPS; i++)
        has_maps |= search->maps->of[i].source != NULL;
    return !has_maps && !options->batch;
}

outcome search_hold_frames(file_search *search, int64_t first, int64_t count)
{
    vxp_file_region all = {.channel = search->channel, .shape = search->image->shape};
    const size_t size = region_voxels(&all) * vxp_type_size(search->image->type);
    search->held_frames = count;
    for (int64_t i = 0; i < count; i++) {
        all.frame = first + i;
        TRY(file_outcome(vxp_file_read(search->image, &all, (char *)search->held + i * size)));
    }
    return DONE;
}

static vxp_reader library_reader(file_search *search)
{
    vxp_reader reader = VXP_READER_INIT;
    if (search->held == NULL) {
        reader = search->voxels;
        reader.read = read_voxels;
    }
    reader.user = search;
    reader.read_mask = search->mask != NULL ? read_mask : NULL;
    reader.read_map = read_map;
    reader.progress = search->hides_progress ? NULL : show_progress;
    reader.parallel = reader.parallel && search_maps_are_cached(search);
    return reader;
}

outcome search_frame_if_it_fits(file_search *search, int64_t frame, const vxp_find_options *options,
                                bool *fits)
{
    const bool is_batch = search->held_frames > 1;
    vxp_file_channel channel = {search->image, is_batch ? VXP_ALL_FRAMES : frame, search->channel};
    vxp_array whole;
    search->voxels = (vxp_reader)VXP_READER_INIT;
    TRY(file_outcome(vxp_file_reader(&channel, &whole, &search->voxels)));
    vxp_find_options own = *options;
    if (is_batch) {
        whole.shape[0] = search->held_frames;
        own.batch = 1;
    }
    whole.data = search->held;
    const vxp_reader reader = library_reader(search);
    search->frame = frame;
    search->log = report_current_log();
    vxp_peaks_destroy(search->peaks);
    const vxp_status status =
        vxp_find_peaks_streamed(search->context, &whole, &own, &reader, &search->peaks);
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
    vxp_file_close(search->mask);
}
