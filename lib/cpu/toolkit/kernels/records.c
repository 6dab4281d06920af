/* Records from layout to layout.
 *
 * A struct is a row of units, at least as wide as its widest field. Every field lies at a multiple
 * of its size, so a column of units that hold narrower fields is halved until it is theirs, or is
 * made by the reverse. Columns on their way stay in the first cache. */
#include "cpu/toolkit/kernels/interleave.h"

typedef struct span {
    const vxp_record_plan *plan;
    int64_t first, count;
    int64_t later; /* the first record of the span to ask the source for meanwhile */
} span;

/* The column of the struct's `size` bytes at `offset`, from record `first` on. */
ALWAYS_INLINE char *column_of(const span *part, const vxp_cursor *cursor, int64_t first, int offset,
                              int size)
{
    return vxp_cursor_address(*cursor, first, part->plan->job->record_size, offset, size);
}

ALWAYS_INLINE void write_column(const span *part, const char *column, const char *later, int offset,
                                int size)
{
    char *to = column_of(part, &part->plan->job->to, part->first, offset, size);
    const int64_t bytes = part->count * size;
    const bool streaming = part->plan->streaming;
    /* Where it can, it asks for a line at a time, since a burst of requests is served badly. */
    if (streaming && ((uintptr_t)to | (uintptr_t)bytes) % VXP_CACHE_LINE == 0) {
        for (int64_t at = 0; at < bytes; at += VXP_CACHE_LINE) {
            vxp_prefetch_bytes(later, at, 1);
            vxp_stream_line(to + at, column + at);
        }
        return;
    }
    vxp_prefetch_bytes(later, 0, bytes);
    if (streaming)
        vxp_stream_bytes(to, column, bytes);
    else
        memcpy(to, column, (size_t)bytes);
}

static void part_halves(const span *part, char *column, int offset, int half, char *room);
static void join_halves(const span *part, char *column, int offset, int half, char *room);

/* NOLINTBEGIN(misc-no-recursion): `unit` halves */

/* Writes out the fields in rows of `width` units, which are the structs' bytes from `offset` on.
 * `room` takes a group of those rows, and then the halves of one column, and their halves. */
ALWAYS_INLINE void part_rows(const span *part, char *rows, int offset, int width, int unit,
                             char *room)
{
    const vxp_record_plan *plan = part->plan;
    const int64_t column_bytes = (int64_t)VXP_GROUP * unit;
    interleave_job job;
    job.rows = rows;
    job.width = width;
    job.count = part->count;
    job.rows_after = plan->job->count - part->first - part->count;
    job.streamed = 0;
    job.later = column_of(part, &plan->job->from, part->later, 0, 0) + offset * part->count;
    /* Memory is slow to take lines for several columns in turn, so all but one wait in `room`. */
    const bool one_stream = width <= MOST_ZIPPED;
#pragma GCC unroll 2
    for (int k = 0; k < width; k++) {
        const int at = offset + k * unit;
        const bool direct = plan->size_at[at] == unit && !(one_stream && job.streamed != 0);
        job.columns[k] = direct ? column_of(part, &plan->job->to, part->first, at, unit)
                                : room + k * column_bytes;
        job.streamed |= (unsigned)(direct && plan->streaming) << k;
    }
    interleave(false, &job, unit);
#pragma GCC unroll 2
    for (int k = 0; k < width; k++) {
        const int at = offset + k * unit;
        if (job.columns[k] != room + k * column_bytes || plan->size_at[at] == 0)
            continue;
        if (plan->size_at[at] == unit)
            write_column(part, job.columns[k], job.later + k * unit * part->count, at, unit);
        else
            part_halves(part, job.columns[k], at, unit / 2, room + width * column_bytes);
    }
}

/* The reverse. */
ALWAYS_INLINE void join_rows(const span *part, bool is_whole, char *rows, int offset, int width,
                             int unit, char *room)
{
    const vxp_record_plan *plan = part->plan;
    const vxp_cursor *from = &plan->job->from;
    const int64_t column_bytes = (int64_t)VXP_GROUP * unit;
    interleave_job job;
    job.rows = rows;
    job.width = width;
    job.count = part->count;
    job.streamed = is_whole && plan->streaming ? ~0U : 0;
    job.later = from->layout == VXP_LAYOUT_SOA ? NULL : column_of(part, from, part->later, 0, unit);
#pragma GCC unroll 2
    for (int k = 0; k < width; k++) {
        const int at = offset + k * unit;
        const int size = plan->size_at[at];
        job.columns[k] =
            size == unit ? column_of(part, from, part->first, at, unit) : room + k * column_bytes;
        if (size == 0)
            memset(job.columns[k], 0, (size_t)column_bytes);
        else if (size != unit)
            join_halves(part, job.columns[k], at, unit / 2, room + width * column_bytes);
    }
    interleave(true, &job, unit);
}

/* Such columns are short, so that setting out would take long without the constants. */
static void part_halves(const span *part, char *column, int offset, int half, char *room)
{
    if (half == 4)
        part_rows(part, column, offset, 2, 4, room);
    else if (half == 2)
        part_rows(part, column, offset, 2, 2, room);
    else
        part_rows(part, column, offset, 2, 1, room);
}

static void join_halves(const span *part, char *column, int offset, int half, char *room)
{
    if (half == 4)
        join_rows(part, false, column, offset, 2, 4, room);
    else if (half == 2)
        join_rows(part, false, column, offset, 2, 2, room);
    else
        join_rows(part, false, column, offset, 2, 1, room);
}

/* NOLINTEND(misc-no-recursion) */

static void copy_columns(const span *part)
{
    const vxp_rearrangement *job = part->plan->job;
    for (int field = 0; field < job->field_count; field++) {
        const int offset = job->fields[field].offset;
        const int size = job->fields[field].size;
        write_column(part, column_of(part, &job->from, part->first, offset, size),
                     column_of(part, &job->from, part->later, offset, size), offset, size);
    }
}

void JOIN(vxp_rearrange_span, _, ISA_NAME)(const vxp_record_plan *plan, int64_t first,
                                           int64_t count)
{
    _Alignas(VXP_CACHE_LINE) char room[VXP_GROUP * (VXP_MAX_RECORD_SIZE + 2 * WORD)];
    const vxp_rearrangement *job = plan->job;
    const span part = {plan, first, count, vxp_min(first + plan->ahead, job->count - count)};
    /* A record of one field is a column in every layout. */
    if (job->from.layout == VXP_LAYOUT_AOS && plan->width > 1)
        part_rows(&part, column_of(&part, &job->from, first, 0, 0), 0, plan->width, plan->unit,
                  room);
    else if (job->to.layout == VXP_LAYOUT_AOS && plan->width > 1)
        join_rows(&part, true, column_of(&part, &job->to, first, 0, 0), 0, plan->width, plan->unit,
                  room);
    else
        copy_columns(&part);
}
