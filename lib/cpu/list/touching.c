/* Counting the equal voxels that touch each peak of a list, mostly in index order. A row's three
 * voxels are compared in one vector, and all that depends on the row alone is worked out on
 * entering it. */
#include "shared/touching.h"

#include "cpu/bulk.h"
#include "os/cancel.h"

#define CHUNK 1024      /* peaks that a thread takes at a time */
#define VECTOR_SIZE 16  /* in bytes, which every processor has */
#define PEAKS_AHEAD 8   /* whose rows are on their way into the cache */
#define DENSE_BYTES 512 /* between peaks; up to this, all of the memory is fetched ahead */
#define ROWS_AHEAD 2
#define BYTES_AHEAD 4096

typedef struct row_walk {
    int64_t start, end; /* the row's indices */
    vxp_site site;      /* of its first voxel */
    const char
        *rows[VXP_TOUCHING_ROWS]; /* those that touch it; its own for one that is not there */
    int32_t is_there[VXP_TOUCHING_ROWS]; /* all ones, or 0 */
} row_walk;

ALWAYS_INLINE void enter_row(const vxp_touching *job, int64_t index, row_walk *walk)
{
    const vxp_volume *volume = &job->volume;
    walk->site = vxp_site_of(volume, index);
    walk->start = index - walk->site.voxel.x;
    walk->end = walk->start + volume->shape.x;
    const vxp_int3 at = walk->site.voxel;
    const vxp_box near = vxp_window(at, job->extends, volume->shape);
    const char *own = vxp_row(&volume->voxels, walk->site.item, at.z, at.y);
#pragma GCC unroll 9
    for (int row = 0; row < VXP_TOUCHING_ROWS; row++) {
        const int64_t z = row / 3 - 1;
        const int64_t y = row % 3 - 1;
        const bool is_there = vxp_box_contains(near, vxp_int3_of(at.z + z, at.y + y, at.x));
        walk->is_there[row] = -is_there;
        walk->rows[row] =
            own + (is_there ? z * volume->voxels.z_stride + y * volume->voxels.y_stride : 0);
    }
}

#define DEFINE_COUNT_IN_ROWS(name, lane)                                                           \
    ALWAYS_INLINE uint8_t name(const row_walk *walk, int64_t x, uint64_t value, uint64_t telling)  \
    {                                                                                              \
        typedef lane vector __attribute__((vector_size(VECTOR_SIZE)));                             \
        typedef int32_t words __attribute__((vector_size(VECTOR_SIZE)));                           \
        vector counts = {0};                                                                       \
        _Pragma("GCC unroll 9") for (int row = 0; row < VXP_TOUCHING_ROWS; row++)                  \
        {                                                                                          \
            vector bits;                                                                           \
            memcpy(&bits, walk->rows[row] + (x - 1) * (int64_t)sizeof(lane), sizeof bits);         \
            const words equal = (words)(((bits ^ (lane)value) & (lane)telling) == 0);              \
            counts -= (vector)(equal & walk->is_there[row]);                                       \
        }                                                                                          \
        return (uint8_t)(counts[0] + counts[1] + counts[2] - 1);                                   \
    }
DEFINE_COUNT_IN_ROWS(count_in_rows8, uint8_t)
DEFINE_COUNT_IN_ROWS(count_in_rows16, uint16_t)
DEFINE_COUNT_IN_ROWS(count_in_rows32, uint32_t)

ALWAYS_INLINE void prefetch_rows(const vxp_touching *job, int size, int64_t index)
{
    const vxp_rows *voxels = &job->volume.voxels;
    const vxp_site site = vxp_site_of(&job->volume, index);
    const char *own = vxp_row(voxels, site.item, site.voxel.z, site.voxel.y) + site.voxel.x * size;
#pragma GCC unroll 9
    for (int row = 0; row < VXP_TOUCHING_ROWS; row++)
        vxp_prefetch_bytes(own,
                           (row / 3 - 1) * job->extends.z * voxels->z_stride +
                               (row % 3 - 1) * job->extends.y * voxels->y_stride,
                           1);
}

/* The job is a copy, so that the compiler knows that no store changes it. */
ALWAYS_INLINE void count_sized(const vxp_touching job, int size, uint8_t *restrict counts)
{
    const vxp_list_view peaks = job.peaks;
    const bool is_sparse =
        (peaks.indices[peaks.count - 1] - peaks.indices[0]) / peaks.count > DENSE_BYTES / size;
    const bool suits_vectors = size < 8 && job.volume.mask.data == NULL && job.extends.x != 0;
    const int64_t last_x = suits_vectors ? job.volume.shape.x - VECTOR_SIZE / size + 1 : 0;
    row_walk walk = {0};
    for (int64_t peak = 0; peak < peaks.count; peak++) {
        if (is_sparse && peak + PEAKS_AHEAD < peaks.count)
            prefetch_rows(&job, size, peaks.indices[peak + PEAKS_AHEAD]);
        if (peaks.indices[peak] >= walk.end || peaks.indices[peak] < walk.start)
            enter_row(&job, peaks.indices[peak], &walk);
        const int64_t x = peaks.indices[peak] - walk.start;
        const uint64_t value = peaks.values[peak];
        const uint64_t telling = vxp_telling_bits(&job.volume.keys, value);
        walk.site.voxel.x = x;
        if (!is_sparse)
            vxp_prefetch_bytes(walk.rows[VXP_TOUCHING_ROWS - 1], x * size + BYTES_AHEAD,
                               vxp_divide_up(size, 2) * VXP_CACHE_LINE);
        /* A plateau goes on in the rows below, though the rest of them may have no peak. */
        for (int row = 2; !is_sparse && row < VXP_TOUCHING_ROWS; row += 3)
            vxp_prefetch_bytes(walk.rows[row], x * size + ROWS_AHEAD * job.volume.voxels.y_stride,
                               1);
        counts[peak] = x == 0 || x > last_x ? vxp_count_equals(&job, size, walk.site, value)
                       : size == 1          ? count_in_rows8(&walk, x, value, telling)
                       : size == 2          ? count_in_rows16(&walk, x, value, telling)
                                            : count_in_rows32(&walk, x, value, telling);
    }
}

static void count_in(const vxp_touching *job, uint8_t *counts)
{
    const int size = job->volume.keys.size;
    if (size == 1)
        count_sized(*job, 1, counts);
    else if (size == 2)
        count_sized(*job, 2, counts);
    else if (size == 4)
        count_sized(*job, 4, counts);
    else
        count_sized(*job, 8, counts);
}

vxp_status vxp_cpu_count_equals(vxp_engine *engine, const vxp_touching *job, uint8_t *counts)
{
    const vxp_list_view peaks = job->peaks;
#pragma omp parallel for num_threads(vxp_threads_for(engine, peaks.count *VXP_LOOK_BYTES))         \
    schedule(dynamic)
    for (int64_t first = 0; first < peaks.count; first += CHUNK) {
        vxp_touching chunk = *job;
        chunk.peaks = (vxp_list_view){peaks.indices + first, peaks.values + first,
                                      vxp_min(CHUNK, peaks.count - first)};
        if (!vxp_is_cancelled(engine))
            count_in(&chunk, counts + first);
    }
    return vxp_check_cancel(engine);
}
