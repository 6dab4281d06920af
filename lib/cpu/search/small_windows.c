/* The search for small windows, which chooses its method tile by tile.
 *
 * Each tile starts with the sparse method (kernels/sparse.h), which runs at the speed of memory
 * while few voxels are above the threshold. That counts its own cost, and stops at the row where a
 * dense method would have been cheaper. The rest of the tile is cut into pieces that fit the L2
 * cache, for the sliding maximum (kernels/slide.h) or, with a middling window, for bands
 * (kernels/bands.h). So nothing need be known of the data in advance, and one crowded region does
 * not slow the others. */
#include "cpu/search/key_plane_layouts.h"
#include "cpu/search/team.h"

#define MAX_SLIDE_RADII 10 /* summed over the axes, which is what sliding costs */
#define MAX_BAND_RADIUS 14 /* in a plane; past it, cells are as fast */

/* Bands are faster than sliding where noise has so many voxels, and vectors, for each candidate. */
#define VOXELS_PER_CANDIDATE 56
#define VECTORS_PER_CANDIDATE 4

/* Key planes should stay in a core's L2 cache, but not at the price of much halo. */
#define MAX_KEY_PLANE_BYTES (INT64_C(512) << 10)
#define MIN_KEY_PLANE_BYTES (INT64_C(32) << 10)
#define LONG_ROW_BYTES 2048 /* shorter pieces of rows cost more to read than the cache saves */

typedef struct tile_plan {
    const vxp_team *team;
    bool in_bands;
    vxp_int3 piece; /* of a tile, that is held in key planes at a time */
} tile_plan;

static bool suits_bands(const vxp_team *team)
{
    const vxp_search *search = team->search;
    const vxp_int3 radius = search->radius;
    if (search->ties == VXP_TIES_ALL || search->volume.keys.weakest_pass ||
        search->volume.shape.x < VXP_KEY_PLANE_WORD)
        return false;
    const bool is_small = radius.z == 0 ? vxp_max(radius.y, radius.x) <= MAX_BAND_RADIUS
                                        : radius.z + radius.y + radius.x <= MAX_SLIDE_RADII;
    return is_small && radius.z < VXP_BAND_MAX_DEPTH && radius.x > 0 &&
           (radius.z + 1) * (radius.y + 1) * (2 * radius.x + 1) >=
               vxp_max(VOXELS_PER_CANDIDATE, VECTORS_PER_CANDIDATE * team->kernels->lanes);
}

/* Cells must hold enough voxels to repay their upkeep, and to keep their table small. */
bool vxp_cpu_suits_tiles(const vxp_team *team)
{
    const vxp_int3 radius = team->search->radius;
    return radius.z + radius.y + radius.x <= MAX_SLIDE_RADII ||
           (radius.z + 1) * (radius.y + 1) * (radius.x + 1) <= VXP_KEY_PLANE_MAX_RADIUS + 1 ||
           suits_bands(team);
}

static int64_t key_plane_bytes(const tile_plan *plan)
{
    const vxp_search *search = plan->team->search;
    return plan->in_bands ? vxp_band_layout_of(search, plan->piece).end
                          : vxp_slide_layout_of(search, plan->piece).end;
}

/* Long rows are the fastest to read, so they are cut only once y's halo has begun to matter. */
static void choose_piece(tile_plan *plan)
{
    const vxp_search *search = plan->team->search;
    const int64_t limit = vxp_max(MIN_KEY_PLANE_BYTES, vxp_team_spare_bytes(plan->team));
    vxp_int3 *piece = &plan->piece;
    while (key_plane_bytes(plan) > vxp_min(limit, MAX_KEY_PLANE_BYTES)) {
        const bool is_long = piece->x * search->volume.keys.size > LONG_ROW_BYTES;
        const bool must_shrink = key_plane_bytes(plan) > limit;
        if (piece->y > vxp_max(1, (must_shrink ? 12 : 16) * search->radius.y))
            piece->y = vxp_divide_up(piece->y, 2);
        else if (piece->x > VXP_KEY_PLANE_WORD && (is_long || must_shrink))
            piece->x =
                vxp_divide_up(piece->x, INT64_C(2) * VXP_KEY_PLANE_WORD) * VXP_KEY_PLANE_WORD;
        else
            break;
    }
}

static void search_tile(const void *argument, const vxp_tile *tile, void *scratch,
                        vxp_thread_buffer *buffer)
{
    const tile_plan *plan = argument;
    const vxp_team *team = plan->team;
    const vxp_int3 left = team->kernels->search_sparse(team->search, tile, scratch, buffer);
    const vxp_int3 last = tile->box.last;
    if (left.z > last.z)
        return;
    vxp_key_plane_kernel *finish = plan->in_bands ? team->kernels->bands : team->kernels->slide;
    for (int64_t y = left.z == last.z ? left.y : tile->box.first.y; y <= last.y;
         y += plan->piece.y) {
        for (int64_t x = left.x; x <= last.x; x += plan->piece.x) {
            const vxp_box box = {{left.z, y, x},
                                 {last.z, y + plan->piece.y - 1, x + plan->piece.x - 1}};
            const vxp_tile piece = {tile->item, vxp_box_intersect(box, tile->box)};
            finish(team->search, &piece, left.y, scratch, buffer);
        }
    }
}

vxp_status vxp_cpu_search_tiles(const vxp_team *team)
{
    const vxp_search *search = team->search;
    const vxp_tiling tiling = vxp_tiling_for(&search->volume, search->radius, team->threads);
    tile_plan plan = {team, suits_bands(team), tiling.grid.cell};
    choose_piece(&plan);
    const int64_t scratch_bytes = vxp_max(VXP_SPARSE_BYTES, key_plane_bytes(&plan));
    return vxp_team_run(team, &tiling, scratch_bytes, search_tile, &plan);
}
