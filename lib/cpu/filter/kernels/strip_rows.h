/* The rows that a strip's sums read and write. Each holds one element of every piece.
 *
 * Along z and y those are the arrays' own rows, where their type and alignment allow. Otherwise
 * they pass through two small tiles, which along x are transposed on the way, so that one set of
 * sums serves all axes. */
#ifndef VXP_CPU_FILTER_KERNELS_STRIP_ROWS_H
#define VXP_CPU_FILTER_KERNELS_STRIP_ROWS_H

#include "cpu/filter/kernels/rows.h"
#include "cpu/filter/resample.h"

#define TAPS VXP_RESAMPLING_TAPS
#define ANCHORS (VXP_RESAMPLING_REACH + 1)
#define ROWS_ACROSS 16 /* of a tile */
#define ROWS_ALONG 64
#define SHORT_LINE 1024 /* along x; the cache holds two strips of such lines */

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

#endif
