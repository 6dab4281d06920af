/* A wide filter's pass over a strip of pieces, each in a SIMD lane.
 *
 * The pieces are in one phase, so all lanes share each weight. The sums read and write rows that
 * hold one element of every piece. Along z and y those are the arrays' own rows, where their type
 * and alignment allow. Otherwise they pass through two small tiles, which along x are transposed on
 * the way, so that one set of sums serves all axes.
 *
 * The sums go down a tile's rows a column at a time. The twelve sums or eleven differences of a
 * column stay in registers meanwhile, so a multiply-add needs no load but that of its weight. All
 * columns take the same steps, which are therefore worked out first. Later inputs and outputs are
 * asked for on the way down, so that memory and arithmetic are busy together. Those of a strip's
 * last rows are the next strip's first. */
#include "cpu/filter/kernels/holes.h"
#include "cpu/filter/resample.h"

#define TAPS VXP_RESAMPLING_TAPS
#define ANCHORS (VXP_RESAMPLING_REACH + 1)
#define ROWS_ACROSS 16 /* of a tile */
#define ROWS_ALONG 64
#define SHORT_LINE 1024 /* along x; the cache holds two strips of such lines */

#define VECTOR_IS_LINE (VECTOR_BYTES / VXP_CACHE_LINE != 0)
#define COLUMN (FLOAT_REGISTERS / 16) /* in vectors */
#define COLUMN_FLOATS ((int64_t)COLUMN * FLOATS)

/* With an odd number of cache lines in each, rows fall in different sets. */
#define PITCH_ACROSS (VXP_LANES_ACROSS + VXP_LINE_FLOATS)
#define PITCH_ALONG (VXP_LANES_ALONG + VXP_LINE_FLOATS)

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
    const char *input;
    float *output; /* NULL while the sums are starting */
    float *anchor;
    int64_t ahead, output_ahead; /* rows to ask for, in bytes from the strip's first line */
    bool ends;                   /* an interval */
} step;

typedef struct sweep {
    tile in, out;
    /* The sums of twelve samples; or eleven differences. The input before follows either. */
    _Alignas(VXP_CACHE_LINE) float state[TAPS + 1][PITCH_ACROSS];
    float anchors[ANCHORS][PITCH_ACROSS]; /* a ring */
    const char *inputs[ROWS_ALONG];
    int64_t ahead[ROWS_ALONG];
    const vxp_strip *strip;
    const vxp_resampling *job;
    int64_t width, pitch, outputs;
    int64_t most_inputs;   /* that a piece needs */
    int64_t last_column;   /* where it starts in the rows; it may overlap the one before */
    int64_t to_next_strip; /* in bytes of the input */
    int depth;
    bool reads_array, writes_array; /* and not the tile */
    bool met_hole;
    /* For each lane along x, and otherwise for the first: its line, and its piece's number. */
    const char *from[VXP_LANES_ALONG];
    float *to[VXP_LANES_ALONG];
    int64_t piece[VXP_LANES_ALONG];
} sweep;

/* The rows are too short for a call of memcpy(). The last vector overlaps the one before. */
ALWAYS_INLINE void copy_floats(float *to, const float *from, int64_t count)
{
    if (count < FLOATS) {
        memcpy(to, from, (size_t)count * sizeof *to);
        return;
    }
    for (int64_t x = 0; x < count - FLOATS; x += FLOATS)
        store_floats(to + x, computed_now(load_floats(from + x)));
    store_floats(to + count - FLOATS, load_floats(from + count - FLOATS));
}

/* Any type but float32 goes through vxp_filter_start() here, and float32 in the sums. */
static void read_inputs(const sweep *own, const char *from, int64_t count, float *to)
{
    if (own->job->type == VXP_F32)
        copy_floats(to, (const float *)from, count);
    else
        (void)start_row(own->job->type, from, count, to);
}

static void write_outputs(const sweep *own, const float *from, int64_t count, float *to)
{
    if (own->strip->streaming)
        vxp_stream_bytes((char *)to, (const char *)from, count * (int64_t)sizeof *to);
    else
        copy_floats(to, from, count);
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
        const bool wraps = own->in.next + row + ROWS_ACROSS >= own->most_inputs;
        const int64_t later = at + ROWS_ACROSS - (wraps ? own->most_inputs : 0);
        own->ahead[row] =
            vxp_mirror_once(later, length) * stride + (wraps ? own->to_next_strip : 0);
        const char *from = own->from[0] + vxp_mirror_once(at, length) * stride;
        if (own->reads_array)
            own->inputs[row] = from;
        else
            read_inputs(own, from, own->strip->lanes, own->in.rows + row * PITCH_ACROSS);
    }
}

/* Returns `count` inputs of a line from `at` on, which are either the line's own or in `room`. */
static const float *read_line(const sweep *own, const char *line, int64_t at, int64_t count,
                              float *room)
{
    const int64_t length = own->job->shape[3], size = own->job->strides[3], end = at + count;
    if (at >= 0 && end <= length) {
        if (own->job->type == VXP_F32)
            return (const float *)line + at;
        read_inputs(own, line + at * size, count, room);
        return room;
    }
    /* Mirrored, they are still neighbours. */
    const int64_t ends[] = {vxp_mirror_once(at, length), vxp_mirror_once(end - 1, length)};
    const bool has_first = at < 0 && end > 0;
    const bool has_last = (at < length && end > length) || at < -length;
    const int64_t first = has_first ? 0 : vxp_min(ends[0], ends[1]);
    const int64_t last = has_last ? length - 1 : vxp_max(ends[0], ends[1]);
    float converted[ROWS_ALONG];
    const float *inputs = converted;
    if (own->job->type == VXP_F32)
        inputs = (const float *)line + first;
    else
        read_inputs(own, line + first * size, last - first + 1, converted);
    int64_t x = at;
    for (; x < vxp_min(0, end); x++)
        room[x - at] = inputs[vxp_mirror_once(x, length) - first];
    if (x < vxp_min(length, end))
        copy_floats(room + x - at, inputs + x - first, vxp_min(length, end) - x);
    for (x = vxp_max(x, length); x < end; x++)
        room[x - at] = inputs[vxp_mirror_once(x, length) - first];
    return room;
}

static void fill_along(sweep *own)
{
    const int64_t lanes = own->strip->lanes;
    const int64_t count =
        vxp_min(vxp_round_up(own->most_inputs - own->in.next, FLOATS), ROWS_ALONG);
    const int64_t size = own->job->strides[3];
    const int64_t further = own->most_inputs <= SHORT_LINE ? own->to_next_strip : ROWS_ALONG * size;
    static const float zeros[ROWS_ALONG];
    _Alignas(VXP_CACHE_LINE) float room[FLOATS][ROWS_ALONG];
    for (int64_t first = 0; first < lanes; first += FLOATS) {
        const float *lines[FLOATS];
        for (int64_t i = 0, lane = first; i < FLOATS; i++, lane++) {
            lines[i] = zeros;
            if (lane >= lanes)
                continue;
            const int64_t at = first_input(own, lane);
            lines[i] = read_line(own, own->from[lane], at, count, room[i]);
            own->ahead[lane] = own->from[lane] - own->from[0] + at * size + further;
        }
        for (int64_t row = 0; row < count; row += FLOATS)
            transpose_square(lines, row, own->in.rows + row * PITCH_ALONG + first, PITCH_ALONG);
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
        for (int64_t row = 0; row < own->out.count; row += FLOATS) {
            const float *rows[FLOATS];
#pragma GCC unroll 16
            for (int64_t i = 0; i < FLOATS; i++)
                rows[i] = own->out.rows + (row + i) * PITCH_ALONG;
            transpose_square(rows, first, lines[0] + row, ROWS_ALONG);
        }
        for (int64_t lane = first; lane < vxp_min(first + FLOATS, strip->lanes); lane++) {
            const int64_t at = own->piece[lane] * strip->cut->outputs + own->out.next;
            const int64_t count = vxp_min(own->out.count, own->job->to_length - at);
            if (count > 0)
                write_outputs(own, lines[lane - first], count, own->to[lane] + at);
        }
    }
}

/* Along z or y, where a row of the tile belongs in the first line. */
static int64_t output_place(const sweep *own, int64_t row)
{
    const vxp_pieces *cut = own->strip->cut;
    return (own->piece[0] * cut->outputs + own->out.next + row) * cut->inner;
}

static void flush_across(sweep *own)
{
    for (int64_t row = 0; row < own->out.count && !own->writes_array; row++)
        write_outputs(own, own->out.rows + row * PITCH_ACROSS, own->strip->lanes,
                      own->to[0] + output_place(own, row));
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
                 .input = own->inputs[own->in.count],
                 .output = own->writes_array ? own->to[0] + output_place(own, own->out.count)
                                             : own->out.rows + own->out.count * own->pitch,
                 .ahead = own->ahead[own->in.count]};
    const int64_t row = own->out.count;
    const int64_t later = own->job->axis == 3 ? row * own->job->to_length + own->out.next
                                              : output_place(own, row + ROWS_ACROSS / 2);
    next.output_ahead = later * (int64_t)sizeof(float);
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

ALWAYS_INLINE void ask_for_column(const void *line, int64_t offset)
{
    vxp_prefetch_bytes(line, offset, COLUMN_FLOATS * sizeof(float));
}

/* Only whole cache lines are worth storing past the caches. */
ALWAYS_INLINE void put_outputs(float *to, floats values, bool streaming)
{
    _Alignas(VXP_CACHE_LINE) float line[VXP_LINE_FLOATS];
    store_floats(line, values);
    if (VECTOR_IS_LINE && streaming)
        vxp_stream_line((char *)to, (const char *)line);
    else
        store_floats(to, values);
}

/* At an interval's end the first sum is complete, and the others move up. The step's anchor is that
 * of the first, and is replaced. The column lies at `x` in the state and at `place` in the rows. */
ALWAYS_INLINE void end_interval(const step *at, int64_t x, int64_t place, bool streaming,
                                column *sums)
{
    float *anchor = at->anchor + x, *output = at->output;
#pragma GCC unroll 2
    for (int64_t i = 0; i < COLUMN; i++) {
        if (output != NULL)
            put_outputs(output + place + i * FLOATS,
                        load_floats(anchor + i * FLOATS) + sums->rows[0][i], streaming);
        store_floats(anchor + i * FLOATS, sums->rows[TAPS][i]);
#pragma GCC unroll 13
        for (int tap = 0; tap < TAPS; tap++)
            sums->rows[tap][i] = tap + 1 < TAPS ? sums->rows[tap + 1][i] : (floats){0};
    }
}

/* `type` is that of the steps' inputs. */
ALWAYS_INLINE void decimate_column(sweep *own, vxp_type type, const step *at, const step *end,
                                   int64_t x)
{
    const vxp_resampling *job = own->job;
    const int64_t place = vxp_min(x, own->last_column), size = vxp_format_of(type).size;
    const int64_t offset = x * job->strides[3];
    const bool is_cached = !own->strip->streaming, streaming = own->writes_array && !is_cached;
    const void *from = own->from[0], *to = own->to[0];
    /* These make vxp_resampling_start() of a finite input. Adding -0 changes no number. */
    const float scale = job->reads_weights ? 0 : job->type == type ? vxp_filter_start(1) : 1;
    const float addend = job->reads_weights ? vxp_filter_start(1) : -0.0F;
    uint64_t holes = 0;
    column sums;
    load_column(own, x, TAPS + 1, &sums);
    floats *last = sums.rows[TAPS];
    for (; at < end; at++) {
        floats differences[COLUMN];
        ask_for_column(from, at->ahead + offset);
#pragma GCC unroll 2
        for (int64_t i = 0; i < COLUMN; i++) {
            floats input = load_as_floats(type, at->input + (place + i * FLOATS) * size) * scale;
            if (type == VXP_F32) {
                holes |= hole_bits(input);
                input = zero_at_holes(input + addend, input);
            }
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
        if (is_cached)
            ask_for_column(to, at->output_ahead + x * (int64_t)sizeof(float));
        end_interval(at, x, place, streaming, &sums);
    }
    store_column(own, x, TAPS + 1, &sums);
    own->met_hole |= holes != 0;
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
            end->output = intervals >= TAPS ? end->output : NULL;
            own->out.count += end->ends && intervals >= TAPS;
        }
        for (int64_t x = 0; x < own->width; x += COLUMN_FLOATS)
            if (own->reads_array && own->job->type == VXP_U16)
                decimate_column(own, VXP_U16, steps, end, x);
            else
                decimate_column(own, VXP_F32, steps, end, x);
    }
}

/* Takes the step's input as the next sample, and keeps it in place of an anchor that is used up. */
ALWAYS_INLINE void add_sample(const step *at, int64_t x, int64_t place, column *differences)
{
    floats *last = differences->rows[TAPS - 1];
#pragma GCC unroll 2
    for (int64_t i = 0; i < COLUMN; i++) {
        const floats sample = load_floats((const float *)at->input + place + i * FLOATS);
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
    const int64_t place = vxp_min(x, own->last_column);
    const bool is_cached = !own->strip->streaming, streaming = own->writes_array && !is_cached;
    const void *from = own->from[0], *to = own->to[0];
    const int64_t offset = x * (int64_t)sizeof(float);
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
            if (is_cached)
                ask_for_column(to, at->output_ahead + x * (int64_t)sizeof(float));
            const float *anchor = at->anchor + x;
            float *output = at->output + place;
#pragma GCC unroll 2
            for (int64_t i = 0; i < COLUMN; i++)
                put_outputs(output + i * FLOATS,
                            finish_floats(load_floats(anchor + i * FLOATS) + sums[i]), streaming);
        }
        if (at->ends) {
            ask_for_column(from, at->ahead + offset);
            add_sample(at, x, place, &differences);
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
        own->ahead[row] = 0;
        own->inputs[row] = (const char *)(own->in.rows + row * own->pitch);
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
    const vxp_coarse_grid grid = job->grid;
    own.most_inputs = job->interpolates ? own.outputs * grid.samples / grid.voxels + TAPS + 2
                                        : (own.outputs + TAPS) * grid.voxels / grid.samples + 1;
    const bool has_rows = !is_along && strip->lanes >= COLUMN_FLOATS;
    const bool has_whole_lines = VECTOR_IS_LINE &&
                                 vxp_bytes_to_line((const char *)own.to[0]) == 0 &&
                                 (cut->inner | strip->lanes) % VXP_LINE_FLOATS == 0;
    own.last_column = (has_rows ? strip->lanes : own.width) - COLUMN_FLOATS;
    own.reads_array = has_rows && (job->type == VXP_F32 || (job->type == VXP_U16));
    own.writes_array = has_rows && (has_whole_lines || !strip->streaming);
    own.to_next_strip =
        vxp_line_input(job, (strip->first + strip->lanes) % cut->lines) - own.from[0];
    clear(&own);
    (job->interpolates ? interpolate : decimate)(&own);
    return own.met_hole;
}

/* NOLINTBEGIN(clang-analyzer-core.*): it loses count of the holes that are listed */
static void mend_holes(const vxp_mending *job, int64_t item, vxp_int3 first, int64_t count)
{
    const vxp_filtering *image = &job->image;
    const int64_t index = item * vxp_voxel_count(image->shape) + vxp_index_of(image->shape, first);
    const int64_t size = vxp_format_of(image->type).size;
    const char *voxels = vxp_row(&image->voxels, item, first.z, first.y) + first.x * size;
    _Alignas(VXP_CACHE_LINE) float line[VXP_MENDED_AT_ONCE];
    uint64_t marks[VXP_MENDED_AT_ONCE / VXP_FILTER_BLOCK];
    uint32_t holes[VXP_MENDED_AT_ONCE + 2];
    int64_t hole_count = 0;
    float *response = job->response + index;
    if (start_row(image->type, voxels, count, line)) {
        const int64_t blocks = vxp_divide_up(count, VXP_FILTER_BLOCK);
        memset(line + count, 0, (size_t)(blocks * VXP_FILTER_BLOCK - count) * sizeof *line);
        mark_holes(line, blocks, marks);
        hole_count = list_holes(marks, count, holes);
    }
    if (job->filled == NULL) {
        for (int64_t i = 0; i < hole_count; i++)
            response[holes[i]] = vxp_float_from_bits(VXP_NAN_BITS);
        return;
    }
    float *filled = job->filled + index;
    /* Asked for first, so that the cache misses overlap. */
    for (int64_t i = 0; i < hole_count; i++)
        __builtin_prefetch(response + holes[i]);
    vxp_prefetch_bytes((const char *)filled, 0, count * (int64_t)sizeof *filled);
    for (int64_t i = 0; i < hole_count; i++) {
        const int64_t x = holes[i];
        line[x] = vxp_filter_start(vxp_filled_hole(
            image, item, vxp_int3_of(first.z, first.y, first.x + x), response[x], filled[x]));
    }
    /* The next pass starts from these again, and so gets what it would from the voxels. */
    finish_row(VXP_RECIPE_GAUSSIAN, line, line, count, false, filled);
}
/* NOLINTEND(clang-analyzer-core.*) */

const vxp_wide_kernels JOIN(vxp_wide_kernels_, ISA_NAME, ) = {resample, mend_holes};
