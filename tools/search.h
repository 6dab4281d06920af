/* The search of a file's frames: the one place where voxels go from the file to the library. */
#ifndef TOOLS_SEARCH_H
#define TOOLS_SEARCH_H

#include "mask.h"
#include "request.h"

typedef struct file_search {
    vxp_context *context;
    vxp_peaks *peaks; /* of the latest frame */
    vxp_file *image;
    int64_t channel;
    vxp_file *mask; /* or NULL */
    const file_maps *maps;
    bool hides_progress;
    void *held;          /* frames that are searched in place of the image; or NULL */
    int64_t held_frames; /* more than one are a batch */
    int64_t frame;       /* being searched */
    vxp_reader voxels;   /* of that frame */
    report_log *log;     /* for the threads that read it */
} file_search;

/* It borrows the context. Close it after a failure too. */
outcome search_open(const find_settings *settings, vxp_file *image, const search_request *request,
                    vxp_context *context, file_search *search);

/* Whether several threads may read the mask and the maps at once. */
bool search_maps_are_cached(const file_search *search);

/* Whether several frames can be searched as one batch. */
bool search_may_batch(const file_search *search, const vxp_find_options *options);

/* Fills search->held, which has room for them. search_frame() of the first then searches all. */
outcome search_hold_frames(file_search *search, int64_t first, int64_t count);

/* Sets search->peaks, adding the mask to `options`. It reports to progress_show(). */
outcome search_frame(file_search *search, int64_t frame, const vxp_find_options *options);

/* The same, but a want of memory is no failure: it only clears `fits`. */
outcome search_frame_if_it_fits(file_search *search, int64_t frame, const vxp_find_options *options,
                                bool *fits);

/* Takes a zeroed search too. */
void search_close(file_search *search);

#endif
