#include "search/noise/sample.h"

#include "search/threshold_key.h"

/* How far the noise may rise over that from voxel to voxel, beyond the item's usual ratio. More
 * would take a crowd of spots for noise, and less would list the edges of cells. */
#define CEILING 1.25

/* The texture of cells gives ratios up to this, which the bare slide between them must not lower.
 */
#define TEXTURE 3

/* The standard deviation of rounding to whole numbers. */
#define ROUNDING_NOISE 0.28867513459481287

enum {
    LOWEST_LEVEL,
    LOWEST_SPREAD,
    LOWEST_PIXEL_NOISE
};

int64_t vxp_sample_slots(const vxp_tile_grid *grid)
{
    return VXP_LOWEST_SLOTS + vxp_min(vxp_voxel_count(vxp_grid_shape(grid)), VXP_SAMPLED_TILES);
}

/* Full tiles come first, and then those with the highest 62 bits of `order`. */
static uint64_t rank_of(const vxp_noise_tile *tile, uint64_t order)
{
    return tile->points == 0 ? 0 : (uint64_t)(1 + tile->is_full) << 62 | order >> 2;
}

/* It takes the bits of a double to a word that falls as the number rises, and back. */
static uint64_t falling(uint64_t bits)
{
    return bits >> 63 ? bits : bits ^ INT64_MAX;
}

static void offer_lowest(const vxp_noise_tile *tile, double number, vxp_sampled_tile *slot)
{
    const uint64_t rank = rank_of(tile, falling(vxp_double_to_bits(number)));
    slot->rank = rank > slot->rank ? rank : slot->rank;
}

/* Rounded down, which takes minus infinity to NaN. */
static double lowest_in(const vxp_sampled_tile *slot)
{
    return fmax(vxp_double_from_bits(falling(slot->rank << 2 | 3)), -INFINITY);
}

void vxp_offer_tiles(const vxp_noise_rule *rule, const vxp_tile_grid *grid, vxp_box box,
                     const vxp_noise_tile *tiles, vxp_sampled_tile *sample)
{
    const vxp_int3 shape = vxp_grid_shape(grid);
    const vxp_item_noise unsettled = {0};
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at), tiles++) {
        const uint64_t number = (uint64_t)vxp_index_of(shape, at);
        /* An odd factor shuffles the numbers and keeps them apart. */
        const uint64_t rank = rank_of(tiles, number * UINT64_C(0x1e3779b97f4a7c15) << 2);
        vxp_sampled_tile *slot = &sample[VXP_LOWEST_SLOTS + number % VXP_SAMPLED_TILES];
        if (rank > slot->rank)
            *slot = (vxp_sampled_tile){rank, *tiles};
        offer_lowest(tiles, vxp_unscaled(tiles->level), &sample[LOWEST_LEVEL]);
        offer_lowest(tiles, vxp_tile_spread(tiles), &sample[LOWEST_SPREAD]);
        offer_lowest(tiles, vxp_pixel_noise(tiles, &unsettled, rule->norm),
                     &sample[LOWEST_PIXEL_NOISE]);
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

/* A tile's spread over its pixel noise, or over `most` if that is less. */
static double ratio_of(const vxp_noise_rule *rule, const vxp_item_noise *item,
                       const vxp_noise_tile *tile, double most)
{
    const double pixel = vxp_lower(vxp_pixel_noise(tile, item, rule->norm), most);
    return pixel > 0 ? vxp_tile_spread(tile) / pixel : 0;
}

/* The ratio that one in `parts` is under. Tiles with hardly any spread have no say in that, or a
 * flat region would hide the noise of the rest. Infinite if none has. */
static double low_ratio(chosen *from, int parts)
{
    int flat = 0;
    for (int at = 0; at < from->count; at++)
        flat += from->numbers[at] < 0.5;
    return flat < from->count ? ranked(from, flat + (from->count - flat) / parts) : INFINITY;
}

/* Noise that neighbours share passes a filter better than the pixel noise suggests, and does so in
 * all tiles alike. Crowds of spots raise the ratio too, but leave some tiles alone: so the median
 * counts only as far as the lower quartile bears it out.
 *
 * Objects that fill the image raise it much further, and leave few tiles alone. So a high ratio
 * must hold in the emptiest too. A tile must not pass for one of those because part of it is flat,
 * or because something sharp in it raises the pixel noise. */
static double usual_ratio(const vxp_noise_rule *rule, chosen *from, const vxp_item_noise *item)
{
    for (int at = 0; at < from->count; at++)
        from->numbers[at] = ratio_of(rule, item, from->tiles[at], INFINITY);
    const double median = median_of(from);
    if (median <= 1)
        return 1;
    const double usual = vxp_higher(vxp_lower(median, 1.15 * low_ratio(from, 4)), 1);
    if (usual <= TEXTURE)
        return usual;
    for (int at = 0; at < from->count; at++)
        from->numbers[at] = vxp_pixel_noise(from->tiles[at], item, rule->norm);
    const double typical = median_of(from);
    for (int at = 0; at < from->count; at++)
        from->numbers[at] =
            from->tiles[at]->is_partly_flat ? 0 : ratio_of(rule, item, from->tiles[at], typical);
    return vxp_higher(vxp_lower(1.25 * low_ratio(from, 32), usual), TEXTURE);
}

static double ceiling_of(const vxp_noise_rule *rule, chosen *from, const vxp_item_noise *item)
{
    if (rule->noise == VXP_NOISE_PIXEL)
        return 1;
    return rule->filter == VXP_FILTER_NONE ? FLT_MAX : CEILING * usual_ratio(rule, from, item);
}

static vxp_noise_summary summarise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample,
                                   int64_t slots)
{
    vxp_noise_summary found = {{.level = NAN, .noise = NAN}, NAN, NAN};
    vxp_item_noise *item = &found.item;
    chosen from;
    from.count = 0;
    for (int64_t slot = VXP_LOWEST_SLOTS; slot < slots; slot++)
        item->has_full_tiles |= sample[slot].tile.is_full;
    for (int64_t slot = VXP_LOWEST_SLOTS; slot < slots; slot++)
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

/* A tile's noise is at least its pixel noise and, up to the ceiling, its spread over the root of
 * 1.3. Interpolation stays between the tiles' values, and all else only raises the level and the
 * noise. The margins are for rounding. */
static double floor_of(const vxp_noise_rule *rule, const vxp_sampled_tile *sample,
                       const vxp_item_noise *item)
{
    if (rule->snr < 0)
        return -INFINITY;
    const double level = lowest_in(&sample[LOWEST_LEVEL]);
    const double pixel =
        fmax(lowest_in(&sample[LOWEST_PIXEL_NOISE]), rule->norm * item->least_roughness);
    const double noise =
        fmax(pixel, fmin(item->ceiling * pixel, lowest_in(&sample[LOWEST_SPREAD]) / sqrt(1.3)));
    return level - 1e-12 * fabs(level) + 0.9999 * vxp_event_height(rule->snr, noise, item->event);
}

void vxp_settle_noise(const vxp_noise_rule *rule, const vxp_sampled_tile *sample, int64_t slots,
                      vxp_threshold *threshold)
{
    threshold->tiles = summarise(rule, sample, slots);
    if (rule->noise == VXP_NOISE_AUTO)
        return;
    const vxp_item_noise *item = &threshold->tiles.item;
    const double floor = isnan(item->level) ? NAN : floor_of(rule, sample, item);
    threshold->threshold_key =
        vxp_threshold_key_of(rule->response_type, rule->minima, rule->minima ? -floor : floor, 0);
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
