/* One axis of the sliding maximum, 64 voxels at a time.
 *
 * A voxel's neighbours along the axis lie at the same place in other lines of keys, so the loop is
 * only loads, maxima and comparisons, with no shuffles. It clears the bit of each voxel that the
 * maxima before or after it beat, and writes the maximum of all three for the next axis. The last
 * axis writes none, and skips words with no voxel alive. No key is under the threshold: read_row()
 * has raised those. */
#ifndef VXP_CPU_SEARCH_KERNELS_SLIDE_AXIS_H
#define VXP_CPU_SEARCH_KERNELS_SLIDE_AXIS_H

#include "cpu/search/kernels/key_planes.h"

#define MOST_UNROLLED 4 /* radius */

typedef struct rules {
    vec_range eligible;
    vec earlier_tie, later_tie; /* 1 if an equal neighbour on that side wins */
    /* VXP_TIES_LAST with no ceiling. To beat what comes after is then to be eligible too. */
    bool are_usual;
    /* Words from `alive` to the bits of the voxels that are above all before them; 0 for none. */
    int64_t alone;
} rules;

/* A line of keys, and the lines that hold its neighbours along an axis at the same places. */
typedef struct axis {
    const lane *const *own; /* in a list with `before` lines ahead of it and `after` behind */
    int64_t before, after;
    lane *maxima; /* of all those lines; NULL on the last axis */
} axis;

ALWAYS_INLINE void highest_of(const lane *const *lines, int64_t count, int64_t at, int vectors,
                              vec *highest)
{
#pragma GCC unroll 4
    for (int i = 0; i < vectors; i++)
        highest[i] = count > 0 ? vec_load(lines[0] + at + i * LANES) : vec_all(ABSENT);
#pragma GCC unroll 3
    for (int64_t line = 1; line < count; line++)
#pragma GCC unroll 4
        for (int i = 0; i < vectors; i++)
            highest[i] = vec_max(highest[i], vec_load(lines[line] + at + i * LANES));
}

ALWAYS_INLINE test survives(const rules *by, vec before, vec keys, vec after)
{
    if (by->are_usual)
        return test_unless(vec_greater(keys, after), vec_greater(before, keys));
    const test beaten = test_either(vec_greater(before, vec_minus(keys, by->earlier_tie)),
                                    vec_greater(after, vec_minus(keys, by->later_tie)));
    return test_not(test_either(beaten, vec_outside(keys, by->eligible)));
}

ALWAYS_INLINE void slide_axis_words(rules by, axis along, bool is_last, bool marks_alone,
                                    uint64_t *alive, int64_t word, int64_t end)
{
    for (; word < end; word++) {
        if (is_last && alive[word] == 0)
            continue;
        uint64_t bits = 0, alone = 0;
#pragma GCC unroll 2
        for (int64_t bit = 0; bit < WORD; bit += GROUP * LANES) {
            const int64_t at = word * WORD + bit;
            vec before[GROUP];
            vec after[GROUP];
            test living[GROUP], higher[GROUP];
            highest_of(along.own - along.before, along.before, at, GROUP, before);
            highest_of(along.own + 1, along.after, at, GROUP, after);
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++) {
                const vec keys = vec_load(*along.own + at + i * LANES);
                living[i] = survives(&by, before[i], keys, after[i]);
                higher[i] = vec_greater(keys, before[i]);
                if (!is_last)
                    vec_store(along.maxima + at + i * LANES,
                              vec_max(keys, vec_max(before[i], after[i])));
            }
            bits |= group_bits(living) << bit;
            if (marks_alone)
                alone |= group_bits(higher) << bit;
        }
        alive[word] &= bits;
        if (marks_alone)
            alive[word + by.alone] &= alone;
    }
}

/* With a constant radius, the lines stay in registers. */
ALWAYS_INLINE void slide_axis_unrolled(const axis *along, int radius, bool is_last, int64_t alone,
                                       uint64_t *alive, int64_t word, int64_t end)
{
    const lane *lines[2 * MOST_UNROLLED + 1];
#pragma GCC unroll 9
    for (int i = -radius; i <= radius; i++)
        lines[radius + i] = along->own[i];
    slide_axis_words((rules){.are_usual = true, .alone = alone},
                     (axis){lines + radius, radius, radius, along->maxima}, is_last, alone != 0,
                     alive, word, end);
}

ALWAYS_INLINE void slide_axis_as(const rules *by, const axis *along, bool is_last, uint64_t *alive,
                                 int64_t word, int64_t end)
{
    const int64_t radius = by->are_usual && along->before == along->after ? along->before : 0;
    /* Only a search at radius 1 floods. */
    if (radius == 1 && by->alone != 0)
        slide_axis_unrolled(along, 1, is_last, by->alone, alive, word, end);
    else if (radius == 1)
        slide_axis_unrolled(along, 1, is_last, 0, alive, word, end);
    else if (radius == 2)
        slide_axis_unrolled(along, 2, is_last, 0, alive, word, end);
    else if (radius == 3)
        slide_axis_unrolled(along, 3, is_last, 0, alive, word, end);
    else if (radius == MOST_UNROLLED)
        slide_axis_unrolled(along, MOST_UNROLLED, is_last, 0, alive, word, end);
    else
        slide_axis_words((rules){by->eligible, by->earlier_tie, by->later_tie, false, by->alone},
                         *along, is_last, by->alone != 0, alive, word, end);
}

/* Clears the bits of the beaten voxels in the words from `word` up to `end`. */
static void slide_axis(const rules *by, const axis *along, uint64_t *alive, int64_t word,
                       int64_t end)
{
    if (along->maxima == NULL)
        slide_axis_as(by, along, true, alive, word, end);
    else
        slide_axis_as(by, along, false, alive, word, end);
}

#endif
