/* The inner loops of whole-array operations: one for each operation and type. */
#include "cpu/bulk.h"

#if VECTOR_BYTES == 64
#define MAP_ROW vxp_map_row_avx512
#elif VECTOR_BYTES == 32
#define MAP_ROW vxp_map_row_avx2
#else
#define MAP_ROW vxp_map_row_portable
#endif

typedef struct row {
    vxp_mapping mapping;
    int64_t index, count;
    const char *a, *b;
    char *to;
} row;

VXP_SPECIALISED void map_as(row job, vxp_operation operation, vxp_type to, vxp_type from)
{
    const vxp_signature signature = {operation, to, from};
    const int inputs = vxp_input_count(operation);
    const int to_size = vxp_format_of(to).size;
    const int from_size = vxp_format_of(from).size;
#pragma omp simd
    for (int64_t i = 0; i < job.count; i++) {
        const uint64_t a = inputs > 0 ? vxp_load_bits(job.a + i * from_size, from_size) : 0;
        const uint64_t b = inputs > 1 ? vxp_load_bits(job.b + i * from_size, from_size) : 0;
        vxp_store_bits(job.to + i * to_size, to_size,
                       vxp_map_element(&job.mapping, signature, job.index + i, a, b));
    }
}

/* The operations that take any type. For a conversion, `type` is the one that is not float32. */
VXP_SPECIALISED void map_type(row job, vxp_signature signature, vxp_type type)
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

void MAP_ROW(const vxp_mapping *mapping, vxp_signature signature, int64_t index, int64_t count,
             const char *a, const char *b, char *to)
{
    row job = {*mapping, index, count, a, b, NULL};
    job.to = to;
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
