/* Measuring a run of noise tiles. shared/tile_summary.h has the method.
 *
 * At the usual stride, two vectors' worth of voxels in a row make a window, whose odd voxels are
 * the points of as many columns and whose even ones lie between them. Its last point lacks a right
 * neighbour, so that lane is read as if it lay on the face. Where it does not, the next window
 * starts there. Other strides and rare types are read voxel by voxel. */
#include "cpu/list/noise.h"

#include "cpu/bulk.h"
#include "cpu/simd/isa.h"
#include "shared/tile_summary.h"

#ifdef __clang__
#define SHUFFLE(a, b, lane) __builtin_shufflevector(a, b, EACH_LANE(lane))
#else
#define SHUFFLE(a, b, lane) __builtin_shuffle(a, b, (words){EACH_LANE(lane)})
#endif

#define WINDOW (2 * VXP_LANES)
#define WINDOWS_AHEAD 2

_Static_assert(VXP_LANES <= VXP_RUN_MARGIN && VXP_COLUMN_FIELDS <= 10, "vxp_tile_space has room");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the even element is a pair's low half");

typedef int32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t unsigned_words __attribute__((vector_size(VECTOR_BYTES)));

/* Lane i of a shuffle of two vectors: for a window as it is loaded, and for its two halves. */
#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)
#define BEFORE(i) ((i) < VXP_LANES - 1 ? (i) : WINDOW - 2)
#define MIDDLE(i) ((i) < VXP_LANES - 1 ? VXP_LANES + (i) : (i))
#define AFTER(i) ((i) < VXP_LANES - 1 ? (i) + 1 : WINDOW - 1)

#define FOUR_LANES(lane, i) lane(i), lane((i) + 1), lane((i) + 2), lane((i) + 3)
#if VXP_LANES == 4
#define EACH_LANE(lane) FOUR_LANES(lane, 0)
#elif VXP_LANES == 8
#define EACH_LANE(lane) FOUR_LANES(lane, 0), FOUR_LANES(lane, 4)
#else
#define EACH_LANE(lane)                                                                            \
    FOUR_LANES(lane, 0), FOUR_LANES(lane, 4), FOUR_LANES(lane, 8), FOUR_LANES(lane, 12)
#endif

/* The columns that the lanes walk down. Places count within the image. */
typedef struct walk {
    const vxp_tile_survey *job;
    vxp_site tile; /* the first of the run */
    bool is_masked, has_blanks;
    int64_t window;                           /* where it starts, or else ... */
    int64_t at[VXP_LANES], middle[VXP_LANES]; /* ... each lane's point, and its difference */
    words shifts;                             /* from the one to the other */
} walk;

static bool is_common(vxp_type type)
{
    return type == VXP_U8 || type == VXP_U16 || type == VXP_I16 || type == VXP_F32;
}

typedef struct halves {
    words even, odd;
} halves;

/* A window's elements, zero-extended. */
ALWAYS_INLINE halves load_window(const char *from, int size)
{
    words pairs[2];
    if (size == 1) {
        uint16_t narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
        memcpy(&narrow, from, sizeof narrow);
        pairs[0] = VXP_CONVERT_LANES(narrow, words);
    } else {
        memcpy(&pairs[0], from, sizeof *pairs);
    }
    if (size < 4)
        return (halves){pairs[0] & ((1 << 8 * size) - 1),
                        (words)((unsigned_words)pairs[0] >> 8 * size)};
    memcpy(&pairs[1], from + sizeof *pairs, sizeof *pairs);
    return (halves){SHUFFLE(pairs[0], pairs[1], EVEN), SHUFFLE(pairs[0], pairs[1], ODD)};
}

ALWAYS_INLINE vxp_lanes convert(const walk *own, vxp_type type, words bits, words admitted)
{
    const vxp_blanks *blanks = &own->job->blanks;
    const words whole = type == VXP_I16 ? (words)((unsigned_words)bits << 16) >> 16 : bits;
    vxp_lanes values =
        (type == VXP_F32 ? (vxp_lanes)bits : VXP_CONVERT_LANES(whole, vxp_lanes)) * own->job->scale;
    if (own->has_blanks)
        values = vxp_choose((bits & (int32_t)blanks->care) == (int32_t)blanks->bits,
                            vxp_all_lanes(NAN), values);
    return own->is_masked ? vxp_choose(admitted == 0, vxp_all_lanes(NAN), values) : values;
}

typedef struct row {
    vxp_line_sums sums;
    vxp_lanes value;
} row;

ALWAYS_INLINE row read_window(const walk *own, vxp_type type, int64_t z, int64_t y)
{
    const vxp_volume *image = &own->job->image;
    const int size = vxp_format_of(type).size;
    const char *voxels = vxp_row(&image->voxels, own->tile.item, z, y) + own->window * size;
    vxp_prefetch_bytes(voxels, (int64_t)WINDOWS_AHEAD * WINDOW * size, (int64_t)WINDOW * size);
    const halves bits = load_window(voxels, size);
    const halves admitted =
        own->is_masked ? load_window(vxp_row(&image->mask, own->tile.item, z, y) + own->window, 1)
                       : bits;
    const vxp_lanes even = convert(own, type, bits.even, admitted.even);
    const vxp_lanes odd = convert(own, type, bits.odd, admitted.odd);
    return (row){vxp_sum_line(true, SHUFFLE(even, odd, BEFORE), SHUFFLE(even, odd, MIDDLE),
                              SHUFFLE(even, odd, AFTER)),
                 odd};
}

ALWAYS_INLINE void gather_as(const walk *own, vxp_type type, const char *voxels,
                             float lines[3][VXP_LANES])
{
    const vxp_tile_survey *job = own->job;
    const int size = vxp_format_of(type).size;
    const int along = vxp_has_differences(&job->grid.x);
    const uint64_t care = own->has_blanks ? job->blanks.care : 0;
    const uint64_t blank = own->has_blanks ? job->blanks.bits : 1;
    const float scale = job->scale;
    for (int lane = 0; lane < VXP_LANES; lane++)
#pragma GCC unroll 3
        for (int side = 0; side < 3; side++) {
            const int64_t x = own->middle[lane] + (side - 1) * along;
            const uint64_t bits = vxp_load_bits(voxels + x * size, size);
            lines[side][lane] = vxp_tile_input(type, bits, (bits & care) == blank, scale);
        }
}

/* Each lane's element at an offset from its difference's middle, zero-extended. */
ALWAYS_INLINE words gather_words(const walk *own, const char *line, int64_t offset, int size)
{
    words gathered = {0};
    VXP_UNROLLED
    for (int lane = 0; lane < VXP_LANES; lane++)
        gathered[lane] = (int32_t)vxp_load_bits(line + (own->middle[lane] + offset) * size, size);
    return gathered;
}

/* For the types that windows take. Only the loads are then made lane by lane. */
ALWAYS_INLINE row gather_vectors(const walk *own, vxp_type type, int64_t z, int64_t y)
{
    const vxp_volume *image = &own->job->image;
    const char *voxels = vxp_row(&image->voxels, own->tile.item, z, y);
    vxp_lanes sides[3];
#pragma GCC unroll 3
    for (int side = 0; side < 3; side++) {
        const words bits = gather_words(own, voxels, side - 1, vxp_format_of(type).size);
        sides[side] =
            convert(own, type, bits,
                    own->is_masked ? gather_words(own, vxp_row(&image->mask, own->tile.item, z, y),
                                                  side - 1, 1)
                                   : bits);
    }
    return (row){
        vxp_sum_line(true, sides[0], sides[1], sides[2]),
        vxp_choose(own->shifts == 0, sides[1], vxp_choose(own->shifts > 0, sides[0], sides[2]))};
}

static row gather_elements(const walk *own, int64_t z, int64_t y)
{
    const vxp_tile_survey *job = own->job;
    const int along = vxp_has_differences(&job->grid.x);
    const char *voxels = vxp_row(&job->image.voxels, own->tile.item, z, y);
    float lines[3][VXP_LANES];
    if (job->type == VXP_F64)
        gather_as(own, VXP_F64, voxels, lines);
    else
        gather_as(own, job->type, voxels, lines);
    for (int side = 0; own->is_masked && side < 3; side++) {
        const char *admitted = vxp_row(&job->image.mask, own->tile.item, z, y);
        for (int lane = 0; lane < VXP_LANES; lane++)
            if (admitted[own->middle[lane] + (side - 1) * along] == 0)
                lines[side][lane] = NAN;
    }
    float values[VXP_LANES];
    for (int lane = 0; lane < VXP_LANES; lane++)
        values[lane] = lines[1 + own->at[lane] - own->middle[lane]][lane];
    vxp_lanes sides[3];
    memcpy(sides, lines, sizeof sides);
    row read = {.sums = vxp_sum_line(along, sides[0], sides[1], sides[2])};
    memcpy(&read.value, values, sizeof values);
    return read;
}

static row gather_row(const walk *own, int64_t z, int64_t y)
{
    const vxp_type type = own->job->type;
    if (!vxp_has_differences(&own->job->grid.x) || !is_common(type))
        return gather_elements(own, z, y);
    return type == VXP_U8    ? gather_vectors(own, VXP_U8, z, y)
           : type == VXP_U16 ? gather_vectors(own, VXP_U16, z, y)
           : type == VXP_I16 ? gather_vectors(own, VXP_I16, z, y)
                             : gather_vectors(own, VXP_F32, z, y);
}

ALWAYS_INLINE row read_row(const walk *own, bool has_window, vxp_type type, int64_t z, int64_t y)
{
    return has_window ? read_window(own, type, z, y) : gather_row(own, z, y);
}

ALWAYS_INLINE vxp_lanes read_response(const walk *own, bool has_window, int64_t z, int64_t y)
{
    const float *line = (const float *)vxp_row(&own->job->response, own->tile.item, z, y);
    vxp_lanes response = {0};
    if (has_window) {
        const char *start = (const char *)(line + own->window);
        vxp_prefetch_bytes(start, WINDOWS_AHEAD * 2 * sizeof response, 2 * sizeof response);
        response = (vxp_lanes)load_window(start, sizeof *line).odd;
    } else {
        VXP_UNROLLED
        for (int lane = 0; lane < VXP_LANES; lane++)
            response[lane] = line[own->at[lane]];
    }
    return response * own->job->scale;
}

/* The lanes' entries in the tables start at `column`. */
ALWAYS_INLINE void walk_down(const walk *given, bool has_window, vxp_type type, int column,
                             vxp_tile_space *restrict space)
{
    const vxp_tile_survey *job = given->job;
    const vxp_tile_grid *grid = &job->grid;
    const bool across = has_window || vxp_has_differences(&grid->y);
    const int64_t first_y = vxp_point_place(&grid->y, job->origin.y, given->tile.voxel.y, 0);
    vxp_column_sums sums;
    vxp_start_column(&sums);
    const int64_t z = vxp_point_place(&grid->z, job->origin.z, given->tile.voxel.z, 0);
    row after = {0};
    int64_t after_y = -2;
    for (int point = 0, entry = column; point < grid->y.points; point++, entry += VXP_RUN_WIDTH) {
        const int64_t y = first_y + (int64_t)point * grid->y.stride;
        const int64_t centre = vxp_difference_place(&grid->y, job->origin.y, y);
        const row middle = read_row(given, has_window, type, z, centre);
        const row before = !across ? middle
                           : after_y == centre - 1
                               ? after
                               : read_row(given, has_window, type, z, centre - 1);
        after = across ? read_row(given, has_window, type, z, centre + 1) : middle;
        after_y = centre + 1;
        vxp_lanes value = y == centre ? middle.value : y < centre ? before.value : after.value;
        vxp_lanes response =
            job->response.data != NULL ? read_response(given, has_window, z, y) : value;
        vxp_add_point(true, across, (const vxp_line_sums[]){before.sums, middle.sums, after.sums},
                      &value, &response, &sums);
        memcpy(&space->values[entry], &value, sizeof value);
        memcpy(&space->responses[entry], &response, sizeof response);
    }
    memcpy(&space->squares[column], &sums.squares, sizeof sums.squares);
    VXP_UNROLLED
    for (int field = 0; field < VXP_COLUMN_FIELDS; field++)
        memcpy(&space->fields[field * VXP_RUN_WIDTH + column], &sums.of[field], sizeof *sums.of);
}

static bool has_windows(const vxp_tile_survey *job)
{
    return job->grid.x.stride == 2 && vxp_has_differences(&job->grid.y) && is_common(job->type);
}

__attribute__((noinline)) static void walk_window(const walk *own, int column,
                                                  vxp_tile_space *space)
{
    if (own->job->type == VXP_U8)
        walk_down(own, true, VXP_U8, column, space);
    else if (own->job->type == VXP_U16)
        walk_down(own, true, VXP_U16, column, space);
    else if (own->job->type == VXP_I16)
        walk_down(own, true, VXP_I16, column, space);
    else
        walk_down(own, true, VXP_F32, column, space);
}

/* Fills the tables for the first `count` columns of a run. */
static void read_columns(walk *own, int count, vxp_tile_space *space)
{
    const vxp_tile_survey *job = own->job;
    const vxp_tile_axis *axis = &job->grid.x;
    const int64_t first = vxp_point_place(axis, job->origin.x, own->tile.voxel.x, 0);
    for (int column = 0; column < count;) {
        /* A window moves back to stay in the image, and then repeats some columns. */
        const int64_t start = first + (int64_t)column * axis->stride - 1;
        const int back = (int)vxp_divide_up(vxp_max(start + WINDOW - job->image.shape.x, 0), 2);
        own->window = start - 2 * (int64_t)back;
        const int gained =
            VXP_LANES - back - (job->origin.x + own->window + WINDOW != axis->length);
        if (has_windows(job) && own->window >= 0 && gained > 0) {
            walk_window(own, VXP_RUN_MARGIN + column - back, space);
            column += gained;
            continue;
        }
        for (int lane = 0; lane < VXP_LANES; lane++) {
            own->at[lane] = first + vxp_min(column + lane, count - 1) * axis->stride;
            own->middle[lane] = vxp_difference_place(axis, job->origin.x, own->at[lane]);
            own->shifts[lane] = (int32_t)(own->middle[lane] - own->at[lane]);
        }
        walk_down(own, false, job->type, VXP_RUN_MARGIN + column, space);
        column += VXP_LANES;
    }
}

/* The sum of a vector's 16-bit lanes, which fits one. */
ALWAYS_INLINE int sum_of_lanes(words counts)
{
    typedef uint64_t wide __attribute__((vector_size(VECTOR_BYTES)));
    wide sums = (wide)counts;
#pragma GCC unroll 3
    for (int apart = VECTOR_BYTES / 16; apart > 0; apart /= 2) {
        wide swapped = {0};
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_BYTES / 8; i++)
            swapped[i] = sums[i ^ apart];
        sums += swapped;
    }
    return (int)(sums[0] * UINT64_C(0x0001000100010001) >> 48);
}

/* Of `vectors` vectors of keys that have `size` bytes. */
ALWAYS_INLINE int count_under(const char *keys, int size, int vectors, int32_t limit)
{
    typedef int16_t shorts __attribute__((vector_size(VECTOR_BYTES)));
    words counts = {0};
#pragma GCC unroll 9
    for (int vector = 0; vector < vectors; vector++) {
        words some;
        memcpy(&some, keys + vector * sizeof some, sizeof some);
        counts = size == 4 ? counts - (some < limit)
                           : (words)((shorts)counts - ((shorts)some < (int16_t)limit));
    }
    return sum_of_lanes(counts);
}

/* Raises each of `count` tiles' `found` to the key of its rank, in `bits` steps. The tiles take
 * turns, since each step has to wait for the one before. */
ALWAYS_INLINE void select_keys(const vxp_tile_space *space, int size, int points, int bits,
                               const int *ranks, int count, uint32_t *found)
{
    const int vectors = (int)vxp_divide_up((int64_t)points * size, VECTOR_BYTES);
    for (uint32_t step = 1U << (bits - 1); step > 0; step /= 2)
        for (int tile = 0; tile < count; tile++) {
            const char *keys = (const char *)space->keys[tile];
            const int32_t limit = (int32_t)(found[tile] + step);
            const int most = (VXP_TILE_POINTS * size + VECTOR_BYTES - 1) / VECTOR_BYTES;
            const int under = vectors == most ? count_under(keys, size, most, limit)
                                              : count_under(keys, size, vectors, limit);
            found[tile] += step & (0U - (under <= ranks[tile]));
        }
}

/* Puts a tile's responses side by side as keys of `size` bytes, with the highest after them. Each
 * vector overwrites what the one before wrote past its row. */
ALWAYS_INLINE void make_keys(const vxp_tile_grid *grid, const float *responses, float level,
                             int size, int32_t *keys)
{
    typedef int16_t short_key __attribute__((may_alias));
    const int points = vxp_point_count(grid);
    float packed[VXP_TILE_POINTS + 2 * VXP_LANES];
    for (int to = 0; to < points; to += grid->x.points, responses += VXP_RUN_WIDTH)
        for (int x = 0; x < grid->x.points; x += VXP_LANES)
            memcpy(&packed[to + x], &responses[x], sizeof(vxp_lanes));
    const vxp_lanes absent[] = {vxp_all_lanes(NAN), vxp_all_lanes(NAN)};
    memcpy(&packed[points], absent, sizeof absent);
    const int padded = (points + WINDOW - 1) / WINDOW * WINDOW;
#pragma omp simd
    for (int point = 0; point < padded; point++)
        if (size == 4)
            keys[point] = vxp_level_key(packed[point]);
        else
            ((short_key *)keys)[point] = (int16_t)vxp_deviation_key(packed[point], level);
}

static void find_levels(const vxp_tile_survey *job, int count, vxp_tile_space *space,
                        vxp_noise_tile *tiles)
{
    const vxp_tile_grid *grid = &job->grid;
    const vxp_columns columns = {space->squares, space->fields, VXP_RUN_WIDTH};
    vxp_noise_tile *chosen[VXP_TILE_RUN];
    int ranks[VXP_TILE_RUN];
    uint32_t found[VXP_TILE_RUN];
    int medians = 0;
    for (int tile = 0; tile < count; tile++) {
        const int column = VXP_RUN_MARGIN + tile * grid->x.points;
        tiles[tile].level = 0;
        if (!vxp_takes_median(job, tiles[tile].points,
                              vxp_count_of_tile(grid, columns, VXP_COLUMN_POSITIVES, column)))
            continue;
        make_keys(grid, &space->responses[column], 0, 4, space->keys[medians]);
        chosen[medians] = &tiles[tile];
        ranks[medians] = tiles[tile].points / 2;
        found[medians++] = (uint32_t)INT32_MIN;
    }
    if (medians > 0)
        select_keys(space, 4, vxp_point_count(grid), 32, ranks, medians, found);
    for (int at = 0; at < medians; at++)
        chosen[at]->level = vxp_level_of_key((int32_t)found[at]);
}

static void find_deviations(const vxp_tile_grid *grid, int count, vxp_tile_space *space,
                            vxp_noise_tile *tiles)
{
    int ranks[VXP_TILE_RUN];
    uint32_t found[VXP_TILE_RUN] = {0};
    for (int tile = 0; tile < count; tile++) {
        make_keys(grid, &space->responses[VXP_RUN_MARGIN + tile * grid->x.points],
                  tiles[tile].level, 2, space->keys[tile]);
        ranks[tile] = tiles[tile].points / 2;
    }
    select_keys(space, 2, vxp_point_count(grid), VXP_DEVIATION_BITS, ranks, count, found);
    for (int tile = 0; tile < count; tile++)
        tiles[tile].deviation =
            tiles[tile].points > 0 ? vxp_deviation_of_key((int32_t)found[tile]) : 0;
}

/* `may_be_full` is false for tiles that are read again, without their mask. */
static void measure(const vxp_tile_survey *job, bool may_be_full, vxp_site first, int count,
                    vxp_tile_space *space, vxp_noise_tile *tiles)
{
    const vxp_tile_grid *grid = &job->grid;
    walk own = {.job = job,
                .tile = first,
                .is_masked = may_be_full && job->image.mask.data != NULL,
                .has_blanks = vxp_is_blank(&job->blanks, first.item, job->blanks.bits)};
    read_columns(&own, count * grid->x.points, space);
    const vxp_columns columns = {space->squares, space->fields, VXP_RUN_WIDTH};
    for (int tile = 0; tile < count; tile++, first.voxel.x++) {
        const int column = VXP_RUN_MARGIN + tile * grid->x.points;
        const int points = vxp_count_of_tile(grid, columns, VXP_COLUMN_POINTS, column);
        vxp_join_columns(grid, columns, column, points, may_be_full && points >= VXP_ENOUGH_POINTS,
                         &tiles[tile]);
        VXP_UNROLLED
        for (int axis = 0; axis < 2; axis++)
            tiles[tile].slope[axis] =
                vxp_tile_slope(job, axis, first.voxel, &space->values[column], VXP_RUN_WIDTH);
    }
    if (!vxp_needs_response(job)) {
        for (int tile = 0; tile < count; tile++)
            tiles[tile].level = tiles[tile].deviation = 0;
        return;
    }
    find_levels(job, count, space, tiles);
    find_deviations(grid, count, space, tiles);
    for (int tile = 0; tile < count; tile++)
        tiles[tile].level = vxp_level_of_median(job, tiles[tile].level);
}

void JOIN(vxp_measure_run, _, ISA_NAME)(const vxp_tile_survey *job, vxp_site first, int count,
                                        vxp_tile_space *space, vxp_noise_tile *tiles)
{
    measure(job, true, first, count, space, tiles);
    for (int tile = 0, end = 0; job->image.mask.data != NULL && tile < count; tile = end + 1) {
        for (end = tile; end < count && !tiles[end].is_full; end++)
            continue;
        vxp_site lacking = first;
        lacking.voxel.x += tile;
        if (end > tile)
            measure(job, false, lacking, end - tile, space, tiles + tile);
    }
}
