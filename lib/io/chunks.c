/* Each chunk that a region touches is a task, and threads take tasks in turn.
 *
 * Readers move forwards. So once a region has taken a chunk's last voxel, that chunk is dropped,
 * and any other stays in the cache. A search asks for whole chunks, and for each only once
 * (blocks/faces.c), which leaves the cache nearly empty.
 *
 * A region may have fewer chunks than there are threads: large chunks under a low memory limit, or
 * a movie's small frames. If regions of whole chunks have come in the order of a search, the spare
 * threads read ahead into the cache.
 *
 * Reads take turns. But a caller that has threads of its own may limit the reader to one, and a
 * read that has no use for the cache then lets others go on while it decodes.
 *
 * Threads are started for each read. OpenMP would keep a pool for each thread that ever reads, and
 * hang after a fork. */
#include "chunks.h"

#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "chunk_cache.h"
#include "elements.h"
#include "os/c_locale.h"

static const char letters[] = "TCZYX";

#define DEFAULT_BYTES (INT64_C(256) << 20)
#define BYTES_A_THREAD (INT64_C(256) << 10) /* less is decoded before another has started */
#define BYTES_AHEAD (INT64_C(2) << 20)      /* for each thread, so that its start is repaid */
#define BYTES_A_TURN (INT64_C(512) << 10)   /* small neighbours share cache lines and pages */
#define BUFFER_OVERHEAD 128
#define MOST_THREADS 256
#define MOST_AHEAD 1024

/* From `first` up to, but not including, `end`; in voxels or in chunks. */
typedef struct chunk_box {
    chunk_index first, end;
} chunk_box;

struct chunk_reader {
    chunk_format format;
    chunk_index lengths, counts; /* of the image, in voxels and in chunks */
    size_t element_size;

    pthread_mutex_t turn; /* for all that follows */
    chunk_cache cache;
    int threads;
    void *decoders[MOST_THREADS];
    int unlocked_reads; /* each has taken one of those away */

    /* The sides of the regions that have come in order, and where the next would start. */
    chunk_index sides, next;
};

typedef struct chunk_read {
    chunk_reader *chunks;
    chunk_box region, touched;
    char *voxels;
    chunk_cache *cache;
    int64_t own_tasks, tasks, tasks_a_turn;
    int64_t absent;            /* of its own chunks, from the cache */
    int64_t ahead[MOST_AHEAD]; /* the chunks of the further tasks */
    _Atomic int64_t next_task;
    _Atomic outcome result;
    report_log *log;
} chunk_read;

typedef struct chunk_worker {
    chunk_read *read;
    void *decoder;
    pthread_t thread;
} chunk_worker;

static int64_t side_of(const chunk_box *box, int axis)
{
    return box->end.on[axis] - box->first.on[axis];
}

static int64_t count_of(const chunk_box *box)
{
    int64_t count = 1;
    for (int axis = 0; axis < CHUNK_AXES; axis++)
        count *= side_of(box, axis);
    return count;
}

/* The member of a box that has this number in C order. */
static chunk_index member_of(const chunk_box *box, int64_t number)
{
    chunk_index place;
    for (int axis = CHUNK_AXES - 1; axis >= 0; number /= side_of(box, axis--))
        place.on[axis] = box->first.on[axis] + number % side_of(box, axis);
    return place;
}

static int64_t number_of(const chunk_reader *chunks, chunk_index place)
{
    int64_t number = 0;
    for (int axis = 0; axis < CHUNK_AXES; axis++)
        number = number * chunks->counts.on[axis] + place.on[axis];
    return number;
}

static chunk_box chunks_touched(const chunk_reader *chunks, const chunk_box *region)
{
    chunk_box touched;
    for (int axis = 0; axis < CHUNK_AXES; axis++) {
        touched.first.on[axis] = region->first.on[axis] / chunks->format.shape.on[axis];
        touched.end.on[axis] = vxp_divide_up(region->end.on[axis], chunks->format.shape.on[axis]);
    }
    return touched;
}

/* What a region has of one chunk. */
typedef struct chunk_part {
    int64_t offset; /* of its first element in the chunk */
    char *voxels;
    chunk_index sides, steps; /* the latter in the region */
    bool is_last;             /* it has the chunk's last voxel, in whichever channel */
    bool is_in_place;         /* it is all of the chunk, and lies in the region as it is decoded */
} chunk_part;

static chunk_part part_of(const chunk_read *read, chunk_index place)
{
    const chunk_reader *chunks = read->chunks;
    const chunk_box *region = &read->region;
    chunk_part part = {.voxels = read->voxels, .is_last = true, .is_in_place = true};
    int64_t step = 1;
    for (int axis = CHUNK_AXES - 1; axis >= 0; step *= side_of(region, axis--)) {
        const int64_t side = chunks->format.shape.on[axis];
        const int64_t start = place.on[axis] * side;
        const int64_t stop = smaller(start + side, chunks->lengths.on[axis]);
        const int64_t first = larger(start, region->first.on[axis]);
        const int64_t end = smaller(stop, region->end.on[axis]);
        part.offset += (first - start) * chunks->format.steps.on[axis];
        part.voxels += (first - region->first.on[axis]) * step * (int64_t)chunks->element_size;
        part.sides.on[axis] = end - first;
        part.steps.on[axis] = step;
        part.is_last &= axis == CHUNK_C || end == stop;
        part.is_in_place &=
            end - first == side && (side == 1 || step == chunks->format.steps.on[axis]);
    }
    part.is_in_place &= count_of(&(chunk_box){.end = part.sides}) * (int64_t)chunks->element_size ==
                        chunks->format.size;
    return part;
}

/* Rows go along x, and follow each other along the axis that is next in the chunk. */
static void copy_part(const chunk_reader *chunks, const chunk_part *part, char *elements)
{
    const int64_t size = (int64_t)chunks->element_size;
    const int64_t *from = chunks->format.steps.on;
    const int64_t *to = part->steps.on;
    const int64_t *sides = part->sides.on;
    const int inner = sides[CHUNK_Z] > 1 && from[CHUNK_Z] < from[CHUNK_Y] ? CHUNK_Z : CHUNK_Y;
    const int outer = CHUNK_Z + CHUNK_Y - inner;
    for (int64_t i = 0; i < sides[outer]; i++)
        copy_elements((element_grid){part->voxels + i * to[outer] * size, to[inner], 1},
                      (element_grid){elements + (part->offset + i * from[outer]) * size,
                                     from[inner], from[CHUNK_X]},
                      sides[inner], sides[CHUNK_X], chunks->element_size);
}

static void fill_part(chunk_reader *chunks, const chunk_part *part)
{
    const size_t size = chunks->element_size;
    const int64_t *sides = part->sides.on;
    copy_elements((element_grid){part->voxels, 0, 1}, (element_grid){chunks->format.fill, 0, 0}, 1,
                  sides[CHUNK_X], size);
    for (int64_t z = 0; z < sides[CHUNK_Z]; z++)
        for (int64_t y = z == 0; y < sides[CHUNK_Y]; y++)
            memcpy(part->voxels +
                       (size_t)(z * part->steps.on[CHUNK_Z] + y * part->steps.on[CHUNK_Y]) * size,
                   part->voxels, (size_t)sides[CHUNK_X] * size);
}

/* Rows that the image cuts short are then moved to their places. */
static outcome read_part(const chunk_worker *worker, chunk_index place, char *elements)
{
    const chunk_reader *chunks = worker->read->chunks;
    const int64_t *sides = chunks->format.shape.on;
    const vxp_int3 first = {place.on[CHUNK_Z], place.on[CHUNK_Y] * sides[CHUNK_Y],
                            place.on[CHUNK_X] * sides[CHUNK_X]};
    const vxp_int3 shape = {1, smaller(sides[CHUNK_Y], chunks->lengths.on[CHUNK_Y] - first.y),
                            smaller(sides[CHUNK_X], chunks->lengths.on[CHUNK_X] - first.x)};
    const vxp_file_region part = {place.on[CHUNK_T], place.on[CHUNK_C], first, shape};
    TRY(chunks->format.read_part(chunks->format.source, worker->decoder, &part, elements));
    const size_t size = chunks->element_size;
    for (int64_t y = shape.x < sides[CHUNK_X] ? shape.y - 1 : 0; y > 0; y--)
        memmove(elements + y * sides[CHUNK_X] * size, elements + y * shape.x * size,
                shape.x * size);
    return DONE;
}

static outcome decode(const chunk_worker *worker, chunk_index place, void *elements,
                      bool *is_missing)
{
    const chunk_format *format = &worker->read->chunks->format;
    if (format->read_part != NULL)
        return read_part(worker, place, elements);
    return format->decode(format->source, worker->decoder, place, elements, is_missing);
}

static outcome read_chunk(const chunk_worker *worker, chunk_index place)
{
    chunk_reader *chunks = worker->read->chunks;
    chunk_cache *cache = worker->read->cache;
    const chunk_part part = part_of(worker->read, place);
    const int64_t number = number_of(chunks, place);
    chunk_buffer *buffer = chunk_cache_take(cache, number);
    bool is_missing = false;
    outcome result = DONE;
    if (buffer == NULL && part.is_in_place) {
        result = decode(worker, place, part.voxels, &is_missing);
    } else if (buffer == NULL) {
        buffer = chunk_cache_take_empty(cache);
        result = buffer != NULL ? decode(worker, place, buffer->elements, &is_missing) : FAILED;
    }
    const bool has_elements = result == DONE && !is_missing;
    if (result == DONE && is_missing)
        fill_part(chunks, &part);
    if (buffer != NULL && has_elements)
        copy_part(chunks, &part, buffer->elements);
    if (buffer != NULL)
        chunk_cache_put(cache, buffer, has_elements && !part.is_last ? number : NO_CHUNK);
    return result;
}

/* A fault is left to the read that wants the chunk, if one ever does. */
static void read_ahead(const chunk_worker *worker, int64_t number)
{
    chunk_reader *chunks = worker->read->chunks;
    const chunk_index place = member_of(&(chunk_box){.end = chunks->counts}, number);
    report_log *log = report_to(NULL);
    chunk_buffer *buffer = chunk_cache_take_empty(&chunks->cache);
    if (buffer != NULL) {
        bool is_missing = false;
        const outcome result = decode(worker, place, buffer->elements, &is_missing);
        chunk_cache_put(&chunks->cache, buffer, result == DONE && !is_missing ? number : NO_CHUNK);
    }
    report_to(log);
}

static void *work(void *state)
{
    const chunk_worker *worker = state;
    chunk_read *read = worker->read;
    report_to(read->log);
    const os_locale locale = os_enter_c_locale();
    for (int64_t task = 0, end = 0; read->result == DONE; task++) {
        if (task == end) {
            task = atomic_fetch_add(&read->next_task, read->tasks_a_turn);
            end = task + read->tasks_a_turn;
        }
        if (task >= read->tasks)
            break;
        if (task >= read->own_tasks)
            read_ahead(worker, read->ahead[task - read->own_tasks]);
        else if (read_chunk(worker, member_of(&read->touched, task)) != DONE)
            read->result = FAILED;
    }
    os_leave_c_locale(&locale);
    return NULL;
}

/* Where the region after this one starts in a search: along z, then y, x and the frames. */
static chunk_index start_after(const chunk_reader *chunks, const chunk_box *region)
{
    chunk_index next = region->first;
    for (int axis = CHUNK_Z; axis <= CHUNK_X; axis++) {
        if (region->end.on[axis] < chunks->lengths.on[axis]) {
            next.on[axis] = region->end.on[axis];
            return next;
        }
        next.on[axis] = 0;
    }
    next.on[CHUNK_T] = region->end.on[CHUNK_T];
    return next;
}

/* Notes a region, and says whether it is of whole chunks and comes in order. */
static bool is_in_order(chunk_reader *chunks, const chunk_box *region)
{
    const bool follows = memcmp(&region->first, &chunks->next, sizeof chunks->next) == 0;
    bool is_whole = true;
    for (int axis = CHUNK_Z; axis <= CHUNK_X; axis++) {
        const int64_t side = chunks->format.shape.on[axis];
        const int64_t end = region->end.on[axis];
        chunks->sides.on[axis] = larger(follows * chunks->sides.on[axis], side_of(region, axis));
        is_whole &= region->first.on[axis] % side == 0 &&
                    (end % side == 0 || end == chunks->lengths.on[axis]);
    }
    chunks->next = start_after(chunks, region);
    return follows && is_whole;
}

/* Adds a task for each of the next `count` chunks that the cache does not have. */
static void plan_ahead(chunk_read *read, int64_t count)
{
    chunk_reader *chunks = read->chunks;
    for (chunk_box touched = read->touched; count > 0;) {
        chunk_box region;
        for (int axis = 0; axis < CHUNK_AXES; axis++) {
            region.first.on[axis] = touched.first.on[axis] * chunks->format.shape.on[axis];
            region.end.on[axis] = touched.end.on[axis] * chunks->format.shape.on[axis];
        }
        region.first = start_after(chunks, &region);
        if (region.first.on[CHUNK_T] >= chunks->lengths.on[CHUNK_T])
            return;
        for (int axis = 0; axis < CHUNK_AXES; axis++)
            region.end.on[axis] = smaller(region.first.on[axis] + larger(chunks->sides.on[axis], 1),
                                          chunks->lengths.on[axis]);
        touched = chunks_touched(chunks, &region);
        for (int64_t i = 0; i < count_of(&touched) && count > 0; i++, count--) {
            const int64_t number = number_of(chunks, member_of(&touched, i));
            if (!chunk_cache_expect(&chunks->cache, number))
                read->ahead[read->tasks++ - read->own_tasks] = number;
        }
    }
}

/* Returns how many threads the tasks are worth. */
static int plan_tasks(chunk_read *read)
{
    chunk_reader *chunks = read->chunks;
    chunk_cache *cache = &chunks->cache;
    const int64_t threads = chunks->threads;
    read->tasks = read->own_tasks = count_of(&read->touched);
    cache->read++;
    int64_t absent = read->tasks;
    for (int64_t task = 0; cache->tree != NULL && task < read->tasks; task++)
        absent -= chunk_cache_expect(cache, number_of(chunks, member_of(&read->touched, task)));
    read->absent = absent;
    if (is_in_order(chunks, &read->region) && absent > 0 && threads > 1) {
        const int64_t each = larger(vxp_divide_up(absent, threads), BYTES_AHEAD / cache->size);
        const int64_t room = smaller(cache->most - absent, MOST_AHEAD);
        plan_ahead(read, smaller(each * threads - absent, room));
    }
    const double bytes = (double)(absent + read->tasks - read->own_tasks) * (double)cache->size +
                         (double)count_of(&read->region) * (double)chunks->element_size / 4;
    const int worth = (int)fmin((double)smaller(threads, read->tasks), bytes / BYTES_A_THREAD + 1);
    read->tasks_a_turn = larger(smaller(BYTES_A_TURN / cache->size, read->tasks / worth / 4), 1);
    return worth;
}

static void release_decoders(chunk_reader *chunks, int first)
{
    for (int i = first; i < MOST_THREADS && chunks->decoders[i] != NULL; i++) {
        chunks->format.release_decoder(chunks->decoders[i]);
        free(chunks->decoders[i]);
        chunks->decoders[i] = NULL;
    }
}

static outcome read_on_threads(chunk_read *read, int threads)
{
    chunk_reader *chunks = read->chunks;
    chunk_worker workers[MOST_THREADS];
    for (int i = 0; i == 0 || i < threads; i++) {
        if (chunks->decoders[i] == NULL)
            chunks->decoders[i] = allocate(1, chunks->format.decoder_size);
        if (chunks->decoders[i] == NULL)
            return FAILED;
        workers[i] = (chunk_worker){.read = read, .decoder = chunks->decoders[i]};
    }
    /* The threads that the system grants do the work of any that it refuses. */
    int started = 1;
    while (started < threads &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    while (--started > 0)
        pthread_join(workers[started].thread, NULL);
    return read->result;
}

/* It neither takes from the cache nor leaves anything there, and the limit has room for it. */
static bool may_unlock(const chunk_read *read)
{
    const chunk_reader *chunks = read->chunks;
    return chunks->threads == 1 && read->absent == read->own_tasks &&
           part_of(read, member_of(&read->touched, read->own_tasks - 1)).is_last &&
           2 * chunks->unlocked_reads + 2 <= chunks->cache.most;
}

static int count_decoders(const chunk_reader *chunks)
{
    int count = 0;
    while (count < MOST_THREADS && chunks->decoders[count] != NULL)
        count++;
    return count;
}

static outcome read_unlocked(chunk_read *read)
{
    chunk_reader *chunks = read->chunks;
    void **last = &chunks->decoders[larger(count_decoders(chunks) - 1, 0)];
    chunk_worker worker = {.read = read, .decoder = *last};
    *last = NULL;
    if (worker.decoder == NULL)
        worker.decoder = allocate(1, chunks->format.decoder_size);
    if (worker.decoder == NULL)
        return FAILED;
    chunks->unlocked_reads++;
    pthread_mutex_unlock(&chunks->turn);

    chunk_cache own;
    chunk_cache_open(&own, chunks->format.size);
    read->cache = &own;
    work(&worker);
    read->cache = NULL;
    chunk_cache_close(&own);

    pthread_mutex_lock(&chunks->turn);
    chunks->unlocked_reads--;
    release_decoders(chunks, MOST_THREADS - 1);
    chunks->decoders[count_decoders(chunks)] = worker.decoder;
    return read->result;
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    chunk_reader *chunks = reader->chunks;
    const vxp_int3 first = region->origin;
    const vxp_int3 shape = region->shape;
    chunk_read read = {
        .chunks = chunks, .voxels = voxels, .cache = &chunks->cache, .log = report_current_log()};
    read.region = (chunk_box){{{region->frame, region->channel, first.z, first.y, first.x}},
                              {{region->frame + 1, region->channel + 1, first.z + shape.z,
                                first.y + shape.y, first.x + shape.x}}};
    read.touched = chunks_touched(chunks, &read.region);
    pthread_mutex_lock(&chunks->turn);
    const int threads = plan_tasks(&read);
    const outcome result =
        may_unlock(&read) ? read_unlocked(&read) : read_on_threads(&read, threads);
    /* A program may keep many files open that it has read to the end. */
    if (chunks->next.on[CHUNK_T] == reader->frames && chunks->cache.tree == NULL) {
        release_decoders(chunks, 0);
        chunk_cache_empty(&chunks->cache);
    }
    pthread_mutex_unlock(&chunks->turn);
    return result;
}

static int default_threads(void)
{
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

/* A thread needs a buffer, and its decoder as much again for the chunk as it is stored. */
static void set_limits(chunk_reader *chunks, int threads, int64_t bytes)
{
    chunk_cache *cache = &chunks->cache;
    const int64_t room = (bytes > 0 ? bytes : DEFAULT_BYTES) / (cache->size + BUFFER_OVERHEAD);
    threads = threads > 0 ? threads : default_threads();
    chunks->threads = (int)larger(smaller(smaller(threads, MOST_THREADS), (room + 1) / 2), 1);
    cache->most = larger(room - chunks->threads, chunks->threads);
    release_decoders(chunks, chunks->threads);
    if (cache->count > cache->most)
        chunk_cache_empty(cache);
}

void chunks_lay_out(chunk_format *format, const axis_list *axes, const int64_t *sides,
                    const int *order, vxp_type type)
{
    format->shape = format->steps = (chunk_index){{1, 1, 1, 1, 1}};
    int64_t step = 1;
    for (int i = axes->count - 1; i >= 0; i--) {
        const int axis = order != NULL ? order[i] : i;
        const char *letter = strchr(letters, axes->letters[axis]);
        if (letter != NULL) {
            format->shape.on[letter - letters] = sides[axis];
            format->steps.on[letter - letters] = step;
        }
        step *= sides[axis];
    }
    format->size = step * (int64_t)vxp_type_size(type);
}

int64_t chunks_place_along(chunk_index place, const axis_list *axes, int axis)
{
    const char *letter = strchr(letters, axes->letters[axis]);
    return letter != NULL ? place.on[letter - letters] : 0;
}

outcome chunks_attach(image_reader *reader, const chunk_format *format)
{
    chunk_reader *chunks = allocate(1, sizeof *chunks);
    if (chunks == NULL)
        return FAILED;
    const vxp_int3 shape = reader->shape;
    const int64_t *sides = format->shape.on;
    chunks->format = *format;
    chunks->lengths = (chunk_index){{reader->frames, reader->channels, shape.z, shape.y, shape.x}};
    chunks->counts = chunks_touched(chunks, &(chunk_box){.end = chunks->lengths}).end;
    chunks->element_size = vxp_type_size(reader->type);
    chunks->next.on[CHUNK_T] = -1;
    pthread_mutex_init(&chunks->turn, NULL);
    chunk_cache_open(&chunks->cache, format->size);
    set_limits(chunks, 0, 0);
    reader->chunks = chunks;
    reader->read = read_region;
    reader->has_separate_frames = sides[CHUNK_T] == 1;
    reader->grain = vxp_int3_of(smaller(sides[CHUNK_Z], shape.z), smaller(sides[CHUNK_Y], shape.y),
                                smaller(sides[CHUNK_X], shape.x));
    return DONE;
}

outcome chunks_attach_parts(image_reader *reader, chunk_format format)
{
    const axis_list plane = {.count = 2, .letters = "YX"};
    chunks_lay_out(&format, &plane, (int64_t[]){reader->grain.y, reader->grain.x}, NULL,
                   reader->type);
    return chunks_attach(reader, &format);
}

void chunks_limit(chunk_reader *chunks, int threads, int64_t bytes)
{
    if (chunks == NULL)
        return;
    pthread_mutex_lock(&chunks->turn);
    set_limits(chunks, threads, bytes);
    pthread_mutex_unlock(&chunks->turn);
}

int64_t chunks_size(const chunk_reader *chunks)
{
    return chunks != NULL ? chunks->format.size : 0;
}

void chunks_close(chunk_reader *chunks)
{
    if (chunks == NULL)
        return;
    release_decoders(chunks, 0);
    chunk_cache_close(&chunks->cache);
    pthread_mutex_destroy(&chunks->turn);
    free(chunks);
}
