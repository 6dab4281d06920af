/* A hash table with chaining, whose size follows the number of kept peaks and not that of voxels. A
 * look-up hashes the eight cells that the voxel's ball can meet, and reads their buckets with no
 * branch, so that the misses overlap. It measures distances only along the few chains that are not
 * empty. */
#include "search/distance/grid.h"

#define FIRST_CAPACITY 16
#define CORNERS 8
/* Most cells that are looked up are empty, and an empty bucket says so at once. */
#define BUCKETS_PER_ENTRY 4
#define SPARSE_BUCKETS 32768 /* up to so many, which the cache holds, are emptier still */

typedef struct vxp_grid_entry {
    vxp_int3 peak;
    int64_t next;
} entry;

/* The cells that a ball meets on one axis: that of its centre, and perhaps one beside it, which may
 * lie outside the item. Each is multiplied by the axis's own odd number, for the hash. */
typedef struct cells {
    uint64_t own, beside;
} cells;

static inline cells cells_met(int64_t centre, int64_t reach, uint64_t odd)
{
    if (reach == 0)
        return (cells){(uint64_t)centre * odd, (uint64_t)centre * odd};
    const uint64_t half = (uint64_t)centre / (uint64_t)reach;
    return (cells){half / 2 * odd, (half / 2 + half % 2 * 2 - 1) * odd};
}

/* The buckets of those cells, the centre's first. The shift keeps a lattice of cells, as on a
 * plateau, from crowding into a few. */
static inline void find_buckets(const vxp_grid *grid, vxp_int3 voxel, int64_t *buckets[CORNERS])
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const cells z = cells_met(voxel.z, grid->ball.reach.z, golden * golden * golden);
    const cells y = cells_met(voxel.y, grid->ball.reach.y, golden * golden);
    const cells x = cells_met(voxel.x, grid->ball.reach.x, golden);
#pragma GCC unroll 8
    for (int i = 0; i < CORNERS; i++) {
        const uint64_t hash =
            (i & 4 ? z.beside : z.own) + (i & 2 ? y.beside : y.own) + (i & 1 ? x.beside : x.own);
        buckets[i] = &grid->buckets[(hash ^ hash >> 32) * golden >> (64 - grid->bucket_bits)];
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): it supposes a capacity of 0, and so no memory */
static void link_entry(const vxp_grid *grid, int64_t number, int64_t *bucket)
{
    grid->entries[number].next = *bucket;
    *bucket = grid->first + number;
}

/* `capacity` is a power of two. */
static vxp_status resize(vxp_grid *grid, int64_t capacity)
{
    vxp_buffer *entries = &grid->cpu->scratch[VXP_SCRATCH_GRID_ENTRIES];
    vxp_buffer *buckets = &grid->cpu->scratch[VXP_SCRATCH_GRID_BUCKETS];
    const int64_t bucket_count = vxp_max(capacity * BUCKETS_PER_ENTRY,
                                         vxp_min(4 * capacity * BUCKETS_PER_ENTRY, SPARSE_BUCKETS));
    VXP_TRY(vxp_buffer_extend(grid->cpu->engine, entries, grid->count, capacity, sizeof(entry)));
    VXP_TRY(vxp_buffer_reserve(grid->cpu->engine, buckets, bucket_count, sizeof(int64_t)));
    grid->entries = entries->data;
    grid->capacity = capacity;
    grid->buckets = buckets->data;
    grid->bucket_bits = vxp_bit_width((uint64_t)bucket_count - 1);
    memset(grid->buckets, 0, (size_t)bucket_count * sizeof(int64_t));
    for (int64_t number = 0; number < grid->count; number++) {
        int64_t *met[CORNERS];
        find_buckets(grid, grid->entries[number].peak, met);
        link_entry(grid, number, met[0]);
    }
    return VXP_OK;
}

vxp_status vxp_grid_make(vxp_worker *cpu, const vxp_ball *ball, vxp_grid *grid)
{
    *grid = (vxp_grid){.cpu = cpu, .ball = *ball, .first = 1};
    grid->corners = (ball->reach.z > 0 ? 0xffU : 0x0fU) & (ball->reach.y > 0 ? 0xffU : 0x33U) &
                    (ball->reach.x > 0 ? 0xffU : 0x55U);
    return resize(grid, FIRST_CAPACITY);
}

void vxp_grid_clear(vxp_grid *grid)
{
    grid->first += grid->count;
    grid->count = 0;
}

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

vxp_status vxp_grid_add_if_apart(vxp_grid *grid, vxp_int3 voxel, bool *is_added)
{
    if (grid->count == grid->capacity)
        VXP_TRY(resize(grid, 2 * grid->capacity));
    int64_t *met[CORNERS];
    find_buckets(grid, voxel, met);
    unsigned filled = 0;
#pragma GCC unroll 8
    for (int i = 0; i < CORNERS; i++)
        filled |= (unsigned)(*met[i] >= grid->first) << i;
    *is_added = false;
    for (filled &= grid->corners; filled != 0; filled &= filled - 1)
        if (chain_is_near(grid, *met[__builtin_ctz(filled)], voxel))
            return VXP_OK;
    *is_added = true;
    grid->entries[grid->count].peak = voxel;
    link_entry(grid, grid->count++, met[0]);
    return VXP_OK;
}
/* NOLINTEND(clang-analyzer-core.*) */
