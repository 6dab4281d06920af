/* Small frames, searched several at once and handed out in order. Threads that share one such frame
 * spend more time waiting for each other than searching. */
#ifndef TOOLS_AHEAD_H
#define TOOLS_AHEAD_H

#include "request.h"
#include "search.h"

typedef struct frames_ahead {
    bool suits;           /* whether these frames are of that kind, and none has failed */
    int threads;          /* 0 while frames are searched one at a time */
    file_search *helpers; /* each has its own context, and borrows the image and the mask */
    vxp_peaks **found;    /* from frame `first` to before `end`; NULL for one that failed */
    int64_t first, end;
    int64_t most_held; /* peaks, in `found` */
} frames_ahead;

/* Does what search_frame() does, for each of the request's frames in turn. `ahead` starts zeroed.
 * It may hold all of the memory limit between calls. */
outcome ahead_search(frames_ahead *ahead, file_search *search, const search_request *request,
                     int64_t frame);

/* Whether a frame that is still to be handed out has been searched already. */
bool ahead_holds(const frames_ahead *ahead, int64_t frame);

/* Takes a zeroed one too. */
void ahead_release(frames_ahead *ahead);

#endif
