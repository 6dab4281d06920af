/* A wide filter's pass over a strip of pieces, each in a SIMD lane.
 *
 * The pieces are in one phase, so all lanes share each weight. Inputs and outputs pass through two
 * small tiles, in which a row holds one element of every piece. Along z and y those are rows of the
 * array. Along x the tiles are transposed on the way, so that one set of sums serves all axes.
 *
 * The sums go down the tiles a column at a time. The twelve sums or eleven differences of a column
 * stay in registers meanwhile, so a multiply-add needs no load but that of its weight. All columns
 * take the same steps, which are therefore worked out first. The next tile's inputs are asked for
 * on the way down, so that memory and arithmetic are busy together. */
#include "cpu/filter/kernels/holes.h"
#include "cpu/filter/resample.h"

#define TAPS VXP_RESAMPLING_TAPS
#define ANCHORS (VXP_RESAMPLING_REACH + 1)
#define ROWS_ACROSS 16 /* of a tile */
#define ROWS_ALONG 64

#define COLUMN (FLOAT_REGISTERS / 16) /* in vectors */
#define COLUMN_FLOATS ((int64_t)COLUMN * FLOATS)

/* With an odd number of cache lines in each, rows fall in different sets. */
#define PITCH_ACROSS (VXP_LANES_ACROSS + LINE_FLOATS)
#define PITCH_ALONG (VXP_LANES_ALONG + LINE_FLOATS)

_Static_assert(ROWS_ALONG == VXP_LANES_ALONG, "along x, each row asks for the inputs of one lane");

typedef struct tile {
    _Alignas(VXP_CACHE_LINE) float rows[ROWS_ACROSS * PITCH_ACROSS];
    int64_t next; /* the place in a piece of what the first row holds, or will */
    int count;    /* the rows that have been read from it, or written to it */
} tile;

_Static_assert(sizeof(float[ROWS_ALONG][PITCH_ALONG]) <= sizeof((tile *)0)->rows, "either fits");

/* What is done for one voxel of the pieces. */
typedef struct step {
    const float *weights;
    const float *input;
    float *output;
    float *anchor;
    const char *ahead; /* a row of inputs to ask for */
    bool ends;         /* an interval */
} step;

typedef struct sweep {
    tile in, out;
    /* The sums of twelve samples; or eleven differences. The input before follows either. */
    _Alignas(VXP_CACHE_LINE) float state[TAPS + 1][PITCH_ACROSS];
    float anchors[ANCHORS][PITCH_ACROSS]; /* a ring */
    const char *ahead[ROWS_ALONG];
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
    for (int64_t row = 0, at = first_input(own, 0); row < ROWS_ACROSS; row++, at++) {
        own->ahead[row] = own->from[0] + vxp_mirror_once(at + ROWS_ACROSS, length) * stride;
        read_inputs(own, own->from[0] + vxp_mirror_once(at, length) * stride, own->strip->lanes,
                    own->in.rows + row * PITCH_ACROSS);
    }
}

/* Reads ROWS_ALONG inputs of a line, from `at` on. */
static void read_line(sweep *own, const char *line, int64_t at, float *to)
{
    const int64_t length = own->job->shape[3], size = own->job->strides[3];
    if (at >= 0 && at + ROWS_ALONG <= length) {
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
    const vxp_resampling *job = own->job;
    const int64_t lanes = own->strip->lanes;
    _Alignas(VXP_CACHE_LINE) float lines[FLOATS][ROWS_ALONG];
    if (lanes < FLOATS)
        memset(lines, 0, sizeof lines);
    for (int64_t first = 0; first < lanes; first += FLOATS) {
        for (int64_t lane = first; lane < vxp_min(first + FLOATS, lanes); lane++) {
            const int64_t at = first_input(own, lane);
            read_line(own, own->from[lane], at, lines[lane - first]);
            own->ahead[lane] =
                own->from[lane] + vxp_mirror_once(at + ROWS_ALONG, job->shape[3]) * job->strides[3];
        }
        for (int64_t row = 0; row < ROWS_ALONG; row += FLOATS)
            transpose_square(lines[0] + row, ROWS_ALONG, own->in.rows + row * PITCH_ALONG + first,
                             PITCH_ALONG);
    }
}

static void refill(sweep *own)
{
    if (own->in.count < own->depth)
        return;
    (own->job->axis == 3 ? fill_along : fill_across)(own);
    own->in.next += own->depth;
    own->in.count = 0;
}

static void flush_along(sweep *own)
{
    const vxp_strip *strip = own->strip;
    _Alignas(VXP_CACHE_LINE) float lines[FLOATS][ROWS_ALONG];
    for (int64_t first = 0; first < strip->lanes; first += FLOATS) {
        for (int64_t row = 0; row < own->out.count; row += FLOATS)
            transpose_square(own->out.rows + row * PITCH_ALONG + first, PITCH_ALONG, lines[0] + row,
                             ROWS_ALONG);
        for (int64_t lane = first; lane < vxp_min(first + FLOATS, strip->lanes); lane++) {
            const int64_t at = own->piece[lane] * strip->cut->outputs + own->out.next;
            const int64_t count = vxp_min(own->out.count, own->job->to_length - at);
            if (count > 0)
                write_outputs(own, lines[lane - first], count, own->to[lane] + at);
        }
    }
}

static void flush_across(sweep *own)
{
    const vxp_pieces *cut = own->strip->cut;
    for (int64_t row = 0; row < own->out.count; row++)
        write_outputs(own, own->out.rows + row * PITCH_ACROSS, own->strip->lanes,
                      own->to[0] +
                          (own->piece[0] * cut->outputs + own->out.next + row) * cut->inner);
}

static bool wants_outputs(const sweep *own)
{
    return own->out.next + own->out.count < own->outputs;
}

static bool has_room(const sweep *own)
{
    return own->in.count < own->depth && own->out.count < own->depth && wants_outputs(own);
}

/* Along x, the tile must be full, so that whole cache lines are written. */
static void flush(sweep *own)
{
    if (own->job->axis != 3)
        flush_across(own);
    else if (own->out.count == own->depth || !wants_outputs(own))
        flush_along(own);
    else
        return;
    own->out.next += own->out.count;
    own->out.count = 0;
}

/* The next step's rows, and whether it ends an interval. */
ALWAYS_INLINE step next_step(sweep *own, vxp_phase *phase)
{
    step next = {.weights = own->job->weights + (int64_t)phase->in_period * TAPS,
                 .input = own->in.rows + own->in.count * own->pitch,
                 .output = own->out.rows + own->out.count * own->pitch,
                 .ahead = own->ahead[own->in.count]};
    next.ends = vxp_advance(own->job->grid, phase);
    return next;
}

/* What a column keeps in registers. */
typedef struct column {
    floats rows[TAPS + 1][COLUMN];
} column;

ALWAYS_INLINE void load_column(const sweep *own, int64_t x, int rows, column *held)
{
#pragma GCC unroll 13
    for (int tap = 0; tap < rows; tap++)
#pragma GCC unroll 2
        for (int64_t i = 0; i < COLUMN; i++)
            held->rows[tap][i] = load_floats(own->state[tap] + x + i * FLOATS);
}

ALWAYS_INLINE void store_column(sweep *own, int64_t x, int rows, const column *held)
{
#pragma GCC unroll 13
    for (int tap = 0; tap < rows; tap++)
#pragma GCC unroll 2
        for (int64_t i = 0; i < COLUMN; i++)
            store_floats(own->state[tap] + x + i * FLOATS, held->rows[tap][i]);
}

ALWAYS_INLINE void ask_ahead(const step *at, int64_t offset)
{
    vxp_prefetch_bytes(at->ahead, offset, COLUMN_FLOATS * sizeof(float));
}

/* At an interval's end the first sum is complete, and the others move up. The step's anchor is that
 * of the first, and is replaced. */
static void decimate_column(sweep *own, const step *at, const step *end, int64_t x)
{
    const int64_t offset = x * own->job->strides[3];
    column sums;
    load_column(own, x, TAPS + 1, &sums);
    floats *last = sums.rows[TAPS];
    for (; at < end; at++) {
        floats differences[COLUMN];
        ask_ahead(at, offset);
#pragma GCC unroll 2
        for (int64_t i = 0; i < COLUMN; i++) {
            const floats input = load_floats(at->input + x + i * FLOATS);
            differences[i] = input - last[i];
            last[i] = input;
        }
#pragma GCC unroll 13
        for (int tap = 0; tap < TAPS; tap++)
#pragma GCC unroll 2
            for (int64_t i = 0; i < COLUMN; i++)
                sums.rows[tap][i] =
                    add_product(sums.rows[tap][i], at->weights[tap], differences[i]);
        if (!at->ends)
            continue;
        float *anchor = at->anchor + x, *output = at->output + x;
#pragma GCC unroll 2
        for (int64_t i = 0; i < COLUMN; i++) {
            store_floats(output + i * FLOATS, load_floats(anchor + i * FLOATS) + sums.rows[0][i]);
            store_floats(anchor + i * FLOATS, last[i]);
#pragma GCC unroll 13
            for (int tap = 0; tap < TAPS; tap++)
                sums.rows[tap][i] = tap + 1 < TAPS ? sums.rows[tap + 1][i] : (floats){0};
        }
    }
    store_column(own, x, TAPS + 1, &sums);
}

static void decimate(sweep *own)
{
    vxp_phase phase = own->strip->cut->phase;
    step steps[ROWS_ALONG];
    for (uint64_t intervals = 0; wants_outputs(own); flush(own)) {
        refill(own);
        step *end = steps;
        for (; has_room(own); end++, own->in.count++) {
            *end = next_step(own, &phase);
            end->anchor = own->anchors[intervals % VXP_RESAMPLING_REACH];
            intervals += end->ends;
            own->out.count += end->ends && intervals >= TAPS;
        }
        for (int64_t x = 0; x < own->width; x += COLUMN_FLOATS)
            decimate_column(own, steps, end, x);
    }
}

/* Takes the step's input as the next sample, and keeps it in place of an anchor that is used up. */
ALWAYS_INLINE void add_sample(const step *at, int64_t x, column *differences)
{
    floats *last = differences->rows[TAPS - 1];
#pragma GCC unroll 2
    for (int64_t i = 0; i < COLUMN; i++) {
        const floats sample = load_floats(at->input + x + i * FLOATS);
#pragma GCC unroll 13
        for (int tap = 0; tap < TAPS - 1; tap++)
            differences->rows[tap][i] =
                tap + 2 < TAPS ? differences->rows[tap + 1][i] : sample - last[i];
        last[i] = sample;
        store_floats(at->anchor + x + i * FLOATS, sample);
    }
}

/* A step with no weights only takes a sample. */
static void interpolate_column(sweep *own, const step *at, const step *end, int64_t x)
{
    column differences;
    load_column(own, x, TAPS, &differences);
    for (; at < end; at++) {
        if (at->weights != NULL) {
            floats sums[COLUMN] = {{0}};
#pragma GCC unroll 13
            for (int tap = 0; tap < TAPS - 1; tap++)
#pragma GCC unroll 2
                for (int64_t i = 0; i < COLUMN; i++)
                    sums[i] = add_product(sums[i], at->weights[tap], differences.rows[tap][i]);
            const float *anchor = at->anchor + x;
            float *output = at->output + x;
#pragma GCC unroll 2
            for (int64_t i = 0; i < COLUMN; i++)
                store_floats(output + i * FLOATS, load_floats(anchor + i * FLOATS) + sums[i]);
        }
        if (at->ends) {
            ask_ahead(at, x * (int64_t)sizeof(float));
            add_sample(at, x, &differences);
        }
    }
    store_column(own, x, TAPS, &differences);
}

static void interpolate(sweep *own)
{
    vxp_phase phase = own->strip->cut->phase;
    step steps[ROWS_ALONG + TAPS];
    for (uint64_t samples = 0; wants_outputs(own); flush(own)) {
        refill(own);
        step *end = steps;
        for (; has_room(own); end++) {
            vxp_phase unused = phase;
            *end = next_step(own, samples >= TAPS ? &phase : &unused);
            end->anchor = own->anchors[samples % ANCHORS];
            if (samples < TAPS) {
                end->weights = NULL;
                end->ends = true;
            }
            own->out.count += samples >= TAPS;
            own->in.count += end->ends;
            samples += end->ends;
        }
        for (int64_t x = 0; x < own->width; x += COLUMN_FLOATS)
            interpolate_column(own, steps, end, x);
    }
}

/* Lanes past the strip's are summed too, and must not hold numbers that are slow to work on. */
static void clear(sweep *own)
{
    const int64_t lanes = own->strip->lanes;
    for (int tap = 0; tap <= TAPS; tap++)
        memset(own->state[tap], 0, (size_t)own->width * sizeof(float));
    for (int row = 0; row < ANCHORS; row++)
        memset(own->anchors[row], 0, (size_t)own->width * sizeof(float));
    for (int row = 0; row < own->depth; row++) {
        own->ahead[row] = own->from[0];
        if (lanes < own->width)
            memset(own->in.rows + row * own->pitch + lanes, 0,
                   (size_t)(own->width - lanes) * sizeof(float));
    }
    own->in.next = own->out.next = own->out.count = 0;
    own->in.count = own->depth;
    own->met_hole = false;
}

static bool resample(const vxp_strip *strip)
{
    const vxp_resampling *job = strip->job;
    const vxp_pieces *cut = strip->cut;
    const bool is_along = job->axis == 3;
    sweep own;
    own.strip = strip;
    own.job = job;
    own.width = vxp_round_up(strip->lanes, COLUMN_FLOATS);
    own.pitch = is_along ? PITCH_ALONG : PITCH_ACROSS;
    own.depth = is_along ? ROWS_ALONG : ROWS_ACROSS;
    for (int64_t lane = 0; lane == 0 || (is_along && lane < strip->lanes); lane++) {
        const int64_t line = (strip->first + lane) % cut->lines;
        own.piece[lane] = (strip->first + lane) / cut->lines;
        own.from[lane] = vxp_line_input(job, line);
        own.to[lane] = vxp_line_output(job, cut, line);
    }
    own.outputs = vxp_min(cut->outputs, job->to_length - own.piece[0] * cut->outputs);
    clear(&own);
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
