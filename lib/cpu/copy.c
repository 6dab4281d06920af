/* Copies between strided arrays. */
#include "cpu/engine.h"

#define PIECE 16384 /* elements of a row that a thread takes at a time */

vxp_status vxp_cpu_copy(vxp_engine *engine, const vxp_walk *walk)
{
    const int64_t size = vxp_format_of(walk->operands[0].type).size;
    const int64_t length = walk->shape[walk->axes - 1];
    const int64_t to_stride = walk->operands[0].strides[walk->axes - 1];
    const int64_t from_stride = walk->operands[1].strides[walk->axes - 1];
    const int64_t row_pieces = vxp_divide_up(length, PIECE);
    const int64_t pieces = walk->count / length * row_pieces;
#pragma omp parallel for num_threads(vxp_cpu_threads_for(engine, walk->count *size))
    for (int64_t piece = 0; piece < pieces; piece++) {
        const int64_t start = piece % row_pieces * PIECE;
        const int64_t count = vxp_min(PIECE, length - start);
        const int64_t index = piece / row_pieces * length + start;
        char *to = vxp_walk_address(walk, 0, index);
        const char *from = vxp_walk_address(walk, 1, index);
        if (to_stride == size && from_stride == size)
            memcpy(to, from, (size_t)(count * size));
        else
            for (int64_t i = 0; i < count; i++)
                memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
    }
    return VXP_OK;
}
