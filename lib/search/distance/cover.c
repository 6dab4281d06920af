/* The ball is drawn once, as a small bitmap: the stamp. To add a peak is then to OR the stamp's
 * words, shifted, into the cover, 64 voxels at a time, and to test a candidate is to read one bit.
 * Each thread stamps a slab of its own, so none needs atomics. Both steps prefetch, since the cover
 * seldom fits the cache. */
#include "search/distance/cover.h"

#include "os/threads.h"

/* For each candidate, the most words to hold and clear, and the most to stamp. Past either, the
 * grid was measured to be about as quick. */
#define MOST_WORDS 16
#define MOST_STAMPED 256

#define PRESSES_AT_ONCE 64
#define CLEARED_AT_ONCE 16384 /* words */

/* Fewer are not worth waking the threads for. */
#define LEAST_SHARED_LOOKS 1024
#define LEAST_SHARED_WORDS 4096

/* Planes that lay a power of two apart would all fall on a few sets of the cache. */
static int64_t plane_words(vxp_int3 shape)
{
    return shape.y % 64 == 0 ? shape.y + VXP_CACHE_LINE / (int64_t)sizeof(uint64_t) : shape.y;
}

static uint64_t *word_of(const vxp_bitmap *bitmap, vxp_int3 voxel)
{
    const int64_t strip = (int64_t)((uint64_t)voxel.x / VXP_STRIP_WIDTH);
    return bitmap->words + (strip * bitmap->shape.z + voxel.z) * plane_words(bitmap->shape) +
           voxel.y;
}

static uint64_t bit_of(vxp_int3 voxel)
{
    return UINT64_C(1) << ((uint64_t)voxel.x % VXP_STRIP_WIDTH);
}

static int64_t word_count(vxp_int3 shape)
{
    return vxp_divide_up(shape.x, VXP_STRIP_WIDTH) * shape.z * plane_words(shape);
}

static vxp_int3 stamp_shape(const vxp_ball *ball)
{
    return vxp_int3_of(2 * ball->reach.z + 1, 2 * ball->reach.y + 1, 2 * ball->reach.x + 1);
}

bool vxp_cover_suits(vxp_int3 shape, const vxp_ball *ball, int64_t candidates, int64_t items)
{
    if (word_count(shape) * items > MOST_WORDS * candidates)
        return false;
    const vxp_int3 stamp = stamp_shape(ball);
    /* Drawing the stamp takes as long for a voxel as the grid takes, at best, for a candidate. */
    if (vxp_voxel_count(stamp) > candidates)
        return false;
    const int64_t kept = vxp_min(candidates, vxp_room_for_peaks(shape, ball) * items);
    return word_count(stamp) <= MOST_STAMPED * candidates / kept;
}

static void draw(const vxp_bitmap *stamp, const vxp_ball *ball)
{
    const vxp_int3 reach = ball->reach;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no shape is empty */
    memset(stamp->words, 0, (size_t)word_count(stamp->shape) * sizeof *stamp->words);
    vxp_int3 at;
    for (at.z = 0; at.z < stamp->shape.z; at.z++)
        for (at.y = 0; at.y < stamp->shape.y; at.y++)
            for (at.x = 0; at.x < stamp->shape.x; at.x++)
                if (vxp_ball_holds(ball,
                                   vxp_int3_of(at.z - reach.z, at.y - reach.y, at.x - reach.x)))
                    *word_of(stamp, at) |= bit_of(at);
}

vxp_status vxp_cover_make(vxp_worker *cpu, vxp_int3 shape, const vxp_ball *ball, int64_t candidates,
                          vxp_cover *cover)
{
    vxp_buffer *scratch = &cpu->scratch[VXP_SCRATCH_COVER];
    const vxp_int3 stamp = stamp_shape(ball);
    VXP_TRY(vxp_buffer_reserve(cpu->engine, scratch, word_count(shape) + word_count(stamp),
                               sizeof(uint64_t)));
    cover->covered = (vxp_bitmap){shape, scratch->data};
    cover->stamp = (vxp_bitmap){stamp, cover->covered.words + word_count(shape)};
    cover->threads = vxp_threads_for(cpu->engine, candidates * (int64_t)sizeof(int64_t));
    draw(&cover->stamp, ball);
    return VXP_OK;
}

void vxp_cover_clear(const vxp_cover *cover)
{
    const int64_t words = word_count(cover->covered.shape);
#pragma omp parallel for num_threads(words < 2 * CLEARED_AT_ONCE ? 1 : cover->threads)
    for (int64_t first = 0; first < words; first += CLEARED_AT_ONCE)
        memset(cover->covered.words + first, 0,
               (size_t)vxp_min(CLEARED_AT_ONCE, words - first) * sizeof(uint64_t));
}

/* With the stamp's first voxel at `corner`, presses its strip that starts at `from_x` on the item's
 * strip that starts at `to_x`, within the planes and rows of `box`. All three overlap. */
static void press_strip(const vxp_cover *cover, vxp_int3 corner, vxp_box box, int64_t from_x,
                        int64_t to_x)
{
    const int64_t to_pitch = plane_words(cover->covered.shape);
    const int64_t from_pitch = plane_words(cover->stamp.shape);
    const int64_t z = box.first.z;
    const int64_t y = box.first.y;
    const int64_t planes = vxp_box_shape(box).z;
    const int64_t rows = vxp_box_shape(box).y;
    const int up = (int)vxp_max(corner.x + from_x - to_x, 0);
    const int down = (int)vxp_max(to_x - corner.x - from_x, 0);
    const uint64_t *from = word_of(&cover->stamp, vxp_int3_of(z - corner.z, y - corner.y, from_x));
    uint64_t *to = word_of(&cover->covered, vxp_int3_of(z, y, to_x));
    for (int64_t plane = 0; plane < planes; plane++) {
#pragma omp simd
        for (int64_t row = 0; row < rows; row++)
            to[plane * to_pitch + row] |= from[plane * from_pitch + row] << up >> down;
    }
}

static vxp_int3 reach_of(const vxp_cover *cover)
{
    const vxp_int3 stamp = cover->stamp.shape;
    return vxp_int3_of(stamp.z / 2, stamp.y / 2, stamp.x / 2);
}

/* Each plane of a ball is a miss in the cache, and pressing would meet them one by one. It is
 * inline because gcc drops the call of a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_ball(const vxp_cover *cover,
                                                                vxp_int3 peak, vxp_box slab)
{
    const vxp_box box =
        vxp_box_intersect(vxp_window(peak, reach_of(cover), cover->covered.shape), slab);
    const int64_t rows = vxp_box_shape(box).y;
    for (int64_t x = box.first.x - box.first.x % VXP_STRIP_WIDTH; x <= box.last.x;
         x += VXP_STRIP_WIDTH) {
        for (int64_t z = box.first.z; z <= box.last.z && rows > 0; z++) {
            const uint64_t *words = word_of(&cover->covered, vxp_int3_of(z, box.first.y, x));
            for (int64_t row = 0; row < rows - 1; row += VXP_CACHE_LINE / sizeof *words)
                __builtin_prefetch(words + row, 1);
            __builtin_prefetch(words + rows - 1, 1);
        }
    }
}

static void press(const vxp_cover *cover, vxp_int3 peak, vxp_box slab)
{
    const vxp_int3 stamp = cover->stamp.shape;
    const vxp_int3 reach = reach_of(cover);
    const vxp_int3 corner = vxp_int3_of(peak.z - reach.z, peak.y - reach.y, peak.x - reach.x);
    const vxp_box box = vxp_box_intersect(vxp_window(peak, reach, cover->covered.shape), slab);
    if (box.first.z > box.last.z || box.first.y > box.last.y)
        return;
    for (int64_t from_x = 0; from_x < stamp.x; from_x += VXP_STRIP_WIDTH) {
        const int64_t start = vxp_max(corner.x + from_x, box.first.x);
        const int64_t end = vxp_min(corner.x + from_x + VXP_STRIP_WIDTH, box.last.x + 1);
        if (start >= end)
            continue;
        for (int64_t to_x = start - start % VXP_STRIP_WIDTH; to_x < end; to_x += VXP_STRIP_WIDTH)
            press_strip(cover, corner, box, from_x, to_x);
    }
}

/* One of `parts` runs of planes, or of rows if there are too few planes. They share no word. */
static vxp_box slab_of(vxp_int3 shape, int part, int parts)
{
    vxp_box slab = vxp_whole_box(shape);
    const bool of_planes = shape.z >= parts;
    const int64_t length = of_planes ? shape.z : shape.y;
    *(of_planes ? &slab.first.z : &slab.first.y) = length * part / parts;
    *(of_planes ? &slab.last.z : &slab.last.y) = length * (part + 1) / parts - 1;
    return slab;
}

static void press_slab(const vxp_cover *cover, const int64_t *peaks, int64_t count,
                       int64_t item_start, vxp_box slab)
{
    const vxp_int3 shape = cover->covered.shape;
    const vxp_box near = vxp_box_grow(slab, reach_of(cover), shape);
    const int64_t first = item_start + vxp_index_of(shape, near.first);
    const int64_t last = item_start + vxp_index_of(shape, near.last);
    for (int64_t i = 0; i < count;) {
        int64_t own[PRESSES_AT_ONCE];
        int64_t found = 0;
        for (; i < count && found < PRESSES_AT_ONCE; i++) {
            own[found] = peaks[i] - item_start;
            found += (peaks[i] >= first) & (peaks[i] <= last);
        }
        for (int64_t next = 0; next < found; next++) {
            if (next + 1 < found)
                prefetch_ball(cover, vxp_voxel_of(shape, own[next + 1]), slab);
            press(cover, vxp_voxel_of(shape, own[next]), slab);
        }
    }
}

void vxp_cover_add(const vxp_cover *cover, const int64_t *peaks, int64_t count, int64_t item_start)
{
    const int parts =
        count * word_count(cover->stamp.shape) < LEAST_SHARED_WORDS ? 1 : cover->threads;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++)
        press_slab(cover, peaks, count, item_start, slab_of(cover->covered.shape, part, parts));
}

void vxp_cover_look_up(const vxp_cover *cover, const int64_t *candidates, int64_t count,
                       int64_t item_start, uint64_t *open)
{
#pragma omp parallel for num_threads(count < LEAST_SHARED_LOOKS ? 1 : cover->threads)
    for (int64_t first = 0; first < count; first += 64) {
        const int64_t looks = vxp_min(count - first, 64);
        const uint64_t *words[64];
        uint64_t bits[64];
        for (int64_t i = 0; i < looks; i++) { /* apart, so that the cache misses overlap */
            const vxp_int3 voxel =
                vxp_voxel_of(cover->covered.shape, candidates[first + i] - item_start);
            words[i] = word_of(&cover->covered, voxel);
            bits[i] = bit_of(voxel);
            __builtin_prefetch(words[i]);
        }
        uint64_t found = 0;
        for (int64_t i = 0; i < looks; i++)
            found |= (uint64_t)((*words[i] & bits[i]) == 0) << i;
        open[first / 64] = found;
    }
}
