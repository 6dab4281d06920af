/* The kernels in kernels/, as the rest of the back end sees them. Each runs on one thread, and its
 * `scratch` is that thread's own, aligned to 64 bytes. Items with no eligible key never get there.
 */
#ifndef VXP_CPU_SEARCH_KERNELS_H
#define VXP_CPU_SEARCH_KERNELS_H

#include "cpu/instruction_sets.h"
#include "cpu/search/thread_buffer.h"
#include "cpu/search/tiles.h"

struct vxp_cells;
struct vxp_cutoff_counts;
struct vxp_cutoffs;

/* Finds a tile's peaks, except those before row `first_y` in its first plane. */
typedef void vxp_key_plane_kernel(const vxp_search *search, const vxp_tile *tile, int64_t first_y,
                                  void *scratch, vxp_thread_buffer *buffer);

typedef struct vxp_kernels {
    /* As in the back end's table, for a range that is not empty. It may take in up to a vector of
     * the item's voxels past the tile along x. */
    vxp_key_range (*extremes)(const vxp_volume *volume, const vxp_tile *tile, vxp_key_range within);
    /* Finds a tile's peaks up to the start of the row that it returns, which is past the tile's
     * last plane unless it gave up. It needs VXP_SPARSE_BYTES of scratch. */
    vxp_int3 (*search_sparse)(const vxp_search *search, const vxp_tile *tile, void *scratch,
                              vxp_thread_buffer *buffer);
    vxp_key_plane_kernel *slide, *bands;
    /* The cell method's two passes. A strip is a tile of the grid, one cell deep. */
    void (*reduce_cells)(const struct vxp_cells *cells, const vxp_tile *strip, void *scratch);
    void (*verify)(const struct vxp_cells *cells, const vxp_tile *strip, void *scratch,
                   vxp_thread_buffer *buffer);
    /* Which of the 64 voxels from `first` on, but not past x = `last`, are above `key`. */
    uint64_t (*above)(const vxp_volume *volume, int64_t item, vxp_int3 first, int64_t last,
                      uint64_t key);
    /* As in the back end's table, but it adds to the counts. */
    void (*collect_reaching)(const struct vxp_cutoffs *job, const vxp_tile *tile,
                             vxp_thread_buffer *buffer, struct vxp_cutoff_counts *counts);
    int64_t lanes; /* keys in a vector */
} vxp_kernels;

extern const vxp_kernels VXP_ISA_NAMES(vxp_kernels8);
extern const vxp_kernels VXP_ISA_NAMES(vxp_kernels16);
extern const vxp_kernels VXP_ISA_NAMES(vxp_kernels32);
extern const vxp_kernels VXP_ISA_NAMES(vxp_kernels64);

/* The kernels of the engine's instruction set, for keys of this size. */
const vxp_kernels *vxp_cpu_kernels(vxp_engine *engine, int size);

/* The keys that an item's peaks can have. */
static inline vxp_key_range vxp_eligible_keys(const vxp_search *search, int64_t item)
{
    return (vxp_key_range){search->threshold_keys[item] + 1,
                           vxp_peak_ceiling(&search->volume.keys)};
}

static inline bool vxp_has_eligible_keys(const vxp_search *search, int64_t item)
{
    return search->threshold_keys[item] < vxp_peak_ceiling(&search->volume.keys);
}

#define VXP_SPARSE_BYTES 32768

#endif
