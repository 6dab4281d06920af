/* A stable radix sort of peaks on one thread, and its steps, which threads can share. */
#ifndef VXP_CPU_LIST_RADIX_H
#define VXP_CPU_LIST_RADIX_H

#include "cpu/list/span.h"

#define VXP_DIGIT_BITS 10
#define VXP_DIGITS (1 << VXP_DIGIT_BITS)

/* Peaks to be put in rising order of rank. */
typedef struct vxp_pile {
    const vxp_key_rule *keys; /* the strongest value ranks first; NULL ranks by index */
    vxp_span data;
    vxp_span spare; /* as much room again, in the other list */
    int64_t count;
    bool to_spare; /* which of the two the result is wanted in */
} vxp_pile;

static inline vxp_pile vxp_pile_part(const vxp_pile *pile, int64_t first, int64_t end)
{
    return (vxp_pile){pile->keys, vxp_span_from(pile->data, first),
                      vxp_span_from(pile->spare, first), end - first, pile->to_spare};
}

/* The same pile, after its peaks have moved to the spare room. */
static inline vxp_pile vxp_pile_moved(const vxp_pile *pile)
{
    return (vxp_pile){pile->keys, pile->spare, pile->data, pile->count, !pile->to_spare};
}

typedef struct vxp_survey {
    uint64_t lowest, highest; /* ranks */
    bool is_sorted;
} vxp_survey;

/* The `bits` bits of rank - lowest, from bit `shift` up. */
typedef struct vxp_digit {
    uint64_t lowest;
    int shift, bits;
} vxp_digit;

vxp_survey vxp_radix_survey(const vxp_pile *pile);
vxp_digit vxp_radix_top_digit(vxp_survey survey, int64_t count);
/* Writes how many peaks have each value of the digit. */
void vxp_radix_count(const vxp_pile *pile, vxp_digit digit, int64_t *counts);
/* Moves each peak to the position in `to` for its value of the digit, and advances that. */
void vxp_radix_scatter(const vxp_pile *pile, vxp_digit digit, int64_t *positions, vxp_span to);
/* Puts a sorted pile where it is wanted. */
void vxp_radix_deliver(const vxp_pile *pile);
void vxp_radix_sort(const vxp_pile *pile);

#endif
