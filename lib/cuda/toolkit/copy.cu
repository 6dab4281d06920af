/* Copies and other element-wise work on strided arrays.
 *
 * A packed copy is the driver's. One that transposes goes through a padded tile in shared memory,
 * so that its reads and its writes both coalesce. Otherwise a thread works out the addresses of a
 * few elements, and loads them all before it stores one; a copy does so in the widest words that
 * its rows allow. */
#include "cuda/bulk.cuh"

#include <initializer_list>
#include <type_traits>

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int batch = 4; /* elements that a thread asks for before it waits for one */

struct Offsets {
    int64_t of[VXP_WALK_OPERANDS];
};

/* Where the element with this index lies in each operand. Index has 32 bits where that is enough,
 * since dividing 64 takes several times as long. */
template <class Index>
__device__ __forceinline__ Offsets offsets_of(const vxp_walk &walk, Index index)
{
    Offsets offsets = {};
#pragma unroll 1
    for (int axis = walk.axes - 1; axis >= 0; axis--) {
        const Index rest = axis > 0 ? index / Index(walk.shape[axis]) : 0;
        const Index at = index - rest * Index(walk.shape[axis]);
        index = rest;
#pragma unroll
        for (int i = 0; i < VXP_WALK_OPERANDS; i++)
            offsets.of[i] += int64_t(at) * walk.operands[i].strides[axis];
    }
    return offsets;
}

__device__ __forceinline__ uint64_t load(const char *element, int size, bool aligned)
{
    if (aligned)
        return vxp_load_bits(element, size);
    uint64_t bits = 0;
#pragma unroll 1
    for (int i = 0; i < size; i++)
        bits |= uint64_t(uint8_t(element[i])) << 8 * i;
    return bits;
}

__device__ __forceinline__ void store(char *element, int size, bool aligned, uint64_t bits)
{
    if (aligned)
        return vxp_store_bits(element, size, bits);
#pragma unroll 1
    for (int i = 0; i < size; i++)
        element[i] = char(bits >> 8 * i);
}

struct Sizes {
    int to, from;
};

/* The usual form is for aligned elements whose indices fit in 32 bits. */
template <bool Usual>
__global__ void __launch_bounds__(threads)
    map_elements(const vxp_mapping mapping, const vxp_signature signature, const Sizes sizes,
                 const vxp_walk walk, int64_t first)
{
    using Index = std::conditional_t<Usual, uint32_t, uint64_t>;
    first += block_id() * (batch * threads) + threadIdx.x;
    char *to[batch] = {};
    uint64_t a[batch] = {};
    uint64_t b[batch] = {};
#pragma unroll
    for (int k = 0; k < batch; k++) {
        if (first + k * threads >= walk.count)
            continue;
        const Offsets offsets = offsets_of(walk, Index(first + k * threads));
        to[k] = walk.operands[0].data + offsets.of[0];
        if (walk.operand_count > 1)
            a[k] = load(walk.operands[1].data + offsets.of[1], sizes.from, Usual);
        if (walk.operand_count > 2)
            b[k] = load(walk.operands[2].data + offsets.of[2], sizeof(float), Usual);
    }
#pragma unroll
    for (int k = 0; k < batch; k++)
        if (first + k * threads < walk.count)
            store(to[k], sizes.to, Usual,
                  vxp_map_element(&mapping, signature, first + k * threads, a[k], b[k]));
}

constexpr int tile_side = 64;
constexpr int tile_rows = threads / tile_side;
constexpr int shortest_transposed = 16; /* caches do as well with shorter axes */

/* Planes whose rows are the source's short stride, and whose columns are the destination's. */
struct Transpose {
    vxp_walk corners; /* over the first element of each tile, with its row and column last */
    int64_t rows, columns;
    int64_t row_strides[2], column_strides[2];
};

template <class Word>
__global__ void __launch_bounds__(threads) transpose_tiles(const Transpose job)
{
    __shared__ Word tile[tile_side][tile_side + (sizeof(Word) < 4 ? 4 / sizeof(Word) : 1)];
    const vxp_walk &corners = job.corners;
    if (block_id() >= corners.count)
        return;
    const unsigned number = unsigned(block_id());
    const unsigned across = unsigned(corners.shape[corners.axes - 1]);
    const unsigned down = unsigned(corners.shape[corners.axes - 2]);
    const int64_t rows = job.rows - int64_t(number / across % down) * tile_side;
    const int64_t columns = job.columns - int64_t(number % across) * tile_side;
    const Offsets corner = offsets_of(corners, number);
    const int fast = threadIdx.x % tile_side;
    const int slow = threadIdx.x / tile_side;

    const char *from = corners.operands[1].data + corner.of[1] + fast * job.row_strides[1];
    Word held[tile_side / tile_rows] = {};
#pragma unroll
    for (int k = 0; k < tile_side / tile_rows; k++) {
        const int column = slow + k * tile_rows;
        if (fast < rows && column < columns)
            held[k] = *reinterpret_cast<const Word *>(from + column * job.column_strides[1]);
    }
#pragma unroll
    for (int k = 0; k < tile_side / tile_rows; k++)
        tile[slow + k * tile_rows][fast] = held[k];
    __syncthreads();
    char *to = corners.operands[0].data + corner.of[0] + fast * job.column_strides[0];
#pragma unroll 4
    for (int row = slow; row < tile_side; row += tile_rows)
        if (row < rows && fast < columns)
            *reinterpret_cast<Word *>(to + row * job.row_strides[0]) = tile[fast][row];
}

vxp_status transpose(Engine &engine, const vxp_walk &walk, int row_axis)
{
    const int last = walk.axes - 1;
    Transpose job = {walk, walk.shape[row_axis], walk.shape[last], {}, {}};
    vxp_walk &corners = job.corners;
    corners.shape[row_axis] = walk.shape[last - 1];
    corners.shape[last - 1] = vxp_divide_up(job.rows, tile_side);
    corners.shape[last] = vxp_divide_up(job.columns, tile_side);
    corners.count =
        walk.count / (job.rows * job.columns) * corners.shape[last - 1] * corners.shape[last];
    for (int i = 0; i < 2; i++) {
        job.row_strides[i] = walk.operands[i].strides[row_axis];
        job.column_strides[i] = walk.operands[i].strides[last];
        corners.operands[i].strides[row_axis] = walk.operands[i].strides[last - 1];
        corners.operands[i].strides[last - 1] = job.row_strides[i] * tile_side;
        corners.operands[i].strides[last] *= tile_side;
    }
    with_word(vxp_format_of(walk.operands[0].type).size, [&](auto word) {
        transpose_tiles<decltype(word)>
            <<<grid_for(corners.count), threads, 0, engine.queue()>>>(job);
    });
    return engine.launched("transposing an array");
}

/* The bits that are set in any element's address, or between rows if `skip_last`. */
uint64_t address_bits(const vxp_walk &walk, int operand, bool skip_last)
{
    uint64_t bits = reinterpret_cast<uintptr_t>(walk.operands[operand].data);
    for (int axis = 0; axis < walk.axes - skip_last; axis++)
        bits |= uint64_t(walk.operands[operand].strides[axis]);
    return bits;
}

bool is_aligned(const vxp_walk &walk)
{
    for (int i = 0; i < walk.operand_count; i++)
        if (address_bits(walk, i, false) % vxp_format_of(walk.operands[i].type).size != 0)
            return false;
    return true;
}

/* The same copy in the widest words that its rows allow, if they have no gaps. */
vxp_walk widened(vxp_walk walk)
{
    const int last = walk.axes - 1;
    const int size = vxp_format_of(walk.operands[0].type).size;
    if (walk.operands[0].strides[last] != size || walk.operands[1].strides[last] != size)
        return walk;
    const int64_t row_bytes = walk.shape[last] * size;
    const uint64_t bits =
        address_bits(walk, 0, true) | address_bits(walk, 1, true) | uint64_t(row_bytes);
    for (const vxp_type type : {VXP_U64, VXP_U32, VXP_U16, VXP_U8}) {
        const int width = vxp_format_of(type).size;
        if (bits % width != 0)
            continue;
        walk.count = walk.count * size / width;
        walk.shape[last] = row_bytes / width;
        walk.operands[0].type = walk.operands[1].type = type;
        walk.operands[0].strides[last] = walk.operands[1].strides[last] = width;
        break;
    }
    return walk;
}

} // namespace

vxp_status map_strided(Engine &engine, const vxp_mapping &mapping, const vxp_walk &walk,
                       int64_t first)
{
    const vxp_signature signature = vxp_signature_of(&mapping, &walk);
    const Sizes sizes = {vxp_format_of(signature.to).size, vxp_format_of(signature.from).size};
    const auto kernel =
        walk.count <= UINT32_MAX && is_aligned(walk) ? map_elements<true> : map_elements<false>;
    kernel<<<grid_of_threads(walk.count - first, batch * threads), threads, 0, engine.queue()>>>(
        mapping, signature, sizes, walk, first);
    return engine.launched("working through an array");
}

vxp_status copy(Engine &engine, const vxp_walk *walk)
{
    if (vxp_walk_is_packed(walk))
        return engine.check(cudaMemcpyAsync(walk->operands[0].data, walk->operands[1].data,
                                            size_t(walk->count * walk->operands[0].strides[0]),
                                            cudaMemcpyDefault, engine.queue()),
                            "copying an array");
    const int across = vxp_walk_transposed_axis(walk);
    if (across >= 0 && is_aligned(*walk) &&
        vxp_min(walk->shape[across], walk->shape[walk->axes - 1]) >= shortest_transposed)
        return transpose(engine, *walk, across);
    vxp_mapping mapping = {};
    mapping.operation = VXP_OPERATION_COPY;
    return map_strided(engine, mapping, widened(*walk), 0);
}

} // namespace vxp::gpu
