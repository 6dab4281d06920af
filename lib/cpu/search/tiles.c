/* Tiles start as whole items, and are halved until every thread has several jobs. Rows are cut
 * last, since memory is fastest in long pieces. */
#include "cpu/search/tiles.h"

#define JOBS_PER_THREAD 8 /* so that threads finish close together */
#define MAX_JOB_BYTES (INT64_C(32) << 20)

vxp_tiling vxp_tiling_of(int64_t items, vxp_int3 shape, vxp_int3 tile, int64_t job_size)
{
    vxp_tiling tiling = {.shape = shape, .grid = vxp_cell_grid_of(shape, tile)};
    tiling.tiles = items * vxp_voxel_count(tiling.grid.count);
    tiling.tiles_per_job = vxp_max(1, job_size / vxp_voxel_count(tile));
    tiling.jobs = vxp_divide_up(tiling.tiles, tiling.tiles_per_job);
    return tiling;
}

int64_t vxp_job_voxels(const vxp_volume *volume, int threads)
{
    const int64_t jobs = threads == 1 ? 1 : (int64_t)threads * JOBS_PER_THREAD;
    return vxp_divide_up(vxp_min(vxp_volume_bytes(volume) / jobs, MAX_JOB_BYTES),
                         volume->keys.size);
}

/* Halves z while that keeps planes long to read and adds little halo; then z or y, whichever adds
 * less. That of z costs more, since it goes through two stages. */
static vxp_int3 halve(vxp_int3 tile, vxp_int3 radius, int64_t size)
{
    const bool spares_planes = tile.y * tile.x * size <= VXP_BURST_BYTES && tile.z >= 32 * radius.z;
    if (tile.z > 1 && (tile.y == 1 || spares_planes || tile.z * radius.y >= 4 * tile.y * radius.z))
        tile.z = vxp_divide_up(tile.z, 2);
    else if (tile.y > 1)
        tile.y = vxp_divide_up(tile.y, 2);
    else
        tile.x = vxp_divide_up(tile.x, 2);
    return tile;
}

vxp_tiling vxp_tiling_for(const vxp_volume *volume, vxp_int3 radius, int threads)
{
    const int64_t job_voxels = vxp_job_voxels(volume, threads);
    vxp_int3 tile = volume->shape;
    tile.x = vxp_min(tile.x, VXP_MAX_ROW_BYTES / volume->keys.size);
    while (vxp_voxel_count(tile) > job_voxels)
        tile = halve(tile, radius, volume->keys.size);
    return vxp_tiling_of(volume->items, volume->shape, tile, job_voxels);
}

vxp_job vxp_job_of(const vxp_tiling *tiling, int64_t number)
{
    const int64_t first = number * tiling->tiles_per_job;
    const int64_t per_item = vxp_voxel_count(tiling->grid.count);
    return (vxp_job){.tiling = tiling,
                     .left = vxp_min(tiling->tiles_per_job, tiling->tiles - first),
                     .item = first / per_item,
                     .at = vxp_voxel_of(tiling->grid.count, first % per_item)};
}

/* Counts up, and says whether that carries. */
static bool step(int64_t *at, int64_t count)
{
    *at = *at + 1 < count ? *at + 1 : 0;
    return *at == 0;
}

bool vxp_job_next(vxp_job *job)
{
    if (job->left == 0)
        return false;
    job->left--;
    const vxp_cell_grid *grid = &job->tiling->grid;
    job->tile = (vxp_tile){job->item, vxp_cell_box(grid, job->tiling->shape, job->at)};
    if (step(&job->at.x, grid->count.x) && step(&job->at.y, grid->count.y) &&
        step(&job->at.z, grid->count.z))
        job->item++;
    return true;
}
