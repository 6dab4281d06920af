/* The search for small windows: each tile is sifted for as long as that pays, and the rest slides.
 */
#include "cpu/team.h"

/* What sliding keeps should stay in a core's L2 cache, but not at the price of much halo. */
#define MAX_SLIDE_BYTES (INT64_C(512) << 10)
#define MIN_SLIDE_BYTES (INT64_C(32) << 10)
#define LONG_ROW_BYTES 2048 /* shorter pieces of rows cost more to read than the cache saves */

typedef struct tile_plan {
    const vxp_team *team;
    vxp_int3 piece; /* of a tile, that slides at a time */
} tile_plan;

static int64_t slide_bytes(const vxp_search *search, vxp_int3 piece)
{
    return vxp_slide_layout_of(search, piece).end;
}

/* Long rows are the fastest to read, so they are cut only once y's halo has begun to matter. */
static vxp_int3 choose_piece(const vxp_team *team, vxp_int3 piece)
{
    const vxp_search *search = team->search;
    const int64_t limit = vxp_max(MIN_SLIDE_BYTES, vxp_team_spare_bytes(team));
    while (slide_bytes(search, piece) > vxp_min(limit, MAX_SLIDE_BYTES)) {
        const bool is_long = piece.x * search->volume.keys.size > LONG_ROW_BYTES;
        const bool must_shrink = slide_bytes(search, piece) > limit;
        if (piece.y > vxp_max(1, (must_shrink ? 12 : 32) * search->radius.y))
            piece.y = vxp_divide_up(piece.y, 2);
        else if (piece.x > VXP_SLIDE_WORD && (is_long || must_shrink))
            piece.x = vxp_divide_up(piece.x, INT64_C(2) * VXP_SLIDE_WORD) * VXP_SLIDE_WORD;
        else
            break;
    }
    return piece;
}

static void search_tile(const void *argument, const vxp_tile *tile, void *scratch, vxp_sink *sink)
{
    const tile_plan *plan = argument;
    const vxp_team *team = plan->team;
    const vxp_int3 left = team->kernels->sift(team->search, tile, scratch, sink);
    const vxp_int3 last = tile->box.last;
    if (left.z > last.z)
        return;
    for (int64_t y = left.z == last.z ? left.y : tile->box.first.y; y <= last.y;
         y += plan->piece.y) {
        for (int64_t x = left.x; x <= last.x; x += plan->piece.x) {
            const vxp_box box = {{left.z, y, x},
                                 {last.z, y + plan->piece.y - 1, x + plan->piece.x - 1}};
            const vxp_tile piece = {tile->item, vxp_box_intersect(box, tile->box)};
            team->kernels->slide(team->search, &piece, left.y, scratch, sink);
        }
    }
}

vxp_status vxp_cpu_search_tiles(const vxp_team *team)
{
    const vxp_search *search = team->search;
    const vxp_tiling tiling = vxp_tiling_for(&search->volume, search->radius, team->threads);
    const tile_plan plan = {team, choose_piece(team, tiling.grid.cell)};
    const int64_t scratch_bytes = vxp_max(VXP_SIFT_BYTES, slide_bytes(search, plan.piece));
    return vxp_team_run(team, &tiling, scratch_bytes, search_tile, &plan);
}
