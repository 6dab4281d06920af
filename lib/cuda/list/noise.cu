/* Measuring the tiles of a noise map. shared/tile_summary.h has the method.
 *
 * A block takes as many tiles as it has threads for their columns. Once those have filled its
 * tables, the warps part ways. In the first two, a team of four threads takes a tile's responses
 * into registers to find its medians. The third joins the columns, and the fourth has the slopes.
 */
#include <cuda_fp16.h>

#include "cuda/engine.cuh"
#include "cuda/unravel.cuh"
#include "shared/tile_summary.h"

namespace vxp::gpu
{
namespace
{

constexpr int usual_points = 12; /* along each axis */
constexpr int most_tiles = 16;
constexpr int threads = most_tiles * usual_points;
constexpr int team_size = 4;
constexpr int thread_points = VXP_TILE_POINTS / team_size;
constexpr int median_warps = most_tiles * team_size / warp_size;

/* Between the tiles in a table. It keeps both a warp's columns and its teams to different banks. */
constexpr int stride = 172;

static_assert(stride >= VXP_TILE_POINTS && VXP_TILE_POINTS % (2 * team_size) == 0 &&
              threads >= VXP_TILE_POINTS && 2 * most_tiles <= warp_size);

/* A voxel of the image, and its place in the mask. */
struct Place {
    const char *voxel, *admitted;
};

/* How far the differences at an axis's first and last point move in from the faces. */
struct Shifts {
    int first, last;

    __device__ int of(int point, int points) const
    {
        return point == 0 ? first : point == points - 1 ? last : 0;
    }
};

struct Tile {
    vxp_int3 place;
    Place first; /* point */
    const char *response;
    Shifts y, x;
    bool has_blanks;
};

/* They are added up in the halves of a word. */
struct Counts {
    int points, positives;

    __device__ explicit Counts(int word) : points(word & 0xffff), positives(word >> 16) {}
};

__device__ Shifts shifts_of(const vxp_tile_axis &axis, int64_t first)
{
    const int64_t last = first + int64_t(axis.points - 1) * axis.stride;
    return {int(vxp_difference_place(&axis, 0, first) - first),
            int(vxp_difference_place(&axis, 0, last) - last)};
}

/* `site` counts within the job's box of tiles. */
__device__ Tile tile_at(const vxp_tile_survey &job, vxp_site site)
{
    const vxp_int3 start = job.tiles.first;
    const vxp_int3 place = {start.z + site.voxel.z, start.y + site.voxel.y, start.x + site.voxel.x};
    const int64_t z = vxp_point_place(&job.grid.z, job.origin.z, place.z, 0);
    const int64_t y = vxp_point_place(&job.grid.y, job.origin.y, place.y, 0);
    const int64_t x = vxp_point_place(&job.grid.x, job.origin.x, place.x, 0);
    const auto address = [&](const vxp_rows &rows, int size) {
        return rows.data != nullptr ? vxp_row(&rows, site.item, z, y) + x * size : nullptr;
    };
    return {place,
            {address(job.image.voxels, job.image.keys.size), address(job.image.mask, 1)},
            address(job.response, sizeof(float)),
            shifts_of(job.grid.y, job.origin.y + y),
            shifts_of(job.grid.x, job.origin.x + x),
            vxp_is_blank(&job.blanks, site.item, job.blanks.bits)};
}

/* A column of points. `Type` is the image's, or -1 for any. A `Plain` one has no mask or blanks. */
template <int Type, bool Plain>
class Column
{
public:
    /* The tables start at the column's first point. */
    __device__ Column(const vxp_tile_survey &job, const Tile &tile, bool is_masked, int point,
                      float *values, float *responses)
        : job_(job), is_masked_(!Plain && is_masked), has_blanks_(!Plain && tile.has_blanks),
          shift_(tile.x.of(point, job.grid.x.points)), y_(tile.y), values_(values),
          responses_(responses)
    {
        const int64_t x = int64_t(point) * job.grid.x.stride;
        first_ = {tile.first.voxel + (x + shift_) * size(), tile.first.admitted + x + shift_};
        response_ = tile.response + x * sizeof(float);
    }

    template <bool InPairs>
    __device__ void walk(vxp_column_sums &sums) const
    {
        const vxp_tile_grid &grid = job_.grid;
        vxp_start_column(&sums);
        if (grid.y.stride == 2 && grid.y.points == usual_points && grid.x.points == usual_points)
            walk_sharing_rows<InPairs>(sums);
        else
            walk_point_by_point(sums);
    }

private:
    __device__ vxp_type type() const { return Type >= 0 ? vxp_type(Type) : job_.type; }
    __device__ int size() const { return vxp_format_of(type()).size; }

    __device__ Place below(Place place, int64_t rows) const
    {
        return {place.voxel + rows * job_.image.voxels.y_stride,
                place.admitted + rows * job_.image.mask.y_stride};
    }

    /* The compiler moves only loads of constant memory past the stores to the tables. */
    template <class T>
    static __device__ T load(const char *address, int offset = 0)
    {
        return __ldg(reinterpret_cast<const T *>(address) + offset);
    }

    __device__ float input(Place place, int offset) const
    {
        const uint64_t bits = size() == 1   ? load<uint8_t>(place.voxel, offset)
                              : size() == 2 ? load<uint16_t>(place.voxel, offset)
                              : size() == 4 ? load<uint32_t>(place.voxel, offset)
                                            : load<uint64_t>(place.voxel, offset);
        const bool is_blank = has_blanks_ && (bits & job_.blanks.care) == job_.blanks.bits;
        const bool is_masked_out = is_masked_ && load<char>(place.admitted, offset) == 0;
        return vxp_tile_input(type(), bits, is_blank || is_masked_out, job_.scale);
    }

    /* The sums along x, and the voxel in the column itself. */
    struct Row {
        vxp_line_sums sums;
        float value;
    };

    template <bool InPairs>
    __device__ Row read(Place middle, bool along) const
    {
#if __CUDA_ARCH__ >= 610
        if constexpr (InPairs)
            return read_pair(middle.voxel - 2 * (1 + shift_));
#endif
        const float voxels[] = {input(middle, -int(along)), input(middle, 0), input(middle, along)};
        return {vxp_sum_line(along, voxels[0], voxels[1], voxels[2]), shift_ == 0  ? voxels[1]
                                                                      : shift_ > 0 ? voxels[0]
                                                                                   : voxels[2]};
    }

    /* The column's uint16 is the second of an aligned pair. The third voxel follows that or, on the
     * face, comes before it. The sums are exact as floats too, and take an instruction each. */
    __device__ Row read_pair(const char *address) const
    {
        const uint32_t pair = load<uint32_t>(address);
        const int third = load<uint16_t>(address, shift_ == 0 ? 2 : -1);
        const auto weigh = [&](int middle) {
            const int weights = shift_ == 0 ? 1 | (middle & 0xff) << 8 : (middle & 0xff) | 1 << 8;
            int sum;
            asm("dp2a.lo.u32.s32 %0, %1, %2, %3;"
                : "=r"(sum)
                : "r"(pair), "r"(weights), "r"(third));
            return float(sum) * job_.scale;
        };
        const int low = pair & 0xffff;
        const int high = pair >> 16;
        const int rise = shift_ == 0 ? high - low : low - third;
        return {{weigh(-2), weigh(4), float(rise) * job_.scale}, float(high) * job_.scale};
    }

    __device__ void take(bool across, const Row (&rows)[3], float value, const char *responses,
                         int entry, vxp_column_sums &sums) const
    {
        constexpr bool has_holes = !Plain || Type == VXP_F32;
        const vxp_line_sums lines[] = {rows[0].sums, rows[1].sums, rows[2].sums};
        float response =
            job_.response.data != nullptr ? load<float>(responses) * job_.scale : value;
        vxp_add_point(has_holes, across, lines, &value, &response, &sums);
        values_[entry] = value;
        responses_[entry] = response;
    }

    template <bool InPairs>
    __device__ void walk_sharing_rows(vxp_column_sums &sums) const
    {
        const char *responses = response_;
        Place after = below(first_, -1);
        Row rows[3] = {{}, {}, read<InPairs>(after, true)};
#pragma unroll(Type >= 0 ? usual_points : 1)
        for (int point = 0; point < usual_points; point++) {
            const Place place = below(after, 1);
            const Row own = read<InPairs>(place, true);
            if (point == usual_points - 1 && y_.last != 0) {
                rows[0] = rows[1];
                rows[1] = rows[2];
                rows[2] = own;
            } else {
                after = below(place, 1);
                rows[0] = rows[2];
                rows[1] = own;
                rows[2] = read<InPairs>(after, true);
            }
            take(true, rows, own.value, responses, point * usual_points, sums);
            responses += 2 * job_.response.y_stride;
        }
    }

    __device__ void walk_point_by_point(vxp_column_sums &sums) const
    {
        const vxp_tile_grid &grid = job_.grid;
        const bool across = vxp_has_differences(&grid.y);
        const bool along = vxp_has_differences(&grid.x);
#pragma unroll 2
        for (int point = 0; point < grid.y.points; point++) {
            const int64_t y = int64_t(point) * grid.y.stride;
            const int shift = y_.of(point, grid.y.points);
            const Place middle = below(first_, y + shift);
            const Row rows[] = {read<false>(below(middle, -int(across)), along),
                                read<false>(middle, along),
                                read<false>(below(middle, across), along)};
            take(across, rows,
                 shift == 0  ? rows[1].value
                 : shift > 0 ? rows[0].value
                             : rows[2].value,
                 response_ + y * job_.response.y_stride, point * grid.x.points, sums);
        }
    }

    const vxp_tile_survey &job_;
    const bool is_masked_, has_blanks_;
    const int shift_;
    const Shifts y_;
    Place first_; /* the middle of the difference along x, in the first point's row */
    const char *response_;
    float *const values_, *const responses_;
};

/* A thread's share of a tile's responses. The whole warp calls the two searches. */
struct Share {
    const float *table;
    int rank;

    __device__ float operator[](int i) const
    {
        return table[i * team_size + threadIdx.x % team_size];
    }

    __device__ float find_level() const
    {
        int32_t keys[thread_points];
#pragma unroll
        for (int i = 0; i < thread_points; i++)
            keys[i] = vxp_level_key((*this)[i]);
        uint32_t found = uint32_t(INT32_MIN);
#pragma unroll 1
        for (uint32_t step = 1U << 31; step > 0; step /= 2) {
            int under = 0;
#pragma unroll
            for (int i = 0; i < thread_points; i++)
                under += keys[i] < int32_t(found + step);
#pragma unroll
            for (int distance = 1; distance < team_size; distance *= 2)
                under += __shfl_xor_sync(all_lanes, under, distance);
            found += under <= rank ? step : 0;
        }
        return vxp_level_of_key(int32_t(found));
    }

    /* Taken for float16, the keys keep their order, and two are compared at once. A limit past the
     * highest is NaN, which all then count as under. */
    __device__ float find_deviation(float level) const
    {
        __half2 pairs[thread_points / 2];
#pragma unroll
        for (int i = 0; i < thread_points / 2; i++) {
            const int32_t keys = vxp_deviation_key((*this)[2 * i], level) +
                                 vxp_deviation_key((*this)[2 * i + 1], level) * 0x10000;
            memcpy(static_cast<void *>(&pairs[i]), &keys, sizeof keys);
        }
        const __half most = __int2half_rn(rank);
        uint32_t found = 0;
#pragma unroll 1
        for (uint32_t step = 1U << (VXP_DEVIATION_BITS - 1); step > 0; step /= 2) {
            const __half2 limit = __half2half2(__ushort_as_half(uint16_t(found + step)));
            __half2 under[] = {__hltu2(pairs[0], limit), __hltu2(pairs[1], limit)};
#pragma unroll
            for (int i = 2; i < thread_points / 2; i++)
                under[i % 2] = __hadd2(under[i % 2], __hltu2(pairs[i], limit));
            __half2 both = __hadd2(under[0], under[1]);
#pragma unroll
            for (int distance = 1; distance < team_size; distance *= 2)
                both = __hadd2(both, __shfl_xor_sync(all_lanes, both, distance));
            found += __hle(__hadd(__low2half(both), __high2half(both)), most) ? step : 0;
        }
        return vxp_deviation_of_key(int32_t(found));
    }
};

/* `tile` is null for a team that has none. */
__device__ void summarise_responses(const vxp_tile_survey &job, float *table, Counts counts,
                                    vxp_noise_tile *tile)
{
    const bool writes = tile != nullptr && threadIdx.x % team_size == 0;
    if (!vxp_needs_response(&job)) {
        if (writes)
            tile->level = tile->deviation = 0;
        return;
    }
    for (int point = vxp_point_count(&job.grid) + int(threadIdx.x % team_size);
         tile != nullptr && point < VXP_TILE_POINTS; point += team_size)
        table[point] = NAN;
    __syncwarp();
    const Share share = {table, counts.points / 2};
    const bool takes_median = vxp_takes_median(&job, counts.points, counts.positives);
    const float median = __any_sync(all_lanes, takes_median) ? share.find_level() : 0;
    const float level = takes_median ? median : 0;
    const float deviation = share.find_deviation(level);
    if (writes) {
        tile->level = vxp_level_of_median(&job, level);
        tile->deviation = counts.points > 0 ? deviation : 0;
    }
}

#if __CUDA_ARCH__ == 750
constexpr int most_resident_blocks = 4; /* Turing holds only 1,024 threads */
#else
constexpr int most_resident_blocks = 6;
#endif

template <int Type, bool Plain, bool InPairs = false>
__global__ void __launch_bounds__(threads, (Plain && Type != VXP_F32) ? most_resident_blocks : 4)
    measure_each_tile(const vxp_tile_survey job, const Unravel sites, int64_t all_tiles,
                      int block_tiles, vxp_noise_tile *results)
{
    __shared__ Tile tiles[most_tiles];
    __shared__ int counts[2][most_tiles]; /* with the mask, and without */
    __shared__ double squares[threads];
    __shared__ float fields[VXP_COLUMN_FIELDS][threads];
    __shared__ float values[most_tiles][stride];
    __shared__ float responses[most_tiles][stride];
    const int64_t first = block_id() * block_tiles;
    if (first >= all_tiles)
        return;
    results += first;
    const int count = int(vxp_min(all_tiles - first, block_tiles));
    const int thread = int(threadIdx.x);
    if (thread < count) {
        tiles[thread] = tile_at(job, sites(first + thread));
        counts[0][thread] = counts[1][thread] = 0;
    }
    __syncthreads();

    /* A tile that its mask leaves too few points is read again without it. */
    const bool is_masked = !Plain && job.image.mask.data != nullptr;
    const auto is_full = [&](int tile) {
        return Counts(counts[0][tile]).points >= VXP_ENOUGH_POINTS;
    };
    const int in_row = job.grid.x.points;
    const int own = in_row == usual_points ? thread / usual_points : thread / in_row;
    const int point = thread - own * in_row;
#pragma unroll 1
    for (int round = 0; round <= int(is_masked); round++) {
        if (own < count && (round == 0 || !is_full(own))) {
            vxp_column_sums sums;
            Column<Type, Plain>(job, tiles[own], is_masked && round == 0, point,
                                &values[own][point], &responses[own][point])
                .template walk<InPairs>(sums);
            squares[thread] = sums.squares;
#pragma unroll
            for (int field = 0; field < VXP_COLUMN_FIELDS; field++)
                fields[field][thread] = sums.of[field];
            atomicAdd(&counts[round][own],
                      int(sums.of[VXP_COLUMN_POINTS] + 0x1p16F * sums.of[VXP_COLUMN_POSITIVES]));
        }
        __syncthreads();
    }

    const auto counts_of = [&](int tile) {
        return Counts(counts[is_masked && !is_full(tile)][tile]);
    };
    const int warp = thread / warp_size;
    const int lane = lane_id();
    if (warp < median_warps && warp * warp_size / team_size < count) {
        const int tile = min(thread / team_size, count - 1);
        summarise_responses(job, responses[tile], counts_of(tile),
                            tile == thread / team_size ? &results[tile] : nullptr);
    } else if (warp == median_warps && lane < count) {
        vxp_join_columns(&job.grid, {squares, &fields[0][0], threads}, lane * in_row,
                         counts_of(lane).points, is_full(lane), &results[lane]);
    } else if (warp == median_warps + 1 && lane / 2 < count) {
        results[lane / 2].slope[lane % 2] =
            vxp_tile_slope(&job, lane % 2, tiles[lane / 2].place, values[lane / 2], in_row);
    }
}

template <bool Plain>
auto kernel_for(vxp_type type)
{
    return type == VXP_U8    ? measure_each_tile<VXP_U8, Plain>
           : type == VXP_U16 ? measure_each_tile<VXP_U16, Plain>
           : type == VXP_F32 ? measure_each_tile<VXP_F32, Plain>
                             : measure_each_tile<-1, false>;
}

/* Whether each point is the second uint16 of an aligned pair. */
bool lies_in_pairs(const vxp_tile_survey &job)
{
    const vxp_rows &rows = job.image.voxels;
    const vxp_tile_axis &axis = job.grid.x;
    const auto start = int64_t(reinterpret_cast<uintptr_t>(rows.data)) - 2 * job.origin.x;
    return job.type == VXP_U16 && axis.stride == 2 && (axis.length | axis.pitch) % 2 == 0 &&
           (start | rows.item_stride | rows.z_stride | rows.y_stride) % 4 == 0;
}

} // namespace

vxp_status measure_tiles(Engine &engine, const vxp_tile_survey *job, vxp_noise_tile *tiles)
{
    const int64_t count = vxp_tile_count(job);
    const int block_tiles = int(vxp_min(threads / job->grid.x.points, most_tiles));
    const bool is_plain = job->image.mask.data == nullptr && job->blanks.items == nullptr;
    const auto kernel = !is_plain             ? kernel_for<false>(job->type)
                        : lies_in_pairs(*job) ? measure_each_tile<VXP_U16, true, true>
                                              : kernel_for<true>(job->type);
    kernel<<<grid_of_threads(count, block_tiles), threads, 0, engine.queue()>>>(
        *job, Unravel(vxp_box_shape(job->tiles)), count, block_tiles, tiles);
    return engine.launched("measuring the noise");
}

} // namespace vxp::gpu
