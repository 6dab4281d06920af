#include "model/pieces.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"

#define MOST_CUTS 5 /* on an axis */

/* The part of an array with these last axes; a mask or a map may be broadcast along them. */
static vxp_array part_of(const vxp_array *array, int axes, const int64_t *origin,
                         const int64_t *shape)
{
    vxp_array part = *array;
    for (int axis = 0, given = axes - array->axes; axis < array->axes; axis++, given++) {
        if (array->shape[axis] == 1 && shape[given] > 0)
            continue;
        part.data = (char *)part.data + origin[given] * array->strides[axis];
        part.shape[axis] = shape[given];
    }
    return part;
}

static void copy_out(const vxp_array *array, const int64_t *origin, const vxp_array *block)
{
    const vxp_array part = part_of(array, block->axes, origin, block->shape);
    const int64_t row_bytes = block->shape[block->axes - 1] * (int64_t)vxp_type_size(block->type);
    for (int64_t row = 0; row < element_count(block) / block->shape[block->axes - 1]; row++) {
        const char *from = part.data;
        int64_t rest = row;
        for (int axis = part.axes - 2; axis >= 0; rest /= part.shape[axis--])
            from += rest % part.shape[axis] * part.strides[axis];
        memcpy((char *)block->data + row * row_bytes, from, (size_t)row_bytes);
    }
}

static int read_voxels(void *user, const int64_t *origin, const vxp_array *block)
{
    static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
    source *from = user;
    copy_out(&from->voxels, origin, block);
    (void)pthread_mutex_lock(&counting);
    from->voxels_read += element_count(block);
    from->largest_read = larger(from->largest_read, element_count(block));
    const bool fails = ++from->reads == from->failing_read;
    (void)pthread_mutex_unlock(&counting);
    return fails ? 42 : 0;
}

static int read_mask(void *user, const int64_t *origin, const vxp_array *block)
{
    copy_out(&((const source *)user)->mask, origin, block);
    return 0;
}

static int read_map(void *user, int map, const int64_t *origin, const vxp_array *block)
{
    const vxp_array *array = &((const source *)user)->maps->of[map];
    bool is_within = block->axes == array->axes && block->type == array->type;
    for (int axis = 0; axis < block->axes; axis++)
        is_within &= origin[axis] + block->shape[axis] <= array->shape[axis];
    if (is_within)
        copy_out(array, origin, block);
    return !is_within;
}

static int note_progress(void *user, double fraction)
{
    source *from = user;
    from->went_back |= fraction < from->fraction;
    from->fraction = fraction;
    return ++from->reports == from->last_report;
}

vxp_reader reader_of(source *from)
{
    vxp_reader reader = VXP_READER_INIT;
    reader.user = from;
    reader.read = read_voxels;
    reader.read_mask = from->mask.data != NULL ? read_mask : NULL;
    reader.read_map = from->maps != NULL ? read_map : NULL;
    reader.progress = note_progress;
    return reader;
}

vxp_block cut_block(const vxp_array *input, vxp_array *mask, const int64_t *core_origin,
                    const int64_t *core_shape, const int64_t *halo)
{
    vxp_block block = {.mask = mask};
    int64_t shape[VXP_MAX_AXES] = {0};
    for (int axis = 0; axis < input->axes; axis++) {
        block.core_origin[axis] = core_origin[axis];
        block.core_shape[axis] = core_shape[axis];
        block.origin[axis] = larger(core_origin[axis] - halo[axis], 0);
        shape[axis] =
            smaller(core_origin[axis] + core_shape[axis] + halo[axis], input->shape[axis]) -
            block.origin[axis];
    }
    block.voxels = part_of(input, input->axes, block.origin, shape);
    if (mask != NULL)
        *mask = part_of(mask, input->axes, block.origin, shape);
    return block;
}

typedef struct chunking {
    int64_t cuts[4][MOST_CUTS + 2]; /* rising, from 0 to the side */
    int64_t counts[4];
    int64_t total;
} chunking;

/* Cuts often lie side by side or on each other, which leaves chunks thin or empty. */
static chunking draw_chunking(generator *random, const vxp_array *input)
{
    chunking drawn = {.counts = {1, 1, 1, 1}, .total = 1};
    for (int axis = 0; axis < input->axes; axis++) {
        const int64_t side = input->shape[axis];
        const int64_t count = draw_between(random, 1, drawn.total < 8 ? MOST_CUTS + 1 : 2);
        int64_t *cuts = drawn.cuts[axis];
        for (int64_t cut = 1; cut < count; cut++) {
            const int64_t most = draw_chance(random, 40) ? 2 : 2 * side / count;
            cuts[cut] = smaller(cuts[cut - 1] + draw_between(random, 0, most), side);
        }
        cuts[count] = side;
        drawn.counts[axis] = count;
        drawn.total *= count;
    }
    return drawn;
}

typedef struct round_of_steps {
    const vxp_array *input;
    const vxp_find_options *options;
    vxp_block_plan plan;
    bool collects;
    vxp_bytes earlier;
} round_of_steps;

static vxp_bytes visit_chunk(generator *random, const round_of_steps *job, const chunking *chunks,
                             int64_t number)
{
    const vxp_array *input = job->input;
    int64_t origin[4] = {0};
    int64_t shape[4] = {0};
    int64_t halo[4] = {0};
    for (int axis = 0; axis < input->axes; number /= chunks->counts[axis++]) {
        const int64_t *cut = &chunks->cuts[axis][number % chunks->counts[axis]];
        origin[axis] = cut[0];
        shape[axis] = cut[1] - cut[0];
        halo[axis] = job->plan.halo[axis] + draw_chance(random, 10);
    }
    const bool masked = job->options->mask != NULL;
    vxp_array mask = masked ? *job->options->mask : (vxp_array){0};
    vxp_block block = cut_block(input, masked ? &mask : NULL, origin, shape, halo);
    map_set maps;
    copy_maps(job->options, &maps);
    for (int map = 0; map < MOST_MAPS; map++)
        maps.of[map] = part_of(&maps.of[map], input->axes, block.origin, block.voxels.shape);
    block.maps = job->collects || job->options->threshold_map != NULL ? maps.of : NULL;
    vxp_context *context = draw_chance(random, 80) ? test_context() : cpu_context();
    vxp_bytes bytes = {0};
    ASSERT_OK(context, (job->collects ? vxp_blocks_collect : vxp_blocks_measure)(
                           context, input, job->options, &job->earlier, &block, &bytes));
    return bytes;
}

/* Merges a few at a time, drawn at random, until one is left. */
static vxp_bytes merge_at_random(generator *random, const round_of_steps *job, vxp_bytes *parts,
                                 int64_t count)
{
    while (count > 1) {
        const int64_t left = count - draw_between(random, 2, count);
        for (int64_t last = count - 1; last >= left; last--) {
            vxp_bytes *drawn = &parts[draw_between(random, 0, last)];
            const vxp_bytes held = *drawn;
            *drawn = parts[last];
            parts[last] = held;
        }
        vxp_bytes merged = {0};
        ASSERT_OK(test_context(), vxp_blocks_merge(test_context(), job->input, job->options,
                                                   parts + left, count - left, &merged));
        while (count > left)
            vxp_bytes_release(&parts[--count]);
        parts[count++] = merged;
    }
    return parts[0];
}

vxp_bytes collect_in_chunks(generator *random, const vxp_array *input,
                            const vxp_find_options *options)
{
    round_of_steps job = {.input = input, .options = options};
    ASSERT_OK(test_context(), vxp_blocks_plan(test_context(), input, options, &job.plan));
    for (int number = 0; number <= job.plan.rounds; number++) {
        const chunking chunks = draw_chunking(random, input);
        vxp_bytes *parts = allocate(chunks.total, sizeof *parts);
        job.collects = number == job.plan.rounds;
        for (int64_t chunk = 0; chunk < chunks.total; chunk++)
            parts[chunk] = visit_chunk(random, &job, &chunks, chunk);
        vxp_bytes_release(&job.earlier);
        job.earlier = merge_at_random(random, &job, parts, chunks.total);
        free(parts);
    }
    return job.earlier;
}
