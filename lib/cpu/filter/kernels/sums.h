/* The filters' weighted sums, along a row or across rows. Across, the row at distance k from the
 * centre is at field + places[k].
 *
 * Loads bound these loops, so each way of summing shares what loads it can. */
#ifndef VXP_CPU_FILTER_KERNELS_SUMS_H
#define VXP_CPU_FILTER_KERNELS_SUMS_H

#include "cpu/filter/tile.h"
#include "cpu/simd/floats.h"

#define RUN 4 /* vectors whose sums stay in registers */
#define RUN_FLOATS ((int64_t)RUN * FLOATS)

ALWAYS_INLINE void add_run_tap(floats *sums, float weight, const float *before, const float *after)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < RUN; i++)
        sums[i] = add_tap(sums[i], weight, load_floats(before + i * FLOATS),
                          load_floats(after + i * FLOATS));
}

ALWAYS_INLINE void store_run(float *result, const floats *sums)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < RUN; i++)
        store_floats(result + i * FLOATS, sums[i]);
}

/* One run, along a row. */
ALWAYS_INLINE void convolve_along(vxp_taps taps, const float *row, float *result)
{
    floats sums[RUN] = {{0}};
    int64_t k = taps.radius;
    for (; k >= 3; k -= 4) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < RUN; i++) {
            floats before[4], after[4];
            load_four(row + i * FLOATS - k, before);
            load_four(row + i * FLOATS + k - 3, after);
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; tap++)
                sums[i] = add_tap(sums[i], taps.weights[k - tap], before[tap], after[3 - tap]);
            sums[i] = computed_now(sums[i]);
        }
    }
    for (; k >= 0; k--)
        add_run_tap(sums, taps.weights[k], row - k, row + k);
    store_run(result, sums);
}

/* The same with both sets of taps. */
ALWAYS_INLINE void convolve_twice(const vxp_axis_taps *taps, const float *row, float *first_result,
                                  float *second_result)
{
    const vxp_taps first = taps->first, second = taps->second;
    floats first_sums[RUN] = {{0}}, second_sums[RUN] = {{0}};
    int64_t k = second.radius;
    for (; k > first.radius; k--)
        add_run_tap(second_sums, second.weights[k], row - k, row + k);
    for (; k >= 0; k--) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < RUN; i++) {
            const floats before = load_floats(row - k + i * FLOATS);
            const floats after = load_floats(row + k + i * FLOATS);
            first_sums[i] = add_tap(first_sums[i], first.weights[k], before, after);
            second_sums[i] = add_tap(second_sums[i], second.weights[k], before, after);
        }
    }
    store_run(first_result, first_sums);
    store_run(second_result, second_sums);
}

static inline void convolve_across(vxp_taps taps, const float *field, const int64_t *places,
                                   int64_t width, float *result)
{
    for (const float *end = field + width; field < end; field += RUN_FLOATS, result += RUN_FLOATS) {
        floats sums[RUN] = {{0}};
        for (int64_t k = taps.radius; k >= 0; k--)
            add_run_tap(sums, taps.weights[k], field + places[-k], field + places[k]);
        store_run(result, sums);
    }
}

/* One vector of each of two fields, across rows. */
ALWAYS_INLINE void convolve_two(vxp_taps taps, const float *a, const float *b,
                                const int64_t *places, float *a_result, float *b_result)
{
    floats a_sum = {0}, b_sum = {0};
    for (int64_t k = taps.radius; k >= 0; k--) {
        const int64_t before = places[-k], after = places[k];
        a_sum = add_tap(a_sum, taps.weights[k], load_floats(a + before), load_floats(a + after));
        b_sum = add_tap(b_sum, taps.weights[k], load_floats(b + before), load_floats(b + after));
    }
    store_floats(a_result, a_sum);
    store_floats(b_result, b_sum);
}

/* A vector of each row in a band, with the vectors that its next tap needs. From one tap to the
 * next, all but one on either side pass to a neighbouring row. They stay in their registers, and
 * the rows' numbering turns. */
typedef struct band {
    floats sums[VXP_FILTER_BAND], before[VXP_FILTER_BAND], after[VXP_FILTER_BAND];
} band;

ALWAYS_INLINE void add_band_tap(band *rows, int turn, float weight, const float *last_before,
                                const float *first_after)
{
    const int n = VXP_FILTER_BAND;
    rows->before[(n - 1 + turn) % n] = load_floats(last_before);
    rows->after[(n - turn) % n] = load_floats(first_after);
#pragma GCC unroll 4
    for (int i = 0; i < n; i++)
        rows->sums[i] = add_tap(rows->sums[i], weight, rows->before[(i + turn) % n],
                                rows->after[(i + n - turn) % n]);
}

/* Sums VXP_FILTER_BAND neighbouring rows, to results that are `pitch` apart. */
static inline void convolve_band(vxp_taps taps, const float *field, const int64_t *places,
                                 int64_t width, float *result, int64_t pitch)
{
    _Static_assert(VXP_FILTER_BAND == 4, "the turns are spelled out");
    for (const float *end = field + width; field < end; field += FLOATS, result += FLOATS) {
        const int64_t *before = places - taps.radius, *after = places + taps.radius;
        band rows;
#pragma GCC unroll 4
        for (int i = 0; i < VXP_FILTER_BAND; i++) {
            rows.sums[i] = (floats){0};
            rows.before[i] = load_floats(field + before[i]);
            rows.after[i] = load_floats(field + after[i]);
        }
        for (int64_t k = taps.radius;; k -= 4, before += 4, after -= 4) {
            add_band_tap(&rows, 0, taps.weights[k], field + before[3], field + after[0]);
            if (k == 0)
                break;
            add_band_tap(&rows, 1, taps.weights[k - 1], field + before[4], field + after[-1]);
            if (k == 1)
                break;
            add_band_tap(&rows, 2, taps.weights[k - 2], field + before[5], field + after[-2]);
            if (k == 2)
                break;
            add_band_tap(&rows, 3, taps.weights[k - 3], field + before[6], field + after[-3]);
            if (k == 3)
                break;
        }
#pragma GCC unroll 4
        for (int i = 0; i < VXP_FILTER_BAND; i++)
            store_floats(result + i * pitch, rows.sums[i]);
    }
}

#endif
