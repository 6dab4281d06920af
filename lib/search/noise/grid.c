#include "search/noise/grid.h"

/* `spacing` is the stride that a sigma of up to 2 gets. On a short axis the points move closer. */
static vxp_tile_axis axis_of(int64_t length, int64_t most_points, int spacing, double sigma)
{
    const int64_t points = vxp_min(length, most_points);
    const int64_t stride = vxp_min((int64_t)ceil(spacing * fmax(sigma / 2, 1)), length / points);
    return (vxp_tile_axis){length, vxp_divide_up(length, points * stride), points * stride,
                           (int32_t)points, (int32_t)stride};
}

/* That makes tiles of 24 x 24 and 1,008; one of 32 x 32 is too coarse for the edge of a cell.
 * Points that a short y has no room for go to x. A volume's tiles are four planes thick and are
 * read in one, since the glow of a layer of cells may change from plane to plane. */
vxp_tile_grid vxp_filling_grid(vxp_int3 shape, vxp_double3 sigma)
{
    const vxp_tile_axis y = axis_of(shape.y, VXP_TILE_ROWS, 2, sigma.y);
    return (vxp_tile_grid){
        axis_of(shape.z, 1, 4, sigma.z), y,
        axis_of(shape.x, VXP_TILE_POINTS / y.points, shape.y > 1 ? 2 : 7, sigma.x)};
}

vxp_tile_grid vxp_sparse_grid(vxp_int3 shape)
{
    vxp_tile_grid grid = vxp_filling_grid(shape, vxp_double3_all(0));
    grid.z = (vxp_tile_axis){shape.z, shape.z, 1, 1, 1};
    while (vxp_voxel_count(vxp_grid_shape(&grid)) > VXP_SAMPLED_TILES) {
        vxp_tile_axis *most = grid.y.tiles > grid.x.tiles ? &grid.y : &grid.x;
        most = grid.z.tiles > most->tiles ? &grid.z : most;
        most->pitch *= 2;
        most->tiles = vxp_divide_up(most->length, most->pitch);
    }
    return grid;
}

vxp_int3 vxp_grid_shape(const vxp_tile_grid *grid)
{
    return vxp_int3_of(grid->z.tiles, grid->y.tiles, grid->x.tiles);
}

/* How many tiles have their middle before a voxel. */
static int64_t tiles_before(const vxp_tile_axis *axis, int64_t at)
{
    const int64_t start = at - vxp_tile_side(axis) / 2;
    if (start > vxp_tile_start(axis, axis->tiles - 1))
        return axis->tiles;
    return start > 0 ? vxp_divide_up(start, axis->pitch) : 0;
}

vxp_box vxp_tiles_within(const vxp_tile_grid *grid, vxp_box core)
{
    return (vxp_box){{tiles_before(&grid->z, core.first.z), tiles_before(&grid->y, core.first.y),
                      tiles_before(&grid->x, core.first.x)},
                     {tiles_before(&grid->z, core.last.z + 1) - 1,
                      tiles_before(&grid->y, core.last.y + 1) - 1,
                      tiles_before(&grid->x, core.last.x + 1) - 1}};
}

static int64_t last_tile_for(const vxp_tile_axis *axis, int64_t at)
{
    const vxp_between_tiles place = vxp_place_between(axis, at);
    return place.tile + (place.share > 0);
}

vxp_box vxp_tiles_around(const vxp_tile_grid *grid, vxp_box core)
{
    return (vxp_box){{vxp_place_between(&grid->z, core.first.z).tile,
                      vxp_place_between(&grid->y, core.first.y).tile,
                      vxp_place_between(&grid->x, core.first.x).tile},
                     {last_tile_for(&grid->z, core.last.z), last_tile_for(&grid->y, core.last.y),
                      last_tile_for(&grid->x, core.last.x)}};
}

/* So many halves of a tile, and within the plane the second difference, which may move in by one.
 */
static vxp_int3 halves_of(const vxp_tile_grid *grid, int halves)
{
    return vxp_int3_of(halves * vxp_tile_side(&grid->z) / 2,
                       halves * vxp_tile_side(&grid->y) / 2 + 1,
                       halves * vxp_tile_side(&grid->x) / 2 + 1);
}

vxp_int3 vxp_reach_within(const vxp_tile_grid *grid)
{
    return halves_of(grid, 1);
}

vxp_int3 vxp_reach_around(const vxp_tile_grid *grid)
{
    return halves_of(grid, 3);
}
