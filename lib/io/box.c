#include "box.h"

#include <stdlib.h>

#include "elements.h"

/* In bytes. Reading through a gap up to this size costs less than another system call. */
#define WIDEST_GAP 4096
/* What is read at a time stays in the cache while it is swapped or scattered. */
#define PIECE_SIZE (256 << 10)
/* A read of this size is worth its system call. */
#define AMPLE_RUN (64 << 10)
#define CACHE_LINE 64
/* Where the file runs across the rows in memory: how many elements of each to fill at a time. With
 * the usual halo, the narrowest is whole vectors. */
#define NARROWEST_SWATH 30
#define WIDEST_SWATH 64

typedef struct axis {
    int64_t count, file_step, memory_step;
} axis;

/* Slowest in the file first. */
typedef struct box {
    axis axes[3];
} box;

/* How a box is read: in pieces, each of them one read, or one for each layer. */
typedef struct read_plan {
    box whole, piece;
    int layer_axis;     /* or NO_LAYERS */
    int64_t layer_step; /* in the buffer */
    int64_t size;       /* of an element */
    bool swaps;
    char *buffer; /* NULL if each piece is contiguous both in the file and in memory */
} read_plan;

#define NO_LAYERS (-1)

/* An axis of one element has no order, and goes outermost. */
static int compare_axes(const void *a, const void *b)
{
    const axis *left = a;
    const axis *right = b;
    if ((left->count == 1) != (right->count == 1))
        return left->count == 1 ? -1 : 1;
    return (left->file_step < right->file_step) - (left->file_step > right->file_step);
}

/* The last axis takes in those that continue it, both in the file and in memory. */
static box arrange(const stored_box *stored, vxp_int3 apart)
{
    const vxp_int3 shape = stored->shape;
    const vxp_int3 steps = stored->steps;
    box made = {
        {{shape.z, steps.z, apart.z}, {shape.y, steps.y, apart.y}, {shape.x, steps.x, apart.x}}};
    qsort(made.axes, 3, sizeof *made.axes, compare_axes);
    axis *run = &made.axes[2];
    for (axis *next = run - 1; next->count > 1 && next->file_step == run->count * run->file_step &&
                               next->memory_step == run->count * run->memory_step;) {
        run->count *= next->count;
        *next = made.axes[0];
        made.axes[0].count = 1;
    }
    return made;
}

/* The elements in the file from the box's first to its last. */
static int64_t span_of(const box *part)
{
    int64_t span = 1;
    for (int i = 0; i < 3; i++)
        span += (part->axes[i].count - 1) * part->axes[i].file_step;
    return span;
}

/* The axis that is contiguous in memory, if the box has it; or else the file's fastest. */
static int row_axis(const box *part)
{
    for (int i = 0; i < 2; i++)
        if (part->axes[i].memory_step == 1 && part->axes[i].count > 1)
            return i;
    return 2;
}

static void scatter(const box *part, char *from, size_t size, char *to)
{
    const int along = row_axis(part);
    const axis row = part->axes[along];
    const axis outer = part->axes[along == 0 ? 1 : 0];
    const axis inner = part->axes[along == 2 ? 1 : 2];
    for (int64_t i = 0; i < outer.count; i++)
        copy_elements(
            (element_grid){to + i * outer.memory_step * size, inner.memory_step, row.memory_step},
            (element_grid){from + i * outer.file_step * size, inner.file_step, row.file_step},
            inner.count, row.count, size);
}

/* The largest start of the box that is worth one read of at most `room` bytes. */
static box choose_piece(const box *whole, int64_t size, int64_t room)
{
    box piece = *whole;
    for (int i = 0; i < 3; i++)
        piece.axes[i].count = 1;
    for (int i = 2; i >= 0; i--) {
        const int64_t span = span_of(&piece);
        const axis next = whole->axes[i];
        if ((next.file_step - span) * size > WIDEST_GAP)
            break;
        piece.axes[i].count = smaller(next.count, (room / size - span) / next.file_step + 1);
        if (piece.axes[i].count < next.count)
            break;
    }
    return piece;
}

/* Where the file runs across the rows in memory, one read would fill only a scrap of each row. But
 * layers go to and fro in the file, which gzip cannot afford. */
static outcome choose_buffered_piece(const byte_source *source, read_plan *plan)
{
    plan->piece = choose_piece(&plan->whole, plan->size, PIECE_SIZE);
    int64_t elements = span_of(&plan->piece);
    const int along = row_axis(&plan->whole);
    const int64_t length = plan->whole.axes[along].count;
    const int64_t layers = vxp_divide_up(length, vxp_divide_up(length, WIDEST_SWATH));
    if (along != 2 && plan->piece.axes[along].count < layers && source->gzip == NULL) {
        box layer = plan->whole;
        layer.axes[along].count = 1;
        plan->piece = choose_piece(&layer, plan->size, AMPLE_RUN + AMPLE_RUN / 4);
        plan->layer_axis = along;
        /* Layers that lie a power of two apart would compete for one set of the cache. */
        plan->layer_step = span_of(&plan->piece) + CACHE_LINE / plan->size;
        plan->piece.axes[along].count = layers;
        elements = layers * plan->layer_step;
    }
    plan->buffer = malloc((size_t)(elements * plan->size));
    return plan->buffer != NULL ? DONE : FAIL(NULL, "out of memory");
}

static outcome read_span(byte_source *source, const read_plan *plan, int64_t offset,
                         const box *part, char *to)
{
    TRY(bytes_read(source, offset, span_of(part) * plan->size, to));
    if (plan->swaps)
        swap_elements(to, span_of(part), (size_t)plan->size);
    return DONE;
}

static outcome read_part(byte_source *source, const read_plan *plan, int64_t offset, box part,
                         char *to)
{
    if (plan->buffer == NULL)
        return read_span(source, plan, offset, &part, to);
    if (plan->layer_axis == NO_LAYERS) {
        TRY(read_span(source, plan, offset, &part, plan->buffer));
    } else {
        axis *across = &part.axes[plan->layer_axis];
        box layer = part;
        layer.axes[plan->layer_axis].count = 1;
        for (int64_t i = 0; i < across->count; i++)
            TRY(read_span(source, plan, offset + i * across->file_step * plan->size, &layer,
                          plan->buffer + i * plan->layer_step * plan->size));
        across->file_step = plan->layer_step;
    }
    scatter(&part, plan->buffer, (size_t)plan->size, to);
    return DONE;
}

static outcome read_pieces(byte_source *source, const read_plan *plan, int64_t offset, char *voxels)
{
    const axis *whole = plan->whole.axes;
    const axis *piece = plan->piece.axes;
    for (int64_t at[3] = {0}; at[0] < whole[0].count;) {
        box part = plan->piece;
        int64_t from = offset;
        char *to = voxels;
        for (int i = 0; i < 3; i++) {
            part.axes[i].count = smaller(piece[i].count, whole[i].count - at[i]);
            from += at[i] * whole[i].file_step * plan->size;
            to += at[i] * whole[i].memory_step * plan->size;
        }
        TRY(read_part(source, plan, from, part, to));
        for (int i = 2; (at[i] += piece[i].count) >= whole[i].count && i > 0; i--)
            at[i] = 0;
    }
    return DONE;
}

outcome box_read(byte_source *source, const stored_box *stored, char *voxels, vxp_int3 apart)
{
    read_plan plan = {.whole = arrange(stored, apart),
                      .layer_axis = NO_LAYERS,
                      .size = (int64_t)stored->size,
                      .swaps = stored->big_endian != MACHINE_IS_BIG_ENDIAN};
    const axis run = plan.whole.axes[2];
    if (run.file_step == 1 && run.memory_step == 1 && run.count * plan.size >= WIDEST_GAP) {
        plan.piece = plan.whole;
        plan.piece.axes[0].count = plan.piece.axes[1].count = 1;
        if (plan.swaps)
            plan.piece.axes[2].count = smaller(run.count, PIECE_SIZE / plan.size);
    } else {
        TRY(choose_buffered_piece(source, &plan));
    }
    const outcome result = read_pieces(source, &plan, stored->offset, voxels);
    free(plan.buffer);
    return result;
}

/* The length along an axis that makes a read ample, with all of the axes that run faster. */
static int64_t ample_length(int64_t length, int64_t step, size_t size)
{
    return smaller(length, vxp_divide_up(AMPLE_RUN / (int64_t)size, step));
}

vxp_int3 box_grain(const stored_box *stored)
{
    const vxp_int3 shape = stored->shape;
    const vxp_int3 steps = stored->steps;
    if ((shape.z == 1 || steps.z >= steps.x) && (shape.y == 1 || steps.y >= steps.x))
        return vxp_int3_all(0);
    return vxp_int3_of(ample_length(shape.z, steps.z, stored->size),
                       ample_length(shape.y, steps.y, stored->size),
                       larger(ample_length(shape.x, steps.x, stored->size), NARROWEST_SWATH));
}
