#include "distance/cover.h"

/* For each candidate, the most words to hold and clear, and the most to stamp. Past either, the
 * grid was measured to be about as quick. */
#define MOST_WORDS 16
#define MOST_STAMPED 256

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
                    *vxp_bitmap_word(stamp, at) |= vxp_bitmap_bit(at);
}

vxp_status vxp_cover_make(vxp_worker *cpu, vxp_int3 shape, const vxp_ball *ball, vxp_cover *cover)
{
    vxp_buffer *scratch = &cpu->scratch[VXP_SCRATCH_NEARNESS];
    const vxp_int3 stamp = stamp_shape(ball);
    VXP_TRY(vxp_buffer_reserve(cpu->engine, scratch, word_count(shape) + word_count(stamp),
                               sizeof(uint64_t)));
    cover->covered = (vxp_bitmap){shape, scratch->data};
    cover->stamp = (vxp_bitmap){stamp, cover->covered.words + word_count(shape)};
    draw(&cover->stamp, ball);
    return VXP_OK;
}

void vxp_cover_clear(const vxp_cover *cover)
{
    clear(&cover->covered);
}

/* With the stamp's first voxel at `corner`, presses its strip that starts at `from_x` on the item's
 * strip that starts at `to_x`. The two overlap. */
static void press_strip(const vxp_cover *cover, vxp_int3 corner, int64_t from_x, int64_t to_x)
{
    const vxp_int3 item = cover->covered.shape;
    const vxp_int3 stamp = cover->stamp.shape;
    const int64_t z = vxp_max(corner.z, 0);
    const int64_t y = vxp_max(corner.y, 0);
    const int64_t planes = vxp_min(corner.z + stamp.z, item.z) - z;
    const int64_t rows = vxp_min(corner.y + stamp.y, item.y) - y;
    const int up = (int)vxp_max(corner.x + from_x - to_x, 0);
    const int down = (int)vxp_max(to_x - corner.x - from_x, 0);
    const uint64_t *from =
        vxp_bitmap_word(&cover->stamp, vxp_int3_of(z - corner.z, y - corner.y, from_x));
    uint64_t *to = vxp_bitmap_word(&cover->covered, vxp_int3_of(z, y, to_x));
    for (int64_t plane = 0; plane < planes; plane++) {
#pragma omp simd
        for (int64_t row = 0; row < rows; row++)
            to[plane * item.y + row] |= from[plane * stamp.y + row] << up >> down;
    }
}

void vxp_cover_add(const vxp_cover *cover, vxp_int3 peak)
{
    const vxp_int3 stamp = cover->stamp.shape;
    const vxp_int3 corner =
        vxp_int3_of(peak.z - stamp.z / 2, peak.y - stamp.y / 2, peak.x - stamp.x / 2);
    for (int64_t from_x = 0; from_x < stamp.x; from_x += VXP_STRIP_WIDTH) {
        const int64_t start = vxp_max(corner.x + from_x, 0);
        const int64_t end =
            vxp_min(corner.x + vxp_min(from_x + VXP_STRIP_WIDTH, stamp.x), cover->covered.shape.x);
        if (start >= end)
            continue;
        for (int64_t to_x = start - start % VXP_STRIP_WIDTH; to_x < end; to_x += VXP_STRIP_WIDTH)
            press_strip(cover, corner, from_x, to_x);
    }
}
