#include "ahead.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "numbers.h"

#define LARGEST_FRAME (INT64_C(4) << 20) /* in bytes; threads share a larger one well */
#define FRAMES_A_THREAD 32               /* between two waits for all threads */
#define HELD_PEAK_BYTES 128              /* at most, in a list with room to spare */

/* What the threads share while they search one group of frames. */
typedef struct frame_group {
    _Atomic int64_t next, held;
    int64_t end;
} frame_group;

/* Judges after the first frame. Filtered frames may earn the start of a GPU later on. With `snr`,
 * the heap outgrows the memory limit, as large samples come and go among the lists that wait. */
static bool suits(const file_search *search, const search_request *request)
{
    const vxp_file *image = search->image;
    return search_is_cached(search) &&
           voxels_of(image->shape) <= LARGEST_FRAME / (int64_t)vxp_type_size(image->type) &&
           request->options.filter == VXP_FILTER_NONE && request->options.snr == VXP_UNSET &&
           strcmp(vxp_peaks_backend(search->peaks), "cpu") == 0;
}

/* Half of the memory limit is for the helpers, and half for the lists that wait. */
static bool start(frames_ahead *ahead, const file_search *search, int threads)
{
    const int64_t half = vxp_context_memory_limit(search->context) / 2;
    vxp_context_trim(search->context);
    ahead->most_held = half / HELD_PEAK_BYTES;
    ahead->helpers = calloc((size_t)threads, sizeof *ahead->helpers);
    ahead->found = calloc((size_t)threads * FRAMES_A_THREAD, sizeof(vxp_peaks *));
    bool is_ready = ahead->helpers != NULL && ahead->found != NULL && half >= threads;
    while (is_ready && ahead->threads < threads) {
        file_search *helper = &ahead->helpers[ahead->threads++];
        *helper = *search;
        helper->peaks = NULL;
        helper->hides_progress = true;
        is_ready = vxp_context_create("cpu", &helper->context) == VXP_OK &&
                   vxp_context_set_threads(helper->context, 1) == VXP_OK &&
                   vxp_context_set_memory_limit(helper->context, half / threads) == VXP_OK;
    }
    return is_ready;
}

static void help(frames_ahead *ahead, file_search *helper, const vxp_find_options *options,
                 frame_group *group)
{
    while (group->held <= ahead->most_held) {
        const int64_t frame = group->next++;
        if (frame >= group->end || search_frame(helper, frame, options) != DONE)
            return;
        group->held += vxp_peaks_candidates(helper->peaks) + vxp_peaks_items(helper->peaks) +
                       vxp_peaks_labels(helper->peaks);
        ahead->found[frame - ahead->first] = helper->peaks;
        helper->peaks = NULL;
    }
}

static void search_group(frames_ahead *ahead, const search_request *request, int64_t first,
                         int threads)
{
    frame_group group = {.next = first,
                         .end = smaller(first + (int64_t)threads * FRAMES_A_THREAD,
                                        request->first_frame + request->frame_count)};
    ahead->first = first;
    /* A frame that fails is searched again, and reports its fault then. */
    report_log *log = report_to(NULL);
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < threads; i++)
        help(ahead, &ahead->helpers[i], &request->options, &group);
    report_to(log);
    ahead->end = smaller(group.next, group.end);
}

/* Threads come and go with the cores that other runs leave. Returns how many the next group gets.
 */
static int gather_threads(frames_ahead *ahead, const file_search *search,
                          const search_request *request)
{
    const int threads = vxp_context_threads(search->context);
    if (threads > ahead->threads && threads > 1 && request->frame_count > threads) {
        ahead_release(ahead);
        ahead->suits = start(ahead, search, threads);
        if (!ahead->suits)
            ahead_release(ahead);
    }
    return (int)smaller(threads, ahead->threads);
}

outcome ahead_search(frames_ahead *ahead, file_search *search, const search_request *request,
                     int64_t frame)
{
    if (frame == request->first_frame + 1)
        ahead->suits = suits(search, request);
    if (ahead->suits && frame >= ahead->end) {
        const int threads = gather_threads(ahead, search, request);
        if (threads > 0) {
            vxp_peaks_destroy(search->peaks);
            search->peaks = NULL;
            search_group(ahead, request, frame, threads);
        }
    }
    if (ahead->threads > 0) {
        vxp_peaks_destroy(search->peaks);
        search->peaks = ahead->found[frame - ahead->first];
        ahead->found[frame - ahead->first] = NULL;
        if (search->peaks != NULL)
            return DONE;
        /* From here on each frame has the whole limit, and reports its own fault. */
        ahead_release(ahead);
    }
    return search_frame(search, frame, &request->options);
}

bool ahead_holds(const frames_ahead *ahead, int64_t frame)
{
    return frame < ahead->end && ahead->found[frame - ahead->first] != NULL;
}

void ahead_release(frames_ahead *ahead)
{
    for (int64_t i = 0; i < ahead->end - ahead->first; i++)
        vxp_peaks_destroy(ahead->found[i]);
    for (int i = 0; i < ahead->threads; i++)
        vxp_context_destroy(ahead->helpers[i].context);
    free(ahead->found);
    free(ahead->helpers);
    *ahead = (frames_ahead){0};
}
