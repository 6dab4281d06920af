/* The inner loops of whole-array operations: one for each operation and type.
 *
 * The switches make both of those constants, so that the compiler vectorises the rule of
 * shared/mapping.h, which CUDA uses too. A large output is made a few cache lines at a time and
 * stored past the caches, while the input is prefetched. */
#include "cpu/bulk.h"
#include "cpu/simd/isa.h"

#define MAP_ROW JOIN(vxp_map_row, _, ISA_NAME)
#define STREAM_ROW JOIN(vxp_stream_row, _, ISA_NAME)

#define READ_AHEAD 2048 /* bytes */
#define READ_STREAMS 4
#define PIECE VXP_CACHE_LINE /* elements, which are whole lines of any type */

typedef struct row {
    vxp_mapping mapping;
    int64_t index, count;
    const char *a, *b;
    char *to;
    bool streaming; /* and then the output is whole pieces, from the start of a line */
} row;

#if VECTOR_BYTES >= 32
#include "cpu/toolkit/kernels/convert_avx2.h"

/* Converts the row's whole vectors, if the processor has the means, and returns their length. */
ALWAYS_INLINE int64_t convert_vectors(const row *job, vxp_signature signature)
{
    if (!converts_natively(signature))
        return 0;
    const int64_t from_size = vxp_format_of(signature.from).size;
    const int64_t length = (int64_t)sizeof(__m256i) / vxp_format_of(signature.to).size;
    const int64_t vectors = job->count / length;
    /* A conversion that narrows waits for its reads, and several streams of those come faster. */
    const bool narrows = signature.from == VXP_F32;
    const int64_t lines = narrows && job->streaming ? vectors / 2 / READ_STREAMS : 0;
    for (int64_t line = 0; line < lines; line++)
        for (int64_t i = 2 * line; i < 2 * lines * READ_STREAMS; i += 2 * lines) {
            const char *from = job->a + i * length * from_size;
            const __m256i halves[] = {convert_vector(signature, from),
                                      convert_vector(signature, from + length * from_size)};
            vxp_stream_line(job->to + i * (int64_t)sizeof *halves, (const char *)halves);
        }
    for (int64_t i = 2 * lines * READ_STREAMS; i < vectors; i++) {
        const char *from = job->a + i * length * from_size;
        vxp_prefetch_bytes(from, READ_AHEAD, length * from_size);
        if (job->streaming)
            _mm256_stream_si256((__m256i *)job->to + i, convert_vector(signature, from));
        else
            _mm256_storeu_si256((__m256i_u *)job->to + i, convert_vector(signature, from));
    }
    return vectors * length;
}
#else
#define convert_vectors(job, signature) 0
#endif

/* Maps `count` elements, from the row's `first` on, to the start of `to`. */
ALWAYS_INLINE void map_part(const row *job, vxp_signature signature, int64_t first, int64_t count,
                            char *to)
{
    const int inputs = vxp_input_count(signature.operation);
    const int to_size = vxp_format_of(signature.to).size;
    const int from_size = vxp_format_of(signature.from).size;
    const char *a = inputs > 0 ? job->a + first * from_size : NULL;
    const char *b = inputs > 1 ? job->b + first * from_size : NULL;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const uint64_t x = inputs > 0 ? vxp_load_bits(a + i * from_size, from_size) : 0;
        const uint64_t y = inputs > 1 ? vxp_load_bits(b + i * from_size, from_size) : 0;
        vxp_store_bits(to + i * to_size, to_size,
                       vxp_map_element(&job->mapping, signature, job->index + first + i, x, y));
    }
}

ALWAYS_INLINE void map_as(row job, vxp_operation operation, vxp_type to, vxp_type from)
{
    const vxp_signature signature = {operation, to, from};
    const int64_t to_size = vxp_format_of(to).size;
    const int64_t from_size = vxp_format_of(from).size;
    const int64_t done = convert_vectors(&job, signature);
    if (!job.streaming) {
        map_part(&job, signature, done, job.count - done, job.to + done * to_size);
        return;
    }
    /* A little at a time, so that reads, arithmetic and writes overlap. */
    for (int64_t first = done; first < job.count; first += PIECE) {
        _Alignas(VXP_CACHE_LINE) char piece[PIECE * sizeof(uint64_t)];
        if (vxp_input_count(operation) > 0)
            vxp_prefetch_bytes(job.a, first * from_size + READ_AHEAD, PIECE * from_size);
        if (vxp_input_count(operation) > 1)
            vxp_prefetch_bytes(job.b, first * from_size + READ_AHEAD, PIECE * from_size);
        map_part(&job, signature, first, PIECE, piece);
        for (int64_t at = 0; at < PIECE * to_size; at += VXP_CACHE_LINE)
            vxp_stream_line(job.to + first * to_size + at, piece + at);
    }
}

/* The operations that take any type. For a conversion, `type` is the one that is not float32. */
ALWAYS_INLINE void map_type(row job, vxp_signature signature, vxp_type type)
{
    if (signature.operation == VXP_OPERATION_FILL)
        map_as(job, VXP_OPERATION_FILL, type, type);
    else if (signature.operation == VXP_OPERATION_IOTA)
        map_as(job, VXP_OPERATION_IOTA, type, type);
    else if (signature.to == VXP_F32)
        map_as(job, VXP_OPERATION_CONVERT, VXP_F32, type);
    else
        map_as(job, VXP_OPERATION_CONVERT, type, VXP_F32);
}

static void map_any_type(row job, vxp_signature signature)
{
    switch (signature.to == VXP_F32 ? signature.from : signature.to) {
    case VXP_U8:
        map_type(job, signature, VXP_U8);
        break;
    case VXP_I8:
        map_type(job, signature, VXP_I8);
        break;
    case VXP_U16:
        map_type(job, signature, VXP_U16);
        break;
    case VXP_I16:
        map_type(job, signature, VXP_I16);
        break;
    case VXP_U32:
        map_type(job, signature, VXP_U32);
        break;
    case VXP_I32:
        map_type(job, signature, VXP_I32);
        break;
    case VXP_U64:
        map_type(job, signature, VXP_U64);
        break;
    case VXP_I64:
        map_type(job, signature, VXP_I64);
        break;
    case VXP_F16:
        map_type(job, signature, VXP_F16);
        break;
    case VXP_BF16:
        map_type(job, signature, VXP_BF16);
        break;
    case VXP_F32:
        map_type(job, signature, VXP_F32);
        break;
    case VXP_F64:
        map_type(job, signature, VXP_F64);
        break;
    }
}

static void map_any(row job, vxp_signature signature)
{
    switch (signature.operation) {
    case VXP_OPERATION_ABS:
        map_as(job, VXP_OPERATION_ABS, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_SCALE:
        map_as(job, VXP_OPERATION_SCALE, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_CLAMP:
        map_as(job, VXP_OPERATION_CLAMP, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_ADD:
        map_as(job, VXP_OPERATION_ADD, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_SUBTRACT:
        map_as(job, VXP_OPERATION_SUBTRACT, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_MULTIPLY:
        map_as(job, VXP_OPERATION_MULTIPLY, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_MINIMUM:
        map_as(job, VXP_OPERATION_MINIMUM, VXP_F32, VXP_F32);
        break;
    case VXP_OPERATION_MAXIMUM:
        map_as(job, VXP_OPERATION_MAXIMUM, VXP_F32, VXP_F32);
        break;
    default:
        map_any_type(job, signature);
    }
}

void MAP_ROW(const vxp_mapping *mapping, vxp_signature signature, int64_t index, int64_t count,
             const char *a, const char *b, char *to)
{
    row job = {*mapping, index, count, a, b, NULL, false};
    job.to = to;
    map_any(job, signature);
}

void STREAM_ROW(const vxp_mapping *mapping, vxp_signature signature, int64_t index, int64_t count,
                const char *a, const char *b, char *to)
{
    const int64_t to_size = vxp_format_of(signature.to).size;
    const int64_t from_size = vxp_format_of(signature.from).size;
    const int64_t head = vxp_min(count, vxp_bytes_to_line(to) / to_size);
    const int64_t tail = count - (count - head) % PIECE;
    const int64_t ends[] = {0, head, tail, count};
    for (int part = 0; part < 3; part++) {
        const int64_t first = ends[part];
        row job = {*mapping,
                   index + first,
                   ends[part + 1] - first,
                   a + first * from_size,
                   b + first * from_size,
                   NULL,
                   part == 1};
        job.to = to + first * to_size;
        if (job.count > 0)
            map_any(job, signature);
    }
}
