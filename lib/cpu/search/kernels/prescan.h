/* The first read of a box: which stretches of 256 bytes are hot, that is, may hold a voxel above
 * the threshold. The sparse and cell methods then work on those alone.
 *
 * The loop is made to keep memory busy. A stretch takes one test (screen.h), and is appended to the
 * list with no branch. Four streams of rows are read side by side, since one stream does not draw a
 * core's full bandwidth. The box goes in batches of rows, so small that the hot stretches are still
 * in the L2 cache when their turn comes; meanwhile the next batch is prefetched. */
#ifndef VXP_CPU_SEARCH_KERNELS_PRESCAN_H
#define VXP_CPU_SEARCH_KERNELS_PRESCAN_H

#include "cpu/search/kernels/prefetch.h"
#include "cpu/search/kernels/screen.h"
#include "cpu/search/tiles.h"

#define STRETCH (256 / KEY_SIZE)                /* voxels that are screened as one */
#define BATCH_STRETCHES (VXP_BURST_BYTES / 256) /* as many are still in the L2 cache afterwards */
#define PREFETCHED_BYTES 128
#define STREAMS 4             /* memory is read faster in several places at once */
#define SHORT_ROW 4096        /* bytes, that end before the processor's prefetcher catches up */
#define STREAM_LOOKAHEAD 1024 /* bytes */

_Static_assert(STREAMS *VXP_MAX_ROW_BYTES <= VXP_BURST_BYTES, "a batch has a row for each stream");

typedef struct prescan {
    reader in;
    screen filter;
    int64_t ahead; /* bytes to prefetch by, or 0 */
    vxp_box box;   /* no wider than VXP_MAX_ROW_BYTES */
    int64_t batch_rows;
} prescan;

/* Where a stretch starts: its row in the batch, then 16 bits of x from the box's side. */
typedef uint32_t batch_place;

ALWAYS_INLINE vxp_int3 voxel_in_batch(const prescan *walk, int64_t z, int64_t first_y,
                                      batch_place where)
{
    return vxp_int3_of(z, first_y + (where >> 16), walk->box.first.x + (where & UINT16_MAX));
}

static inline void prescan_enter(prescan *walk, vxp_box box)
{
    const int64_t width = vxp_box_shape(box).x;
    const int64_t stride = walk->in.voxels.y_stride;
    const int64_t bytes = width * KEY_SIZE;
    /* Prefetching only hinders the processor's own, unless that loses the track at each row. */
    const bool has_jumps = bytes < SHORT_ROW && (stride < 0 || stride > 2 * bytes);
    walk->ahead = has_jumps ? vxp_divide_up(STREAM_LOOKAHEAD, bytes) * stride : 0;
    walk->box = box;
    walk->batch_rows =
        STREAMS * vxp_max(1, BATCH_STRETCHES / STREAMS / vxp_divide_up(width, STRETCH));
}

/* Lists the hot stretches of `streams` runs of `rows` rows, which start at row `first` of the
 * batch. It does not branch on them, since each wrong guess would leave memory idle. */
ALWAYS_INLINE batch_place *prescan_streams(const prescan *walk, const char *batch, int64_t first,
                                           int64_t rows, int streams, batch_place *hot)
{
    const screen filter = walk->filter;
    const int64_t length = walk->in.length;
    const int64_t stride = walk->in.voxels.y_stride;
    const int64_t ahead = walk->ahead;
    const vxp_box box = walk->box;
    const int64_t room = rows * vxp_divide_up(vxp_box_shape(box).x, STRETCH);
    batch_place *ends[STREAMS];
    for (int i = 0; i < streams; i++)
        ends[i] = hot + i * room;
    for (int64_t y = first; y < first + rows; y++) {
        batch_place where = (batch_place)y << 16;
        for (int64_t x = box.first.x; x <= box.last.x; x += STRETCH, where += STRETCH) {
#pragma GCC unroll 4
            for (int i = 0; i < streams; i++) {
                const lane *voxels = (const lane *)(batch + (y + i * rows) * stride);
                if (ahead != 0)
                    prefetch(voxels + x, ahead, STRETCH);
                *ends[i] = where + ((batch_place)(i * rows) << 16);
                ends[i] += is_hot(filter, voxels, length, x, STRETCH);
            }
        }
    }
    batch_place *end = ends[0];
    for (int i = 1; i < streams; i++) {
        const int64_t count = ends[i] - (hot + i * room);
        memmove(end, hot + i * room, (size_t)count * sizeof *hot);
        end += count;
    }
    return end;
}

static inline bool has_short_packed_rows(const prescan *walk, int64_t rows)
{
    const int64_t length = walk->in.length;
    return length < STRETCH && rows * length >= STRETCH &&
           walk->in.voxels.y_stride == length * KEY_SIZE;
}

/* Screens such rows as one long one, and lists each that a hot stretch of it touches. */
ALWAYS_INLINE batch_place *prescan_short_rows(const prescan *walk, const lane *batch, int64_t rows,
                                              batch_place *hot)
{
    const screen filter = walk->filter;
    const uint32_t length = (uint32_t)walk->in.length;
    const int64_t voxels = rows * length;
    batch_place y = 0;
    for (int64_t next = 0; next < voxels; next += STRETCH) {
        const uint32_t first = (uint32_t)vxp_min(next, voxels - STRETCH);
        if (lets_through(filter, batch + first, STRETCH))
            for (y = (batch_place)vxp_max(y, first / length); y * length < first + STRETCH; y++)
                *hot++ = y << 16;
    }
    return hot;
}

/* Lists the hot stretches of a batch, in order. */
static int64_t prescan_rows(const prescan *walk, int64_t z, int64_t first_y, int64_t last_y,
                            batch_place hot[BATCH_STRETCHES])
{
    const char *batch = (const char *)row_at(&walk->in, z, first_y).voxels;
    const int64_t rows = last_y - first_y + 1;
    if (has_short_packed_rows(walk, rows))
        return prescan_short_rows(walk, (const lane *)batch, rows, hot) - hot;
    const int64_t spare = rows % STREAMS;
    batch_place *end = prescan_streams(walk, batch, 0, rows / STREAMS, STREAMS, hot);
    return prescan_streams(walk, batch, rows - spare, spare, 1, end) - hot;
}

/* While hot stretches are worked on, memory would be idle. Each turn of that work fetches the next
 * few lines of each stream of the batch that follows. */
typedef struct prefetch_plan {
    const lane *batch;
    int64_t ahead, between; /* bytes to the next batch's first stream, and from stream to stream */
} prefetch_plan;

ALWAYS_INLINE prefetch_plan prefetch_after(const prescan *walk, int64_t z, int64_t first_y)
{
    const bool ends_plane = first_y + walk->batch_rows > walk->box.last.y;
    const int64_t y = ends_plane ? walk->box.first.y : first_y + walk->batch_rows;
    const vxp_rows *rows = &walk->in.voxels;
    return (prefetch_plan){
        row_at(&walk->in, z, y).voxels + walk->box.first.x, ends_plane * rows->z_stride,
        vxp_min(walk->batch_rows, walk->box.last.y - y + 1) / STREAMS * rows->y_stride};
}

ALWAYS_INLINE void prefetch_some(prefetch_plan *next)
{
#pragma GCC unroll 4
    for (int i = 0; i < STREAMS; i++)
        prefetch(next->batch, next->ahead + i * next->between, PREFETCHED_BYTES / KEY_SIZE);
    next->ahead += PREFETCHED_BYTES;
}

#endif
