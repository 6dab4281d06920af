/* Each thread has a helper, with its own context, and takes the next batch of frames that none has.
 * The caller's thread also hands out the lists that are ready, so writing them goes on beside the
 * search. If a batch fails, each frame from there on is searched alone, with the whole limit, and
 * reports its own fault. So neither the list nor the messages depend on the threads. */
#include "ahead.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "numbers.h"
#include "progress.h"

#define LARGEST_FRAME (INT64_C(4) << 20) /* in bytes; threads share a larger one well */
#define HELD_PEAK_BYTES 128              /* at most, in a list with room to spare */
#define EMPTY_LIST_PEAKS 16              /* as many take the memory of a list with none */

/* A batch stays in a core's cache, yet repays the fixed cost of a search. */
#define BATCH_VOXELS (INT64_C(1) << 19)
#define BATCH_FRAMES 256
#define BATCH_VOXEL_BYTES 128 /* of a helper's limit, so that it needs no blocks */
#define FEWEST_BATCHES 4      /* for each thread */

/* The most between two waits for all threads. */
#define BATCHES_A_THREAD 256
#define GROUP_SECONDS 0.25

/* For a filtered frame, with all threads at work. A GPU, which gets one frame at a time, cannot
 * beat less. Threads share a slower one well, and searching it alone may earn the start of a GPU.
 */
#define SLOW_FRAME_SECONDS 2e-3

typedef struct frames_ahead {
    file_search *search;
    const search_request *request;
    frame_taker taker;
    int64_t taken, end; /* the frame to hand out next, and the one after the last */
    int threads;
    file_search *helpers;
    int64_t batch;     /* frames in each but the last */
    int64_t most_held; /* peaks, in `found` */

    /* For one group of frames. */
    _Atomic(vxp_peaks *) *found; /* for each batch from frame `first` on; NULL unless ready */
    int64_t first, group_end;
    _Atomic int64_t next, held;
    _Atomic bool stops;
    pthread_mutex_t reading;
} frames_ahead;

static int64_t frame_bytes(const vxp_file *image)
{
    return voxels_of(image->shape) * (int64_t)vxp_type_size(image->type);
}

/* Judges after the first frame. */
static bool suits(const file_search *search)
{
    const vxp_file *image = search->image;
    return search_maps_are_cached(search) &&
           voxels_of(image->shape) <= LARGEST_FRAME / (int64_t)vxp_type_size(image->type) &&
           strcmp(vxp_peaks_backend(search->peaks), "cpu") == 0;
}

static void release_helpers(frames_ahead *ahead)
{
    for (int i = 0; i < ahead->threads; i++) {
        vxp_peaks_destroy(ahead->helpers[i].peaks);
        vxp_context_destroy(ahead->helpers[i].context);
        free(ahead->helpers[i].held);
    }
    free(ahead->found);
    free(ahead->helpers);
    ahead->found = NULL;
    ahead->helpers = NULL;
    ahead->threads = 0;
}

static int64_t batch_frames(const frames_ahead *ahead, int threads, int64_t limit)
{
    if (!search_may_batch(ahead->search, &ahead->request->options))
        return 1;
    const int64_t voxels = smaller(BATCH_VOXELS, limit / BATCH_VOXEL_BYTES);
    const int64_t most =
        smaller(BATCH_FRAMES, (ahead->end - ahead->taken) / threads / FEWEST_BATCHES);
    return larger(smaller(voxels / voxels_of(ahead->search->image->shape), most), 1);
}

/* Half of the memory limit is for the helpers, and half for the lists that wait. */
static bool start_helpers(frames_ahead *ahead, int threads)
{
    file_search *search = ahead->search;
    const int64_t half = vxp_context_memory_limit(search->context) / 2;
    ahead->batch = batch_frames(ahead, threads, half / threads);
    const int64_t bytes = ahead->batch * frame_bytes(search->image), limit = half / threads - bytes;
    release_helpers(ahead);
    vxp_peaks_destroy(search->peaks);
    search->peaks = NULL;
    vxp_context_trim(search->context);
    ahead->most_held = half / HELD_PEAK_BYTES;
    ahead->helpers = calloc((size_t)threads, sizeof *ahead->helpers);
    ahead->found = calloc((size_t)threads * BATCHES_A_THREAD, sizeof *ahead->found);
    bool is_ready = ahead->helpers != NULL && ahead->found != NULL && limit >= bytes;
    while (is_ready && ahead->threads < threads) {
        file_search *helper = &ahead->helpers[ahead->threads++];
        *helper = *search;
        helper->hides_progress = true;
        helper->held = malloc((size_t)bytes);
        is_ready = vxp_context_create("cpu", &helper->context) == VXP_OK && helper->held != NULL &&
                   vxp_context_set_threads(helper->context, 1) == VXP_OK &&
                   vxp_context_set_memory_limit(helper->context, limit) == VXP_OK;
    }
    return is_ready;
}

static int64_t weight_of(const vxp_peaks *peaks)
{
    return EMPTY_LIST_PEAKS + vxp_peaks_candidates(peaks) + vxp_peaks_items(peaks) +
           vxp_peaks_labels(peaks);
}

static int64_t frames_from(const frames_ahead *ahead, int64_t frame)
{
    return smaller(ahead->batch, ahead->group_end - frame);
}

static _Atomic(vxp_peaks *) *list_at(const frames_ahead *ahead, int64_t frame)
{
    return &ahead->found[(frame - ahead->first) / ahead->batch];
}

/* Unless each helper can copy or decode its own frames, they are read in order, which lets a disk
 * or the decoders work ahead. */
static bool read_next(frames_ahead *ahead, file_search *helper, int64_t *frame)
{
    const bool keeps_order = !helper->image->is_cached && !helper->image->has_separate_frames;
    if (keeps_order)
        pthread_mutex_lock(&ahead->reading);
    *frame = ahead->stops ? ahead->group_end : atomic_fetch_add(&ahead->next, ahead->batch);
    const bool is_read = *frame < ahead->group_end &&
                         search_hold_frames(helper, *frame, frames_from(ahead, *frame)) == DONE;
    if (!is_read)
        ahead->stops = true;
    if (keeps_order)
        pthread_mutex_unlock(&ahead->reading);
    return is_read;
}

static void search_next(frames_ahead *ahead, file_search *helper)
{
    report_log *log = report_to(NULL);
    int64_t frame = 0;
    const bool is_found = read_next(ahead, helper, &frame) &&
                          search_frame(helper, frame, &ahead->request->options) == DONE;
    report_to(log);
    if (is_found) {
        ahead->held += weight_of(helper->peaks);
        *list_at(ahead, frame) = helper->peaks;
        helper->peaks = NULL;
    }
    if (!is_found || ahead->held > ahead->most_held)
        ahead->stops = true;
}

static bool is_ready(const frames_ahead *ahead, int64_t frame)
{
    return frame < ahead->group_end && *list_at(ahead, frame) != NULL;
}

static outcome hand_out(frames_ahead *ahead)
{
    outcome result = DONE;
    while (result == DONE && is_ready(ahead, ahead->taken)) {
        const int64_t frame = ahead->taken, count = frames_from(ahead, frame);
        vxp_peaks *peaks = atomic_exchange(list_at(ahead, frame), NULL);
        ahead->taken += count;
        /* The other threads are busy, so it gets a context that has only this one. */
        const found_frames found = {frame, count, ahead->helpers->context, peaks,
                                    is_ready(ahead, ahead->taken)};
        result = ahead->taker.take(ahead->taker.user, &found);
        ahead->held -= weight_of(peaks);
        vxp_peaks_destroy(peaks);
    }
    return result;
}

static outcome lead(frames_ahead *ahead, file_search *helper)
{
    const double end = seconds_now() + GROUP_SECONDS;
    outcome result = DONE;
    while (!ahead->stops && result == DONE && seconds_now() < end) {
        search_next(ahead, helper);
        result = hand_out(ahead);
    }
    ahead->stops = true;
    return result;
}

/* Sets *has_failed if the batch that is to be handed out next has. */
static outcome search_group(frames_ahead *ahead, int threads, bool *has_failed)
{
    ahead->next = ahead->first = ahead->taken;
    ahead->group_end =
        smaller(ahead->first + ahead->batch * threads * BATCHES_A_THREAD, ahead->end);
    ahead->stops = false;
    outcome result = DONE;
    /* The caller's thread gets the first turn. */
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int i = 0; i < threads; i++) {
        if (i == 0)
            result = lead(ahead, ahead->helpers);
        while (!ahead->stops)
            search_next(ahead, &ahead->helpers[i]);
    }
    if (result == DONE)
        result = hand_out(ahead);
    const int64_t begun = smaller(ahead->next, ahead->group_end);
    *has_failed = ahead->taken < begun;
    for (int64_t frame = ahead->taken; frame < begun; frame += ahead->batch)
        vxp_peaks_destroy(*list_at(ahead, frame));
    return result;
}

static outcome search_alone(frames_ahead *ahead)
{
    const int64_t frame = ahead->taken++;
    TRY(search_frame(ahead->search, frame, &ahead->request->options));
    const found_frames found = {frame, 1, ahead->search->context, ahead->search->peaks, false};
    return ahead->taker.take(ahead->taker.user, &found);
}

/* Leaves the frames that are better searched alone. */
static outcome search_in_groups(frames_ahead *ahead, bool may_earn_gpu)
{
    for (bool ends = false; !ends && ahead->taken < ahead->end;) {
        /* Threads come and go with the cores that other runs leave. */
        const int threads = vxp_context_threads(ahead->search->context);
        if (threads > ahead->threads &&
            (ahead->request->frame_count <= threads || !start_helpers(ahead, threads)))
            break;
        const clock_t started = clock();
        TRY(search_group(ahead, threads, &ends));
        /* Processor time, which neither other runs nor a slow reader of the list lengthen. */
        const double seconds = (double)(clock() - started) / CLOCKS_PER_SEC / threads;
        ends |=
            may_earn_gpu && seconds > (double)(ahead->taken - ahead->first) * SLOW_FRAME_SECONDS;
    }
    return DONE;
}

outcome ahead_search(file_search *search, const search_request *request, bool may_use_gpu,
                     frame_taker taker)
{
    frames_ahead ahead = {.search = search,
                          .request = request,
                          .taker = taker,
                          .taken = request->first_frame,
                          .end = request->first_frame + request->frame_count,
                          .reading = PTHREAD_MUTEX_INITIALIZER};
    outcome result = search_alone(&ahead);
    if (result == DONE && suits(search)) {
        const int64_t memory = vxp_context_memory_limit(search->context);
        if (search->image->has_separate_frames)
            vxp_file_set_limits(search->image, 1, memory);
        result =
            search_in_groups(&ahead, may_use_gpu && request->options.filter != VXP_FILTER_NONE);
        vxp_file_set_limits(search->image, vxp_context_threads(search->context), memory);
    }
    release_helpers(&ahead);
    while (result == DONE && ahead.taken < ahead.end)
        result = search_alone(&ahead);
    return result;
}
