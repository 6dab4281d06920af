/* The search of a request's frames, which are handed out in order. Small ones are searched several
 * at once: threads that share one spend more time waiting for each other than searching. */
#ifndef TOOLS_AHEAD_H
#define TOOLS_AHEAD_H

#include "request.h"
#include "search.h"

typedef struct found_frames {
    int64_t first, count;
    vxp_context *context; /* to read the list with */
    const vxp_peaks *peaks;
    bool is_next_ready; /* so the next will follow at once */
} found_frames;

typedef struct frame_taker {
    /* Runs on the caller's thread, perhaps while later frames take all of the memory limit. */
    outcome (*take)(void *user, const found_frames *found);
    void *user;
} frame_taker;

/* Does what search_frame() and then the taker would, for each frame in turn until one fails. */
outcome ahead_search(file_search *search, const search_request *request, bool may_use_gpu,
                     frame_taker taker);

#endif
