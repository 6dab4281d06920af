/* Records from layout to layout, and peaks as records.
 *
 * A block reads a tile of the source into shared memory, 16 bytes at a time and in the order in
 * which it lies. It writes columns straight from there, and structs through a second tile. */
#include "cuda/bulk.cuh"

#include <voxpeak/cuda/bytes.cuh>

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int shared_budget = 24 << 10; /* lets eight blocks share a multiprocessor */
constexpr int chunk = sizeof(uint4);

/* Two tiles have half the records of one, and get half the threads. Finding its place and walking
 * the fields costs a warp more than moving a record, so with fewer records a thread the kernel
 * would be bound by instructions and not by memory. */
template <vxp_layout To>
constexpr int tiles_of = To == VXP_LAYOUT_AOS ? 2 : 1;
template <vxp_layout To>
constexpr int threads_of = threads / tiles_of<To>;

static_assert(VXP_COLUMN_ALIGNMENT % chunk == 0, "columns are read in whole chunks");

struct Tiling {
    vxp_rearrangement job;
    int shift;      /* a tile has 1 << shift records, and starts at a multiple in the source */
    int tile_bytes; /* with room to start at any address modulo a chunk */
    int64_t tiles;
    uint8_t field_at[VXP_MAX_RECORD_SIZE]; /* for each byte of the struct; padding has the field
                                              before it */
};

/* The part of the range that a tile holds. */
struct Span {
    int64_t start; /* the tile's first record, counted from the range's */
    int first, end;
};

__device__ __forceinline__ char *struct_at(const vxp_rearrangement &job, vxp_cursor cursor,
                                           int64_t i)
{
    return cursor.data + (cursor.index + i) * job.record_size;
}

/* Where to put structs in a tile, for wide accesses between there and `address`. */
__device__ __forceinline__ char *matching(char *tile, const char *address)
{
    return tile + reinterpret_cast<uintptr_t>(address) % chunk;
}

/* Reads the tile's columns end to end. Chunks never cross a field or a group, and columns are
 * padded to whole groups, so a chunk that has any wanted record can be read whole. */
__device__ __forceinline__ void read_columns(const Tiling &tiling, Span span, char *tile)
{
    const vxp_rearrangement &job = tiling.job;
    block_generate(reinterpret_cast<uint4 *>(tile), (job.record_size << tiling.shift) / chunk,
                   [&](int number) {
                       const int field = tiling.field_at[number * chunk >> tiling.shift];
                       const int offset = job.fields[field].offset;
                       const int size = job.fields[field].size;
                       const int i =
                           (number * chunk - (offset << tiling.shift)) >> (__ffs(size) - 1);
                       if (i >= span.end)
                           return uint4{};
                       return *static_cast<const uint4 *>(vxp_cursor_address(
                           job.from, span.start + i, job.record_size, offset, size));
                   });
}

/* Structs go to structs as plain bytes, and never come here. */
template <vxp_layout To>
__device__ __forceinline__ bool reads_structs(const vxp_rearrangement &job)
{
    return To != VXP_LAYOUT_AOS && job.from.layout == VXP_LAYOUT_AOS;
}

/* Copies each field of the span's records from the tile, where the first of them is number 0 if it
 * has structs, to the place that address(i, offset, size) gives. */
template <vxp_layout To, class Address>
__device__ __forceinline__ void write_fields(const Tiling &tiling, Span span, const char *tile,
                                             Address address)
{
    const vxp_rearrangement &job = tiling.job;
    const bool structs = reads_structs<To>(job);
#pragma unroll 1
    for (int field = 0; field < job.field_count; field++) {
        const int offset = job.fields[field].offset;
        const int size = job.fields[field].size;
        const int stride = structs ? job.record_size : size;
        const int base = structs ? offset - span.first * stride : offset << tiling.shift;
        with_word(size, [&](auto word) {
            using Word = decltype(word);
#pragma unroll 1
            for (int i = span.first + threadIdx.x; i < span.end; i += threads_of<To>)
                *static_cast<Word *>(address(i, offset, int(sizeof word))) =
                    *reinterpret_cast<const Word *>(tile + (base + i * stride));
        });
    }
}

template <vxp_layout To>
__global__ void __launch_bounds__(threads_of<To>) rearrange_tiles(const Tiling tiling)
{
    extern __shared__ uint4 shared[];
    const vxp_rearrangement &job = tiling.job;
    if (block_id() >= tiling.tiles)
        return;
    const int length = 1 << tiling.shift;
    const int64_t start = (block_id() << tiling.shift) - (job.from.index & (length - 1));
    const Span span = {start, int(vxp_max(-start, 0)), int(vxp_min(job.count - start, length))};
    const int span_bytes = (span.end - span.first) * job.record_size;

    char *tile = reinterpret_cast<char *>(shared);
    if (reads_structs<To>(job)) {
        const char *from = struct_at(job, job.from, start + span.first);
        tile = matching(tile, from);
        block_copy_bytes(tile, span_bytes, from);
    } else {
        read_columns(tiling, span, tile);
    }
    __syncthreads();
    if constexpr (To == VXP_LAYOUT_AOS) {
        char *to = struct_at(job, job.to, start + span.first);
        char *structs = matching(tile + tiling.tile_bytes, to);
        write_fields<To>(tiling, span, tile, [&](int i, int offset, int) -> void * {
            return structs + ((i - span.first) * job.record_size + offset);
        });
        __syncthreads();
        block_copy_bytes(to, span_bytes, structs);
    } else {
        const vxp_cursor to = {job.to.data, job.to.column_length, job.to.index + start, To};
        write_fields<To>(tiling, span, tile, [&](int i, int offset, int size) {
            return vxp_cursor_address(to, i, job.record_size, offset, size);
        });
    }
}

__global__ void __launch_bounds__(threads) export_each(const vxp_export job)
{
    if (global_id() < job.count)
        vxp_export_peak(&job, global_id());
}

template <vxp_layout To>
void launch_tiles(Engine &engine, const vxp_rearrangement &job)
{
    Tiling tiling = {};
    tiling.job = job;
    tiling.shift = vxp_bit_width(shared_budget / tiles_of<To> / job.record_size) - 1;
    tiling.tile_bytes = (job.record_size << tiling.shift) + chunk;
    const int64_t length = int64_t(1) << tiling.shift;
    tiling.tiles = vxp_divide_up(job.from.index % length + job.count, length);
    for (int field = 0; field < job.field_count; field++)
        memset(tiling.field_at + job.fields[field].offset, field,
               job.record_size - job.fields[field].offset);
    const int shared_bytes = tiles_of<To> * tiling.tile_bytes;
    rearrange_tiles<To>
        <<<grid_for(tiling.tiles), threads_of<To>, shared_bytes, engine.queue()>>>(tiling);
}

} // namespace

vxp_status rearrange(Engine &engine, const vxp_rearrangement *job)
{
    if (job->to.layout == VXP_LAYOUT_AOS)
        launch_tiles<VXP_LAYOUT_AOS>(engine, *job);
    else if (job->to.layout == VXP_LAYOUT_SOA)
        launch_tiles<VXP_LAYOUT_SOA>(engine, *job);
    else
        launch_tiles<VXP_LAYOUT_GROUPS>(engine, *job);
    return engine.launched("copying records");
}

vxp_status export_peaks(Engine &engine, const vxp_export *job)
{
    export_each<<<grid_of_threads(job->count, threads), threads, 0, engine.queue()>>>(*job);
    return engine.launched("exporting peaks");
}

} // namespace vxp::gpu
