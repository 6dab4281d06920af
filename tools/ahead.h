/* The search of a request's frames, which are handed out in order. Small ones are searched several
 * at once: threads that share one spend more time waiting for each other than searching. */
#ifndef TOOLS_AHEAD_H
#define TOOLS_AHEAD_H

#include "request.h"
#include "search.h"

typedef struct frame_taker {
    /* Gets the list of `count` frames from `frame` on. It runs on the caller's thread, perhaps
     * while later frames are searched with all of the memory limit. `is_next_ready` says that the
     * next call will follow at once. */
    outcome (*take)(void *user, int64_t frame, int64_t count, const vxp_peaks *peaks,
                    bool is_next_ready);
    void *user;
} frame_taker;

/* Does what search_frame() and then the taker would, for each frame in turn until one fails. */
outcome ahead_search(file_search *search, const search_request *request, bool may_use_gpu,
                     frame_taker taker);

#endif
