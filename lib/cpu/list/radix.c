/* A radix sort that suits itself to the keys.
 *
 * A first look finds the lowest and highest rank, and whether the peaks are sorted already. Only
 * the bits of rank - lowest are sorted, which are often far fewer than a key has. Peaks that fit
 * the cache and need at most three digits are sorted from the lowest digit up. Others are split by
 * the top digit, into buckets that are sorted alike, so that few passes go through memory. The
 * shortest get an insertion sort. */
#include "cpu/list/radix.h"

#define INSERTION_COUNT 24 /* so few are sorted faster one by one */
#define CACHED_COUNT 65536 /* so many stay in the cache, with their spare room */
#define MAX_PASSES 3       /* more passes from the low digit up lose to a split by the top one */

/* How to rank a pile's peaks, in a form that no store to it can be thought to change. */
typedef struct ranking {
    const uint64_t *column;
    uint64_t flip, sign; /* `sign` is 0 but for floats */
} ranking;

static inline ranking ranking_of(const vxp_pile *pile)
{
    const vxp_key_rule *keys = pile->keys;
    if (keys == NULL)
        return (ranking){(const uint64_t *)pile->data.indices, UINT64_MAX, 0};
    return (ranking){pile->data.values, keys->flip,
                     keys->infinity != 0 ? vxp_sign_bit(keys->size) : 0};
}

/* The reverse of the order of vxp_key(), with no branch: a list holds no NaN. */
static inline uint64_t rank(ranking by, int64_t i)
{
    const uint64_t flipped = by.column[i] ^ by.flip;
    const uint64_t key = (flipped & by.sign) != 0 ? 2 * by.sign - flipped : flipped + by.sign;
    return ~key;
}

static inline uint64_t digit_of(vxp_digit digit, uint64_t ranked)
{
    return (ranked - digit.lowest) >> digit.shift & ((UINT64_C(1) << digit.bits) - 1);
}

vxp_survey vxp_radix_survey(const vxp_pile *pile)
{
    const ranking by = ranking_of(pile);
    vxp_survey survey = {UINT64_MAX, 0, true};
    for (int64_t i = 0; i < pile->count; i++) {
        const uint64_t ranked = rank(by, i);
        survey.is_sorted &= ranked >= survey.highest;
        survey.lowest = ranked < survey.lowest ? ranked : survey.lowest;
        survey.highest = ranked > survey.highest ? ranked : survey.highest;
    }
    return survey;
}

/* More buckets than peaks would take longer to count than the peaks. */
static int widest_digit(int64_t count)
{
    return (int)vxp_min(VXP_DIGIT_BITS, vxp_bit_width((uint64_t)count));
}

vxp_digit vxp_radix_top_digit(vxp_survey survey, int64_t count)
{
    const int width = vxp_bit_width(survey.highest - survey.lowest);
    const int bits = (int)vxp_min(width, widest_digit(count));
    return (vxp_digit){survey.lowest, width - bits, bits};
}

void vxp_radix_count(const vxp_pile *pile, vxp_digit digit, int64_t *counts)
{
    const ranking by = ranking_of(pile);
    memset(counts, 0, sizeof *counts << digit.bits);
    for (int64_t i = 0, count = pile->count; i < count; i++)
        counts[digit_of(digit, rank(by, i))]++;
}

void vxp_radix_scatter(const vxp_pile *pile, vxp_digit digit, int64_t *positions, vxp_span to)
{
    const ranking by = ranking_of(pile);
    const vxp_span from = pile->data;
    for (int64_t i = 0, count = pile->count; i < count; i++) {
        const int64_t position = positions[digit_of(digit, rank(by, i))]++;
        to.indices[position] = from.indices[i];
        to.values[position] = from.values[i];
    }
}

void vxp_radix_deliver(const vxp_pile *pile)
{
    if (pile->to_spare)
        vxp_span_copy(pile->data, pile->count, pile->spare);
}

static void insertion_sort(const vxp_pile *pile)
{
    const ranking by = ranking_of(pile);
    const vxp_span data = pile->data;
    for (int64_t i = 1; i < pile->count; i++) {
        const uint64_t ranked = rank(by, i);
        const int64_t index = data.indices[i];
        const uint64_t value = data.values[i];
        int64_t at = i;
        for (; at > 0 && rank(by, at - 1) > ranked; at--) {
            data.indices[at] = data.indices[at - 1];
            data.values[at] = data.values[at - 1];
        }
        data.indices[at] = index;
        data.values[at] = value;
    }
    vxp_radix_deliver(pile);
}

/* Sorts by one digit, and writes where each of its buckets ends. */
static vxp_pile distribute(const vxp_pile *pile, vxp_digit digit, int64_t *ends)
{
    vxp_radix_count(pile, digit, ends);
    int64_t position = 0;
    for (int bucket = 0; bucket < 1 << digit.bits; bucket++) {
        const int64_t count = ends[bucket];
        ends[bucket] = position;
        position += count;
    }
    vxp_radix_scatter(pile, digit, ends, pile->spare);
    return vxp_pile_moved(pile);
}

/* Each level takes at least 5 bits of 64. NOLINTNEXTLINE(misc-no-recursion) */
void vxp_radix_sort(const vxp_pile *pile)
{
    if (pile->count <= INSERTION_COUNT) {
        insertion_sort(pile);
        return;
    }
    const vxp_survey survey = vxp_radix_survey(pile);
    const int width = survey.is_sorted ? 0 : vxp_bit_width(survey.highest - survey.lowest);
    const int passes = (int)vxp_divide_up(width, widest_digit(pile->count));
    int64_t ends[VXP_DIGITS];
    if (passes <= (pile->count <= CACHED_COUNT ? MAX_PASSES : 1)) {
        vxp_pile sorted = *pile;
        for (int pass = 0; pass < passes; pass++) {
            const int bits = (int)vxp_divide_up(width, passes);
            sorted = distribute(&sorted, (vxp_digit){survey.lowest, pass * bits, bits}, ends);
        }
        vxp_radix_deliver(&sorted);
        return;
    }
    const vxp_digit digit = vxp_radix_top_digit(survey, pile->count);
    const vxp_pile split = distribute(pile, digit, ends);
    for (int64_t bucket = 0, first = 0; first < pile->count; first = ends[bucket++]) {
        const vxp_pile part = vxp_pile_part(&split, first, ends[bucket]);
        if (part.count != 0)
            vxp_radix_sort(&part);
    }
}
