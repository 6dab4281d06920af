/* Copies and other element-wise work on strided arrays.
 *
 * A walk is cut into blocks of a few rows. An operand's block is used where it lies if it has no
 * gaps, and otherwise goes through a buffer that stays in the L1 cache, transposed in vectors if
 * need be. So the arithmetic only ever sees packed rows (kernels/map.c), and every layout is read
 * and written in whole cache lines where it has them. A large output is stored past the caches,
 * which spares reading it first. */
#include "cpu/bulk.h"
#include "os/float_mode.h"
#include "shared/transpose.h"

#define BUFFER_BYTES 16384
#define TRANSPOSE_BYTES 256 /* of each row of output, at a time */
#define COLUMNS_AHEAD 8
#define SHORT_ROW 8 /* elements that are not worth a loop of their own */
/* Elements in a block that needs no buffer. Its parts are read side by side, and would compete for
 * the same sets of the cache if it were a power of two. */
#define LONG_BLOCK (65536 + 1280)

typedef struct plan {
    const vxp_mapping *mapping;
    vxp_signature signature;
    const vxp_bulk_kernels *kernels;
    vxp_walk corners; /* over the first element of each block */
    int row_axis;     /* the columns run along the last axis */
    int64_t rows, columns;
    int64_t all_rows, all_columns;
    int64_t row_strides[VXP_WALK_OPERANDS], column_strides[VXP_WALK_OPERANDS];
    int64_t bytes; /* of output */
    bool streaming, has_avx2;
} plan;

/* One operand's part of a block. */
typedef struct block {
    char *data;
    int size;
    int64_t rows, columns;
    int64_t row_stride, column_stride;
} block;

#define BULK_ENTRY(isa, name, bytes, unused)                                                       \
    [isa] = {vxp_map_row_##name, vxp_stream_row_##name, vxp_rearrange_span_##name},

const vxp_bulk_kernels *vxp_cpu_bulk_kernels(vxp_engine *engine)
{
    static const vxp_bulk_kernels tables[VXP_ISA_COUNT] = {VXP_EACH_ISA(BULK_ENTRY, )};
    return &tables[vxp_cpu_engine_of(engine)->isa];
}

static bool is_aligned(const char *data, int64_t size)
{
    return ((uintptr_t)data & (uintptr_t)(size - 1)) == 0;
}

static bool needs_buffers(const vxp_walk *walk)
{
    for (int i = 0; i < walk->operand_count; i++)
        if (!is_aligned(walk->operands[i].data, vxp_format_of(walk->operands[i].type).size))
            return true;
    return !vxp_walk_is_packed(walk);
}

static plan plan_blocks(vxp_engine *engine, const vxp_mapping *mapping, const vxp_walk *walk)
{
    const int last = walk->axes - 1;
    const int across = vxp_walk_transposed_axis(walk);
    plan made = {.mapping = mapping,
                 .signature = vxp_signature_of(mapping, walk),
                 .kernels = vxp_cpu_bulk_kernels(engine),
                 .has_avx2 = vxp_cpu_engine_of(engine)->isa >= VXP_ISA_AVX2,
                 .corners = *walk,
                 .row_axis = across >= 0 ? across : last - 1,
                 .all_columns = walk->shape[last]};
    const int64_t to_size = vxp_format_of(made.signature.to).size;
    const int64_t room = BUFFER_BYTES / vxp_max(to_size, vxp_format_of(made.signature.from).size);
    made.all_rows = last > 0 ? walk->shape[made.row_axis] : 1;
    made.columns =
        vxp_min(made.all_columns,
                across >= 0 ? vxp_max(TRANSPOSE_BYTES / to_size, room / made.all_rows) : room);
    made.rows = vxp_min(made.all_rows, room / made.columns);
    made.bytes = walk->count * to_size;
    made.streaming = made.bytes >= VXP_STREAM_BYTES;
    for (int i = 0; i < walk->operand_count; i++) {
        made.column_strides[i] = walk->operands[i].strides[last];
        made.row_strides[i] = last > 0 ? walk->operands[i].strides[made.row_axis] : 0;
        made.streaming &= i == 0 || walk->operands[i].data != walk->operands[0].data;
    }
    if (made.streaming && !needs_buffers(walk))
        made.columns = LONG_BLOCK;
    made.corners.shape[last] = vxp_divide_up(made.all_columns, made.columns);
    if (last > 0)
        made.corners.shape[made.row_axis] = vxp_divide_up(made.all_rows, made.rows);
    made.corners.count = walk->count / (made.all_rows * made.all_columns) *
                         vxp_divide_up(made.all_rows, made.rows) * made.corners.shape[last];
    return made;
}

/* Fills in each operand's block, and returns the index of its first element. */
static int64_t locate_block(const plan *work, int64_t number, block *blocks)
{
    const vxp_walk *corners = &work->corners;
    int64_t offsets[VXP_WALK_OPERANDS] = {0};
    int64_t rows = 1;
    int64_t columns = 1;
    int64_t index = 0;
    int64_t index_stride = 1;
    for (int axis = corners->axes - 1; axis >= 0; axis--) {
        int64_t at = number % corners->shape[axis];
        int64_t length = corners->shape[axis];
        number /= length;
        if (axis == corners->axes - 1) {
            at *= work->columns;
            length = work->all_columns;
            columns = vxp_min(work->columns, length - at);
        } else if (axis == work->row_axis) {
            at *= work->rows;
            length = work->all_rows;
            rows = vxp_min(work->rows, length - at);
        }
        index += at * index_stride;
        index_stride *= length;
        for (int i = 0; i < corners->operand_count; i++)
            offsets[i] += at * corners->operands[i].strides[axis];
    }
    for (int i = 0; i < corners->operand_count; i++)
        blocks[i] = (block){corners->operands[i].data + offsets[i],
                            vxp_format_of(corners->operands[i].type).size,
                            rows,
                            columns,
                            work->row_strides[i],
                            work->column_strides[i]};
    return index;
}

static bool is_packed(const block *part)
{
    return is_aligned(part->data, part->size) && part->column_stride == part->size &&
           (part->rows == 1 || part->row_stride == part->columns * part->size);
}

/* Copies between a block and a packed buffer, in the order that suits the block. */
ALWAYS_INLINE void move_block(const block *part, char *buffer, bool into_buffer)
{
    const int64_t row_bytes = part->columns * part->size;
    const bool down =
        part->rows >= SHORT_ROW &&
        (part->columns < SHORT_ROW || vxp_abs(part->row_stride) < vxp_abs(part->column_stride));
    const int64_t length = down ? part->rows : part->columns;
    const int64_t stride = down ? part->row_stride : part->column_stride;
    const int64_t buffer_stride = down ? row_bytes : part->size;
    for (int64_t line = 0; line < (down ? part->columns : part->rows); line++) {
        char *in_block = part->data + line * (down ? part->column_stride : part->row_stride);
        char *in_buffer = buffer + line * (down ? part->size : row_bytes);
        if (into_buffer)
            vxp_copy_strided(in_buffer, buffer_stride, in_block, stride, length, part->size);
        else
            vxp_copy_strided(in_block, stride, in_buffer, buffer_stride, length, part->size);
    }
}

/* Each column is read at one go, since their lines may all compete for one set of the cache. */
static void transpose_block(const plan *work, const block *part, char *buffer)
{
    _Alignas(VXP_CACHE_LINE) char columns[BUFFER_BYTES];
    const int64_t length = part->rows * part->size;
    for (int64_t i = 0; i < part->columns; i++) {
        vxp_prefetch_bytes(part->data, (i + COLUMNS_AHEAD) * part->column_stride, length);
        memcpy(columns + i * length, part->data + i * part->column_stride, (size_t)length);
    }
    const int64_t row_bytes = part->columns * part->size;
    transpose_elements(
        (transposition){buffer, columns, row_bytes, length, part->rows, part->columns},
        (size_t)part->size, work->has_avx2);
}

static char *gathered(const plan *work, const block *part, char *buffer)
{
    if (is_packed(part))
        return part->data;
    if (part->row_stride == part->size &&
        fills_a_square(part->rows, part->columns, (size_t)part->size))
        transpose_block(work, part, buffer);
    else
        move_block(part, buffer, true);
    return buffer;
}

static void scatter(const plan *work, const block *part, char *buffer)
{
    const int64_t row_bytes = part->columns * part->size;
    const bool has_whole_lines = part->column_stride == part->size &&
                                 is_aligned(part->data, VXP_CACHE_LINE) &&
                                 (part->row_stride | row_bytes) % VXP_CACHE_LINE == 0;
    if (work->streaming && is_packed(part))
        vxp_stream_bytes(part->data, buffer, part->rows * row_bytes);
    else if (work->streaming && has_whole_lines)
        for (int64_t row = 0; row < part->rows; row++)
            vxp_stream_bytes(part->data + row * part->row_stride, buffer + row * row_bytes,
                             row_bytes);
    else
        move_block(part, buffer, false);
}

static void map_block(const plan *work, int64_t number)
{
    _Alignas(64) char buffers[VXP_WALK_OPERANDS][BUFFER_BYTES];
    block blocks[VXP_WALK_OPERANDS] = {{0}};
    const int64_t index = locate_block(work, number, blocks);
    const block *to = &blocks[0];
    const int64_t count = to->rows * to->columns;
    const int inputs = work->corners.operand_count - 1;
    char *a = inputs > 0 ? gathered(work, &blocks[1], buffers[1]) : buffers[1];
    const char *b = inputs > 1 ? gathered(work, &blocks[2], buffers[2]) : buffers[2];
    if (work->signature.operation == VXP_OPERATION_COPY) {
        scatter(work, to, a);
    } else if (is_packed(to) && work->streaming) {
        work->kernels->stream_row(work->mapping, work->signature, index, count, a, b, to->data);
    } else {
        work->kernels->map_row(work->mapping, work->signature, index, count, a, b,
                               is_packed(to) ? to->data : buffers[0]);
        if (!is_packed(to))
            scatter(work, to, buffers[0]);
    }
}

vxp_status vxp_cpu_map(vxp_engine *engine, const vxp_mapping *mapping, const vxp_walk *walk)
{
    const plan work = plan_blocks(engine, mapping, walk);
#pragma omp parallel num_threads(vxp_threads_for(engine, work.bytes))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(static) nowait
        for (int64_t number = 0; number < work.corners.count; number++)
            map_block(&work, number);
        vxp_end_streaming();
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}

vxp_status vxp_cpu_copy(vxp_engine *engine, const vxp_walk *walk)
{
    if (!vxp_walk_is_packed(walk))
        return vxp_cpu_map(engine, &(vxp_mapping){.operation = VXP_OPERATION_COPY}, walk);
    const int64_t bytes = walk->count * vxp_format_of(walk->operands[0].type).size;
    const int threads = vxp_threads_for(engine, bytes);
    const int64_t share = vxp_divide_up(bytes, threads);
#pragma omp parallel for num_threads(threads)
    for (int64_t first = 0; first < bytes; first += share)
        memcpy(walk->operands[0].data + first, walk->operands[1].data + first,
               (size_t)vxp_min(share, bytes - first));
    return VXP_OK;
}
