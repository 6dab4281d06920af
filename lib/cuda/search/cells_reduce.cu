/* The first half of the cell method (shared/cells.h): one read of the volume reduces every cell to
 * a summary.
 *
 * A thread takes a column of a cell: all its rows, and up to four voxels of each. Neighbouring
 * threads take neighbouring columns, so the loads coalesce, and need no halo or shared memory.
 * Several rows are loaded before any is used, and one maximum dismisses them all if they are under
 * the threshold. A cell is a power of 2 wide, so its lanes lie in one warp and merge their
 * summaries by shuffles. */
#include "cuda/search/cells.cuh"
#include "cuda/search/peak_bitmap.cuh"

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

    /* Takes runs in index order. `present` has a bit for each voxel that counts. */
    template <class Kind, int Width, class Run>
    __device__ void add_run(const vxp_key_rule &rule, const Run &elements, unsigned present,
                            unsigned first_place)
    {
#pragma unroll
        for (int i = 0; i < Width; i++) {
            const Key key = (present >> i & 1) != 0 ? Kind::search_key(rule, elements[i]) : 0;
            second = max(second, min(best, key));
            place = key >= best ? first_place + i : place;
            best = max(best, key);
        }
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

/* The rows of a whole cell in C order, worked out once for all threads. Some spare ones repeat the
 * last, so that a batch may run over the end. */
struct RowTable {
    static constexpr int spare = 8;
    int64_t offsets[most_cell_rows + spare]; /* in bytes, from the first */
    uint32_t places[most_cell_rows + spare];

    RowTable(const vxp_rows &voxels, vxp_int3 cell)
    {
        for (int row = 0; row < most_cell_rows + spare; row++) {
            const int64_t inside = vxp_min(row, cell.z * cell.y - 1);
            const int z = int(inside / cell.y);
            const int y = int(inside % cell.y);
            offsets[row] = z * voxels.z_stride + y * voxels.y_stride;
            places[row] = place_of(z, y, 0);
        }
    }
};

/* The part of a cell that one thread reads: all its rows, and a few voxels of each. */
struct Column {
    int64_t item;
    vxp_int3 first;
    int depth, height, width;
    int x; /* within the cell */
};

/* A bit for each voxel of the column's row at `place` that is in the volume and in any mask. */
__device__ unsigned admitted(const vxp_volume &volume, const Column &column, unsigned place)
{
    if (volume.mask.data == nullptr)
        return (1U << column.width) - 1;
    const vxp_int3 offset = offset_of(place);
    const char *mask =
        vxp_row(&volume.mask, column.item, column.first.z + offset.z, column.first.y + offset.y);
    unsigned bits = 0;
#pragma unroll 1
    for (int i = 0; i < column.width; i++)
        bits |= unsigned(mask[column.first.x + i] != 0) << i;
    return bits;
}

/* A `Whole` column has every row of the table, the full width and aligned runs. */
template <class Kind, int Width, bool Whole>
__device__ Summary<typename Kind::Key> reduce_column(const Job &job, const RowTable &table,
                                                     int rows, const Column &column)
{
    using Bits = typename Kind::Bits;
    const vxp_volume &volume = job.volume;
    const auto threshold_key = typename Kind::Key(job.threshold_key(column.item));
    const char *first = vxp_row(&volume.voxels, column.item, column.first.z, column.first.y) +
                        column.first.x * sizeof(Bits);
    const auto has_row = [&](int row) {
        const vxp_int3 offset = offset_of(table.places[row]);
        return Whole || (int(offset.z) < column.depth && int(offset.y) < column.height);
    };
    const auto load = [&](int row) {
        const Bits *at =
            reinterpret_cast<const Bits *>(first + (has_row(row) ? table.offsets[row] : 0));
        if constexpr (Whole)
            return load_packed_run<Width>(at);
        else
            return load_narrow_run<Width>(at, column.width);
    };
    using Run = decltype(load(0));
    constexpr int batch = sizeof(Bits) == 8                       ? 2
                          : std::is_same_v<Run, run<Bits, Width>> ? 4
                                                                  : RowTable::spare;

    Summary<typename Kind::Key> summary = {};
    for (int row = 0; row < rows; row += batch) {
        Run runs[batch];
        Highest<Kind> highest(volume.keys);
#pragma unroll
        for (int k = 0; k < batch; k++)
            runs[k] = load(row + k);
#pragma unroll
        for (int k = 0; k < batch; k++)
            highest.take(runs[k]);
        if (highest.key() <= threshold_key && !volume.keys.weakest_pass)
            continue;
#pragma unroll
        for (int k = 0; k < batch; k++) {
            if (row + k >= rows || !has_row(row + k))
                continue;
            const unsigned place = table.places[row + k] + column.x;
            if (Whole && volume.mask.data == nullptr)
                summary.template add_run<Kind, Width>(volume.keys, runs[k], ~0U, place);
            else
                summary.template add_run<Kind, Width>(volume.keys, runs[k],
                                                      admitted(volume, column, place), place);
        }
    }
    return summary;
}

template <class Kind, int Width>
__global__ void __launch_bounds__(threads, 4)
    reduce_cells(const Job job, const Cells<typename Kind::Bits> cells, const RowTable table)
{
    using Bits = typename Kind::Bits;
    const vxp_int3 cell = cells.grid.cell;
    const int lanes = int(cell.x) / Width; /* of a cell; a power of 2 */
    const int64_t slot = cells.reduced.first + (global_id() >> (__ffs(lanes) - 1));
    const int x = (lane_id() & (lanes - 1)) * Width;
    const auto [item, at] = cells.sites(slot);
    const vxp_box box = vxp_cell_box(&cells.grid, job.volume.shape, at);
    const vxp_int3 sides = vxp_box_shape(box);
    const Column column = {item,
                           {box.first.z, box.first.y, box.first.x + x},
                           int(sides.z),
                           int(sides.y),
                           min(int(sides.x) - x, Width),
                           x};

    Summary<typename Kind::Key> summary = {};
    if (slot < cells.reduced.end && column.width > 0) {
        const vxp_rows &voxels = job.volume.voxels;
        const int64_t offsets =
            int64_t(voxels.data) | voxels.item_stride | voxels.z_stride | voxels.y_stride;
        const int rows = int(cell.z * cell.y);
        if (column.width == Width && column.depth * column.height == rows &&
            offsets % alignof(run<Bits, Width>) == 0)
            summary = reduce_column<Kind, Width, true>(job, table, rows, column);
        else
            summary =
                reduce_column<Kind, Width, false>(job, table, column.depth * int(cell.y), column);
    }
    summary.share(lanes);

    /* This spares the host a call, which would hold up the launch. */
    if (global_id() == 0) {
        if (cells.verified.first == 0)
            *job.counters = {};
        job.counters->open_cells = 0;
    }
    if (slot >= cells.reduced.end || x != 0)
        return;
    cells.best[slot] = Bits(summary.best);
    if (summary.best <= job.threshold_key(item))
        return;
    cells.second[slot] = Bits(summary.second);
    cells.place[slot] = summary.place;
    if (job.ties == VXP_TIES_ALL && summary.best > __ldcg(&cells.item_maxima[item]))
        atomicMax(&cells.item_maxima[item], (unsigned long long)summary.best);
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

/* Small cells take more memory than their voxels, so they are worked through in batches. */
struct Batching {
    int64_t count;    /* of all cells */
    int64_t verified; /* in a batch */
    int64_t halo;     /* slots on each side of those that a window can touch */

    Batching(const Job &job, const vxp_cell_grid &grid, int64_t cell_size)
        : count(job.volume.items * vxp_voxel_count(grid.count))
    {
        constexpr int64_t least_memory = 4 << 20;
        const auto reach = [](int64_t radius, int64_t side, int64_t cells) {
            return vxp_min(vxp_divide_up(radius, side), cells - 1);
        };
        halo = vxp_index_of(grid.count, {reach(job.radius.z, grid.cell.z, grid.count.z),
                                         reach(job.radius.y, grid.cell.y, grid.count.y),
                                         reach(job.radius.x, grid.cell.x, grid.count.x)});
        /* With a peak bitmap, scratch memory should come to a quarter of the input. */
        const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
        const int64_t memory = voxels * job.volume.keys.size / 4 - PeakBitmap::size_for(voxels);
        const int64_t room = vxp_max(memory, least_memory) / cell_size;
        /* Halos are read again for each batch, which must save much for that. */
        const int64_t reduced = vxp_max(room, 4 * halo);
        const int64_t most = room >= count || 8 * halo > count ? count : reduced - 2 * halo;
        verified = vxp_divide_up(count, vxp_divide_up(count, vxp_min(most, INT32_MAX)));
    }

    int64_t most_reduced() const { return vxp_min(verified + 2 * halo, count); }
};

template <class Kind>
vxp_status search_batches(Engine &engine, const Job &job)
{
    using T = typename Kind::Bits;
    Cells<T> cells;
    cells.grid = vxp_cell_grid_of(job.volume.shape, cell_shape(job.radius));
    cells.sides = Unravel(cells.grid.cell);
    cells.sites = Unravel(cells.grid.count);
    constexpr int64_t cell_size = sizeof *cells.open + 2 * sizeof(T) + sizeof *cells.place;
    const Batching batching(job, cells.grid, cell_size);
    /* A multiple of 4 keeps the columns aligned. */
    const int64_t room = vxp_divide_up(batching.most_reduced() + near_along_x, 4) * 4;
    const size_t maxima_size = job.volume.items * sizeof *cells.item_maxima;
    char *memory = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, maxima_size + room * cell_size, &memory));
    cells.item_maxima = reinterpret_cast<unsigned long long *>(memory);
    cells.open = reinterpret_cast<uint32_t *>(memory + maxima_size);
    if (job.ties == VXP_TIES_ALL)
        VXP_TRY(engine.set(cells.item_maxima, 0, maxima_size));

    const RowTable table(job.volume.voxels, cells.grid.cell);
    const bool wide = cells.grid.cell.x >= wide_column;
    const auto kernel = wide ? reduce_cells<Kind, wide_column> : reduce_cells<Kind, 1>;
    for (int64_t first = 0; first < batching.count; first += batching.verified) {
        cells.verified = {first, vxp_min(first + batching.verified, batching.count)};
        cells.reduced = {vxp_max(first - batching.halo, 0),
                         vxp_min(cells.verified.end + batching.halo, batching.count)};
        T *const keys = reinterpret_cast<T *>(cells.open + room);
        cells.best = keys - cells.reduced.first;
        cells.second = cells.best + room;
        cells.place = reinterpret_cast<uint32_t *>(keys + 2 * room) - cells.reduced.first;
        const int64_t columns =
            cells.reduced.count() * cells.grid.cell.x / (wide ? wide_column : 1);
        kernel<<<grid_of_threads(columns, threads), threads, 0, engine.queue()>>>(job, cells,
                                                                                  table);
        VXP_TRY(engine.launched("reducing cells"));
        VXP_TRY(verify_cells(engine, job, cells));
    }
    return VXP_OK;
}

} // namespace

vxp_status search_cells(Engine &engine, const Job &job)
{
    return with_kind(job.volume.keys,
                     [&](auto kind) { return search_batches<decltype(kind)>(engine, job); });
}

} // namespace vxp::gpu
