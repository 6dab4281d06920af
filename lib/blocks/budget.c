#include "blocks/budget.h"

#include "filter/filter.h"
#include "search/noise/blank.h"
#include "search/statistics.h"
#include "shared/merging.h"

/* Eighths of the limit, while blocks are searched. Selecting has all of it. */
#define BLOCK_EIGHTHS 4
#define TILE_EIGHTHS 1
#define STORE_EIGHTHS 3

#define PEAK_BYTES 16                 /* an index and a value */
#define SAMPLE_BYTES (2 * PEAK_BYTES) /* while it is sorted */
#define TILE_PEAK_COPIES 8  /* a back end's growing pool and its runs, and the lists after them */
#define GPU_FILTER_FIELDS 6 /* the response, a converted input, and two pairs between passes */

/* For prominence: a voxel's slope, and ample room for the basin and passes of a maximum. */
#define SLOPE_BYTES 1
#define NOISE_BASIN_BYTES 256

/* Beside a stored member, one after another: two lists to sort it; one list and a copy of the
 * widest column; and its run, its place among the roots and a share of the plateaus. */
#define MEMBER_WORK_BYTES (PEAK_BYTES + (int64_t)sizeof(vxp_double3))
#define JOINING_BYTES ((int64_t)(VXP_RUN_BYTES + sizeof(int32_t)))
_Static_assert(JOINING_BYTES < MEMBER_WORK_BYTES, "plateaus have what is left");

/* While selecting: the state's list and three more. Further columns are there three times. */
#define SELECT_BYTES (4 * PEAK_BYTES)
#define SELECT_COLUMN_COPIES 3

static int64_t share(const vxp_block_state *state, int eighths)
{
    return state->limit / 8 * eighths;
}

static bool is_gpu(const vxp_worker *worker)
{
    return worker->engine->memory == VXP_MEMORY_DEVICE;
}

static int block_eighths(const vxp_block_state *state, const vxp_worker *worker)
{
    return BLOCK_EIGHTHS -
           (vxp_has_thread_scratch(&state->whole) && !is_gpu(worker) ? VXP_FILTER_EIGHTHS : 0) -
           (state->whole.options.labels != NULL ? VXP_LABEL_EIGHTHS : 0);
}

static int64_t given_bytes(const vxp_block_state *state)
{
    int64_t given = 0;
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        given += (int64_t)vxp_type_size(state->whole.arrays.of[input].type);
    return given;
}

/* For four voxels, since the search's scratch is a quarter of what it searches. */
static int64_t four_voxels_bytes(const vxp_block_state *state, const vxp_worker *worker)
{
    const bool on_gpu = is_gpu(worker);
    const int64_t copies = on_gpu ? 3 : 2;
    const int64_t given = given_bytes(state);
    const int64_t fields = state->whole.options.filter == VXP_FILTER_NONE ? 0
                           : on_gpu                                       ? GPU_FILTER_FIELDS
                                                                          : 1;
    const vxp_block_state *last = state;
    while (last->larger != NULL)
        last = last->larger;
    const int64_t other_scales = vxp_min(state->whole.scales.count, 3) - 1;
    /* Blanks take a mask and, with a filter, the image with holes. */
    const int64_t blanks =
        vxp_may_have_blanks(&state->whole) ? 1 + (fields > 0) * (int64_t)sizeof(float) : 0;
    const int64_t coarse = on_gpu ? 0
                                  : vxp_filter_voxel_bytes(&last->whole.filter, state->whole.shape,
                                                           vxp_may_have_holes(&state->whole));
    /* Scales share the way down to a coarse grid, which is at most half as fine. */
    const int64_t shared = coarse > 0 && other_scales > 0 ? (int64_t)sizeof(float) / 2 : 0;
    return 4 * (copies * given + coarse + shared +
                (fields + other_scales) * (int64_t)sizeof(float) + blanks) +
           state->volume.keys.size;
}

int64_t vxp_most_block_voxels(const vxp_block_state *state, const vxp_worker *worker)
{
    return share(state, block_eighths(state, worker)) / four_voxels_bytes(state, worker) * 4;
}

int64_t vxp_tile_peak_bytes(const vxp_block_state *state)
{
    const vxp_table *widest = state->has_plateaus ? &state->members : &state->candidates;
    return (int64_t)TILE_PEAK_COPIES * PEAK_BYTES + vxp_table_row_bytes(widest) +
           vxp_steps_scratch(&state->whole, VXP_STAGE_PLATEAU, VXP_STAGE_PLATEAU);
}

int64_t vxp_most_tile_peaks(const vxp_block_state *state)
{
    return share(state, TILE_EIGHTHS) / state->threads / vxp_tile_peak_bytes(state);
}

int64_t vxp_most_tile_voxels(const vxp_block_state *state)
{
    const vxp_ties ties = state->whole.options.ties;
    const vxp_int3 radius = state->window.neighbours.box;
    /* Unless ties pass, no peak lies in another's window. A tile in which plateaus list more is
     * cut again. */
    const int64_t voxels_per_peak =
        ties != VXP_TIES_ALL ? (radius.z + 1) * (radius.y + 1) * (radius.x + 1) : 1;
    return vxp_min(vxp_most_tile_peaks(state), INT64_MAX / voxels_per_peak) * voxels_per_peak;
}

static int item_eighths(const vxp_block_state *state, const vxp_worker *worker)
{
    return block_eighths(state, worker) + TILE_EIGHTHS;
}

/* It stops at a size that no machine has, so that no sum of these overflows. */
static int64_t for_an_item(const vxp_block_state *state, int64_t four_voxels)
{
    const int64_t fours = vxp_divide_up(vxp_voxel_count(state->whole.shape), 4);
    return vxp_min(fours, (INT64_C(1) << 57) / four_voxels) * four_voxels;
}

/* With only one item, no block is read ahead. */
static int64_t item_bytes(const vxp_block_state *state, const vxp_worker *worker)
{
    const int64_t unread = state->whole.items == 1 ? given_bytes(state) : 0;
    return for_an_item(state, four_voxels_bytes(state, worker) + 4 * (SLOPE_BYTES - unread));
}

/* With their lists. Noise has a maximum every 3 voxels along each axis, and once it is filtered at
 * most every 6 or so. */
static int64_t likely_basin_bytes(const vxp_block_state *state)
{
    const vxp_int3 shape = state->whole.shape;
    const int64_t apart = state->whole.options.filter != VXP_FILTER_NONE ? 6 : 3;
    const int64_t voxels = vxp_voxel_count(
        vxp_int3_of(vxp_min(shape.z, apart), vxp_min(shape.y, apart), vxp_min(shape.x, apart)));
    const int64_t bytes = vxp_tile_peak_bytes(state) + NOISE_BASIN_BYTES;
    return for_an_item(state, vxp_divide_up(4 * bytes, voxels));
}

int64_t vxp_most_whole_items(const vxp_block_state *state, const vxp_worker *worker)
{
    const int64_t bytes = item_bytes(state, worker) + likely_basin_bytes(state);
    const int64_t most = share(state, item_eighths(state, worker)) / bytes;
    return vxp_max(vxp_min(most, state->whole.items), 1);
}

int64_t vxp_room_beside_items(const vxp_block_state *state, const vxp_worker *worker, int64_t items)
{
    return vxp_max(share(state, item_eighths(state, worker)) - items * item_bytes(state, worker),
                   0);
}

bool vxp_item_fits_beside_tiles(const vxp_block_state *state, const vxp_worker *worker)
{
    return item_bytes(state, worker) <= share(state, block_eighths(state, worker));
}

vxp_status vxp_check_item_fits(const vxp_block_state *state, const vxp_worker *worker)
{
    const bool fits = !vxp_state_needs_whole_items(state) ||
                      vxp_region_count(&state->whole.arrays.region) == 0 ||
                      vxp_room_beside_items(state, worker, 1) > 0;
    return fits ? VXP_OK : vxp_refuse_item(state, worker, likely_basin_bytes(state));
}

int64_t vxp_most_sample(const vxp_block_state *state)
{
    return share(state, STORE_EIGHTHS) / SAMPLE_BYTES / state->whole.scales.count;
}

/* Candidates that lack the positions of plateaus' peaks get them then, as the result does. */
static int64_t select_bytes(const vxp_block_state *state, const vxp_table *table)
{
    const bool gets_positions =
        state->has_plateaus && vxp_table_find(table, &vxp_position_column) < 0;
    return SELECT_BYTES + SELECT_COLUMN_COPIES * vxp_table_row_bytes(table) +
           (gets_positions ? 2 * (int64_t)sizeof(vxp_double3) : 0) +
           vxp_steps_scratch(&state->whole, VXP_STAGE_TEST, VXP_STAGE_COLUMNS);
}

int64_t vxp_most_candidates(const vxp_block_state *state, const vxp_table *table)
{
    /* Candidates are there twice as they grow, and have two lists beside them when thinned. While
     * one scale's table grows, those of the others may be half empty. */
    const int64_t stored = PEAK_BYTES + vxp_table_row_bytes(table);
    const int64_t thinning = (state->whole.scales.count > 1 ? 2 : 1) * stored +
                             (table == &state->members ? MEMBER_WORK_BYTES : stored + PEAK_BYTES);
    const int64_t most =
        vxp_min(share(state, STORE_EIGHTHS) / thinning, state->limit / select_bytes(state, table));
    return table == &state->members ? vxp_min(most, VXP_MOST_RUNS) : most;
}

/* The part of the room for candidates that a table takes, unless it is `but`. */
static double part_taken(const vxp_block_state *state, const vxp_table *table, const vxp_table *but)
{
    return table == but || table->list.count == 0
               ? 0
               : (double)table->list.count / (double)vxp_max(vxp_most_candidates(state, table), 1);
}

int64_t vxp_room_in(const vxp_block_state *state, const vxp_table *table)
{
    const int64_t most = vxp_most_candidates(state, table);
    double taken = 0;
    VXP_EACH_SCALE (own, state->first)
        taken += part_taken(own, &own->candidates, table) + part_taken(own, &own->members, table);
    return most - (int64_t)(taken * (double)most) - table->list.count;
}

int64_t vxp_most_plateaus(const vxp_block_state *state)
{
    const int64_t members = state->members.list.count;
    const int64_t stored = PEAK_BYTES + vxp_table_row_bytes(&state->members);
    const int64_t unused =
        vxp_max(vxp_room_in(state, &state->members), 0) * (stored + MEMBER_WORK_BYTES) / 2;
    return 1 +
           (members * (MEMBER_WORK_BYTES - JOINING_BYTES) + unused) / (int64_t)sizeof(vxp_plateau);
}

bool vxp_select_needs_scratch(const vxp_block_state *state)
{
    int64_t bytes = 0;
    VXP_EACH_SCALE (own, state->first)
        bytes += own->candidates.list.count * select_bytes(own, &own->candidates) +
                 own->members.list.count * select_bytes(own, &own->members);
    return bytes > share(state, STORE_EIGHTHS);
}

typedef struct size_text {
    char text[32];
} size_text;

/* Rounded up, so that a limit that is asked for is enough. */
static size_text format_size(int64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    int unit = 0;
    for (; unit < 3 && (bytes >= 10240 || bytes % 1024 == 0); unit++)
        bytes = vxp_divide_up(bytes, 1024);
    size_text size;
    (void)snprintf(size.text, sizeof size.text, "%lld %s", (long long)bytes, units[unit]);
    return size;
}

/* A limit that holds a sample of this size, and good blocks. */
static size_text advice(const vxp_block_state *state, int64_t sample)
{
    const int64_t bytes = vxp_min(sample, INT64_MAX / 16 / VXP_MAX_SCALES / SAMPLE_BYTES) *
                          SAMPLE_BYTES * state->whole.scales.count;
    return format_size(vxp_max(vxp_divide_up(bytes, STORE_EIGHTHS) * 8, state->good_limit));
}

#define REFUSE(context, format, ...)                                                               \
    VXP_FAIL(&(context)->error, VXP_ERROR_MEMORY, "the memory limit of %s " format,                \
             format_size(vxp_context_memory_limit(context)).text, __VA_ARGS__)

vxp_status vxp_refuse_block(const vxp_block_state *state)
{
    const vxp_sides halo = state->halos.all;
    const int64_t sample = vxp_min(vxp_voxel_count(state->whole.shape), VXP_SAMPLE_SIZE);
    return REFUSE(state->context,
                  "cannot hold a block with its halo of %lld,%lld,%lld voxels: raise it to %s, or "
                  "use a smaller window or sigma",
                  (long long)halo.on[1], (long long)halo.on[2], (long long)halo.on[3],
                  advice(state, state->needs.median_mad ? sample : 0).text);
}

vxp_status vxp_refuse_sample(const vxp_block_state *state, int64_t count)
{
    return REFUSE(state->context,
                  "cannot hold the %lld voxels that snr samples: raise it to %s, or use another "
                  "kind of threshold",
                  (long long)count, advice(state, count).text);
}

vxp_status vxp_refuse_candidates(const vxp_block_state *state)
{
    const vxp_find_options *options = &state->whole.options;
    const bool is_mostly_members = state->members.list.count > state->candidates.list.count;
    const char *remedy = "set top";
    if (is_mostly_members)
        remedy = "use ties last, which keeps nothing of plateaus";
    else if (options->max_sigma != VXP_UNSET || options->min_distance > 0 ||
             options->top_per_label != INT64_MAX)
        remedy = "use a wider window";
    else if (options->top != INT64_MAX)
        remedy = "lower top";
    return REFUSE(state->context,
                  "holds %lld candidates, and there are more: raise it, use a stricter threshold, "
                  "or %s",
                  (long long)vxp_most_candidates(state, is_mostly_members ? &state->members
                                                                          : &state->candidates),
                  remedy);
}

vxp_status vxp_refuse_item(const vxp_block_state *state, const vxp_worker *worker, int64_t more)
{
    const int64_t voxels = vxp_voxel_count(state->whole.shape);
    const int64_t sample = state->needs.median_mad ? vxp_min(voxels, VXP_SAMPLE_SIZE) : 0;
    const int64_t eighth =
        vxp_max(vxp_divide_up(item_bytes(state, worker) + more, item_eighths(state, worker)),
                vxp_divide_up(sample * SAMPLE_BYTES, STORE_EIGHTHS));
    return REFUSE(state->context,
                  "cannot hold the %lld voxels that prominence needs at once: raise it to %s, or "
                  "search a smaller part",
                  (long long)voxels, format_size(8 * eighth).text);
}

vxp_status vxp_refuse_item_candidates(const vxp_block_state *state, const vxp_worker *worker,
                                      int64_t most)
{
    if (vxp_room_beside_items(state, worker, 1) < likely_basin_bytes(state))
        return vxp_refuse_item(state, worker, likely_basin_bytes(state));
    return REFUSE(
        state->context,
        "holds %lld candidates beside the voxels that prominence needs at once, and there "
        "are more: raise it, or use a filter or a stricter threshold",
        (long long)most);
}
