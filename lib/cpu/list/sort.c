/* Sorting a list: by index unless it is so already, and then each item by value. The sort is
 * stable, so equal values stay in index order.
 *
 * A pile is any part of the list that is to be sorted (radix.h). Threads split a long one by its
 * top digit: each counts the digits of its own share, a prefix sum gives each its places in every
 * bucket, and they scatter with no atomics. They then share out the buckets, which one thread sorts
 * in its cache. A bucket that is still too long is split again by all. */
#include "cpu/list/radix.h"

#define PIECES_PER_THREAD 4
#define LEAST_TO_SPLIT_AGAIN (INT64_C(1) << 17) /* fewer are sorted before threads have met */
#define LEAST_RUN 32 /* peaks of a thread in a bucket, so that threads share few cache lines */

/* What a thread's part of a pile needs while that is split. */
typedef struct part_counts {
    vxp_survey survey;
    int64_t positions[VXP_DIGITS];
} part_counts;

typedef struct sorter {
    int threads;
    int64_t share; /* the most peaks that one thread sorts alone */
    part_counts *counts;
} sorter;

/* One of `parts` equal parts, and `overlap` peaks before it. */
static vxp_pile part_of(const vxp_pile *pile, int part, int parts, int64_t overlap)
{
    return vxp_pile_part(pile, vxp_max(0, pile->count * part / parts - overlap),
                         pile->count * (part + 1) / parts);
}

static void deliver(const sorter *team, const vxp_pile *pile)
{
#pragma omp parallel for num_threads(team->threads)
    for (int part = 0; part < team->threads; part++) {
        const vxp_pile own = part_of(pile, part, team->threads, 0);
        vxp_radix_deliver(&own);
    }
}

static vxp_survey survey(const sorter *team, const vxp_pile *pile)
{
#pragma omp parallel for num_threads(team->threads)
    for (int part = 0; part < team->threads; part++) {
        const vxp_pile own = part_of(pile, part, team->threads, 1);
        team->counts[part].survey = vxp_radix_survey(&own);
    }
    vxp_survey whole = team->counts[0].survey;
    for (int part = 1; part < team->threads; part++) {
        const vxp_survey own = team->counts[part].survey;
        whole.lowest = own.lowest < whole.lowest ? own.lowest : whole.lowest;
        whole.highest = own.highest > whole.highest ? own.highest : whole.highest;
        whole.is_sorted &= own.is_sorted;
    }
    return whole;
}

/* Sorts by one digit, and writes where each of its buckets starts, and the last one ends. */
static vxp_pile distribute(const sorter *team, const vxp_pile *pile, vxp_digit digit,
                           int64_t *starts)
{
#pragma omp parallel for num_threads(team->threads)
    for (int part = 0; part < team->threads; part++) {
        const vxp_pile own = part_of(pile, part, team->threads, 0);
        vxp_radix_count(&own, digit, team->counts[part].positions);
    }
    int64_t position = 0;
    starts[0] = 0;
    for (int bucket = 0; bucket < 1 << digit.bits; bucket++) {
        for (int part = 0; part < team->threads; part++) {
            const int64_t count = team->counts[part].positions[bucket];
            team->counts[part].positions[bucket] = position;
            position += count;
        }
        starts[bucket + 1] = position;
    }
#pragma omp parallel for num_threads(team->threads)
    for (int part = 0; part < team->threads; part++) {
        const vxp_pile own = part_of(pile, part, team->threads, 0);
        vxp_radix_scatter(&own, digit, team->counts[part].positions, pile->spare);
    }
    return vxp_pile_moved(pile);
}

/* Each level takes at least 5 bits of 64. NOLINTNEXTLINE(misc-no-recursion) */
static void sort_pile(const sorter *team, const vxp_pile *pile)
{
    if (pile->count <= team->share) {
        vxp_radix_sort(pile);
        return;
    }
    const vxp_survey whole = survey(team, pile);
    if (whole.is_sorted) {
        deliver(team, pile);
        return;
    }
    const int64_t buckets = vxp_max(LEAST_RUN, pile->count / team->threads / LEAST_RUN);
    const vxp_digit digit = vxp_radix_top_digit(whole, buckets);
    const int64_t most_alone =
        vxp_max(vxp_max(team->share, LEAST_TO_SPLIT_AGAIN), pile->count / team->threads);
    int64_t starts[VXP_DIGITS + 1];
    const vxp_pile split = distribute(team, pile, digit, starts);
#pragma omp parallel for num_threads(team->threads) schedule(dynamic)
    for (int bucket = 0; bucket < 1 << digit.bits; bucket++) {
        const vxp_pile part = vxp_pile_part(&split, starts[bucket], starts[bucket + 1]);
        if (part.count <= most_alone)
            vxp_radix_sort(&part);
    }
    for (int bucket = 0; bucket < 1 << digit.bits; bucket++) {
        const vxp_pile part = vxp_pile_part(&split, starts[bucket], starts[bucket + 1]);
        if (part.count > most_alone)
            sort_pile(team, &part);
    }
}

/* Where the item after that of peak `at` starts, in a pile whose items rise. */
static int64_t next_item(const vxp_pile *pile, int64_t at, int64_t item_voxels)
{
    const int64_t *indices = pile->data.indices;
    const int64_t limit = (indices[at] / item_voxels + 1) * item_voxels;
    const int64_t most = vxp_min(pile->count - at, limit - indices[at]);
    return at + vxp_count_below(indices + at, most, limit);
}

/* Sorts each item of a piece that one thread can, and returns where the others start. A piece is
 * cut so that only its last item can be too long. */
static int64_t sort_short_items(const sorter *team, const vxp_pile *piece, int64_t item_voxels)
{
    int64_t first = 0;
    while (first < piece->count) {
        const vxp_pile item = vxp_pile_part(piece, first, next_item(piece, first, item_voxels));
        if (item.count > team->share)
            break;
        vxp_radix_sort(&item);
        first += item.count;
    }
    return first;
}

/* Works through the items in pieces of whole ones, found before any peak moves. */
static void sort_items(const sorter *team, const vxp_pile *pile, int64_t item_voxels, int64_t *cuts)
{
    int64_t *rests = cuts + (int64_t)team->threads * PIECES_PER_THREAD + 1;
    int pieces = 0;
    for (cuts[0] = 0; cuts[pieces] < pile->count; pieces++)
        cuts[pieces + 1] =
            next_item(pile, vxp_min(cuts[pieces] + team->share, pile->count) - 1, item_voxels);
#pragma omp parallel for num_threads(team->threads) schedule(dynamic)
    for (int i = 0; i < pieces; i++) {
        const vxp_pile piece = vxp_pile_part(pile, cuts[i], cuts[i + 1]);
        rests[i] = cuts[i] + sort_short_items(team, &piece, item_voxels);
    }
    for (int i = 0; i < pieces; i++) {
        const vxp_pile rest = vxp_pile_part(pile, rests[i], cuts[i + 1]);
        sort_pile(team, &rest);
    }
}

/* The result goes to `spare` or back to `from`. */
static vxp_status sort_list(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *from,
                            vxp_list *spare, bool to_spare)
{
    const int threads = vxp_cpu_threads_for_peaks(engine, from->count);
    const int64_t pieces = threads == 1 ? 1 : (int64_t)threads * PIECES_PER_THREAD;
    /* The counts of each thread, and room for two numbers for each piece. */
    void *scratch = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, threads,
                            sizeof(part_counts) + sizeof(int64_t) * 2 * (PIECES_PER_THREAD + 1),
                            &scratch));
    const sorter team = {threads, vxp_divide_up(from->count, pieces), scratch};
    const bool by_value = ordering->order == VXP_ORDER_VALUE;
    vxp_pile pile = {NULL, vxp_span_of(from), vxp_span_of(spare), from->count,
                     to_spare && !by_value};
    if (!from->in_index_order)
        sort_pile(&team, &pile);
    else if (pile.to_spare)
        deliver(&team, &pile);
    if (by_value) {
        pile.keys = &ordering->keys;
        pile.to_spare = to_spare;
        if (ordering->items == 1)
            sort_pile(&team, &pile);
        else
            sort_items(&team, &pile, ordering->item_voxels, (int64_t *)(team.counts + threads));
    }
    (to_spare ? spare : from)->in_index_order = !by_value;
    return VXP_OK;
}

vxp_status vxp_cpu_sort(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *from,
                        vxp_list *to)
{
    return sort_list(engine, ordering, from, to, true);
}

vxp_status vxp_cpu_sort_in_place(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *list,
                                 vxp_list *spare)
{
    return sort_list(engine, ordering, list, spare, false);
}
