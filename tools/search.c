#include "search.h"

#include <stdlib.h>

#include "progress.h"

outcome search_open(const find_settings *settings, image_reader *image, int64_t channel,
                    file_search *search)
{
    *search = (file_search){.image = image, .channel = channel};
    TRY(library_outcome(NULL, vxp_context_create(settings->backend, &search->context)));
    TRY(library_outcome(search->context,
                        vxp_context_set_threads(search->context, (int)settings->threads)));
    if (settings->mask != NULL)
        TRY(mask_open(settings->mask, image, settings->slices, &search->mask));
    search->voxels = reader_allocate_frame(image);
    return search->voxels != NULL ? DONE : FAILED;
}

outcome search_frame(file_search *search, int64_t frame, const vxp_find_options *options)
{
    progress_show(0);
    vxp_find_options masked = *options;
    if (search->mask.voxels != NULL) {
        TRY(mask_load(&search->mask, frame));
        masked.mask = &search->mask.array;
    }
    TRY(reader_read_frame(search->image, frame, search->channel, search->voxels));
    const vxp_array input = reader_view(search->image, search->voxels, search->image->type);
    vxp_context *context = search->context;
    return library_outcome(context,
                           search->peaks == NULL
                               ? vxp_find_peaks(context, &input, &masked, &search->peaks)
                               : vxp_find_peaks_into(context, &input, &masked, search->peaks));
}

void search_close(file_search *search)
{
    vxp_peaks_destroy(search->peaks);
    free(search->voxels);
    mask_close(&search->mask);
    vxp_context_destroy(search->context);
}
