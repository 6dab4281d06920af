/* The first half of the cell method: one read of the volume sums up every cell. */
#include "cuda/cells.cuh"
#include "cuda/kind.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int wide_column = 4; /* voxels across that a thread takes, where cells are that wide */

template <class Key>
struct Summary {
    Key best, second;
    unsigned place;

    /* Takes voxels in index order. */
    __device__ void add(Key key, unsigned at)
    {
        second = max(second, min(best, key));
        place = key >= best ? at : place;
        best = max(best, key);
    }

    /* Gives each of `lanes` neighbouring lanes the summary of them all. */
    __device__ void share(int lanes)
    {
        for (int distance = 1; distance < lanes; distance *= 2) {
            const Key other_best = __shfl_xor_sync(all_lanes, best, distance);
            const unsigned other_place = __shfl_xor_sync(all_lanes, place, distance);
            second = max(second, __shfl_xor_sync(all_lanes, second, distance));
            second = max(second, min(best, other_best));
            if (other_best > best || (other_best == best && other_place > place))
                place = other_place;
            best = max(best, other_best);
        }
    }
};

/* The part of a cell that one thread reads: all its rows, and a few voxels of each. */
struct Column {
    int64_t item;
    vxp_int3 first;
    int rows, height, width;
    int x; /* within the cell */
};

/* A bit for each voxel that the mask admits, in the column's row at `place`. */
__device__ unsigned admitted(const vxp_volume &volume, const Column &column, unsigned place)
{
    const vxp_int3 offset = offset_of(place);
    const char *mask =
        vxp_row(&volume.mask, column.item, column.first.z + offset.z, column.first.y + offset.y);
    unsigned bits = 0;
#pragma unroll 1
    for (int i = 0; i < column.width; i++)
        bits |= unsigned(mask[column.first.x + i] != 0) << i;
    return bits;
}

/* `load` reads a run at an address. */
template <class Kind, int Width, class Load>
__device__ Summary<typename Kind::Key> sum_up(const Job &job, const Column &column, Load load)
{
    using Bits = typename Kind::Bits;
    using Key = typename Kind::Key;
    using Run = decltype(load(nullptr));
    constexpr int batch = sizeof(Bits) == 8 ? 2 : std::is_same_v<Run, run<Bits, Width>> ? 4 : 8;
    const vxp_volume &volume = job.volume;
    const Key bar = Key(job.bar(column.item));
    const int64_t next_plane =
        volume.voxels.z_stride - (column.height - 1) * volume.voxels.y_stride;
    const char *address = vxp_row(&volume.voxels, column.item, column.first.z, column.first.y) +
                          column.first.x * sizeof(Bits);
    Summary<Key> summary = {};
    int z = 0;
    int y = 0;
    for (int row = 0; row < column.rows; row += batch) {
        Run runs[batch];
        unsigned places[batch];
#pragma unroll
        for (int k = 0; k < batch; k++) {
            runs[k] = load(reinterpret_cast<const Bits *>(address));
            places[k] = place_of(z, y, column.x);
            /* Past the end, the last row is read again: that keeps branches from between loads. */
            if (row + k + 1 < column.rows) {
                const bool wraps = ++y == column.height;
                address += wraps ? next_plane : volume.voxels.y_stride;
                z += wraps;
                y = wraps ? 0 : y;
            }
        }
#pragma unroll
        for (int k = 0; k < batch; k++) {
            const bool hot = Kind::template highest_plain_key<Width>(volume.keys, runs[k]) > bar ||
                             volume.keys.weakest_pass;
            if (!hot || row + k >= column.rows)
                continue;
            unsigned present = (1U << column.width) - 1;
            if (volume.mask.data != nullptr)
                present = admitted(volume, column, places[k]);
#pragma unroll
            for (int i = 0; i < Width; i++)
                summary.add((present >> i & 1) != 0 ? Kind::key(volume.keys, runs[k][i]) : 0,
                            places[k] + i);
        }
    }
    return summary;
}

template <class Kind, int Width>
__global__ void __launch_bounds__(threads, 4)
    sum_up_cells(const Job job, const Cells<typename Kind::Bits> cells)
{
    using Bits = typename Kind::Bits;
    const int lanes = int(cells.grid.cell.x) / Width; /* of a cell; a power of 2 */
    const int64_t slot = global_id() >> (__ffs(lanes) - 1);
    const int x = (lane_id() & (lanes - 1)) * Width;
    const int64_t item = slot / vxp_voxel_count(cells.grid.count);
    const vxp_box box =
        vxp_cell_box(&cells.grid, job.volume.shape,
                     vxp_voxel_of(cells.grid.count, slot % vxp_voxel_count(cells.grid.count)));
    const vxp_int3 sides = vxp_box_shape(box);
    const Column column = {item,
                           {box.first.z, box.first.y, box.first.x + x},
                           int(sides.z * sides.y),
                           int(sides.y),
                           min(int(sides.x) - x, Width),
                           x};

    Summary<typename Kind::Key> summary = {};
    if (slot < cells.count && column.width > 0) {
        const vxp_rows &rows = job.volume.voxels;
        const int64_t offsets =
            int64_t(rows.data) | rows.item_stride | rows.z_stride | rows.y_stride;
        if (column.width == Width && offsets % alignof(run<Bits, Width>) == 0)
            summary = sum_up<Kind, Width>(
                job, column, [](const Bits *first) { return load_packed_run<Width>(first); });
        else if constexpr (Width > 1)
            summary = sum_up<Kind, Width>(job, column, [&](const Bits *first) {
                return load_narrow_run<Width>(first, column.width);
            });
    }
    summary.share(lanes);

    if (slot >= cells.count || x != 0)
        return;
    cells.best[slot] = Bits(summary.best);
    if (summary.best <= job.bar(item))
        return;
    cells.second[slot] = Bits(summary.second);
    cells.place[slot] = uint16_t(summary.place);
    if (job.ties == VXP_TIES_ALL && summary.best > __ldcg(&cells.summits[item]))
        atomicMax(&cells.summits[item], (unsigned long long)summary.best);
}

/* As large as the radius and the limits allow, and a power of 2 wide so that lanes can share it. */
vxp_int3 cell_shape(vxp_int3 radius)
{
    constexpr int64_t square_side = 8;
    const int64_t depth = vxp_min(radius.z + 1, most_cell_depth);
    const int64_t height = vxp_min(radius.y + 1, most_cell_rows / vxp_min(depth, square_side));
    const int64_t width = vxp_min(radius.x + 1, most_cell_width);
    return {vxp_min(depth, most_cell_rows / height), height,
            int64_t(1) << (vxp_bit_width(width) - 1)};
}

template <class T>
vxp_status reserve_cells(Engine &engine, const Job &job, Cells<T> &cells)
{
    cells.grid = vxp_cell_grid_of(job.volume.shape, cell_shape(job.radius));
    cells.count = job.volume.items * vxp_voxel_count(cells.grid.count);
    const size_t summits_size = job.volume.items * sizeof *cells.summits;
    char *memory = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work,
                           summits_size + cells.count * (2 * sizeof(T) + sizeof *cells.place),
                           &memory));
    cells.summits = reinterpret_cast<unsigned long long *>(memory);
    cells.best = reinterpret_cast<T *>(memory + summits_size);
    cells.second = cells.best + cells.count;
    cells.place = reinterpret_cast<uint16_t *>(cells.second + cells.count);
    return job.ties == VXP_TIES_ALL ? engine.set(cells.summits, 0, summits_size) : VXP_OK;
}

} // namespace

vxp_status search_cells(Engine &engine, const Job &job)
{
    return with_kind(job.volume.keys, [&](auto kind) {
        using Kind = decltype(kind);
        Cells<typename Kind::Bits> cells;
        VXP_TRY(reserve_cells(engine, job, cells));
        const bool wide = cells.grid.cell.x >= wide_column;
        const auto kernel = wide ? sum_up_cells<Kind, wide_column> : sum_up_cells<Kind, 1>;
        const int64_t columns = cells.count * cells.grid.cell.x / (wide ? wide_column : 1);
        kernel<<<grid_of_threads(columns, threads), threads, 0, engine.queue()>>>(job, cells);
        VXP_TRY(engine.launched("summing up cells"));
        return judge_cells(engine, job, cells);
    });
}

} // namespace vxp::gpu
