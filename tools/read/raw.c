#include "raw.h"

#include <stdlib.h>

#include "elements.h"

/* In bytes. Reading through a gap up to this size costs less than another system call. */
#define WIDEST_GAP 4096
/* What is read at a time stays in the cache while it is swapped or scattered. */
#define PIECE_SIZE (1 << 19)
#define CACHE_LINE 64
/* How many elements of a row in memory are filled at a time, where the file runs across rows. */
#define SWATH 32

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

double raw_size(const image_reader *reader)
{
    const vxp_int3 shape = reader->shape;
    return (double)reader->frames * (double)reader->channels * (double)shape.z * (double)shape.y *
           (double)shape.x * (double)vxp_type_size(reader->type);
}

outcome raw_check_size(const image_reader *reader, int64_t offset)
{
    const double needed = (double)offset + raw_size(reader);
    if (needed > (double)reader->bytes.size)
        return FAIL(reader->path,
                    "the file is truncated or corrupt: its header calls for %.0f bytes, but it "
                    "has %lld",
                    needed, (long long)reader->bytes.size);
    return DONE;
}

void raw_warn_of_surplus(const image_reader *reader, int64_t offset)
{
    const int64_t surplus = reader->bytes.size - offset - (int64_t)raw_size(reader);
    const int64_t plane = reader->shape.y * reader->shape.x * (int64_t)vxp_type_size(reader->type);
    if (surplus >= plane && !reader->is_plane)
        report(reader->path, "leaving out %lld bytes after the voxels that its header calls for",
               (long long)surplus);
}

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
static box arrange(vxp_int3 shape, vxp_int3 steps)
{
    box made = {{{shape.z, steps.z, shape.y * shape.x},
                 {shape.y, steps.y, shape.x},
                 {shape.x, steps.x, 1}}};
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

static void scatter(const box *part, const char *from, size_t size, char *to)
{
    const int along = row_axis(part);
    const axis row = part->axes[along];
    const axis outer = part->axes[along == 0 ? 1 : 0];
    const axis inner = part->axes[along == 2 ? 1 : 2];
    const int64_t swath = along == 2 ? row.count : SWATH;
    for (int64_t i = 0; i < outer.count; i++)
        for (int64_t k = 0; k < row.count; k += swath)
            for (int64_t j = 0; j < inner.count; j++)
                copy_elements(
                    to + (i * outer.memory_step + j * inner.memory_step + k * row.memory_step) *
                             size,
                    row.memory_step,
                    from + (i * outer.file_step + j * inner.file_step + k * row.file_step) * size,
                    row.file_step, smaller(swath, row.count - k), size);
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
    const int64_t layers = smaller(SWATH, plan->whole.axes[along].count);
    if (along != 2 && plan->piece.axes[along].count < layers && source->gzip == NULL) {
        box layer = plan->whole;
        layer.axes[along].count = 1;
        plan->piece = choose_piece(&layer, plan->size, PIECE_SIZE / layers);
        plan->layer_axis = along;
        /* Layers that lie a power of two apart would compete for one set of the cache. */
        plan->layer_step = span_of(&plan->piece) + CACHE_LINE / plan->size;
        plan->piece.axes[along].count = layers;
        elements = layers * plan->layer_step;
    }
    plan->buffer = allocate(elements, (size_t)plan->size);
    return plan->buffer != NULL ? DONE : FAILED;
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

outcome raw_read(byte_source *source, const raw_layout *layout, size_t size,
                 const image_region *region, void *voxels)
{
    const vxp_int3 steps = layout->steps;
    const int64_t first = region->frame * layout->frame_step +
                          region->channel * layout->channel_step + region->origin.z * steps.z +
                          region->origin.y * steps.y + region->origin.x * steps.x;
    read_plan plan = {.whole = arrange(region->shape, steps),
                      .layer_axis = NO_LAYERS,
                      .size = (int64_t)size,
                      .swaps = layout->big_endian != MACHINE_IS_BIG_ENDIAN};
    const axis run = plan.whole.axes[2];
    if (run.file_step == 1 && run.memory_step == 1 && run.count * plan.size >= WIDEST_GAP) {
        plan.piece = plan.whole;
        plan.piece.axes[0].count = plan.piece.axes[1].count = 1;
        if (plan.swaps)
            plan.piece.axes[2].count = smaller(run.count, PIECE_SIZE / plan.size);
    } else {
        TRY(choose_buffered_piece(source, &plan));
    }
    const outcome result = read_pieces(source, &plan, layout->offset + first * plan.size, voxels);
    free(plan.buffer);
    return result;
}

static outcome read_region(image_reader *reader, const image_region *region, void *voxels)
{
    return raw_read(&reader->bytes, reader->state, vxp_type_size(reader->type), region, voxels);
}

outcome raw_attach(image_reader *reader, const raw_layout *layout)
{
    raw_layout *kept = allocate(1, sizeof *kept);
    if (kept == NULL)
        return FAILED;
    *kept = *layout;
    if (reader->release != NULL)
        reader->release(reader->state);
    reader->state = kept;
    reader->release = free;
    reader->read = read_region;
    reader->z_runs_fastest = reader->shape.z > 1 && layout->steps.z < layout->steps.y &&
                             layout->steps.z < layout->steps.x;
    return DONE;
}

int64_t raw_frame_offset(const image_reader *reader, int64_t frame, int64_t channel)
{
    if (reader->read != read_region || reader->bytes.gzip != NULL)
        return -1;
    const raw_layout *layout = reader->state;
    const int64_t size = (int64_t)vxp_type_size(reader->type);
    const axis run = arrange(reader->shape, layout->steps).axes[2];
    if (run.file_step != 1 || run.count != reader_voxels(reader) ||
        (size > 1 && layout->big_endian != MACHINE_IS_BIG_ENDIAN))
        return -1;
    return layout->offset + (frame * layout->frame_step + channel * layout->channel_step) * size;
}
