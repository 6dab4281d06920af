/* The kernels in kernels/, as the rest of the back end sees them. Each runs on one thread, and its
 * `scratch` is that thread's own, aligned to 64 bytes. Items with no eligible key never get there.
 */
#ifndef VXP_CPU_KERNELS_H
#define VXP_CPU_KERNELS_H

#include "cpu/sink.h"
#include "cpu/tiles.h"

struct vxp_cells;

typedef struct vxp_kernels {
    /* As in the back end's table, for a range that is not empty. It may take in up to a vector of
     * the item's voxels past the tile along x. */
    vxp_key_range (*extremes)(const vxp_volume *volume, const vxp_tile *tile, vxp_key_range within);
    /* Finds a tile's peaks up to the start of the row that it returns, which is past the tile's
     * last plane unless it gave up. It needs VXP_SIFT_BYTES of scratch. */
    vxp_int3 (*sift)(const vxp_search *search, const vxp_tile *tile, void *scratch, vxp_sink *sink);
    /* Finds a tile's peaks, except those before row `first_y` in its first plane. */
    void (*slide)(const vxp_search *search, const vxp_tile *tile, int64_t first_y, void *scratch,
                  vxp_sink *sink);
    /* The cell method's two passes. A strip is a tile of the grid, one cell deep. */
    void (*summarise)(const struct vxp_cells *cells, const vxp_tile *strip, void *scratch);
    void (*judge)(const struct vxp_cells *cells, const vxp_tile *strip, void *scratch,
                  vxp_sink *sink);
    /* Which of the 64 voxels from `first` on, but not past x = `last`, are above `key`. */
    uint64_t (*above)(const vxp_volume *volume, int64_t item, vxp_int3 first, int64_t last,
                      uint64_t key);
} vxp_kernels;

extern const vxp_kernels vxp_kernels_portable_8, vxp_kernels_portable_16, vxp_kernels_portable_32,
    vxp_kernels_portable_64;
extern const vxp_kernels vxp_kernels_avx2_8, vxp_kernels_avx2_16, vxp_kernels_avx2_32,
    vxp_kernels_avx2_64;
extern const vxp_kernels vxp_kernels_avx512_8, vxp_kernels_avx512_16, vxp_kernels_avx512_32,
    vxp_kernels_avx512_64;

/* The kernels of the engine's instruction set, for keys of this size. */
const vxp_kernels *vxp_cpu_kernels(vxp_engine *engine, int size);

/* The keys that an item's peaks can have. */
static inline vxp_key_range vxp_eligible_keys(const vxp_search *search, int64_t item)
{
    return (vxp_key_range){search->bars[item] + 1, vxp_peak_ceiling(&search->volume.keys)};
}

static inline bool vxp_has_eligible_keys(const vxp_search *search, int64_t item)
{
    return search->bars[item] < vxp_peak_ceiling(&search->volume.keys);
}

#define VXP_SIFT_BYTES 32768
#define VXP_SLIDE_MAX_RADIUS 31
#define VXP_SLIDE_WORD 64 /* voxels whose bits share a word */

/* How `slide` lays out a plane of a tile, and where it keeps things in its scratch. */
typedef struct vxp_slide_layout {
    int64_t pitch;       /* of rows, in keys */
    int64_t words;       /* in the tile's own rows */
    int64_t margin;      /* the words before and after those, for the halo in y */
    int64_t plane_words; /* from one plane of maxima to the next */
    /* In bytes: the keys and their maxima along x, at the tile's first voxel; then a ring of planes
     * of maxima along y too, and one of bits. */
    int64_t keys, lines, planes, alive, end;
} vxp_slide_layout;

static inline vxp_slide_layout vxp_slide_layout_of(const vxp_search *search, vxp_int3 tile)
{
    const vxp_int3 radius = search->radius;
    const int64_t size = search->volume.keys.size;
    const int64_t word = VXP_SLIDE_WORD * size;
    const int64_t grain = tile.x * size >= 512 ? 64 / size : 1; /* long rows stay aligned */
    /* Whole rows share the room between them. */
    const int64_t room = tile.x == search->volume.shape.x ? radius.x : 2 * radius.x;
    vxp_slide_layout layout = {.pitch = vxp_divide_up(tile.x + room, grain) * grain};
    layout.words = vxp_divide_up(tile.y * layout.pitch, VXP_SLIDE_WORD);
    layout.margin = vxp_divide_up(radius.y * layout.pitch, VXP_SLIDE_WORD);
    layout.plane_words = layout.words + 1; /* rows are written in whole vectors */
    const int64_t with_halo = layout.words + 2 * layout.margin;
    layout.keys = (layout.margin + 1) * word;
    layout.lines = layout.keys + (with_halo + 3) * word;
    layout.planes = radius.y == 0 ? layout.lines : 2 * (with_halo + 3) * word;
    layout.alive =
        layout.planes + (radius.z == 0 ? 0 : 2 * radius.z + 1) * layout.plane_words * word;
    layout.end = layout.alive + ((radius.z + 1) * with_halo + 1) * (int64_t)sizeof(uint64_t);
    return layout;
}

#endif
