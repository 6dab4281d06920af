/* The filters' weighted sums of rows. The row at distance k from the centre is at field +
 * places[k], or without `places` at field + k.
 *
 * Loads bound these loops, so each way of summing shares what loads it can. */
#ifndef VXP_CPU_KERNELS_FILTER_SUMS_H
#define VXP_CPU_KERNELS_FILTER_SUMS_H

#include "cpu/filter_tile.h"
#include "cpu/kernels/floats.h"

#define RUN (VECTOR_BYTES == 64 ? 4 : 8) /* vectors whose sums stay in registers */
#define SHORT_RUN 4                      /* where each has two, or few are wanted */

ALWAYS_INLINE void convolve_run(vxp_taps taps, const float *field, const int64_t *places,
                                int64_t vectors, float *result)
{
    floats sums[RUN] = {{0}};
    for (int64_t k = taps.radius; k >= 0; k--) {
        const float *before = field + (places != NULL ? places[-k] : -k);
        const float *after = field + (places != NULL ? places[k] : k);
#pragma GCC unroll 8
        for (int64_t i = 0; i < vectors; i++)
            sums[i] = add_tap(sums[i], taps.weights[k], load_floats(before + i * FLOATS),
                              load_floats(after + i * FLOATS));
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++)
        store_floats(result + i * FLOATS, sums[i]);
}

ALWAYS_INLINE void convolve(vxp_taps taps, const float *field, const int64_t *places, int64_t width,
                            float *result)
{
    for (int64_t x = 0; x < width; x += (int64_t)RUN * FLOATS)
        convolve_run(taps, field + x, places, RUN, result + x);
}

/* One vector of each of two fields. */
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

/* Both sets of taps along one row. */
ALWAYS_INLINE void convolve_twice(const vxp_axis_taps *taps, const float *field, int64_t width,
                                  float *first_result, float *second_result)
{
    const vxp_taps first = taps->first, second = taps->second;
    for (int64_t x = 0; x < width; x += (int64_t)SHORT_RUN * FLOATS) {
        floats first_sums[SHORT_RUN] = {{0}}, second_sums[SHORT_RUN] = {{0}};
        int64_t k = second.radius;
        for (; k > first.radius; k--) {
            const float *before = field + x - k, *after = field + x + k;
#pragma GCC unroll 4
            for (int64_t i = 0; i < SHORT_RUN; i++)
                second_sums[i] =
                    add_tap(second_sums[i], second.weights[k], load_floats(before + i * FLOATS),
                            load_floats(after + i * FLOATS));
        }
        for (; k >= 0; k--) {
            const float *before = field + x - k, *after = field + x + k;
#pragma GCC unroll 4
            for (int64_t i = 0; i < SHORT_RUN; i++) {
                const floats a = load_floats(before + i * FLOATS);
                const floats b = load_floats(after + i * FLOATS);
                first_sums[i] = add_tap(first_sums[i], first.weights[k], a, b);
                second_sums[i] = add_tap(second_sums[i], second.weights[k], a, b);
            }
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < SHORT_RUN; i++) {
            store_floats(first_result + x + i * FLOATS, first_sums[i]);
            store_floats(second_result + x + i * FLOATS, second_sums[i]);
        }
    }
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
