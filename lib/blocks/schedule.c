#include "blocks/schedule.h"

#include <math.h>

#include "blocks/budget.h"
#include "blocks/faces.h"
#include "os/threads.h"
#include "search/statistics.h"

/* Larger blocks gain nothing, and the first one's read and the last one's search stand alone. */
#define AMPLE_BYTES (INT64_C(32) << 20)
#define AMPLE_HALOS 16 /* along a block's slowest axis, so that halos cost little */
#define AMPLE_BYTES_IN_PLACE (INT64_C(256) << 20) /* where nothing is read */
#define MOST_ITEM_VOXELS (INT64_C(1) << 28)       /* to read whole, rather than twice */
#define MOST_GPU_VOXELS (INT64_C(1) << 25)        /* with a filter's fields, about 1 GiB */

/* Of a helper's block: it stays in the last cache, yet its halo and its many reads cost little. */
#define CACHED_BYTES (INT64_C(6) << 20)
/* The same with a grain, which keeps the reads few. It leaves room for the reader's buffers. */
#define GRAINED_BYTES (INT64_C(2) << 20)

#define FEWEST_HALOS 2 /* along a block that follows a grain, so that it holds a face */

#define GOOD_WORK                                                                                  \
    1.4 /* times that with no limit; smaller blocks lose a little more than their halos */

/* An item that is read whole is read once, whatever its threshold needs. */
static bool wants_whole_items(const vxp_block_state *state, const vxp_worker *worker)
{
    return vxp_state_needs_statistics(state) && !state->needs.weakest &&
           vxp_voxel_count(state->whole.shape) <=
               vxp_min(vxp_most_block_voxels(state, worker), MOST_ITEM_VOXELS);
}

/* The voxels in a block, if the limit allows. */
static int64_t ample_voxels(const vxp_block_state *state, const vxp_worker *worker, bool is_read)
{
    const vxp_sides halo = state->halos.all;
    vxp_cut slab = {.region = vxp_whole_region(&state->whole)};
    slab.sides = vxp_region_sides(&slab.region);
    slab.sides.on[0] = 1;
    const int axis = vxp_region_slowest_axis(&slab.region);
    if (!is_read || !wants_whole_items(state, worker))
        slab.sides.on[axis] = vxp_max(AMPLE_HALOS * halo.on[axis], 1);
    const int64_t bytes = is_read ? AMPLE_BYTES : AMPLE_BYTES_IN_PLACE;
    const int64_t voxels = vxp_max(vxp_cut_voxels(&slab, halo, &slab.region),
                                   bytes / (int64_t)vxp_type_size(state->whole.input.type));
    return worker->engine->memory == VXP_MEMORY_DEVICE ? vxp_min(voxels, MOST_GPU_VOXELS) : voxels;
}

/* Statistics are taken of whole items, or of one at a time. */
static vxp_sides grain_of(const vxp_block_state *state, const vxp_reader *reader)
{
    const vxp_request *whole = &state->whole;
    const bool skips_items =
        whole->options.batch != 0 && (vxp_state_needs_statistics(state) || reader->parallel != 0);
    vxp_sides grain = {0};
    for (int axis = skips_items; axis < whole->input.axes; axis++)
        grain.on[vxp_region_axis(whole, axis)] = reader->grain[axis];
    return grain;
}

/* A filter or a GPU hides the reading, and an item that is sampled whole is read only once. */
static bool suits_helpers(const vxp_block_state *state, const vxp_worker *worker,
                          const vxp_reader *reader)
{
    const vxp_find_options *options = &state->whole.options;
    return reader->parallel != 0 && reader->read != NULL && worker == state->context->cpu &&
           options->filter == VXP_FILTER_NONE && vxp_is_all_on_host(&state->whole) &&
           !(vxp_has_snr(&state->whole) && wants_whole_items(state, worker));
}

/* Small blocks for the first `items` items, if there are enough of them and they fit. */
static vxp_schedule share_among_helpers(const vxp_block_state *state, vxp_sides grain,
                                        int64_t items)
{
    const vxp_worker *cpu = state->context->cpu;
    const vxp_sides halo = state->halos.all;
    const int64_t size = (int64_t)vxp_type_size(state->whole.input.type);
    vxp_region shared = vxp_whole_region(&state->whole);
    shared.end[0] = items;
    const int64_t voxels = vxp_region_count(&shared);
    const int helpers = vxp_threads_for(cpu->engine, vxp_min(voxels, INT64_MAX / size) * size);
    const int64_t most = vxp_most_block_voxels(state, cpu) / helpers;
    const int64_t bytes = vxp_is_grain(grain) ? GRAINED_BYTES : CACHED_BYTES;
    const int64_t ample = vxp_min(bytes / size, voxels / helpers);
    if (!vxp_is_grain(grain))
        grain.on[VXP_REGION_AXES - 1] = VXP_ROW_GRAIN;
    vxp_schedule made = {.cut = vxp_cut_to_grain(&shared, halo, grain, vxp_min(ample, most))};
    made.most_voxels = vxp_cut_voxels(&made.cut, halo, &shared);
    made.helpers = made.most_voxels <= most && vxp_cut_count(&made.cut) >= helpers ? helpers : 0;
    made.cut.region.end[0] = state->whole.items;
    return made;
}

/* The limit has room for two blocks. A buffer with faces takes the place of the second. */
static bool fits(const vxp_schedule *schedule, vxp_sides halo, int64_t most)
{
    const vxp_faces faces = vxp_faces_of(&schedule->cut, halo, schedule->face_axes);
    const int64_t surplus = vxp_faces_buffer_voxels(&faces) - schedule->most_voxels;
    return schedule->most_voxels + vxp_max(surplus, 0) / 2 <= most;
}

/* Chunks that are whole planes would be decoded again for each band. Copying the halo from each
 * thin block to the next costs less, unless a filter has to repeat its work there. */
static vxp_schedule follow_planes(const vxp_block_state *state, vxp_sides grain, int64_t most)
{
    const vxp_region all = vxp_whole_region(&state->whole);
    const vxp_sides halo = state->halos.all;
    const vxp_cut cut = vxp_cut_to_multiples(&all, halo, grain, 1, most);
    const bool suits = state->whole.options.filter == VXP_FILTER_NONE &&
                       grain.on[2] >= all.end[2] && grain.on[3] >= all.end[3] &&
                       cut.sides.on[1] > halo.on[1] && vxp_cut_voxels(&cut, halo, &all) <= most;
    return (vxp_schedule){.cut = cut, .face_axes = suits};
}

/* Blocks of whole chunks, if any fit. Thick ones come first, since a filter repeats its work on
 * the halo, and then those that keep more faces. */
static vxp_schedule follow_grain(const vxp_block_state *state, const vxp_worker *worker,
                                 vxp_sides grain, int64_t ample)
{
    const vxp_region all = vxp_whole_region(&state->whole);
    const vxp_sides halo = state->halos.all;
    int64_t most = vxp_most_block_voxels(state, worker);
    if (worker->engine->memory == VXP_MEMORY_DEVICE)
        most = vxp_min(most, MOST_GPU_VOXELS);
    for (int64_t halos = AMPLE_HALOS; halos >= FEWEST_HALOS; halos /= 2)
        for (int axes = VXP_REGION_AXES - 1; axes > 0; axes--)
            for (int64_t wanted = vxp_min(ample, most);;) {
                vxp_schedule made = {.cut = vxp_cut_to_multiples(&all, halo, grain, halos, wanted),
                                     .face_axes = axes};
                made.most_voxels = vxp_cut_voxels(&made.cut, halo, &all);
                if (fits(&made, halo, most))
                    return made;
                if (made.most_voxels > wanted)
                    break;
                wanted = made.most_voxels - made.most_voxels / 8 - 1;
            }
    return follow_planes(state, grain, most);
}

static vxp_cut cut_between_items(const vxp_block_state *state, const vxp_worker *worker,
                                 int64_t ample)
{
    vxp_cut cut = {.region = vxp_whole_region(&state->whole)};
    cut.sides = vxp_region_sides(&cut.region);
    cut.sides.on[0] = vxp_min(vxp_max(ample / vxp_voxel_count(state->whole.shape), 1),
                              vxp_most_whole_items(state, worker));
    return cut;
}

static vxp_sides halve_longest(vxp_sides grain, const vxp_region *all)
{
    int longest = 0;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        grain.on[axis] = vxp_min(grain.on[axis], all->end[axis]);
        longest = grain.on[axis] > grain.on[longest] ? axis : longest;
    }
    grain.on[longest] = vxp_divide_up(grain.on[longest], 2);
    return grain;
}

/* A block of half a chunk wastes far less than a thin slab through many. The halves along z come
 * one after the other, so a reader that keeps its last chunk wastes nothing on those. */
static vxp_schedule cut_within_items(const vxp_block_state *state, const vxp_worker *worker,
                                     vxp_sides grain, int64_t ample)
{
    const vxp_region all = vxp_whole_region(&state->whole);
    for (; vxp_is_grain(grain); grain = halve_longest(grain, &all)) {
        const vxp_schedule made = follow_grain(state, worker, grain, ample);
        if (made.face_axes > 0)
            return made;
    }
    return (vxp_schedule){.cut = vxp_cut_for_reading(&all, state->halos.all, ample)};
}

/* The most voxels in the sample of one item. */
static int64_t item_sample(const vxp_block_state *state)
{
    return vxp_min(vxp_voxel_count(state->whole.shape), VXP_SAMPLE_SIZE);
}

static vxp_schedule read_ahead(const vxp_block_state *state, const vxp_worker *worker,
                               const vxp_reader *reader)
{
    const vxp_region all = vxp_whole_region(&state->whole);
    const vxp_sides halo = state->halos.all;
    const int64_t most = vxp_most_block_voxels(state, worker);
    const int64_t ample = vxp_min(ample_voxels(state, worker, reader->read != NULL), most);
    vxp_schedule made = {0};
    if (vxp_state_takes_whole_items(state))
        made.cut = cut_between_items(state, worker, ample);
    else
        made = cut_within_items(state, worker, grain_of(state, reader), ample);
    if (state->needs.median_mad) {
        int64_t *items = &made.cut.sides.on[0];
        *items = vxp_max(vxp_min(*items, vxp_most_sample(state) / item_sample(state)), 1);
    }
    made.most_voxels = vxp_cut_voxels(&made.cut, halo, &all);
    return made;
}

/* A filter leaves out the threads whose scratch does not fit, which makes it this many times
 * slower. */
static double thread_shortage(const vxp_block_state *state, const vxp_worker *worker)
{
    if (worker != state->context->cpu)
        return 1;
    const double threads = vxp_most_threads(worker->engine, INT64_MAX);
    const double bytes = vxp_filter_thread_bytes(&state->whole.filter, state->whole.shape);
    const double room = (double)state->limit / 8 * VXP_FILTER_EIGHTHS;
    return threads * bytes <= room ? 1 : threads / fmax(floor(room / bytes), 1);
}

/* The time of a search within the state's limit, in passes over the voxels. */
static double work_of(const vxp_block_state *state, const vxp_worker *worker,
                      const vxp_reader *reader)
{
    const vxp_schedule schedule = read_ahead(state, worker, reader);
    if (schedule.most_voxels > vxp_most_block_voxels(state, worker))
        return INFINITY;
    const bool filters_twice = state->whole.options.filter != VXP_FILTER_NONE &&
                               vxp_state_needs_statistics(state) && !state->needs.weakest &&
                               !vxp_cut_keeps_items_whole(&schedule.cut);
    return (1 + filters_twice) * vxp_cut_overlap(&schedule.cut, state->halos.all) *
           thread_shortage(state, worker);
}

/* The least limit that fits a block can leave that nearly all halo, and is no use as advice. */
static int64_t good_limit(const vxp_block_state *state, const vxp_worker *worker,
                          const vxp_reader *reader)
{
    vxp_block_state trial = {.context = state->context,
                             .whole = state->whole,
                             .volume = state->volume,
                             .needs = state->needs,
                             .halos = state->halos,
                             .limit = VXP_BOUNDLESS};
    const double most_work = GOOD_WORK * work_of(&trial, worker, reader);
    trial.limit = state->limit;
    while (trial.limit < VXP_BOUNDLESS && work_of(&trial, worker, reader) > most_work)
        trial.limit += trial.limit / 16 + 1;
    return trial.limit;
}

bool vxp_may_share_reads(const vxp_reader *reader)
{
    bool has_grain = false;
    for (int axis = 0; axis < VXP_MAX_AXES; axis++)
        has_grain |= reader->grain[axis] > 1;
    return reader->parallel != 0 && reader->read != NULL && !has_grain;
}

/* One thread that reads ahead cannot keep up with the CPU's others. */
static bool shares_reads(const vxp_block_state *state, const vxp_worker *worker,
                         const vxp_reader *reader)
{
    return worker == state->context->cpu && vxp_may_share_reads(reader) &&
           vxp_most_threads(worker->engine, INT64_MAX) > 1;
}

/* The limit says nothing of how much a GPU can hold. */
static bool suits_cutoffs(const vxp_block_state *state, const vxp_worker *worker)
{
    return vxp_may_use_cutoffs(&state->whole) && vxp_item_fits_beside_tiles(state, worker) &&
           (worker == state->context->cpu ||
            vxp_voxel_count(state->whole.shape) <= MOST_ITEM_VOXELS);
}

static vxp_status schedule_reading_ahead(vxp_block_state *state, const vxp_worker *worker,
                                         const vxp_reader *reader, vxp_schedule *schedule)
{
    *schedule = read_ahead(state, worker, reader);
    schedule->shares_reads = shares_reads(state, worker, reader);
    if (schedule->most_voxels <= vxp_most_block_voxels(state, worker))
        return VXP_OK;
    state->good_limit = good_limit(state, worker, reader);
    return vxp_refuse_block(state);
}

vxp_status vxp_schedule_make(vxp_block_state *state, const vxp_worker *worker,
                             const vxp_reader *reader, vxp_schedule *schedule)
{
    state->tries_cutoffs = suits_cutoffs(state, worker);
    if (vxp_state_takes_whole_items(state)) {
        state->good_limit = state->limit;
        *schedule = read_ahead(state, worker, reader);
        schedule->shares_reads = shares_reads(state, worker, reader);
        return vxp_check_item_fits(state, worker);
    }
    /* Whether such a sample is refused shows only once the mask has been read. */
    if (state->needs.median_mad && vxp_most_sample(state) < item_sample(state))
        state->good_limit = good_limit(state, worker, reader);
    if (!suits_helpers(state, worker, reader))
        return schedule_reading_ahead(state, worker, reader, schedule);
    const vxp_sides grain = grain_of(state, reader);
    *schedule = share_among_helpers(state, grain, state->whole.items);
    /* Such items are searched one after another. */
    if (vxp_state_needs_statistics(state) && !vxp_cut_keeps_items_whole(&schedule->cut))
        *schedule = share_among_helpers(state, grain, 1);
    /* Each helper would need a sample of its own, and the state has one. */
    if (vxp_has_snr(&state->whole) && vxp_cut_keeps_items_whole(&schedule->cut))
        schedule->helpers = 0;
    return schedule->helpers > 0 ? VXP_OK : schedule_reading_ahead(state, worker, reader, schedule);
}
