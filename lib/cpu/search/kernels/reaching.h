/* The voxels of a tile that reach a cutoff, found a word of 64 at a time. */
#ifndef VXP_CPU_SEARCH_KERNELS_REACHING_H
#define VXP_CPU_SEARCH_KERNELS_REACHING_H

#include "cpu/search/kernels.h"
#include "cpu/search/kernels/prefetch.h"
#include "shared/cutoffs.h"

#define WORD_VECTORS (64 / LANES)

ALWAYS_INLINE uint64_t word_above(const vec keys[WORD_VECTORS], uint64_t key)
{
    const vec limit = vec_all(lane_of_key(key));
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < WORD_VECTORS; i++)
        bits |= test_bits(vec_greater(keys[i], limit)) << i * LANES;
    return bits;
}

ALWAYS_INLINE uint64_t word_reaching(const vec keys[WORD_VECTORS], vxp_cutoff cutoff, int64_t index)
{
    const uint64_t bits = word_above(keys, vxp_key_to_beat(cutoff, index));
    if (__builtin_expect((uint64_t)(cutoff.last - index) >= 63, 1))
        return bits;
    return (bits & vxp_low_bits((int)(cutoff.last - index) + 1)) | word_above(keys, cutoff.key);
}

/* `start` is the index of the row's first voxel. */
ALWAYS_INLINE vxp_cutoff_counts collect_in_row(const vxp_cutoffs *job, vxp_item_cutoffs cutoffs,
                                               const reader *in, row from, vxp_box box,
                                               int64_t start, int64_t ahead,
                                               vxp_thread_buffer *buffer)
{
    vxp_cutoff_counts counts = {0, 0};
    for (int64_t x = box.first.x; x <= box.last.x; x += 64) {
        const uint64_t covered = vxp_covered(job, start + x);
        if (job->lists_only && covered == UINT64_MAX)
            continue;
        prefetch(from.voxels + x, ahead, 64);
        vec keys[WORD_VECTORS];
        uint64_t inside = UINT64_MAX;
        if (x + 63 <= box.last.x) {
#pragma GCC unroll 8
            for (int i = 0; i < WORD_VECTORS; i++)
                keys[i] = inner_keys(in, from, x + i * LANES);
        } else {
            inside = vxp_low_bits((int)(box.last.x - x) + 1);
#pragma GCC unroll 8
            for (int i = 0; i < WORD_VECTORS; i++)
                keys[i] = x + i * LANES <= box.last.x ? row_keys(in, from, x + i * LANES)
                                                      : vec_all(ABSENT);
        }
        const uint64_t uncovered = inside & ~covered;
        const uint64_t counted = word_reaching(keys, cutoffs.counted, start + x) & inside;
        const uint64_t listed = word_reaching(keys, cutoffs.listed, start + x) & uncovered;
        counts.all += __builtin_popcountll(counted);
        counts.uncovered += __builtin_popcountll(counted & uncovered);
        if (listed != 0)
            vxp_thread_buffer_put_word(buffer, listed, start + x, from.voxels + x, KEY_SIZE);
    }
    return counts;
}

static void collect_reaching(const vxp_cutoffs *job, const vxp_tile *tile,
                             vxp_thread_buffer *buffer, vxp_cutoff_counts *counts)
{
    const reader in = reader_of(&job->volume, tile->item);
    const vxp_item_cutoffs cutoffs = job->items[tile->item];
    const vxp_box box = tile->box;
    const lookahead ahead = lookahead_in(&in, box);
    for (int64_t z = box.first.z; z <= box.last.z; z++)
        for (int64_t y = box.first.y; y <= box.last.y; y++) {
            const int64_t start = vxp_batch_index(&job->volume, tile->item, vxp_int3_of(z, y, 0));
            vxp_thread_buffer_cover(buffer, start + box.first.x, vxp_box_shape(box).x);
            const vxp_cutoff_counts own = collect_in_row(job, cutoffs, &in, row_at(&in, z, y), box,
                                                         start, bytes_ahead(&ahead, z, y), buffer);
            counts->all += own.all;
            counts->uncovered += own.uncovered;
        }
}

#endif
