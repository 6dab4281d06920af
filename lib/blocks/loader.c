#include "blocks/loader.h"

#include "os/clock.h"
#include "os/threads.h"
#include "runtime/view.h"

/* A search that takes longer than this many reads of a block gets all the threads. Otherwise it
 * leaves one core to the reading, since its threads would wait for the one that has to share. */
#define MOST_READS_A_SEARCH 2

vxp_loader vxp_loader_of(const vxp_block_state *state, vxp_context *context,
                         const vxp_reader *reader, int64_t capacity, unsigned reads)
{
    const vxp_request *whole = &state->whole;
    vxp_loader loader = {
        .state = state,
        .context = context,
        .user = reader->user,
        .supplies = {[VXP_INPUT_IMAGE] = {.name = "voxels", .read = reader->read},
                     [VXP_INPUT_MASK] = {.name = "mask", .read = reader->read_mask}},
        .capacity = capacity,
        .keeps_core = whole->options.filter == VXP_FILTER_NONE};
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++) {
        vxp_supply *supply = &loader.supplies[input];
        supply->array = whole->arrays.of[input];
        supply->wanted = (reads >> input & 1) != 0 && vxp_has_input(&whole->arrays, input);
        supply->buffers = &context->cpu->scratch[VXP_SCRATCH_READ + 2 * input];
    }
    return loader;
}

void vxp_release_blocks(vxp_context *context)
{
    for (int slot = VXP_SCRATCH_READ; slot <= VXP_SCRATCH_LAST_READ; slot++)
        vxp_buffer_release(&context->cpu->scratch[slot]);
}

static bool is_read(const vxp_supply *supply)
{
    return supply->wanted && supply->read != NULL;
}

/* What must be read of `next`, if it starts with the end of `last`. Halos along the slowest axis
 * are then read once, and a file that can only be read forwards need not start over. */
static vxp_region unread_part(const vxp_region *last, const vxp_region *next)
{
    const int axis = vxp_region_slowest_axis(next);
    for (int other = 0; other < VXP_REGION_AXES; other++)
        if (other != axis &&
            (last->first[other] != next->first[other] || last->end[other] != next->end[other]))
            return *next;
    vxp_region unread = *next;
    if (last->first[axis] <= next->first[axis] && last->end[axis] <= next->end[axis])
        unread.first[axis] = vxp_max(last->end[axis], next->first[axis]);
    return unread;
}

/* Sets `array` to where the region is, or will be once `unread` has been read. */
static vxp_status prepare(vxp_loader *loader, vxp_supply *supply, const vxp_region *unread,
                          vxp_array *array)
{
    const vxp_request *whole = &loader->state->whole;
    const vxp_region all = vxp_whole_region(whole);
    const vxp_region *region = &loader->part.arrays.region;
    if (!is_read(supply)) {
        if (supply->wanted)
            *array = vxp_region_view(&supply->array, &all, region);
        return VXP_OK;
    }
    const vxp_type type = supply->array.type;
    vxp_buffer *buffer = &supply->buffers[loader->turn];
    VXP_TRY(vxp_buffer_reserve(loader->context->cpu->engine, buffer, loader->capacity,
                               vxp_type_size(type)));
    *array = vxp_array_nd(buffer->data, type, VXP_REGION_AXES, vxp_region_sides(region).on);
    const vxp_array view = vxp_region_view(array, region, unread);
    int64_t shape[VXP_REGION_AXES] = {0};
    for (int axis = 0; axis < whole->input.axes; axis++) {
        shape[axis] = view.shape[vxp_region_axis(whole, axis)];
        loader->origin[axis] = unread->first[vxp_region_axis(whole, axis)];
    }
    supply->unread = vxp_array_nd(view.data, type, whole->input.axes, shape);
    return VXP_OK;
}

static void read_supply(vxp_loader *loader, const vxp_supply *supply)
{
    if (!is_read(supply) || loader->failed != NULL || vxp_view_count(&supply->unread) == 0)
        return;
    loader->result = supply->read(loader->user, loader->origin, &supply->unread);
    loader->failed = loader->result != 0 ? supply : NULL;
}

static void *read_block(void *state)
{
    vxp_loader *loader = state;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        read_supply(loader, &loader->supplies[input]);
    loader->read_seconds = vxp_seconds_now() - loader->started;
    return NULL;
}

/* If no thread can be had, vxp_loader_wait() does the reading. */
static void start_thread(vxp_loader *loader)
{
    vxp_engine *cpu = loader->context->cpu->engine;
    loader->started = vxp_seconds_now();
    loader->has_thread = pthread_create(&loader->thread, NULL, read_block, loader) == 0;
    loader->callers_threads = cpu->threads;
    if (loader->has_thread && loader->keeps_core)
        cpu->threads = (int)vxp_max(vxp_most_threads(cpu, INT64_MAX) - 1, 1);
}

static void join_thread(vxp_loader *loader)
{
    const double search_seconds = vxp_seconds_now() - loader->started;
    (void)pthread_join(loader->thread, NULL);
    loader->has_thread = false;
    loader->context->cpu->engine->threads = loader->callers_threads;
    loader->keeps_core = search_seconds <= MOST_READS_A_SEARCH * loader->read_seconds;
}

/* Copies the last `count` voxels of the block before to the start of the new one. */
static void carry_over(const vxp_loader *loader, const vxp_supply *supply, const vxp_region *last,
                       int64_t count)
{
    if (!is_read(supply) || count == 0)
        return;
    const size_t size = vxp_type_size(supply->array.type);
    const char *before = supply->buffers[!loader->turn].data;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no block is empty */
    memcpy(supply->buffers[loader->turn].data,
           before + (size_t)(vxp_region_count(last) - count) * size, (size_t)count * size);
}

vxp_status vxp_loader_start(vxp_loader *loader, const vxp_region *core, vxp_sides halo)
{
    const vxp_region all = vxp_whole_region(&loader->state->whole);
    const vxp_region last = loader->part.arrays.region;
    const bool follows = loader->has_part;
    vxp_part *part = &loader->part;
    *part = (vxp_part){.context = loader->context,
                       .arrays.region = vxp_region_grow(core, halo, &all),
                       .core = *core};
    loader->turn = follows && !loader->turn;
    loader->has_part = true;
    const vxp_region unread =
        follows ? unread_part(&last, &part->arrays.region) : part->arrays.region;
    bool reads = false;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++) {
        VXP_TRY(prepare(loader, &loader->supplies[input], &unread, &part->arrays.of[input]));
        reads |= is_read(&loader->supplies[input]);
    }
    if (follows && reads)
        start_thread(loader);
    const int64_t carried = vxp_region_count(&part->arrays.region) - vxp_region_count(&unread);
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        carry_over(loader, &loader->supplies[input], &last, carried);
    return VXP_OK;
}

vxp_status vxp_loader_wait(vxp_loader *loader, vxp_status status)
{
    if (loader->has_thread)
        join_thread(loader);
    else if (status == VXP_OK)
        (void)read_block(loader);
    if (status != VXP_OK || loader->failed == NULL)
        return status;
    return VXP_FAIL(&loader->context->error, VXP_ERROR_READ,
                    "the function that reads the %s returned %d", loader->failed->name,
                    loader->result);
}
