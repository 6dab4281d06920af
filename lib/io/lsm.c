/* A page is a plane with all its channels. Planes run fastest, then frames, positions and tiles. */
#include "lsm.h"

#include <string.h>

#include "formats.h"
#include "tiff_set.h"

#define MARK 0x494C

/* In bytes, in the record CZ_LSMINFO. Older versions of it end before the last two. */
enum {
    SIZE_AT = 4,
    PLANES_AT = 16,
    FRAMES_AT = 24,
    VOXEL_SIZE_AT = 40, /* x, y, z, in metres */
    SCAN_TYPE_AT = 88,
    POSITIONS_AT = 264,
    TILES_AT = 268,
    RECORD_SIZE = 272
};

/* The scans whose rows and columns are y and x. Others are along a line, or at a point. */
enum {
    SCAN_STACK = 0,
    SCAN_FRAMES = 3,
    SCAN_FRAMES_OF_STACKS = 6,
    SCAN_SPLINE_FRAMES_OF_STACKS = 7
};

static int64_t count_at(const uint8_t *record, int at)
{
    return larger((int64_t)little_endian(record + at, 4), 1);
}

static double micrometres_at(const uint8_t *record, int axis)
{
    const uint64_t bits = little_endian(record + VOXEL_SIZE_AT + axis * sizeof bits, sizeof bits);
    double metres = 0;
    memcpy(&metres, &bits, sizeof metres);
    return metres * 1e6;
}

static outcome take_series(page_stack *stack, int64_t count)
{
    TRY(reader_choose_series(stack->reader, count, 0, count));
    const int64_t planes = (int64_t)stack_size(stack);
    stack->directory_of = allocate(planes, sizeof *stack->directory_of);
    if (stack->directory_of == NULL)
        return FAILED;
    int64_t place = -stack->reader->choice.series * planes;
    for (int64_t directory = 0; place < planes; directory++) {
        if (stack->files->pages[directory].is_thumbnail)
            continue;
        if (place >= 0)
            stack->directory_of[place] = directory;
        place++;
    }
    return DONE;
}

outcome lsm_describe(page_stack *stack, TIFF *tiff, uint64_t offset)
{
    uint8_t record[RECORD_SIZE] = {0};
    if (!window_holds(tiff, offset, RECORD_SIZE))
        return DONE;
    TRY(window_read(tiff, (int64_t)offset, RECORD_SIZE, record));
    const uint64_t scan = little_endian(record + SCAN_TYPE_AT, 2);
    if (little_endian(record, 2) != MARK)
        return DONE;
    stack->format = "Zeiss LSM";
    if (scan != SCAN_STACK && scan != SCAN_FRAMES && scan != SCAN_FRAMES_OF_STACKS &&
        scan != SCAN_SPLINE_FRAMES_OF_STACKS)
        return DONE;
    stack->spacing = vxp_double3_of(micrometres_at(record, AXIS_Z), micrometres_at(record, AXIS_Y),
                                    micrometres_at(record, AXIS_X));
    stack->spacing_source = "the LSM record";
    if (stack->given_axes != NULL)
        return DONE;
    const double series =
        little_endian(record + SIZE_AT, 4) < RECORD_SIZE
            ? 1
            : (double)count_at(record, POSITIONS_AT) * (double)count_at(record, TILES_AT);
    const int64_t planes = count_at(record, PLANES_AT);
    const int64_t frames = count_at(record, FRAMES_AT);
    const double listed = (double)planes * (double)frames * series;
    if (listed != (double)stack->pages && stack->pages > 1)
        return FAIL(stack->path,
                    "its LSM record lists %.0f planes, but the file has %lld: say what they are "
                    "with --axes",
                    listed, (long long)stack->pages);
    if (stack->pages == 1)
        return DONE;
    stack_settle(stack, "CZT", planes, 1, frames);
    return take_series(stack, (int64_t)series);
}
