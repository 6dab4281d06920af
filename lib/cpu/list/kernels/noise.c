/* The loops for noise tiles and blank voxels. Their rules are in shared/.
 *
 * Reading a tile's points one by one would take ten loads and conversions for each. Here the rows
 * that a run of tiles shares become lines of floats, with NaN for what is absent, and vectors take
 * the points from those. */
#include "cpu/list/noise.h"

#include "cpu/bulk.h"
#include "cpu/simd/isa.h"
#include "shared/tile_summary.h"

/* The points of a tile along x, unless an axis is very short. */
#define FEWEST_IN_ROW 8
#define MOST_IN_ROW 12

/* Runs a statement with `type` as a constant, for the types that images mostly have. */
#define WITH_TYPE(given, statement)                                                                \
    switch (given) {                                                                               \
        TYPE_CASE(case VXP_U8, VXP_U8, statement)                                                  \
        TYPE_CASE(case VXP_U16, VXP_U16, statement)                                                \
        TYPE_CASE(case VXP_I16, VXP_I16, statement)                                                \
        TYPE_CASE(case VXP_F32, VXP_F32, statement)                                                \
        TYPE_CASE(default, given, statement)                                                       \
    }
#define TYPE_CASE(label, constant, statement)                                                      \
    label : {                                                                                      \
        const vxp_type type = (constant);                                                          \
        statement;                                                                                 \
    } break;

/* Part of a row, with what makes its voxels blank. */
typedef struct stretch {
    const char *voxels;
    int64_t count;
    uint64_t bits, care;
} stretch;

static stretch stretch_of(const vxp_volume *image, vxp_type type, const vxp_blanks *blanks,
                          vxp_site start, int64_t count)
{
    const char *row = vxp_row(&image->voxels, start.item, start.voxel.z, start.voxel.y);
    const bool has_blanks = vxp_is_blank(blanks, start.item, blanks->bits);
    /* No element's bits are 1 under a `care` of 0. */
    return (stretch){row + start.voxel.x * vxp_format_of(type).size, count,
                     has_blanks ? blanks->bits : 1, has_blanks ? blanks->care : 0};
}

/* In 32 bits where they are enough, so that vectors hold twice as many. */
ALWAYS_INLINE bool is_blank(stretch from, int size, uint64_t bits)
{
    return size == 8 ? (bits & from.care) == from.bits
                     : ((uint32_t)bits & (uint32_t)from.care) == (uint32_t)from.bits;
}

ALWAYS_INLINE void convert_as(vxp_type type, stretch from, float scale, float *restrict line)
{
    const int size = vxp_format_of(type).size;
#pragma omp simd
    for (int64_t x = 0; x < from.count; x++) {
        const uint64_t bits = vxp_load_bits(from.voxels + x * size, size);
        const float value = vxp_element_to_float(type, bits) * scale;
        line[x] = is_blank(from, size, bits) ? vxp_float_from_bits(VXP_NAN_BITS) : value;
    }
}

__attribute__((flatten)) static void convert(vxp_type given, stretch from, float scale, float *line)
{
    WITH_TYPE(given, convert_as(type, from, scale, line))
}

static const char *mask_at(const vxp_volume *image, vxp_site start)
{
    return vxp_row(&image->mask, start.item, start.voxel.z, start.voxel.y) + start.voxel.x;
}

static void read_line(const vxp_tile_survey *job, bool is_masked, vxp_site start, int64_t count,
                      float *restrict line)
{
    convert(job->type, stretch_of(&job->image, job->type, &job->blanks, start, count), job->scale,
            line);
    if (!is_masked)
        return;
    const char *admitted = mask_at(&job->image, start);
#pragma omp simd
    for (int64_t x = 0; x < count; x++)
        line[x] = admitted[x] != 0 ? line[x] : vxp_float_from_bits(VXP_NAN_BITS);
}

/* The lines for one row of points. They begin at `start` within the image. */
typedef struct row_lines {
    const float *input[3];
    const float *value, *response;
    int64_t start;
} row_lines;

static row_lines read_lines(const vxp_tile_survey *job, bool is_masked, vxp_site start,
                            int64_t count, vxp_tile_space *space)
{
    const int64_t y = vxp_difference_place(&job->grid.y, job->origin.y, start.voxel.y);
    const bool across = vxp_has_differences(&job->grid.y);
    row_lines read = {{space->lines[!across], space->lines[1], space->lines[1 + across]},
                      .value = space->lines[1 + start.voxel.y - y],
                      .start = start.voxel.x};
    for (int row = !across; row <= 1 + across; row++)
        read_line(job, is_masked, (vxp_site){start.item, {start.voxel.z, y + row - 1, read.start}},
                  count, space->lines[row]);
    read.response = job->response.data != NULL ? space->lines[3] : read.value;
    if (job->response.data != NULL) {
        const float *response = vxp_response_row(job, start.item, start.voxel) + read.start;
        convert_as(VXP_F32, (stretch){(const char *)response, count, 1, 0}, job->scale,
                   space->lines[3]);
    }
    return read;
}

/* `at` and `middle` count from the lines' start. */
ALWAYS_INLINE void take_point(const row_lines *from, bool across, bool along, int64_t at,
                              int64_t middle, int number, vxp_tile_points *restrict points)
{
    const float *const *in = from->input;
    const vxp_line_sums rows[] = {
        vxp_sum_line(along, in[0][middle - along], in[0][middle], in[0][middle + along]),
        vxp_sum_line(along, in[1][middle - along], in[1][middle], in[1][middle + along]),
        vxp_sum_line(along, in[2][middle - along], in[2][middle], in[2][middle + along])};
    vxp_set_point(across, rows, from->value[at], from->response[at], number, points);
}

/* Takes a row of points at the usual stride, from tiles that lie end to end. The loop goes on to
 * one past a whole number of vectors, since compilers leave the last of such a loop to scalars. */
__attribute__((flatten)) static void take_every_other(row_lines from, int64_t at, int count,
                                                      vxp_tile_points *restrict row)
{
    const int padded = (count + 15) / 16 * 16 + 1;
#pragma omp simd
    for (int point = 0; point < padded; point++)
        take_point(&from, true, true, at + 2 * point, at + 2 * point, point, row);
}

/* As two copies of a constant size, which overlap. */
static void copy_points(const float *from, int count, float *to)
{
    memcpy(to, from, FEWEST_IN_ROW * sizeof *to);
    memcpy(to + count - 4, from + count - 4, 4 * sizeof *to);
}

static void take_rows(const vxp_tile_survey *job, const row_lines *from, int64_t first, int count,
                      unsigned wanted, int number, vxp_tile_space *space)
{
    const vxp_tile_axis *axis = &job->grid.x;
    const bool across = vxp_has_differences(&job->grid.y);
    const bool is_usual = across && axis->stride == 2 && axis->pitch == vxp_tile_side(axis) &&
                          axis->points >= FEWEST_IN_ROW && axis->points <= MOST_IN_ROW;
    const vxp_tile_points *row = &space->row;
    for (int tile = 0, taken = 0; tile < count; tile++, taken += axis->points) {
        const bool is_last = first + tile == axis->tiles - 1;
        const int64_t start = vxp_point_place(axis, job->origin.x, first + tile, 0);
        if (is_usual && (tile == 0 || is_last)) {
            take_every_other(*from, start - from->start, (count - tile) * axis->points,
                             &space->row);
            taken = 0;
        }
        if ((wanted >> tile & 1) == 0)
            continue;
        vxp_tile_points *points = &space->points[tile];
        if (is_usual) {
            copy_points(row->response + taken, axis->points, points->response + number);
            copy_points(row->value + taken, axis->points, points->value + number);
            copy_points(row->difference + taken, axis->points, points->difference + number);
            copy_points(row->smooth + taken, axis->points, points->smooth + number);
        }
        /* Even then, the last point of all lies on the face. */
        for (int point = is_usual ? axis->points - is_last : 0; point < axis->points; point++) {
            const int64_t at = start + point * axis->stride;
            take_point(from, across, vxp_has_differences(axis), at - from->start,
                       vxp_difference_place(axis, job->origin.x, at) - from->start, number + point,
                       points);
        }
    }
}

/* The processor does not foresee rows that are read with gaps between them. */
ALWAYS_INLINE void prefetch_lines(const vxp_tile_survey *job, vxp_site start, int64_t count)
{
    const int size = vxp_format_of(job->type).size;
    const vxp_rows *input = &job->image.voxels;
    const char *own = vxp_row(input, start.item, start.voxel.z, start.voxel.y);
    for (int row = job->grid.y.stride > 2 ? -1 : 0; row <= 1; row++)
        vxp_prefetch_bytes(own, row * input->y_stride + start.voxel.x * size, count * size);
    if (job->response.data != NULL)
        vxp_prefetch_bytes(
            (const char *)(vxp_response_row(job, start.item, start.voxel) + start.voxel.x), 0,
            count * (int64_t)sizeof(float));
}

/* Where a row of the points of a run of tiles starts, given the `x` in the whole. */
static vxp_site start_of_row(const vxp_tile_survey *job, vxp_site first, int row, int64_t x)
{
    const vxp_tile_grid *grid = &job->grid;
    return (vxp_site){
        first.item,
        {vxp_point_place(&grid->z, job->origin.z, first.voxel.z, row / grid->y.points),
         vxp_point_place(&grid->y, job->origin.y, first.voxel.y, row % grid->y.points),
         x - job->origin.x}};
}

/* Reads the points of the tiles whose bits are set in `wanted`. */
static void read_run(const vxp_tile_survey *job, bool is_masked, vxp_site first, int count,
                     unsigned wanted, vxp_tile_space *space)
{
    const vxp_tile_grid *grid = &job->grid;
    const int64_t x = first.voxel.x;
    const int64_t start = vxp_max(vxp_tile_start(&grid->x, x) - 1, 0);
    const int64_t end = vxp_min(
        vxp_tile_start(&grid->x, x + count - 1) + vxp_tile_side(&grid->x) + 1, grid->x.length);
    const int rows = grid->z.points * grid->y.points;
    for (int row = 0; row < rows; row++) {
        vxp_int3 at = start_of_row(job, first, row, start).voxel;
        const int number = row * grid->x.points;
        if (vxp_tile_side(&grid->x) > VXP_TILE_SPAN) { /* one tile, with its points far apart */
            for (int point = 0; point < grid->x.points; point++) {
                at.x = vxp_point_place(&grid->x, job->origin.x, x, point);
                vxp_read_point(job, is_masked, first.item, at, number + point, space->points);
            }
            continue;
        }
        if (row + 1 < rows)
            prefetch_lines(job, start_of_row(job, first, row + 1, start), end - start);
        const row_lines lines =
            read_lines(job, is_masked, (vxp_site){first.item, at}, end - start, space);
        take_rows(job, &lines, x, count, wanted, number, space);
    }
}

static void measure_tiles(const vxp_tile_survey *job, vxp_site first, int count,
                          vxp_tile_space *space, vxp_noise_tile *tiles)
{
    const bool is_masked = job->image.mask.data != NULL;
    read_run(job, is_masked, first, count, ~0U, space);
    unsigned lacking = 0;
    for (int tile = 0; tile < count; tile++)
        lacking |= (unsigned)vxp_lacks_points(job, &space->points[tile]) << tile;
    if (is_masked && lacking != 0)
        read_run(job, false, first, count, lacking, space);
    for (int tile = 0; tile < count; tile++, first.voxel.x++)
        tiles[tile] =
            vxp_summarise_tile(job, first.voxel, (lacking >> tile & 1) == 0, &space->points[tile]);
}

__attribute__((flatten)) static vxp_padding survey_rows(const vxp_padding_survey *given,
                                                        int64_t item, int64_t first, int64_t end)
{
    const vxp_padding_survey job = *given; /* which no store can change */
    vxp_padding found = {0};
    for (int64_t row = first; row < end; row++)
        WITH_TYPE(job.type, vxp_survey_row(&job, type, item, row, (vxp_turns){0, 1}, &found))
    return found;
}

ALWAYS_INLINE void flag_as(vxp_type type, stretch from, uint8_t *restrict flags)
{
    const int size = vxp_format_of(type).size;
#pragma omp simd
    for (int64_t x = 0; x < from.count; x++)
        flags[x] = !is_blank(from, size, vxp_load_bits(from.voxels + x * size, size));
}

__attribute__((flatten)) static void blank_out(const vxp_blanking *job, int64_t first, int64_t end)
{
    for (int64_t count = 0; first < end; first += count) {
        const vxp_site start = vxp_site_of(&job->image, first);
        count = vxp_min(job->image.shape.x - start.voxel.x, end - first);
        const stretch from = stretch_of(&job->image, job->type, &job->blanks, start, count);
        if (job->floats != NULL) {
            convert(job->type, from, 1, job->floats + first);
            continue;
        }
        uint8_t *restrict flags = job->flags + first;
        WITH_TYPE(job->type, flag_as(type, from, flags))
        if (job->image.mask.data == NULL)
            continue;
        const char *admitted = mask_at(&job->image, start);
#pragma omp simd
        for (int64_t x = 0; x < count; x++)
            flags[x] &= admitted[x] != 0;
    }
}

const vxp_noise_kernels JOIN(vxp_noise_kernels, _, ISA_NAME) = {measure_tiles, survey_rows,
                                                                blank_out};
