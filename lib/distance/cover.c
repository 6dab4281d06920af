#include "distance/cover.h"

#include "cpu/engine.h"

/* For each candidate, the most words to hold and clear, and the most to stamp. Past either, the
 * grid was measured to be about as quick. */
#define MOST_WORDS 16
#define MOST_STAMPED 256

#define LOOKS_AT_ONCE 64        /* so that their cache misses overlap */
#define LEAST_SHARED_WORDS 4096 /* fewer are not worth waking the threads for */

static uint64_t *word_of(const vxp_bitmap *bitmap, vxp_int3 voxel)
{
    const int64_t strip = (int64_t)((uint64_t)voxel.x / VXP_STRIP_WIDTH);
    return bitmap->words + (strip * bitmap->shape.z + voxel.z) * bitmap->shape.y + voxel.y;
}

static uint64_t bit_of(vxp_int3 voxel)
{
    return UINT64_C(1) << ((uint64_t)voxel.x % VXP_STRIP_WIDTH);
}

static int64_t word_count(vxp_int3 shape)
{
    return vxp_divide_up(shape.x, VXP_STRIP_WIDTH) * shape.z * shape.y;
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
    /* About one peak fits in each box whose sides are the least distance. */
    const vxp_int3 box = vxp_int3_of(ball->reach.z + 1, ball->reach.y + 1, ball->reach.x + 1);
    const int64_t kept = vxp_min(candidates, vxp_voxel_count(shape) / vxp_voxel_count(box) * items);
    return word_count(stamp) <= MOST_STAMPED * candidates / kept;
}

static void clear(const vxp_bitmap *bitmap)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): no shape is empty */
    memset(bitmap->words, 0, (size_t)word_count(bitmap->shape) * sizeof *bitmap->words);
}

static void draw(const vxp_bitmap *stamp, const vxp_ball *ball)
{
    const vxp_int3 reach = ball->reach;
    clear(stamp);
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
    cover->threads = vxp_cpu_threads_for(cpu->engine, candidates * (int64_t)sizeof(int64_t));
    draw(&cover->stamp, ball);
    return VXP_OK;
}

void vxp_cover_clear(const vxp_cover *cover)
{
    clear(&cover->covered);
}

/* With the stamp's first voxel at `corner`, presses its strip that starts at `from_x` on the item's
 * strip that starts at `to_x`, within the planes and rows of `box`. All three overlap. */
static void press_strip(const vxp_cover *cover, vxp_int3 corner, vxp_box box, int64_t from_x,
                        int64_t to_x)
{
    const vxp_int3 item = cover->covered.shape;
    const vxp_int3 stamp = cover->stamp.shape;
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
            to[plane * item.y + row] |= from[plane * stamp.y + row] << up >> down;
    }
}

static void press(const vxp_cover *cover, vxp_int3 peak, vxp_box slab)
{
    const vxp_int3 stamp = cover->stamp.shape;
    const vxp_int3 reach = vxp_int3_of(stamp.z / 2, stamp.y / 2, stamp.x / 2);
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

void vxp_cover_add(const vxp_cover *cover, const int64_t *peaks, int64_t count, int64_t item_start)
{
    const vxp_int3 shape = cover->covered.shape;
    const int parts =
        count * word_count(cover->stamp.shape) < LEAST_SHARED_WORDS ? 1 : cover->threads;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        const vxp_box slab = slab_of(shape, part, parts);
        for (int64_t i = 0; i < count; i++)
            press(cover, vxp_voxel_of(shape, peaks[i] - item_start), slab);
    }
}

void vxp_cover_look_up(const vxp_cover *cover, const int64_t *candidates, int64_t count,
                       int64_t item_start, bool *covered)
{
#pragma omp parallel for num_threads(count < LEAST_SHARED_WORDS ? 1 : cover->threads)
    for (int64_t first = 0; first < count; first += LOOKS_AT_ONCE) {
        const int64_t looks = vxp_min(count - first, LOOKS_AT_ONCE);
        vxp_int3 voxels[LOOKS_AT_ONCE];
        for (int64_t i = 0; i < looks; i++) {
            voxels[i] = vxp_voxel_of(cover->covered.shape, candidates[first + i] - item_start);
            __builtin_prefetch(word_of(&cover->covered, voxels[i]));
        }
        for (int64_t i = 0; i < looks; i++)
            covered[first + i] = (*word_of(&cover->covered, voxels[i]) & bit_of(voxels[i])) != 0;
    }
}
