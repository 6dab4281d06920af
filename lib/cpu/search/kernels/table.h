/* All kernels for one key width and one instruction set. They are compiled as one unit, since they
 * share inline functions and need no names outside it. */
#include "cpu/search/kernels/bands.h"
#include "cpu/search/kernels/cells_reduce.h"
#include "cpu/search/kernels/cells_verify.h"
#include "cpu/search/kernels/extremes.h"
#include "cpu/search/kernels/reaching.h"
#include "cpu/search/kernels/slide.h"
#include "cpu/search/kernels/sparse.h"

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

const vxp_kernels JOIN(JOIN(vxp_kernels, KEY_BITS, _), ISA_NAME, ) = {
    .extremes = extremes,
    .search_sparse = search_sparse,
    .slide = slide,
    .reduce_cells = reduce_cells,
    .verify = verify,
    .above = above,
    .collect_reaching = collect_reaching,
    .bands = search_bands,
    .lanes = LANES,
};
