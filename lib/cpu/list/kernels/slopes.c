/* Slopes on the CPU, with a voxel in each lane.
 *
 * The nine rows round a row are kept as keys, and each step along y replaces three of them. All
 * lanes grow the group of the steepest neighbour a fixed number of times. That nearly always takes
 * in every higher neighbour, and only the voxels where it does not are looked at one by one. */
#include "cpu/list/slopes.h"

#include "cpu/simd/isa.h"

#define LANES 16 /* rows are padded to a multiple, so that no loop has a remainder */
#define GROWTHS 3
#define UNSETTLED 0x100 /* beside a slope */
#define ROOM (VXP_SLOPE_COLUMNS + LANES)

/* It starts one voxel before the box. */
typedef struct key_row {
    union {
        uint32_t narrow[ROOM];
        uint64_t wide[ROOM];
    } keys;
    uint32_t present[VXP_SLOPE_COLUMNS]; /* three bits, of the keys from here on */
} key_row;

ALWAYS_INLINE void set_key(key_row *row, int size, int64_t at, uint64_t key)
{
    if (size == 8)
        row->keys.wide[at] = key;
    else
        row->keys.narrow[at] = (uint32_t)key;
}

ALWAYS_INLINE void convert(vxp_key_rule rule, int size, const char *elements, const char *mask,
                           int64_t first, int64_t count, key_row *row, uint32_t *present)
{
    rule.weakest_pass = false;
#pragma omp simd
    for (int64_t at = 0; at < count; at++) {
        const uint64_t key = vxp_sized_key(&rule, size, vxp_load_bits(elements + at * size, size));
        const bool is_admitted = mask == NULL || mask[at] != 0;
        set_key(row, size, first + at, is_admitted ? key : 0);
        present[first + at] = is_admitted & (rule.infinity == 0 || key != 0);
    }
}

/* A loop is vectorised only if each of its choices is made outside it. */
ALWAYS_INLINE void convert_any(vxp_key_rule rule, int size, const char *elements, const char *mask,
                               int64_t first, int64_t count, key_row *row, uint32_t *present)
{
    /* NOLINTBEGIN(bugprone-branch-clone) */
    if (rule.infinity == 0 && mask == NULL)
        convert((vxp_key_rule){.flip = rule.flip}, size, elements, NULL, first, count, row,
                present);
    else if (rule.infinity == 0)
        convert((vxp_key_rule){.flip = rule.flip}, size, elements, mask, first, count, row,
                present);
    else if (mask == NULL)
        convert(rule, size, elements, NULL, first, count, row, present);
    else
        convert(rule, size, elements, mask, first, count, row, present);
    /* NOLINTEND(bugprone-branch-clone) */
}

/* `site` is the box's first voxel along x, in a row that may lie outside the volume. */
static void read_row(const vxp_volume *volume, vxp_site site, int64_t width, key_row *row)
{
    const vxp_int3 at = site.voxel;
    const int size = volume->keys.size;
    const int64_t padded = vxp_round_up(width, LANES);
    uint32_t present[ROOM];
    int64_t first = 0, end = 0;
    if (vxp_box_contains(vxp_whole_box(volume->shape), at)) {
        first = at.x == 0;
        end = vxp_min(width + 2, volume->shape.x - at.x + 1);
        const int64_t x = at.x - 1 + first;
        const char *elements = vxp_row(&volume->voxels, site.item, at.z, at.y) + x * size;
        const char *mask =
            volume->mask.data != NULL ? vxp_row(&volume->mask, site.item, at.z, at.y) + x : NULL;
        if (size == 1)
            convert_any(volume->keys, 1, elements, mask, first, end - first, row, present);
        else if (size == 2)
            convert_any(volume->keys, 2, elements, mask, first, end - first, row, present);
        else if (size == 4)
            convert_any(volume->keys, 4, elements, mask, first, end - first, row, present);
        else
            convert_any(volume->keys, 8, elements, mask, first, end - first, row, present);
    }
    const size_t key_size = size == 8 ? sizeof(uint64_t) : sizeof(uint32_t);
    memset((char *)&row->keys + (size_t)end * key_size, 0, (size_t)(padded + 2 - end) * key_size);
    memset(present + end, 0, (size_t)(padded + 2 - end) * sizeof *present);
    if (first > 0) {
        set_key(row, size, 0, 0);
        present[0] = 0;
    }
#pragma omp simd
    for (int64_t x = 0; x < padded; x++)
        row->present[x] = present[x] | present[x + 1] << 1 | present[x + 2] << 2;
}

/* What the lanes find. The cubes are kept for the voxels that are not settled. */
typedef struct findings {
    uint32_t slopes[VXP_SLOPE_COLUMNS], higher[VXP_SLOPE_COLUMNS], steepest[VXP_SLOPE_COLUMNS];
} findings;

ALWAYS_INLINE uint32_t present_at(const key_row *const *rows, int64_t x)
{
    uint32_t present = 0;
    UNROLLED(9)
    for (int row = 0; row < 9; row++)
        present |= rows[row]->present[x] << 3 * row;
    return present;
}

ALWAYS_INLINE void look_round(const key_row *const *rows, bool is_wide, int64_t x, findings *found)
{
    const uint32_t *narrow[9];
    const uint64_t *wide[9];
    UNROLLED(9)
    for (int row = 0; row < 9; row++) {
        narrow[row] = rows[row]->keys.narrow;
        wide[row] = rows[row]->keys.wide;
    }
    const uint32_t present = present_at(rows, x);
    const vxp_cube cube = is_wide ? vxp_cube64(wide, x, present) : vxp_cube32(narrow, x, present);
    uint32_t group = cube.steepest;
    UNROLLED(3)
    for (int growth = 0; growth < GROWTHS; growth++)
        group = vxp_grow_group(group, cube.higher);
    found->slopes[x] = vxp_slope_with(cube, 0) | (group != cube.higher ? UNSETTLED : 0);
    found->higher[x] = cube.higher;
    found->steepest[x] = cube.steepest;
}

ALWAYS_INLINE void look_along(const key_row *const *given, bool is_wide, int64_t width,
                              findings *found)
{
    const key_row *const rows[9] = {given[0], given[1], given[2], given[3], given[4],
                                    given[5], given[6], given[7], given[8]};
    const int64_t padded = (width + LANES - 1) & -LANES;
#pragma omp simd
    for (int64_t x = 0; x < padded; x++)
        look_round(rows, is_wide, x, found);
}

static void write_row(const key_row *const *rows, bool is_wide, int64_t width, uint8_t *slopes)
{
    findings found;
    if (is_wide)
        look_along(rows, true, width, &found);
    else
        look_along(rows, false, width, &found);
    uint8_t unsettled[VXP_SLOPE_COLUMNS];
#pragma omp simd
    for (int64_t x = 0; x < width; x++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): padding rounds up */
        slopes[x] = (uint8_t)found.slopes[x];
        unsettled[x] = (uint8_t)(found.slopes[x] / UNSETTLED);
    }
    for (const uint8_t *next = unsettled;
         (next = memchr(next, 1, (size_t)(unsettled + width - next))) != NULL; next++) {
        const int64_t x = next - unsettled;
        slopes[x] =
            vxp_slope_of((vxp_cube){present_at(rows, x), found.higher[x], found.steepest[x]});
    }
}

void JOIN(vxp_slopes_, ISA_NAME, )(const vxp_volume *volume, int64_t item, vxp_box box,
                                   uint8_t *slopes)
{
    const int64_t width = vxp_box_shape(box).x;
    key_row ring[3][3]; /* by z, and by y + 1 modulo 3 */
    slopes += item * vxp_voxel_count(volume->shape);
    for (vxp_int3 at = {box.first.z, box.first.y - 1, box.first.x}; at.y <= box.last.y + 1;
         at.y++) {
        for (int z = 0; z < 3; z++)
            read_row(volume, (vxp_site){item, {at.z + z - 1, at.y, at.x}}, width,
                     &ring[z][(at.y + 1) % 3]);
        if (at.y <= box.first.y)
            continue;
        const key_row *rows[9];
        for (int row = 0; row < 9; row++)
            rows[row] = &ring[row / 3][(at.y - 1 + row % 3) % 3];
        write_row(rows, volume->keys.size == 8, width,
                  slopes + vxp_index_of(volume->shape, vxp_int3_of(at.z, at.y - 1, at.x)));
    }
}
