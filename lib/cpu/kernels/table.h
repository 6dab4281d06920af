/* All kernels for one key width and one instruction set. They are compiled as one unit, since they
 * share inline functions and need no names outside it. */
#include "cpu/kernels/bands.h"
#include "cpu/kernels/extremes.h"
#include "cpu/kernels/judge.h"
#include "cpu/kernels/sift.h"
#include "cpu/kernels/slide.h"
#include "cpu/kernels/summarise.h"

static uint64_t above(const vxp_volume *volume, int64_t item, vxp_int3 first, int64_t last,
                      uint64_t key)
{
    const reader in = reader_of(volume, item);
    const row from = row_at(&in, first.z, first.y);
    uint64_t bits = 0;
    for (int64_t x = first.x; x <= last && x < first.x + 64; x += LANES)
        bits |= lanes_above(&in, from, x, last, vec_all(lane_of_key(key))) << (x - first.x);
    return bits;
}

const vxp_kernels JOIN(vxp_kernels_, ISA_NAME, JOIN(_, KEY_BITS, )) = {
    .extremes = extremes,
    .sift = sift,
    .slide = slide,
    .summarise = summarise,
    .judge = judge,
    .above = above,
    .bands = search_bands,
    .lanes = LANES,
};
