/* A wide filter's pass over a strip of pieces, each in a SIMD lane.
 *
 * The pieces are in one phase, so all lanes share each weight. strip_rows.h brings the inputs, and
 * takes the outputs away.
 *
 * The sums go down a tile's rows a column at a time. The twelve sums or eleven differences of a
 * column stay in registers meanwhile, so a multiply-add needs no load but that of its weight. All
 * columns take the same steps, which are therefore worked out first. Later inputs and outputs are
 * asked for on the way down, so that memory and arithmetic are busy together. Those of a strip's
 * last rows are the next strip's first. */
#include "cpu/filter/kernels/strip_rows.h"

#define VECTOR_IS_LINE (VECTOR_BYTES / VXP_CACHE_LINE != 0)
#define COLUMN (FLOAT_REGISTERS / 16) /* in vectors */
#define COLUMN_FLOATS ((int64_t)COLUMN * FLOATS)

/* What is done for one voxel of the pieces. */
typedef struct step {
    const float *weights;
    const char *input;
    float *output; /* NULL while the sums are starting */
    float *anchor;
    int64_t ahead, output_ahead; /* rows to ask for, in bytes from the strip's first line */
    bool ends;                   /* an interval */
} step;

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

bool JOIN(vxp_resample_strip_, ISA_NAME, )(const vxp_strip *strip)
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
