/* Where the methods that work on key planes (kernels/key_planes.h) keep things in their scratch. */
#ifndef VXP_CPU_SEARCH_KEY_PLANE_LAYOUTS_H
#define VXP_CPU_SEARCH_KEY_PLANE_LAYOUTS_H

#include "cpu/cpu.h"
#include "cpu/search/flood.h"

#define VXP_KEY_PLANE_MAX_RADIUS 31
#define VXP_KEY_PLANE_WORD 64 /* voxels whose bits share a word */

/* Of rows, in keys. */
static inline int64_t vxp_key_plane_pitch(const vxp_search *search, int64_t width)
{
    const int64_t size = search->volume.keys.size;
    const int64_t grain = width * size >= 512 ? 64 / size : 1; /* long rows stay aligned */
    /* Whole rows share the room between them. */
    const int64_t room = (width == search->volume.shape.x ? 1 : 2) * search->radius.x;
    return vxp_round_up(width + room, grain);
}

typedef struct vxp_slide_layout {
    int64_t pitch;       /* of rows, in keys */
    int64_t words;       /* in the tile's own rows */
    int64_t margin;      /* the words before and after those, for the halo in y */
    int64_t plane_words; /* from one plane of maxima to the next */
    /* In bytes: the keys and their maxima along x, at the tile's first voxel; then a ring of planes
     * of maxima along y too, and one of bits. */
    int64_t keys, lines, planes, alive, end;
    int64_t alone; /* words from those bits to a second ring of them, or 0 if there is none */
} vxp_slide_layout;

static inline vxp_slide_layout vxp_slide_layout_of(const vxp_search *search, vxp_int3 tile)
{
    const vxp_int3 radius = search->radius;
    const int64_t size = search->volume.keys.size;
    const int64_t word = VXP_KEY_PLANE_WORD * size;
    vxp_slide_layout layout = {.pitch = vxp_key_plane_pitch(search, tile.x)};
    layout.words = vxp_divide_up(tile.y * layout.pitch, VXP_KEY_PLANE_WORD);
    layout.margin = vxp_divide_up(radius.y * layout.pitch, VXP_KEY_PLANE_WORD);
    layout.plane_words = layout.words + 1; /* rows are written in whole vectors */
    const int64_t with_halo = layout.words + 2 * layout.margin;
    layout.keys = (layout.margin + 1) * word;
    layout.lines = layout.keys + (with_halo + 3) * word;
    layout.planes = radius.y == 0 ? layout.lines : 2 * (with_halo + 3) * word;
    layout.alive =
        layout.planes + (radius.z == 0 ? 0 : 2 * radius.z + 1) * layout.plane_words * word;
    const int64_t ring = (radius.z + 1) * with_halo + 1;
    layout.alone = vxp_cpu_floods(search) ? ring : 0;
    layout.end = layout.alive + (ring + layout.alone) * (int64_t)sizeof(uint64_t);
    return layout;
}

#define VXP_BAND_MAX_DEPTH 8
#define VXP_BAND_MAX_ROWS 64

typedef struct vxp_band_layout {
    int64_t pitch;           /* of rows, in keys */
    int64_t margin;          /* the keys of a key plane before the tile's first voxel */
    int64_t key_plane_pitch; /* from one key plane of the ring to the next */
    int64_t plane_words;     /* from one plane of bits to the next */
    /* In bytes, after the ring: a band's line at the tile's first voxel, and a layer of bits. */
    int64_t best, row, peaks, end;
} vxp_band_layout;

static inline vxp_band_layout vxp_band_layout_of(const vxp_search *search, vxp_int3 tile)
{
    const vxp_int3 radius = search->radius;
    const int64_t size = search->volume.keys.size;
    const int64_t word = VXP_KEY_PLANE_WORD;
    vxp_band_layout layout = {.pitch = vxp_key_plane_pitch(search, tile.x)};
    layout.margin = vxp_round_up(radius.y * layout.pitch, word) + word;
    layout.key_plane_pitch =
        2 * layout.margin + vxp_round_up(tile.y * layout.pitch, word) + 3 * word;
    layout.plane_words = vxp_divide_up(tile.y * layout.pitch, word) + 1;
    const int64_t line = vxp_round_up(tile.x, word) + 3 * word;
    layout.best = ((3 * radius.z + 1) * layout.key_plane_pitch + word) * size;
    layout.row = layout.best + line * size;
    layout.peaks = layout.row + line * size;
    layout.end = layout.peaks + (radius.z + 1) * layout.plane_words * (int64_t)sizeof(uint64_t);
    return layout;
}

#endif
