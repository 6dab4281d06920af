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

/* Adds the taps from `far` down to `near` along a row, to a run of sums for each of `sets`.
 *
 * Nearly every load is unaligned. With AVX-512 each then takes two cache lines, so the vectors on
 * one side are shuffled out of registers instead. That reads up to a vector past the taps. */
ALWAYS_INLINE void add_along(int sets, const float *const *weights, floats (*sums)[RUN],
                             const float *row, int64_t far, int64_t near)
{
#if VECTOR_BYTES == 64
    for (; far >= near; far -= FLOATS) {
        floats held[RUN + 1];
#pragma GCC unroll 5
        for (int64_t i = 0; i <= RUN; i++)
            held[i] = load_floats(row - far + i * FLOATS);
        int32_t lanes __attribute__((vector_size(VECTOR_BYTES))) = {0, 1, 2,  3,  4,  5,  6,  7,
                                                                    8, 9, 10, 11, 12, 13, 14, 15};
        for (int64_t k = far; k >= vxp_max(near, far - FLOATS + 1); k--, lanes += 1)
#pragma GCC unroll 4
            for (int64_t i = 0; i < RUN; i++) {
                const floats before = _mm512_permutex2var_ps(held[i], (__m512i)lanes, held[i + 1]);
                const floats after = load_floats(row + k + i * FLOATS);
#pragma GCC unroll 2
                for (int set = 0; set < sets; set++)
                    sums[set][i] = add_tap(sums[set][i], weights[set][k], before, after);
            }
    }
#else
    for (; sets == 1 && far - near >= 3; far -= 4) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < RUN; i++) {
            floats before[4], after[4];
            load_four(row + i * FLOATS - far, before);
            load_four(row + i * FLOATS + far - 3, after);
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; tap++)
                sums[0][i] =
                    add_tap(sums[0][i], weights[0][far - tap], before[tap], after[3 - tap]);
            sums[0][i] = computed_now(sums[0][i]);
        }
    }
    for (int64_t k = far; k >= near; k--)
#pragma GCC unroll 2
        for (int set = 0; set < sets; set++)
            add_run_tap(sums[set], weights[set][k], row - k, row + k);
#endif
}

/* One run, along a row. */
ALWAYS_INLINE void convolve_along(vxp_taps taps, const float *row, float *result)
{
    floats sums[RUN] = {{0}};
    add_along(1, &taps.weights, &sums, row, taps.radius, 0);
    store_run(result, sums);
}

/* The same with both sets of taps. */
ALWAYS_INLINE void convolve_twice(const vxp_axis_taps *taps, const float *row, float *first_result,
                                  float *second_result)
{
    const float *const weights[] = {taps->first.weights, taps->second.weights};
    floats sums[2][RUN] = {{{0}}};
    add_along(1, weights + 1, sums + 1, row, taps->second.radius, taps->first.radius + 1);
    add_along(2, weights, sums, row, taps->first.radius, 0);
    store_run(first_result, sums[0]);
    store_run(second_result, sums[1]);
}

/* A sum across rows goes to its place, or is added to what is there. */
ALWAYS_INLINE void put_sum(float *result, floats sum, bool adds)
{
    store_floats(result, adds ? load_floats(result) + sum : sum);
}

static inline void convolve_row(vxp_taps taps, const float *field, const int64_t *places,
                                int64_t width, float *result, bool adds)
{
    for (const float *end = field + width; field < end; field += RUN_FLOATS, result += RUN_FLOATS) {
        floats sums[RUN] = {{0}};
        for (int64_t k = taps.radius; k >= 0; k--)
            add_run_tap(sums, taps.weights[k], field + places[-k], field + places[k]);
#pragma GCC unroll 4
        for (int64_t i = 0; i < RUN; i++)
            put_sum(result + i * FLOATS, sums[i], adds);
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

#define BAND (FLOAT_REGISTERS / 4) /* rows, each with three registers */
_Static_assert(VXP_FILTER_BAND % BAND == 0, "tiles have whole bands");

/* A vector of each row in a band, with the vectors that its next tap needs. From one tap to the
 * next, all but one on either side pass to a neighbouring row. They stay in their registers, and
 * the rows' numbering turns. */
typedef struct band {
    floats sums[BAND], before[BAND], after[BAND];
} band;

/* `places` is for the band's first row. */
ALWAYS_INLINE void add_band_taps(vxp_taps taps, const float *field, const int64_t *places,
                                 band *rows)
{
    const int64_t *before = places - taps.radius, *after = places + taps.radius;
#pragma GCC unroll 8
    for (int i = 0; i < BAND; i++) {
        rows->sums[i] = (floats){0};
        rows->before[i] = load_floats(field + before[i]);
        rows->after[i] = load_floats(field + after[i]);
    }
    for (int64_t k = taps.radius;; k -= BAND, before += BAND, after -= BAND) {
#pragma GCC unroll 8
        for (int turn = 0; turn < BAND; turn++) {
            rows->before[(BAND - 1 + turn) % BAND] = load_floats(field + before[BAND - 1 + turn]);
            rows->after[(BAND - turn) % BAND] = load_floats(field + after[-turn]);
#pragma GCC unroll 8
            for (int i = 0; i < BAND; i++)
                rows->sums[i] = computed_now(add_tap(rows->sums[i], taps.weights[k - turn],
                                                     rows->before[(i + turn) % BAND],
                                                     rows->after[(i + BAND - turn) % BAND]));
            if (k == turn)
                return;
        }
    }
}

/* Sums neighbouring rows, to results that are `pitch` apart. The bands of a column follow each
 * other, while what they share is in the first cache. */
static inline void convolve_rows(vxp_taps taps, const float *field, const int64_t *places,
                                 int64_t width, int64_t count, float *result, int64_t pitch,
                                 bool adds)
{
    const int64_t in_bands = count / BAND * BAND;
    for (int64_t x = 0; x < width && in_bands > 0; x += FLOATS)
        for (int64_t first = 0; first < in_bands; first += BAND) {
            band rows;
            add_band_taps(taps, field + x, places + first, &rows);
            float *to = result + first * pitch + x;
#pragma GCC unroll 8
            for (int i = 0; i < BAND; i++, to += pitch)
                put_sum(to, rows.sums[i], adds);
        }
    for (int64_t row = in_bands; row < count; row++)
        convolve_row(taps, field, places + row, width, result + row * pitch, adds);
}

#endif
