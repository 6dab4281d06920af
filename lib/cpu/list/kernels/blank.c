/* The loops for blank voxels. Their rules are in shared/blank.h. */
#include "cpu/list/blank.h"
#include "cpu/bulk.h"
#include "cpu/list/with_type.h"
#include "cpu/simd/isa.h"

#define ROWS_AHEAD 24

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

ALWAYS_INLINE void convert_as(vxp_type type, stretch from, float *restrict line)
{
    const int size = vxp_format_of(type).size;
#pragma omp simd
    for (int64_t x = 0; x < from.count; x++) {
        const uint64_t bits = vxp_load_bits(from.voxels + x * size, size);
        const float value = vxp_element_to_float(type, bits);
        line[x] = is_blank(from, size, bits) ? vxp_float_from_bits(VXP_NAN_BITS) : value;
    }
}

__attribute__((flatten)) static void convert(vxp_type given, stretch from, float *line)
{
    WITH_TYPE(given, convert_as(type, from, line))
}

static const char *mask_at(const vxp_volume *image, vxp_site start)
{
    return vxp_row(&image->mask, start.item, start.voxel.z, start.voxel.y) + start.voxel.x;
}

/* Marks each place of a run that holds a zero. */
ALWAYS_INLINE void mark_zeros(vxp_type type, const char *voxels, int count, int32_t *restrict marks)
{
    const vxp_format format = vxp_format_of(type);
    const stretch from = {voxels, count, 0, vxp_magnitude_bits(format)};
#pragma omp simd
    for (int x = 0; x < count; x++)
        marks[x] |= is_blank(from, format.size,
                             vxp_load_bits(voxels + (int64_t)x * format.size, format.size));
}

ALWAYS_INLINE bool screen_as(const vxp_padding_survey *job, vxp_type type, int64_t item,
                             int64_t first, int64_t end)
{
    const vxp_run_groups groups = vxp_run_groups_of(job);
    const int64_t rows = vxp_box_shape(job->core).y;
    int64_t z = job->core.first.z + first / rows;
    int64_t y = job->core.first.y + first % rows;
    const int size = vxp_format_of(type).size;
    /* A whole number of periods on, the runs lie in the same places. */
    const int64_t ahead = vxp_divide_up(ROWS_AHEAD, job->period) * job->period;
    int32_t marks[VXP_SCREENED_RUN] = {0};
    for (int64_t row = first; row < end; row++) {
        for (int64_t group = groups.first; group < groups.first + groups.count; group++) {
            const vxp_screened_run run = vxp_screened_run_of(job, size, item, z, y, group);
            vxp_prefetch_bytes(run.voxels, ahead * job->image.voxels.y_stride,
                               (int64_t)VXP_SCREENED_RUN * size + VXP_CACHE_LINE - 1);
            if (run.count == VXP_SCREENED_RUN)
                mark_zeros(type, run.voxels, VXP_SCREENED_RUN, marks);
            else
                mark_zeros(type, run.voxels, run.count, marks);
        }
        z += y == job->core.last.y;
        y = y == job->core.last.y ? job->core.first.y : y + 1;
    }
    bool found = false;
    for (int x = 0; x < VXP_SCREENED_RUN; x++)
        found |= marks[x] != 0;
    return found;
}

__attribute__((flatten)) static bool screen_rows(const vxp_padding_survey *job, int64_t item,
                                                 int64_t first, int64_t end)
{
    WITH_TYPE(job->type, return screen_as(job, type, item, first, end))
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
        if (job->floats != NULL)
            convert(job->type, from, job->floats + first);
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

const vxp_blank_kernels JOIN(vxp_blank_kernels, _, ISA_NAME) = {screen_rows, survey_rows,
                                                                blank_out};
