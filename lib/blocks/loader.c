#include "blocks/loader.h"

#include "os/clock.h"
#include "os/threads.h"
#include "runtime/view.h"

/* A search that takes longer than this many reads of a block gets all the threads. Otherwise it
 * leaves one core to the reading, since its threads would wait for the one that has to share. */
#define MOST_READS_A_SEARCH 2
#define PIECES_A_READER 4

static bool has_function(const vxp_request *whole, const vxp_reader *reader, int input)
{
    if (input >= VXP_FIRST_MAP)
        return reader->read_map != NULL && vxp_given_map(whole, input)->data == NULL;
    return (input == VXP_INPUT_IMAGE ? reader->read : reader->read_mask) != NULL;
}

vxp_loader vxp_loader_of(const vxp_block_state *state, vxp_context *context,
                         const vxp_reader *reader, int64_t capacity, unsigned reads)
{
    const vxp_request *whole = &state->whole;
    vxp_loader loader = {.state = state,
                         .context = context,
                         .reader = reader,
                         .capacity = capacity,
                         .keeps_core = whole->options.filter == VXP_FILTER_NONE};
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++) {
        vxp_supply *supply = &loader.supplies[input];
        supply->wanted = (reads >> input & 1) != 0 && vxp_has_input(&whole->arrays, input);
        supply->is_read = supply->wanted && has_function(whole, reader, input);
        supply->buffers = &context->cpu->scratch[VXP_SCRATCH_READ + 2 * input];
    }
    return loader;
}

void vxp_release_blocks(vxp_context *context)
{
    for (int slot = VXP_SCRATCH_READ; slot <= VXP_SCRATCH_LAST_READ; slot++)
        vxp_buffer_release(&context->cpu->scratch[slot]);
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

/* Gives the part an input, or the place where that will be once it has been read. Only its own
 * elements are read and kept, however often they are repeated. `last` is the region before, or
 * NULL. */
static vxp_status prepare(vxp_loader *loader, int input, const vxp_region *last)
{
    const vxp_request *whole = &loader->state->whole;
    const vxp_region all = vxp_whole_region(whole);
    const vxp_region *region = &loader->part.arrays.region;
    vxp_supply *supply = &loader->supplies[input];
    vxp_array *array = &loader->part.arrays.of[input];
    if (!supply->is_read) {
        if (supply->wanted)
            *array = vxp_region_view(&whole->arrays.of[input], &all, region);
        return VXP_OK;
    }
    const vxp_type type = whole->arrays.of[input].type;
    const vxp_region own = vxp_own_region(whole, input, region);
    const vxp_region own_whole = vxp_own_region(whole, input, &all);
    const vxp_region own_last = last != NULL ? vxp_own_region(whole, input, last) : own;
    supply->has_faces = vxp_has_faces(&loader->faces) && vxp_region_contains(&own_whole, &all);
    const vxp_region unread = supply->has_faces
                                  ? vxp_faces_unread(&loader->faces, &loader->part.core, &own)
                              : last != NULL ? unread_part(&own_last, &own)
                                             : own;
    supply->carried = supply->has_faces ? 0 : vxp_region_count(&own) - vxp_region_count(&unread);
    vxp_engine *cpu = loader->context->cpu->engine;
    vxp_buffer *buffer = &supply->buffers[supply->has_faces ? 0 : loader->turn];
    VXP_TRY(vxp_buffer_reserve(cpu, buffer, vxp_min(loader->capacity, vxp_region_count(&own_whole)),
                               vxp_type_size(type)));
    *array = vxp_array_nd(buffer->data, type, VXP_REGION_AXES, vxp_region_sides(&own).on);
    vxp_array view = vxp_region_view(array, &own, &unread);
    if (supply->has_faces) {
        VXP_TRY(vxp_buffer_reserve(cpu, &supply->buffers[1],
                                   vxp_faces_buffer_voxels(&loader->faces), vxp_type_size(type)));
        view.data = supply->buffers[1].data;
    }
    const int axes = input >= VXP_FIRST_MAP ? vxp_given_map(whole, input)->axes : whole->input.axes;
    int64_t shape[VXP_REGION_AXES] = {0};
    for (int axis = 0; axis < axes; axis++) {
        const int wide = vxp_region_axis(whole, whole->input.axes - axes + axis);
        shape[axis] = view.shape[wide];
        supply->origin[axis] = unread.first[wide];
    }
    supply->unread = vxp_array_nd(view.data, type, axes, shape);
    vxp_broadcast_to(array, vxp_region_sides(region));
    return VXP_OK;
}

static int read_piece(const vxp_reader *reader, int input, const int64_t *origin,
                      const vxp_array *piece)
{
    if (input >= VXP_FIRST_MAP)
        return reader->read_map(reader->user, input - VXP_FIRST_MAP, origin, piece);
    return (input == VXP_INPUT_IMAGE ? reader->read : reader->read_mask)(reader->user, origin,
                                                                         piece);
}

/* Pieces are packed, so each is one long on the axes before the one that is cut. Returns the result
 * of a read that failed, or 0. */
static int read_in_pieces(const vxp_reader *reader, int input, const vxp_supply *supply,
                          int threads)
{
    const vxp_array *all = &supply->unread;
    const int64_t wanted = (int64_t)threads * PIECES_A_READER;
    int cut = 0;
    int64_t slabs = 1;
    for (; cut + 1 < all->axes && slabs * all->shape[cut] < wanted; cut++)
        slabs *= all->shape[cut];
    const int64_t side = vxp_divide_up(all->shape[cut], vxp_divide_up(wanted, slabs));
    const int64_t along = vxp_divide_up(all->shape[cut], side);
    int result = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t number = 0; number < slabs * along; number++) {
        int64_t origin[VXP_REGION_AXES], shape[VXP_REGION_AXES];
        char *data = all->data;
        int64_t slab = number / along;
        for (int axis = all->axes - 1; axis >= 0; axis--) {
            int64_t first = 0;
            shape[axis] = all->shape[axis];
            if (axis == cut) {
                first = number % along * side;
                shape[axis] = vxp_min(side, shape[axis] - first);
            } else if (axis < cut) {
                first = slab % shape[axis];
                slab /= shape[axis];
                shape[axis] = 1;
            }
            origin[axis] = supply->origin[axis] + first;
            data += first * all->strides[axis];
        }
        const vxp_array piece = vxp_array_nd(data, all->type, all->axes, shape);
        const int own = read_piece(reader, input, origin, &piece);
        if (own != 0)
            __atomic_store_n(&result, own, __ATOMIC_RELAXED);
    }
    return result;
}

static void read_supply(vxp_loader *loader, int input)
{
    const vxp_reader *reader = loader->reader;
    const vxp_supply *supply = &loader->supplies[input];
    if (!supply->is_read || loader->result != 0 || vxp_view_count(&supply->unread) == 0)
        return;
    const int64_t bytes =
        vxp_view_count(&supply->unread) * (int64_t)vxp_type_size(supply->unread.type);
    const int threads =
        loader->shares_reads ? vxp_threads_for(loader->context->cpu->engine, bytes) : 1;
    loader->result = threads > 1 ? read_in_pieces(reader, input, supply, threads)
                                 : read_piece(reader, input, supply->origin, &supply->unread);
    loader->failed = input;
}

static void *read_block(void *state)
{
    vxp_loader *loader = state;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        read_supply(loader, input);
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

/* Copies the end of the block before to the start of the new one. */
static void carry_over(const vxp_loader *loader, int input, const vxp_region *last)
{
    const vxp_request *whole = &loader->state->whole;
    const vxp_supply *supply = &loader->supplies[input];
    if (supply->carried == 0)
        return;
    const vxp_region own = vxp_own_region(whole, input, last);
    const size_t size = vxp_type_size(supply->unread.type);
    const char *before = supply->buffers[!loader->turn].data;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no block is empty */
    memcpy(supply->buffers[loader->turn].data,
           before + (size_t)(vxp_region_count(&own) - supply->carried) * size,
           (size_t)supply->carried * size);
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
    bool reads = false;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++) {
        VXP_TRY(prepare(loader, input, follows ? &last : NULL));
        reads |= loader->supplies[input].is_read;
    }
    if (follows && reads)
        start_thread(loader);
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        carry_over(loader, input, &last);
    return VXP_OK;
}

static vxp_status assemble(const vxp_loader *loader)
{
    const vxp_part *part = &loader->part;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        if (loader->supplies[input].has_faces)
            VXP_TRY(vxp_faces_assemble(loader->context, &loader->faces,
                                       loader->supplies[input].buffers[1].data, &part->core,
                                       &part->arrays.region, &part->arrays.of[input]));
    return VXP_OK;
}

vxp_status vxp_loader_wait(vxp_loader *loader, vxp_status status)
{
    if (loader->has_thread)
        join_thread(loader);
    else if (status == VXP_OK)
        (void)read_block(loader);
    VXP_TRY(status);
    if (loader->result == 0)
        return assemble(loader);
    const vxp_map_name name = loader->failed >= VXP_FIRST_MAP
                                  ? vxp_name_of_map(&loader->state->whole, loader->failed)
                              : loader->failed == VXP_INPUT_MASK ? (vxp_map_name){"mask"}
                                                                 : (vxp_map_name){"voxels"};
    return VXP_FAIL(&loader->context->error, VXP_ERROR_READ,
                    "the function that reads the %s returned %d", name.text, loader->result);
}
