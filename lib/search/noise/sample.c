#include "search/noise/sample.h"

/* How far the noise may rise over that from voxel to voxel, beyond the item's usual ratio. More
 * would take a crowd of spots for noise, and less would list the edges of cells. */
#define CEILING 1.25

/* The standard deviation of rounding to whole numbers. */
#define ROUNDING_NOISE 0.28867513459481287

int64_t vxp_sample_slots(const vxp_tile_grid *grid)
{
    return vxp_min(vxp_voxel_count(vxp_grid_shape(grid)), VXP_SAMPLED_TILES);
}

/* Full tiles come first. Among equals, an odd factor shuffles the numbers and keeps them apart. */
static uint64_t rank_of(int64_t number, const vxp_noise_tile *tile)
{
    const uint64_t shuffled = (uint64_t)number * UINT64_C(0x1e3779b97f4a7c15) & vxp_low_bits(62);
    return tile->points == 0 ? 0 : (uint64_t)(1 + tile->is_full) << 62 | shuffled;
}

void vxp_offer_tiles(const vxp_tile_grid *grid, vxp_box box, const vxp_noise_tile *tiles,
                     vxp_sampled_tile *sample)
{
    const vxp_int3 shape = vxp_grid_shape(grid);
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at), tiles++) {
        const int64_t number = vxp_index_of(shape, at);
        const uint64_t rank = rank_of(number, tiles);
        if (rank > sample[number % VXP_SAMPLED_TILES].rank)
            sample[number % VXP_SAMPLED_TILES] = (vxp_sampled_tile){rank, *tiles};
    }
}

/* The tiles that count, and room for a number from each. */
typedef struct chosen {
    const vxp_noise_tile *tiles[VXP_SAMPLED_TILES];
    double numbers[VXP_SAMPLED_TILES];
    int count;
} chosen;

/* The number that `rank` others are under, by quickselect. Each round moves the numbers under a
 * pivot to the front and then its equals after them, with no branch that depends on the data. */
static double ranked(chosen *from, int rank)
{
    double *numbers = from->numbers;
    for (int first = 0, end = from->count;;) {
        const double pivot = numbers[(first + end) / 2];
        int under = first;
        for (int at = first; at < end; at++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it loses track of `end` */
            const double own = numbers[at];
            numbers[at] = numbers[under];
            numbers[under] = own;
            under += own < pivot;
        }
        if (rank < under) {
            end = under;
            continue;
        }
        first = under;
        for (int at = under; at < end; at++) {
            const double own = numbers[at];
            numbers[at] = numbers[first];
            numbers[first] = own;
            first += !(own > pivot);
        }
        if (rank < first)
            return pivot;
    }
}

static double median_of(chosen *from)
{
    return ranked(from, from->count / 2);
}

static double roughness_of(const vxp_noise_tile *tile)
{
    return isnan(tile->roughness) ? 0 : vxp_unscaled(tile->roughness);
}

static double mean_over(const vxp_noise_tile *tile, float lowest)
{
    return vxp_unscaled(tile->mean) + (vxp_unscaled(tile->lowest) - vxp_unscaled(lowest));
}

/* Counts of events of size g have a variance of g times their mean. That holds under spots too, and
 * gives a fair size for noise that was clipped. The share of the lowest value tells whether events
 * are few. It must be a tenth, or a fiftieth where they are plainly single counts. */
static void allow_for_few_counts(const vxp_noise_rule *rule, chosen *from, vxp_item_noise *item)
{
    float lowest = INFINITY;
    int64_t points = 0;
    int64_t at_lowest = 0;
    for (int at = 0; at < from->count; at++) {
        const vxp_noise_tile *tile = from->tiles[at];
        points += tile->points;
        at_lowest = tile->lowest < lowest ? 0 : at_lowest;
        lowest = tile->lowest < lowest ? tile->lowest : lowest;
        at_lowest += tile->lowest == lowest ? tile->at_lowest + 1 : 0;
    }
    if (at_lowest < VXP_ENOUGH_POINTS || 50 * at_lowest <= points)
        return;
    for (int at = 0; at < from->count; at++) {
        const double mean = mean_over(from->tiles[at], lowest);
        const double roughness = roughness_of(from->tiles[at]);
        from->numbers[at] = mean > 0 ? roughness * roughness / mean : 0;
    }
    const double event = median_of(from);
    if (10 * at_lowest <= points && !(rule->is_integer && event > 0.8 && event < 1.25))
        return;
    const double size = vxp_higher(event, rule->is_integer);
    item->event = size * rule->centre;
    for (int at = 0; at < from->count; at++)
        from->numbers[at] = mean_over(from->tiles[at], lowest);
    item->mean = vxp_unscaled(lowest) + median_of(from);
    /* A tile that happens to hold no event has noise all the same: at least that of one event. */
    for (int at = 0; at < from->count; at++)
        from->numbers[at] = roughness_of(from->tiles[at]);
    item->least_roughness = vxp_higher(median_of(from), size / 16);
}

/* Noise that neighbours share passes a filter better than the pixel noise suggests, and does so in
 * all tiles alike. Crowds of spots raise the ratio too, but leave some tiles alone: so the median
 * counts only as far as the lower quartile bears it out. Tiles with hardly any spread have no say
 * in that, or a flat region would hide the noise of the rest. */
static double ceiling_of(const vxp_noise_rule *rule, chosen *from, const vxp_item_noise *item)
{
    if (rule->noise == VXP_NOISE_PIXEL)
        return 1;
    if (rule->filter == VXP_FILTER_NONE)
        return FLT_MAX;
    int flat = 0;
    for (int at = 0; at < from->count; at++) {
        const double pixel = vxp_pixel_noise(from->tiles[at], item, rule->norm);
        from->numbers[at] = pixel > 0 ? vxp_tile_spread(from->tiles[at]) / pixel : 0;
        flat += from->numbers[at] < 0.5;
    }
    const double median = median_of(from);
    if (median <= 1)
        return CEILING;
    const double quartile = ranked(from, flat + (from->count - flat) / 4);
    return CEILING * vxp_higher(vxp_lower(median, 1.15 * quartile), 1);
}

vxp_noise_summary vxp_settle_noise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample,
                                   int64_t slots)
{
    vxp_noise_summary found = {{.level = NAN, .noise = NAN}, NAN, NAN};
    vxp_item_noise *item = &found.item;
    chosen from;
    from.count = 0;
    for (int64_t slot = 0; slot < slots; slot++)
        item->has_full_tiles |= sample[slot].tile.is_full;
    for (int64_t slot = 0; slot < slots; slot++)
        if (vxp_tile_counts(&sample[slot].tile, item))
            from.tiles[from.count++] = &sample[slot].tile;
    if (from.count == 0)
        return found;
    item->least_roughness = rule->is_integer ? ROUNDING_NOISE : 0;
    allow_for_few_counts(rule, &from, item);
    if (rule->noise == VXP_NOISE_AUTO)
        return found;
    item->ceiling = ceiling_of(rule, &from, item);
    for (int at = 0; at < from.count; at++)
        from.numbers[at] = vxp_unscaled(from.tiles[at]->level);
    item->level = median_of(&from);
    double lowest = INFINITY;
    double highest = 0;
    for (int at = 0; at < from.count; at++) {
        from.numbers[at] = vxp_tile_variance(from.tiles[at], item, rule->norm);
        lowest = vxp_lower(from.numbers[at], lowest);
        highest = vxp_higher(from.numbers[at], highest);
    }
    item->noise = sqrt(median_of(&from));
    found.lowest = sqrt(lowest);
    found.highest = sqrt(highest);
    return found;
}

/* By bisection. Bernstein's inequality, which is weaker than Bennett's, gives the upper end. */
double vxp_event_height(double snr, double noise, double event)
{
    double low = snr == 0 || noise == 0 ? 0 : snr * noise;
    double high = low + snr * snr * event;
    for (int round = 0; low > 0 && low < high && isfinite(high) && round < 48; round++) {
        const double middle = low / 2 + high / 2;
        *(vxp_event_ratio(middle, noise, event) > snr ? &high : &low) = middle;
    }
    return low;
}
