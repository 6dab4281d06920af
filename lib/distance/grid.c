#include "distance/grid.h"

#define FIRST_CAPACITY 16
/* Most cells that are looked up are empty, and an empty bucket says so at once. */
#define BUCKETS_PER_ENTRY 4

typedef struct vxp_grid_entry {
    vxp_int3 peak;
    int64_t next;
} entry;

/* The cells that a ball meets on one axis: that of its centre, and perhaps one beside it. */
typedef struct cells {
    int64_t at[2];
    int count;
} cells;

static cells cells_met(int64_t centre, int64_t reach, int64_t length)
{
    if (reach == 0)
        return (cells){{centre}, 1};
    const int64_t own = centre / (2 * reach);
    const int64_t within = centre % (2 * reach);
    const bool backwards = within < reach;
    const bool exists = backwards ? own > 0 : 2 * reach - within < length - centre;
    return (cells){{own, backwards ? own - 1 : own + 1}, exists ? 2 : 1};
}

/* The shifts keep a lattice of cells, as on a plateau, from crowding into a few buckets. */
static int64_t *bucket_of(const vxp_grid *grid, int64_t z, int64_t y, int64_t x)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = (uint64_t)vxp_index_of(grid->shape, vxp_int3_of(z, y, x)) * golden;
    return &grid->buckets[(hash ^ hash >> 32) * golden >> (64 - grid->bucket_bits)];
}

/* NOLINTBEGIN(clang-analyzer-core.*): it supposes a capacity of 0, and so no memory */
static void link_entry(const vxp_grid *grid, int64_t number)
{
    const vxp_int3 peak = grid->entries[number].peak;
    const vxp_int3 reach = grid->ball.reach;
    int64_t *bucket = bucket_of(grid, cells_met(peak.z, reach.z, grid->shape.z).at[0],
                                cells_met(peak.y, reach.y, grid->shape.y).at[0],
                                cells_met(peak.x, reach.x, grid->shape.x).at[0]);
    grid->entries[number].next = *bucket;
    *bucket = grid->first + number;
}

/* `capacity` is a power of two. */
static vxp_status resize(vxp_grid *grid, int64_t capacity)
{
    vxp_buffer *entries = &grid->cpu->scratch[VXP_SCRATCH_GRID_ENTRIES];
    vxp_buffer *buckets = &grid->cpu->scratch[VXP_SCRATCH_GRID_BUCKETS];
    const int64_t bucket_count = capacity * BUCKETS_PER_ENTRY;
    VXP_TRY(vxp_buffer_extend(grid->cpu->engine, entries, grid->count, capacity, sizeof(entry)));
    VXP_TRY(vxp_buffer_reserve(grid->cpu->engine, buckets, bucket_count, sizeof(int64_t)));
    grid->entries = entries->data;
    grid->capacity = capacity;
    grid->buckets = buckets->data;
    grid->bucket_bits = vxp_bit_width((uint64_t)bucket_count - 1);
    memset(grid->buckets, 0, (size_t)bucket_count * sizeof(int64_t));
    for (int64_t number = 0; number < grid->count; number++)
        link_entry(grid, number);
    return VXP_OK;
}

vxp_status vxp_grid_make(vxp_worker *cpu, vxp_int3 shape, const vxp_ball *ball, vxp_grid *grid)
{
    *grid = (vxp_grid){.cpu = cpu, .shape = shape, .ball = *ball, .first = 1};
    return resize(grid, FIRST_CAPACITY);
}

void vxp_grid_clear(vxp_grid *grid)
{
    grid->first += grid->count;
    grid->count = 0;
}

vxp_status vxp_grid_add(vxp_grid *grid, vxp_int3 peak)
{
    if (grid->count == grid->capacity)
        VXP_TRY(resize(grid, 2 * grid->capacity));
    grid->entries[grid->count].peak = peak;
    link_entry(grid, grid->count++);
    return VXP_OK;
}
/* NOLINTEND(clang-analyzer-core.*) */

static bool chain_is_near(const vxp_grid *grid, int64_t number, vxp_int3 voxel)
{
    while (number >= grid->first) {
        const entry *kept = &grid->entries[number - grid->first];
        const vxp_int3 peak = kept->peak;
        if (vxp_ball_holds(&grid->ball,
                           vxp_int3_of(voxel.z - peak.z, voxel.y - peak.y, voxel.x - peak.x)))
            return true;
        number = kept->next;
    }
    return false;
}

bool vxp_grid_is_near(const vxp_grid *grid, vxp_int3 voxel)
{
    const cells z = cells_met(voxel.z, grid->ball.reach.z, grid->shape.z);
    const cells y = cells_met(voxel.y, grid->ball.reach.y, grid->shape.y);
    const cells x = cells_met(voxel.x, grid->ball.reach.x, grid->shape.x);
    for (int k = 0; k < z.count; k++)
        for (int j = 0; j < y.count; j++)
            for (int i = 0; i < x.count; i++)
                if (chain_is_near(grid, *bucket_of(grid, z.at[k], y.at[j], x.at[i]), voxel))
                    return true;
    return false;
}
