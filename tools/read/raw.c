#include "raw.h"

#include <stdlib.h>
#include <string.h>

/* In bytes. Reading through a gap up to this size costs less than another system call. */
#define WIDEST_GAP 4096
#define BUFFER_SIZE (1 << 20)
/* How many elements of a row in memory are filled at a time, where the file runs across rows. */
#define SWATH 64

typedef struct axis {
    int64_t count, file_step, memory_step;
} axis;

/* Slowest in the file first. */
typedef struct box {
    axis axes[3];
} box;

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

static inline void copy_each(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t count, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step * size, from + i * from_step * size, size);
}

void copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
                   size_t size)
{
    /* With a constant size, each memcpy() becomes one move. */
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, (size_t)count * size);
    else if (size == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (size == 4)
        copy_each(to, to_step, from, from_step, count, 4);
    else
        copy_each(to, to_step, from, from_step, count, 8);
}

/* Swaps the bytes of each element in a 64-bit word: pairs, then pairs of pairs, and so on. */
static inline uint64_t swap_within(uint64_t word, size_t size)
{
    const uint64_t bytes = UINT64_C(0x00FF00FF00FF00FF);
    if (size == 2)
        return (word & bytes) << 8 | (word >> 8 & bytes);
    word = __builtin_bswap64(word);
    return size == 4 ? word << 32 | word >> 32 : word;
}

static void swap_bytes(char *voxels, int64_t bytes, size_t size)
{
    uint64_t word = 0;
    for (; bytes >= 8; bytes -= 8, voxels += 8) {
        memcpy(&word, voxels, 8);
        word = swap_within(word, size);
        memcpy(voxels, &word, 8);
    }
    memcpy(&word, voxels, (size_t)bytes);
    word = swap_within(word, size);
    memcpy(voxels, &word, (size_t)bytes);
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

/* The largest start of the box that is worth one read into the buffer. */
static box choose_piece(const box *whole, int64_t size)
{
    box piece = *whole;
    for (int i = 0; i < 3; i++)
        piece.axes[i].count = 1;
    for (int i = 2; i >= 0; i--) {
        const int64_t span = span_of(&piece);
        const axis next = whole->axes[i];
        if ((next.file_step - span) * size > WIDEST_GAP)
            break;
        piece.axes[i].count = smaller(next.count, (BUFFER_SIZE / size - span) / next.file_step + 1);
        if (piece.axes[i].count < next.count)
            break;
    }
    return piece;
}

/* Without a buffer, each piece is contiguous both in the file and in memory. */
static outcome read_pieces(byte_source *source, int64_t offset, const box *whole, const box *piece,
                           int64_t size, char *buffer, char *voxels)
{
    for (int64_t at[3] = {0}; at[0] < whole->axes[0].count;) {
        box part = *piece;
        int64_t from = offset;
        char *to = voxels;
        for (int i = 0; i < 3; i++) {
            part.axes[i].count = smaller(piece->axes[i].count, whole->axes[i].count - at[i]);
            from += at[i] * whole->axes[i].file_step * size;
            to += at[i] * whole->axes[i].memory_step * size;
        }
        TRY(bytes_read(source, from, span_of(&part) * size, buffer != NULL ? buffer : to));
        if (buffer != NULL)
            scatter(&part, buffer, (size_t)size, to);
        for (int i = 2; (at[i] += piece->axes[i].count) >= whole->axes[i].count && i > 0; i--)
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
    const box whole = arrange(region->shape, steps);
    const axis run = whole.axes[2];
    box piece = whole;
    char *buffer = NULL;
    if (run.file_step == 1 && run.memory_step == 1 && run.count * (int64_t)size >= WIDEST_GAP) {
        piece.axes[0].count = piece.axes[1].count = 1;
    } else {
        piece = choose_piece(&whole, (int64_t)size);
        buffer = allocate(span_of(&piece), size);
        if (buffer == NULL)
            return FAILED;
    }
    const outcome result = read_pieces(source, layout->offset + first * (int64_t)size, &whole,
                                       &piece, (int64_t)size, buffer, voxels);
    free(buffer);
    if (size > 1 && layout->big_endian != MACHINE_IS_BIG_ENDIAN)
        swap_bytes(voxels, region_voxels(region) * (int64_t)size, size);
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
    return DONE;
}
