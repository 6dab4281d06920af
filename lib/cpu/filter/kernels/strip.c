/* A wide filter's pass over a strip of pieces, each in a SIMD lane.
 *
 * The pieces are in one phase, so all lanes share each weight. Inputs and outputs pass through two
 * small tiles, in which a row holds one element of every piece. Along z and y those are rows of the
 * array. Along x the tiles are transposed on the way, so that one set of sums serves all axes. What
 * the sums carry from row to row is eighteen more rows, whatever the grid's step, and all of it
 * stays in the first cache. */
#include "cpu/filter/kernels/holes.h"
#include "cpu/filter/resample.h"

#define TAPS VXP_RESAMPLING_TAPS
#define ANCHORS (VXP_RESAMPLING_REACH + 1)
#define ROWS_ACROSS 4 /* of a tile */
#define ROWS_ALONG 64

/* With an odd number of cache lines in each, rows fall in different sets. */
#define PITCH_ACROSS (VXP_LANES_ACROSS + LINE_FLOATS)
#define PITCH_ALONG (VXP_LANES_ALONG + LINE_FLOATS)

typedef struct tile {
    _Alignas(VXP_CACHE_LINE) float rows[ROWS_ALONG * PITCH_ALONG];
    int64_t next; /* the place in a piece of what the first row holds, or will */
    int count;    /* the rows that have been read from it, or written to it */
} tile;

typedef struct sweep {
    tile in, out;
    /* The sums of twelve samples; or a ring of eleven differences. */
    _Alignas(VXP_CACHE_LINE) float state[TAPS][PITCH_ACROSS];
    float anchors[ANCHORS][PITCH_ACROSS]; /* a ring */
    float last[PITCH_ACROSS];             /* the input before */
    const vxp_strip *strip;
    const vxp_resampling *job;
    int64_t width, pitch, outputs;
    int depth;
    bool met_hole;
    /* For each lane along x, and otherwise for the first: its line, and its piece's number. */
    const char *from[VXP_LANES_ALONG];
    float *to[VXP_LANES_ALONG];
    int64_t piece[VXP_LANES_ALONG];
} sweep;

static void read_inputs(sweep *own, const char *from, int64_t count, float *to)
{
    const vxp_resampling *job = own->job;
    if (job->interpolates) {
        memcpy(to, from, (size_t)count * sizeof *to);
        return;
    }
    const bool has_holes = start_row(job->type, from, count, to);
    own->met_hole |= has_holes;
    if (!has_holes && !job->reads_weights)
        return;
    const bool reads_weights = job->reads_weights;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        to[i] = reads_weights ? vxp_resampling_start(to[i], true) : vxp_mean_term(to[i]);
}

static void write_outputs(const sweep *own, const float *from, int64_t count, float *to)
{
    if (own->job->interpolates)
        finish_as(VXP_RECIPE_GAUSSIAN, from, from, count, own->strip->streaming, to);
    else if (own->strip->streaming)
        vxp_stream_bytes((char *)to, (const char *)from, count * (int64_t)sizeof *to);
    else
        memcpy(to, from, (size_t)count * sizeof *to);
}

static int64_t first_input(const sweep *own, int64_t lane)
{
    const vxp_pieces *cut = own->strip->cut;
    return cut->first_input + own->piece[lane] * cut->input_step + own->in.next;
}

static void fill_across(sweep *own)
{
    const vxp_resampling *job = own->job;
    const int64_t length = job->shape[job->axis], stride = job->strides[job->axis];
    const int64_t lanes = own->strip->lanes;
    for (int64_t row = 0, at = first_input(own, 0); row < ROWS_ACROSS; row++, at++) {
        vxp_prefetch_bytes(own->from[0], vxp_mirror_once(at + 2 * ROWS_AHEAD, length) * stride,
                           lanes * job->strides[3]);
        read_inputs(own, own->from[0] + vxp_mirror_once(at, length) * stride, lanes,
                    own->in.rows + row * PITCH_ACROSS);
    }
}

/* Reads ROWS_ALONG inputs of a line, from `at` on. */
static void read_line(sweep *own, const char *line, int64_t at, float *to)
{
    const int64_t length = own->job->shape[3], size = own->job->strides[3];
    if (at >= 0 && at + ROWS_ALONG <= length) {
        vxp_prefetch_bytes(line, (at + ROWS_ALONG) * size, ROWS_ALONG * size);
        read_inputs(own, line + at * size, ROWS_ALONG, to);
        return;
    }
    /* Mirrored, they are still neighbours. */
    const int64_t ends[] = {vxp_mirror_once(at, length),
                            vxp_mirror_once(at + ROWS_ALONG - 1, length)};
    const bool has_first = at < 0 && at + ROWS_ALONG > 0;
    const bool has_last = (at < length && at + ROWS_ALONG > length) || at < -length;
    const int64_t first = has_first ? 0 : vxp_min(ends[0], ends[1]);
    const int64_t last = has_last ? length - 1 : vxp_max(ends[0], ends[1]);
    float inputs[ROWS_ALONG];
    read_inputs(own, line + first * size, last - first + 1, inputs);
    for (int64_t i = 0; i < ROWS_ALONG; i++)
        to[i] = inputs[vxp_mirror_once(at + i, length) - first];
}

static void fill_along(sweep *own)
{
    _Alignas(VXP_CACHE_LINE) float lines[SQUARE][ROWS_ALONG] = {{0}};
    for (int64_t first = 0; first < own->strip->lanes; first += SQUARE) {
        for (int64_t lane = first; lane < vxp_min(first + SQUARE, own->strip->lanes); lane++)
            read_line(own, own->from[lane], first_input(own, lane), lines[lane - first]);
        for (int64_t row = 0; row < ROWS_ALONG; row += SQUARE)
            transpose_square(lines[0] + row, ROWS_ALONG, own->in.rows + row * PITCH_ALONG + first,
                             PITCH_ALONG);
    }
}

/* Returns the next row of inputs. Those of the tile that follow it stay in place meanwhile. */
static const float *next_input(sweep *own)
{
    if (own->in.count == own->depth) {
        (own->job->axis == 3 ? fill_along : fill_across)(own);
        own->in.next += own->depth;
        own->in.count = 0;
    }
    return own->in.rows + own->in.count++ * own->pitch;
}

static void flush_along(sweep *own)
{
    const vxp_strip *strip = own->strip;
    _Alignas(VXP_CACHE_LINE) float lines[SQUARE][ROWS_ALONG];
    for (int64_t first = 0; first < strip->lanes; first += SQUARE) {
        for (int64_t row = 0; row < ROWS_ALONG; row += SQUARE)
            transpose_square(own->out.rows + row * PITCH_ALONG + first, PITCH_ALONG, lines[0] + row,
                             ROWS_ALONG);
        for (int64_t lane = first; lane < vxp_min(first + SQUARE, strip->lanes); lane++) {
            const int64_t at = own->piece[lane] * strip->cut->outputs + own->out.next;
            const int64_t count = vxp_min(own->out.count, own->job->to_length - at);
            if (count > 0)
                write_outputs(own, lines[lane - first], count, own->to[lane] + at);
        }
    }
}

static float *output_row(sweep *own)
{
    return own->out.rows + own->out.count * own->pitch;
}

/* Keeps what was written to output_row(), and returns whether more is wanted. */
static bool keep_output(sweep *own)
{
    const vxp_strip *strip = own->strip;
    const bool wants_more = own->out.next + ++own->out.count < own->outputs;
    if (own->job->axis != 3)
        write_outputs(own, own->out.rows, strip->lanes,
                      own->to[0] + (own->piece[0] * strip->cut->outputs + own->out.next) *
                                       strip->cut->inner);
    else if (own->out.count == ROWS_ALONG || !wants_more)
        flush_along(own);
    else
        return true;
    own->out.next += own->out.count;
    own->out.count = 0;
    return wants_more;
}

/* Adds neighbouring rows of one interval to the sums. If they end it, the first sum is complete and
 * the others move up; `anchor` is then that of the first, and is replaced. */
ALWAYS_INLINE void add_rows(sweep *own, const float *inputs, const float *const *weights, int rows,
                            float *anchor)
{
    float *output = output_row(own);
    for (int64_t x = 0, width = own->width, pitch = own->pitch; x < width; x += FLOATS) {
        floats sums[TAPS], last = load_floats(own->last + x);
#pragma GCC unroll 12
        for (int tap = 0; tap < TAPS; tap++)
            sums[tap] = load_floats(own->state[tap] + x);
        for (int row = 0; row < rows; row++) {
            const floats input = load_floats(inputs + row * pitch + x), difference = input - last;
#pragma GCC unroll 12
            for (int tap = 0; tap < TAPS; tap++)
                sums[tap] = add_product(sums[tap], weights[row][tap], difference);
            last = input;
        }
        store_floats(own->last + x, last);
        const int moves = anchor != NULL;
#pragma GCC unroll 12
        for (int tap = 0; tap < TAPS; tap++)
            store_floats(own->state[tap] + x, tap + moves < TAPS ? sums[tap + moves] : (floats){0});
        if (anchor != NULL) {
            store_floats(output + x, load_floats(anchor + x) + sums[0]);
            store_floats(anchor + x, last);
        }
    }
}

static void decimate(sweep *own)
{
    const vxp_resampling *job = own->job;
    vxp_phase phase = own->strip->cut->phase;
    for (int64_t intervals = 0;;) {
        const float *inputs = next_input(own), *weights[ROWS_ALONG];
        int rows = 0;
        bool ends = false;
        for (;; own->in.count++) {
            weights[rows++] = job->weights + (int64_t)phase.in_period * TAPS;
            ends = vxp_advance(job->grid, &phase);
            if (ends || own->in.count == own->depth)
                break;
        }
        if (!ends) {
            add_rows(own, inputs, weights, rows, NULL);
            continue;
        }
        add_rows(own, inputs, weights, rows, own->anchors[intervals % VXP_RESAMPLING_REACH]);
        if (++intervals >= TAPS && !keep_output(own))
            return;
    }
}

static void add_sample(sweep *own, const float *input, float *difference, float *anchor)
{
    for (int64_t x = 0, width = own->width; x < width; x += FLOATS) {
        const floats sample = load_floats(input + x);
        store_floats(difference + x, sample - load_floats(own->last + x));
        store_floats(own->last + x, sample);
        store_floats(anchor + x, sample);
    }
}

static void interpolate_row(sweep *own, const float *const *differences, const float *anchor,
                            const float *restrict weights)
{
    float *restrict output = output_row(own);
    for (int64_t x = 0, width = own->width; x < width; x += RUN_FLOATS) {
        floats sums[RUN] = {{0}};
#pragma GCC unroll 11
        for (int tap = 0; tap < TAPS - 1; tap++)
#pragma GCC unroll 4
            for (int64_t i = 0; i < RUN; i++)
                sums[i] = add_product(sums[i], weights[tap],
                                      load_floats(differences[tap] + x + i * FLOATS));
#pragma GCC unroll 4
        for (int64_t i = 0; i < RUN; i++)
            store_floats(output + x + i * FLOATS, load_floats(anchor + x + i * FLOATS) + sums[i]);
    }
}

static void interpolate(sweep *own)
{
    const vxp_resampling *job = own->job;
    vxp_phase phase = own->strip->cut->phase;
    for (int64_t samples = 1;; samples++) {
        add_sample(own, next_input(own), own->state[samples % (TAPS - 1)],
                   own->anchors[samples % ANCHORS]);
        if (samples < TAPS)
            continue;
        const float *differences[TAPS - 1];
        for (int tap = 0; tap < TAPS - 1; tap++)
            differences[tap] = own->state[(samples + 1 + tap) % (TAPS - 1)];
        do {
            interpolate_row(own, differences, own->anchors[(samples + 1) % ANCHORS],
                            job->weights + (int64_t)phase.in_period * TAPS);
            if (!keep_output(own))
                return;
        } while (!vxp_advance(job->grid, &phase));
    }
}

static bool resample(const vxp_strip *strip)
{
    const vxp_resampling *job = strip->job;
    const vxp_pieces *cut = strip->cut;
    const bool is_along = job->axis == 3;
    sweep own = {.strip = strip,
                 .job = job,
                 .width = vxp_round_up(strip->lanes, RUN_FLOATS),
                 .pitch = is_along ? PITCH_ALONG : PITCH_ACROSS,
                 .depth = is_along ? ROWS_ALONG : ROWS_ACROSS};
    own.in.count = own.depth;
    for (int64_t lane = 0; lane < (is_along ? strip->lanes : 1); lane++) {
        const int64_t line = (strip->first + lane) % cut->lines;
        own.piece[lane] = (strip->first + lane) / cut->lines;
        own.from[lane] = vxp_line_input(job, line);
        own.to[lane] = vxp_line_output(job, cut, line);
    }
    own.outputs = vxp_min(cut->outputs, job->to_length - own.piece[0] * cut->outputs);
    (job->interpolates ? interpolate : decimate)(&own);
    return own.met_hole;
}

static void mend_holes(const vxp_mending *job, int64_t item, vxp_int3 first, int64_t count)
{
    const vxp_filtering *image = &job->image;
    const int64_t index = item * vxp_voxel_count(image->shape) + vxp_index_of(image->shape, first);
    const char *voxels =
        vxp_row(&image->voxels, item, first.z, first.y) + first.x * vxp_format_of(image->type).size;
    _Alignas(VXP_CACHE_LINE) float line[VXP_LANES_ACROSS] = {0};
    uint64_t marks[VXP_LANES_ACROSS / VXP_FILTER_BLOCK];
    uint32_t holes[VXP_LANES_ACROSS + 2] = {0};
    int64_t hole_count = 0;
    if (start_row(image->type, voxels, count, line)) {
        mark_holes(line, VXP_LANES_ACROSS / VXP_FILTER_BLOCK, marks);
        hole_count = list_holes(marks, count, holes);
    }
    float *response = job->response + index;
    if (job->filled == NULL) {
        for (int64_t i = 0; i < hole_count; i++)
            response[holes[i]] = vxp_float_from_bits(VXP_NAN_BITS);
        return;
    }
    float *filled = job->filled + index;
    for (int64_t i = 0; i < hole_count; i++) {
        const int64_t x = holes[i];
        line[x] = vxp_filter_start(vxp_filled_hole(
            image, item, vxp_int3_of(first.z, first.y, first.x + x), response[x], filled[x]));
    }
    /* The next pass starts from these again, and so gets what it would from the voxels. */
    finish_row(VXP_RECIPE_GAUSSIAN, line, line, count, false, filled);
}

const vxp_wide_kernels JOIN(vxp_wide_kernels_, ISA_NAME, ) = {resample, mend_holes};
