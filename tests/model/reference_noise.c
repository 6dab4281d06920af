#include "model/reference_noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "model/grid.h"
#include "model/reference_filter.h"

#define SLOTS 1021

/* Axes are numbered z, y, x. */
typedef struct axis {
    int64_t length, points, stride, pitch, tiles;
} axis;

typedef struct tile {
    int64_t points, at_lowest, isolated;
    bool is_full, is_partly_flat;
    double level, spread, roughness, magnitude, lowest, mean, step, slope[3];
    double variance;
} tile;

typedef struct map {
    const noisy_item *item;
    axis axes[3];
    tile *tiles;
    bool has_full_tiles;
    double norm, centre;
    double event, mean, least_roughness;
    typical_noise typical;
} map;

static double upper_median(double *numbers, int64_t count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, compare_doubles);
    return numbers[count / 2];
}

static axis lay_axis(int64_t length, int64_t most_points, double stride, double sigma)
{
    axis made = {.length = length, .points = smaller(length, most_points)};
    made.stride =
        smaller((int64_t)ceil(sigma > 2 ? stride * sigma / 2 : stride), length / made.points);
    made.pitch = made.points * made.stride;
    return made;
}

static int64_t count_tiles(axis *axes)
{
    for (int a = 0; a < 3; a++)
        axes[a].tiles = (axes[a].length + axes[a].pitch - 1) / axes[a].pitch;
    return axes[0].tiles * axes[1].tiles * axes[2].tiles;
}

static int64_t lay_tiles(const noisy_item *item, axis *axes)
{
    const bool is_sparse = item->noise == VXP_NOISE_AUTO;
    const vxp_double3 sigma =
        item->filter != VXP_FILTER_NONE ? item->sigma : vxp_double3_all(is_sparse ? 0 : 4);
    axes[0] = lay_axis(item->shape.z, 1, is_sparse ? 1 : 4, sigma.z);
    axes[1] = lay_axis(item->shape.y, 12, 2, sigma.y);
    axes[2] = lay_axis(item->shape.x, 144 / axes[1].points, item->shape.y > 1 ? 2 : 7, sigma.x);
    while (is_sparse && count_tiles(axes) > SLOTS) {
        int most = 2;
        for (int a = 1; a >= 0; a--)
            most = axes[a].tiles > axes[most].tiles ? a : most;
        axes[most].pitch *= 2;
    }
    return count_tiles(axes);
}

static int64_t start_of(const axis *along, int64_t number)
{
    return smaller(number * along->pitch, along->length - along->points * along->stride);
}

static double input_at(const map *all, bool is_masked, const int64_t at[3])
{
    const int64_t index = index_at(all->item->shape, vxp_int3_of(at[0], at[1], at[2]));
    return is_masked && !all->item->admitted[index] ? NAN : all->item->input[index];
}

/* Weighs the voxels round a point in its plane by `weights` along each axis that is long enough. */
static double weigh(const map *all, bool is_masked, const int64_t at[3], const double weights[3])
{
    const int64_t rows = all->axes[1].length >= 3;
    const int64_t columns = all->axes[2].length >= 3;
    const int64_t y = larger(rows, smaller(at[1], all->axes[1].length - 1 - rows));
    const int64_t x = larger(columns, smaller(at[2], all->axes[2].length - 1 - columns));
    double sum = 0;
    for (int64_t i = -rows; i <= rows; i++)
        for (int64_t j = -columns; j <= columns; j++)
            sum += (rows ? weights[i + 1] : 1) * (columns ? weights[j + 1] : 1) *
                   input_at(all, is_masked, (int64_t[]){at[0], y + i, x + j});
    return sum;
}

typedef struct average {
    double sum;
    int64_t count;
} average;

static void add(average *to, double term)
{
    *to = isnan(term) ? *to : (average){to->sum + term, to->count + 1};
}

static double mean_of(average of, double otherwise)
{
    return of.count > 0 ? of.sum / (double)of.count : otherwise;
}

/* The spread keeps the eight leading bits of a float. */
static void measure_spread(const noisy_item *item, double *responses, tile *own)
{
    int64_t positives = 0;
    for (int64_t i = 0; i < own->points; i++)
        positives += responses[i] > 0;
    const bool is_sheet = 4 * larger(positives, own->points - positives) > 3 * own->points;
    if (item->filter <= VXP_FILTER_GAUSSIAN || (item->shape.z > 1 && is_sheet))
        own->level = upper_median(responses, own->points);
    for (int64_t i = 0; i < own->points; i++)
        responses[i] = (float)fabs(responses[i] - own->level);
    int exponent = 0;
    const double mantissa = frexp(upper_median(responses, own->points), &exponent);
    own->spread = 1.4826 * ldexp(floor(256 * mantissa), exponent - 8);
    own->level = item->filter <= VXP_FILTER_GAUSSIAN ? own->level : fmax(own->level, 0);
}

static bool is_outlier(const average *columns, int64_t count, int64_t own)
{
    int64_t telling = 0, far_lower = 0;
    for (int64_t i = 0; i < count; i++) {
        telling += columns[i].count >= 6;
        far_lower += columns[i].count >= 6 && 8 * columns[i].sum < columns[own].sum;
    }
    return columns[own].count >= 6 && 2 * far_lower > telling;
}

/* Leaves out runs of up to three outliers. */
static average join_columns(const average *columns, int64_t count, bool drops_outliers)
{
    average joined = {0};
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (drops_outliers && end < count && is_outlier(columns, count, end))
            end++;
        if (end > first && end - first <= 3)
            continue;
        for (end = larger(end, first + 1); first < end; first++)
            joined =
                (average){joined.sum + columns[first].sum, joined.count + columns[first].count};
    }
    return joined;
}

/* In the same voxels as weigh(). */
static void look_for_step(const map *all, bool is_masked, const int64_t at[3], tile *own)
{
    if (all->axes[2].length < 3)
        return;
    const int64_t rows = all->axes[1].length >= 3;
    const int64_t y = larger(rows, smaller(at[1], all->axes[1].length - 1 - rows));
    const int64_t x = larger(1, smaller(at[2], all->axes[2].length - 2));
    bool is_isolated = true;
    double middles[3] = {0};
    for (int64_t i = -rows; i <= rows; i++) {
        double line[3];
        for (int j = 0; j < 3; j++)
            line[j] = input_at(all, is_masked, (int64_t[]){at[0], y + i, x + j - 1});
        middles[i + 1] = line[1];
        const double rise = fabs(line[1] - line[0]);
        if (i == 0 && rise > 0)
            own->step = fmin(own->step, rise);
        is_isolated &= i == 0 ? rise > 0 && line[0] == line[2] : line[0] + line[2] == 2 * line[1];
    }
    own->isolated += is_isolated && middles[0] == middles[2];
}

static tile measure_tile(const map *all, vxp_int3 place, bool is_masked)
{
    const axis *axes = all->axes;
    const vxp_int3 lattice = {axes[0].points, axes[1].points, axes[2].points};
    const int64_t starts[] = {start_of(&axes[0], place.z), start_of(&axes[1], place.y),
                              start_of(&axes[2], place.x)};
    tile own = {.lowest = INFINITY, .step = INFINITY};
    double responses[144];
    average columns[144] = {0};
    average smooth = {0};
    int64_t zeros = 0;
    average rises[3] = {0};
    for (int64_t number = 0; number < lattice.z * lattice.y * lattice.x; number++) {
        const vxp_int3 point = voxel_at(lattice, number);
        const int64_t steps[] = {point.z, point.y, point.x};
        int64_t at[3];
        for (int a = 0; a < 3; a++)
            at[a] = starts[a] + axes[a].stride / 2 + steps[a] * axes[a].stride;
        const double difference = weigh(all, is_masked, at, (double[]){1, -2, 1});
        add(&columns[point.x], difference * difference);
        zeros += difference == 0;
        add(&smooth, weigh(all, is_masked, at, (double[]){1 / 6.0, 4 / 6.0, 1 / 6.0}));
        look_for_step(all, is_masked, at, &own);
        const double value = input_at(all, is_masked, at);
        if (isnan(value))
            continue;
        responses[own.points++] =
            all->item->response[index_at(all->item->shape, vxp_int3_of(at[0], at[1], at[2]))];
        own.magnitude = fmax(own.magnitude, fabs(value));
        own.at_lowest = value < own.lowest ? 1 : own.at_lowest + (value == own.lowest);
        own.lowest = fmin(own.lowest, value);
        for (int a = 0; a < 3; a++) {
            const int64_t span = (axes[a].points - 1) * axes[a].stride;
            int64_t far[] = {at[0], at[1], at[2]};
            far[a] += span;
            if (steps[a] == 0 && span > 0)
                add(&rises[a], (input_at(all, is_masked, far) - value) / (double)span);
        }
    }
    own.is_full = is_masked && own.points >= 16;
    if (own.points == 0)
        return own;
    measure_spread(all->item, responses, &own);
    own.is_partly_flat = 8 * zeros > join_columns(columns, lattice.x, false).count;
    const average squares = join_columns(columns, lattice.x, !own.is_partly_flat);
    const int long_axes = (axes[1].length >= 3) + (axes[2].length >= 3);
    const bool has_differences = long_axes > 0 && 4 * squares.count >= smaller(own.points, 32);
    own.roughness = has_differences ? sqrt(mean_of(squares, 0) / pow(6, long_axes)) : NAN;
    own.mean = mean_of(smooth, own.lowest);
    for (int a = 0; a < 3; a++)
        own.slope[a] = mean_of(rises[a], 0);
    return own;
}

static bool counts(const map *all, const tile *own)
{
    return own->points > 0 && own->is_full == all->has_full_tiles;
}

static uint64_t shuffled(int64_t number)
{
    return (uint64_t)number * UINT64_C(0x1e3779b97f4a7c15) << 2;
}

static int64_t choose_sample(const map *all, int64_t tiles, const tile **sample)
{
    int64_t count = 0;
    for (int64_t slot = 0; slot < SLOTS; slot++) {
        int64_t best = -1;
        for (int64_t number = slot; number < tiles; number += SLOTS)
            if (counts(all, &all->tiles[number]) && (best < 0 || shuffled(number) > shuffled(best)))
                best = number;
        if (best >= 0)
            sample[count++] = &all->tiles[best];
    }
    return count;
}

/* Sets `median` to that of `term`, an expression in the tile `own`, over the sample. */
#define TAKE_MEDIAN(median, term)                                                                  \
    do {                                                                                           \
        double numbers[SLOTS];                                                                     \
        for (int64_t i = 0; i < count; i++) {                                                      \
            const tile *own = sample[i];                                                           \
            numbers[i] = (term);                                                                   \
        }                                                                                          \
        (median) = upper_median(numbers, count);                                                   \
    } while (0)

/* Returns the least difference between neighbours. */
static double find_step(map *all, const tile **sample, int64_t count, int64_t points)
{
    double steps[SLOTS] = {INFINITY};
    int64_t uneven = 0, isolated = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(sample[i]->step))
            steps[uneven++] = sample[i]->step;
    qsort(steps, (size_t)uneven, sizeof *steps, compare_doubles);
    const double least = steps[(uneven + 12) / 16];
    for (int64_t i = 0; i < count; i++)
        if (fabs(sample[i]->step - least) < least / 256)
            isolated += sample[i]->isolated;
    if (isolated >= smaller(16, larger(3, points / 256 + 1)))
        all->typical.step = least;
    return least;
}

static void weigh_counts(map *all, const tile **sample, int64_t count)
{
    double lowests[SLOTS];
    int64_t points = 0;
    for (int64_t i = 0; i < count; i++) {
        lowests[i] = sample[i]->lowest;
        points += sample[i]->points;
    }
    const double least = find_step(all, sample, count, points);
    all->least_roughness = all->typical.step / sqrt(12);
    qsort(lowests, (size_t)count, sizeof *lowests, compare_doubles);
    double ground = lowests[(count + 12) / 16];
    int64_t on_ground = 0;
    for (int64_t i = 0; i < count; i++)
        on_ground += sample[i]->lowest == ground ? sample[i]->at_lowest : 0;
    const bool has_tenth = on_ground >= 16 && 10 * on_ground > points;
    const bool has_fiftieth = on_ground >= 16 && 50 * on_ground > points;
    const bool is_from_zero = !has_tenth && lowests[0] == 0 && all->item->noise == VXP_NOISE_AUTO;
    ground = is_from_zero ? 0 : ground;
    double event = 0;
    TAKE_MEDIAN(event, own->mean > ground + 1e-12 * fabs(ground)
                           ? pow(fmax(own->roughness, 0), 2) / (own->mean - ground)
                           : 0);
    const bool are_single = event > 0.8 * least && event < 1.25 * least;
    const bool is_bare_counter = is_from_zero && (are_single || (event > 0.8 && event < 1.25));
    if (!has_tenth && !(has_fiftieth && are_single) && !is_bare_counter)
        return;
    all->event = fmax(event, all->typical.step);
    TAKE_MEDIAN(all->mean, own->mean);
    TAKE_MEDIAN(all->least_roughness, fmax(own->roughness, all->event / 16));
}

static double pixel_noise(const map *all, const tile *own)
{
    const double measured = isnan(own->roughness) ? own->spread : all->norm * own->roughness;
    return fmax(fmax(measured, all->norm * all->least_roughness), ldexp(own->magnitude, -20));
}

static double ratio_of_emptiest(const map *all, const tile **sample, int64_t count)
{
    double typical = 0;
    TAKE_MEDIAN(typical, pixel_noise(all, own));
    double ratios[SLOTS];
    int64_t uneven = 0;
    for (int64_t i = 0; i < count; i++) {
        const double pixel = fmin(pixel_noise(all, sample[i]), typical);
        if (pixel > 0 && sample[i]->spread >= pixel / 2 && !sample[i]->is_partly_flat)
            ratios[uneven++] = sample[i]->spread / pixel;
    }
    qsort(ratios, (size_t)uneven, sizeof *ratios, compare_doubles);
    return uneven > 0 ? ratios[uneven / 32] : INFINITY;
}

static void settle(map *all, int64_t tiles, const tile **sample, int64_t count)
{
    double usual = 0;
    TAKE_MEDIAN(usual, pixel_noise(all, own) > 0 ? own->spread / pixel_noise(all, own) : 0);
    double ratios[SLOTS];
    int64_t uneven = 0;
    for (int64_t i = 0; i < count; i++)
        if (sample[i]->spread >= pixel_noise(all, sample[i]) / 2 && pixel_noise(all, sample[i]) > 0)
            ratios[uneven++] = sample[i]->spread / pixel_noise(all, sample[i]);
    qsort(ratios, (size_t)uneven, sizeof *ratios, compare_doubles);
    usual = uneven > 0 ? fmin(usual, 1.15 * ratios[uneven / 4]) : 0;
    usual = fmin(usual, fmax(1.25 * ratio_of_emptiest(all, sample, count), 3));
    for (tile *own = all->tiles; own < all->tiles + tiles; own++) {
        const double pixel = pixel_noise(all, own);
        own->variance = own->spread * own->spread - 0.3 * pixel * pixel;
        if (all->item->filter != VXP_FILTER_NONE || pixel == 0)
            own->variance = fmin(own->variance, pow(1.25 * fmax(usual, 1) * pixel, 2));
        if (all->item->noise == VXP_NOISE_PIXEL || own->variance < pixel * pixel)
            own->variance = pixel * pixel;
    }
    TAKE_MEDIAN(all->typical.level, own->level);
    TAKE_MEDIAN(all->typical.noise, sqrt(own->variance));
    for (int64_t i = 0; i < count; i++) {
        all->typical.lowest = fmin(all->typical.lowest, sqrt(sample[i]->variance));
        all->typical.highest = fmax(all->typical.highest, sqrt(sample[i]->variance));
    }
}

typedef struct weights {
    double squares, centre;
    double moments[3]; /* the response to a slope of 1 along each axis */
} weights;

/* A mirrored filter is a symmetric matrix, so its weights at a voxel are its response to a 1 there.
 * That is worked out on no more of the array than the filter reaches. */
static weights weights_at(const noisy_item *item, vxp_int3 voxel)
{
    if (item->filter == VXP_FILTER_NONE)
        return (weights){1, 1, {0, 0, 0}};
    const double sigmas[] = {item->sigma.z, item->sigma.y, item->sigma.x};
    const int64_t lengths[] = {item->shape.z, item->shape.y, item->shape.x};
    int64_t at[] = {voxel.z, voxel.y, voxel.x};
    int64_t sides[3];
    for (int a = 0; a < 3; a++) {
        const int64_t reach = (int64_t)(6.4 * sigmas[a] + 1);
        sides[a] = smaller(at[a] + reach + 1, lengths[a]) - larger(at[a] - reach, 0);
        at[a] = smaller(at[a], reach);
    }
    const vxp_int3 shape = {sides[0], sides[1], sides[2]};
    const int64_t count = shape.z * shape.y * shape.x;
    const int64_t middle = index_at(shape, vxp_int3_of(at[0], at[1], at[2]));
    float *impulse = allocate(count, sizeof *impulse);
    impulse[middle] = 1;
    vxp_filter_options options = VXP_FILTER_OPTIONS_INIT;
    options.filter = item->filter;
    options.sigma = item->sigma;
    const vxp_array input = vxp_array_nd(impulse, VXP_F32, 3, sides);
    double *all = reference_filter(&input, &options).data;
    weights sums = {.centre = all[middle]};
    for (int64_t i = 0; i < count; i++) {
        const vxp_int3 other = voxel_at(shape, i);
        sums.squares += all[i] * all[i];
        sums.moments[0] += all[i] * (double)(other.z - at[0]);
        sums.moments[1] += all[i] * (double)(other.y - at[1]);
        sums.moments[2] += all[i] * (double)(other.x - at[2]);
    }
    free(all);
    free(impulse);
    return sums;
}

/* 1 at a tile's centre, falling to 0 at its neighbours'. */
static double nearness(const axis *along, int64_t number, int64_t at)
{
    const double offset =
        (double)(at - start_of(along, number)) - (double)(along->points * along->stride - 1) / 2;
    const int64_t other = offset < 0 ? number - 1 : number + 1;
    if (other < 0 || other == along->tiles)
        return 1;
    return fmax(1 - offset / (double)(start_of(along, other) - start_of(along, number)), 0);
}

static double significance(double height, double noise, double event)
{
    if (height <= 0 || event == 0 || noise == 0)
        return height == 0 ? 0 : height / noise;
    const double expected = pow(noise / event, 2);
    const double seen = expected + height / event;
    return sqrt(fmax(2 * (seen * log1p(height / event / expected) - height / event), 0));
}

static double local_snr(const map *all, vxp_int3 voxel)
{
    const vxp_int3 grid = {all->axes[0].tiles, all->axes[1].tiles, all->axes[2].tiles};
    tile mean = {0};
    double total = 0;
    for (int64_t number = 0; number < grid.z * grid.y * grid.x; number++) {
        const vxp_int3 place = voxel_at(grid, number);
        const tile *own = &all->tiles[number];
        if (!counts(all, own))
            continue;
        const double weight = (double)own->points * nearness(&all->axes[0], place.z, voxel.z) *
                              nearness(&all->axes[1], place.y, voxel.y) *
                              nearness(&all->axes[2], place.x, voxel.x);
        total += weight;
        mean.level += weight * own->level;
        mean.variance += weight * own->variance;
        for (int a = 0; a < 3; a++)
            mean.slope[a] += weight * own->slope[a];
    }
    const weights here = weights_at(all->item, voxel);
    double level = total > 0 ? mean.level / total : all->typical.level;
    for (int a = 0; total > 0 && all->item->filter > VXP_FILTER_GAUSSIAN && a < 3; a++)
        level += 1.25 * fmax(here.moments[a] * mean.slope[a] / total, 0);
    const double folding = all->norm > 0 ? fmax(here.squares / (all->norm * all->norm), 1) : 1;
    const double noise = total > 0 ? sqrt(mean.variance / total) : all->typical.noise;
    level = reference_level_on_ridge(all->item, voxel, level, noise * sqrt(folding));
    return significance(all->item->response[index_at(all->item->shape, voxel)] - level,
                        noise * sqrt(folding), all->event * all->centre * folding);
}

static double global_snr(const map *all, double value)
{
    const double plain = significance(value - all->item->median, all->item->global_noise, 0);
    if (plain <= 0 || all->event == 0)
        return plain;
    return fmin(plain, significance(fmax(value - all->mean, 0), all->least_roughness, all->event));
}

typical_noise reference_snr(const noisy_item *item, const int64_t *indices, int64_t count,
                            double *snr)
{
    const vxp_int3 shape = item->shape;
    const weights middle =
        weights_at(item, vxp_int3_of((shape.z - 1) / 2, (shape.y - 1) / 2, (shape.x - 1) / 2));
    map all = {.item = item, .norm = sqrt(middle.squares), .centre = middle.centre};
    all.typical = (typical_noise){NAN, NAN, NAN, NAN, item->is_integer};
    const int64_t tiles = lay_tiles(item, all.axes);
    const vxp_int3 grid = {all.axes[0].tiles, all.axes[1].tiles, all.axes[2].tiles};
    all.tiles = allocate(tiles, sizeof *all.tiles);
    for (int64_t number = 0; number < tiles; number++) {
        all.tiles[number] = measure_tile(&all, voxel_at(grid, number), true);
        if (!all.tiles[number].is_full)
            all.tiles[number] = measure_tile(&all, voxel_at(grid, number), false);
        all.has_full_tiles |= all.tiles[number].is_full;
    }
    const tile *sample[SLOTS];
    const int64_t sampled = choose_sample(&all, tiles, sample);
    if (sampled > 0 && item->noise != VXP_NOISE_GLOBAL)
        weigh_counts(&all, sample, sampled);
    const bool is_local = item->noise == VXP_NOISE_LOCAL || item->noise == VXP_NOISE_PIXEL;
    if (sampled > 0 && is_local)
        settle(&all, tiles, sample, sampled);
    for (int64_t i = 0; i < count; i++)
        snr[i] = !is_local ? global_snr(&all, item->response[indices[i]])
                           : local_snr(&all, voxel_at(shape, indices[i]));
    free(all.tiles);
    return all.typical;
}
