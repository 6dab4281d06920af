/* A filter's passes along x and y in one kernel, which spares a trip through memory.
 *
 * A block walks down a strip of a plane, 64 voxels wide. At each step a tile of 32 rows goes
 * through the pass along x into a ring of rows in shared memory, which the pass along y then reads.
 * So rows are not filtered again as halo, except at the strip's ends. The next tile is fetched into
 * registers meanwhile. A thread makes 16 neighbouring sums from one window in registers, and the
 * taps are kernel parameters, so the inner loops load nothing. Planes that would fill only half of
 * a strip get one of half the width, with tiles of twice the height.
 *
 * The kernel is bound by the instructions that it issues, so all but the sums is kept short. In
 * particular it has no code for edges: a tile is mirrored by the addresses that it is read from. */
#include <voxpeak/cuda/run.cuh>

#include "cuda/filter/short_taps.cuh"

namespace vxp::gpu::filters
{
namespace
{

/* Few threads with many sums each spend least on addresses. */
constexpr int block_threads = 128;
constexpr int run_size = VXP_SEGMENT_LENGTH; /* the sums that a thread makes at a time */
constexpr int full_width = 64;               /* of a strip */
constexpr int half_width = full_width / 2;
constexpr int most_reach_at_half_width = 10; /* wider taps seldom meet such small planes */
constexpr int least_side = 8; /* a smaller plane would leave nearly all of a tile empty */
constexpr int load_size = 4;  /* voxels */

/* Longer strips read less halo, as long as they leave enough blocks to fill the card. */
constexpr int64_t wanted_blocks = 4096;
constexpr int strip_unit = 64;
constexpr int longest_strip = 4096;

struct Planes {
    vxp_rows voxels;
    int size;        /* of an element, which is float32 or else unsigned */
    bool is_aligned; /* for loads of load_size */
    vxp_int3 shape;
    int height; /* of a whole strip */
    int64_t strips_x, strips_y, strips;
    ShortAxis y, x;
};

/* Rows and columns count from `top` and `left`, so those of the halo before them are negative. */
struct Strip {
    int64_t plane, top, left;
    const char *corner;
    int height;
    Span rows, columns; /* of the plane */
};

__device__ Strip take_strip(const Planes &job)
{
    Strip strip;
    /* Backwards, so that the pass along z starts on planes that are still in the L2 cache. */
    const int64_t block = job.strips - 1 - block_id();
    strip.plane = block / job.strips_x / job.strips_y;
    strip.top = block / job.strips_x % job.strips_y * job.height;
    strip.left = block % job.strips_x * full_width;
    strip.corner =
        vxp_row(&job.voxels, strip.plane / job.shape.z, strip.plane % job.shape.z, strip.top) +
        strip.left * job.size;
    strip.height = int(vxp_min(job.shape.y - strip.top, job.height));
    strip.rows = Span::around(strip.top, job.shape.y);
    strip.columns = Span::around(strip.left, job.shape.x);
    return strip;
}

/* A thread's share of a tile, on its way from global to shared memory. */
template <int Reach, int Width>
class Tile
{
public:
    static constexpr int step = block_threads * run_size / Width; /* its rows */
    static constexpr int halo = (Reach + load_size - 1) / load_size * load_size;
    static constexpr int columns = Width + 2 * halo;
    /* An odd number of 16-byte words, so that 8 rows use different banks. */
    static constexpr int pitch = columns + load_size;

    __device__ explicit Tile(const Strip &strip)
    {
#pragma unroll
        for (int k = 0; k < loads; k++) {
            const int first = strip.columns.mirror(column(k) - halo);
            const int last = strip.columns.mirror(column(k) - halo + load_size - 1);
            firsts_[k] = min(first, last);
            reversed_ |= unsigned(last < first) << k;
        }
    }

    /* Starts to read those rows from `start` on that the strip needs. */
    __device__ __forceinline__ void fetch(const Planes &job, const Strip &strip, int start)
    {
        if (job.size == 4)
            fetch_as<uint32_t>(job, strip, start);
        else if (job.size == 2)
            fetch_as<uint16_t>(job, strip, start);
        else
            fetch_as<uint8_t>(job, strip, start);
    }

    /* Writes vxp_filter_start() of each voxel, and returns whether one is a hole. */
    __device__ __forceinline__ bool store(const Planes &job, float (&to)[step][pitch]) const
    {
        const unsigned reversed = job.is_aligned ? reversed_ : 0;
        bool met_hole = false;
        if (job.size == 4)
            store_with(to, reversed, [&](const Words &words, int i) {
                const float voxel = __uint_as_float(words[i]);
                met_hole |= !(fabsf(voxel) <= FLT_MAX);
                return voxel;
            });
        else if (!job.is_aligned)
            store_with(to, 0, [](const Words &words, int i) { return float(words[i]); });
        else if (job.size == 2)
            store_with(to, reversed, [](const Words &words, int i) {
                return float(uint16_t(words[i / 2] >> (i % 2 * 16)));
            });
        else
            store_with(to, reversed,
                       [](const Words &words, int i) { return float(uint8_t(words[0] >> i * 8)); });
        return met_hole;
    }

private:
    using Words = run<uint32_t, load_size>;
    static constexpr int across = 8; /* threads that share a row */
    static constexpr int down = block_threads / across;
    static constexpr int rows = step / down;
    static constexpr int loads = (columns / load_size + across - 1) / across; /* in each row */

    static __device__ int row(int j)
    {
        return int(threadIdx.x / across) + j * down;
    }
    static __device__ int column(int k)
    {
        return int(threadIdx.x % across + k * across) * load_size;
    }

    template <class T, class Load>
    __device__ __forceinline__ void fetch_with(const Planes &job, const Strip &strip, int start,
                                               Load load)
    {
#pragma unroll
        for (int j = 0; j < rows; j++) {
            const int y = start + row(j);
            if (y < -Reach || y >= strip.height + Reach)
                continue;
            const char *line = strip.corner + strip.rows.mirror(y) * job.voxels.y_stride;
#pragma unroll
            for (int k = 0; k < loads; k++)
                if (column(k) < columns)
                    load(reinterpret_cast<const T *>(line), k, words_[j][k]);
        }
    }

    /* Aligned elements stay packed, and others take a word each. */
    template <class T>
    __device__ __forceinline__ void fetch_as(const Planes &job, const Strip &strip, int start)
    {
        if (job.is_aligned)
            fetch_with<T>(job, strip, start, [&](const T *line, int k, Words &words) {
                const auto loaded = load_aligned_run<sizeof(T)>(
                    reinterpret_cast<const uint32_t *>(line + firsts_[k]));
#pragma unroll
                for (int i = 0; i < int(sizeof(T)); i++)
                    words.at[i] = loaded[i];
            });
        else
            fetch_with<T>(job, strip, start, [&](const T *line, int k, Words &words) {
#pragma unroll
                for (int i = 0; i < load_size; i++)
                    words.at[i] = line[strip.columns.mirror(column(k) - halo + i)];
            });
    }

    template <class Voxel>
    __device__ __forceinline__ void store_with(float (&to)[step][pitch], unsigned reversed,
                                               Voxel voxel) const
    {
#pragma unroll
        for (int k = 0; k < loads; k++) {
            if (column(k) >= columns)
                continue;
#pragma unroll
            for (int j = 0; j < rows; j++) {
                float at[load_size];
#pragma unroll
                for (int i = 0; i < load_size; i++)
                    at[i] = vxp_filter_start(voxel(words_[j][k], i));
                *reinterpret_cast<float4 *>(&to[row(j)][column(k)]) =
                    (reversed >> k & 1) != 0 ? float4{at[3], at[2], at[1], at[0]}
                                             : float4{at[0], at[1], at[2], at[3]};
            }
        }
    }

    int firsts_[loads];     /* the columns that aligned loads start at */
    unsigned reversed_ = 0; /* a bit for each that lies in a mirror image */
    Words words_[rows][loads] = {};
};

/* A block's shared memory, and the phases of a step. A step takes in the rows from `start` on, and
 * gives out those that start Reach rows higher. */
template <vxp_recipe Recipe, int Reach, int Width>
struct Stage {
    using Tile = filters::Tile<Reach, Width>;
    static constexpr int step = Tile::step;
    static constexpr int fields = has_b(Recipe) ? 2 : 1;
    static constexpr int ring_rows = (step + 2 * Reach + run_size - 1) / run_size * run_size;

    alignas(16) float voxels[step][Tile::pitch];
    alignas(16) float ring[fields][ring_rows][Width + load_size];

    static __device__ int slot(int row) { return int(unsigned(row + Reach) % ring_rows); }

    __device__ __forceinline__ void pass_along_x(const Planes &job, const Strip &strip, int start)
    {
        constexpr unsigned runs = Width / run_size;
        const int x = int(threadIdx.x / 8 % runs) * run_size;
        const int row = start + int(threadIdx.x / (8 * runs) * 8 + threadIdx.x % 8);
        if (row < -Reach || row >= strip.height + Reach)
            return;
        const auto read = [&] {
            return load_aligned_run<run_size + 2 * Tile::halo>(&voxels[row - start][x]);
        };
        run<float, run_size> sums;
        const auto keep = [&](int field) {
            *reinterpret_cast<run<float, run_size> *>(&ring[field][slot(row)][x]) = sums;
        };
        if constexpr (Recipe == VXP_RECIPE_DOG || Recipe == VXP_RECIPE_LOG) {
            const auto window = read();
            run<float, run_size> second;
            convolve<Reach>(job.x.second, window.at, second.at);
            convolve<first_reach(Recipe, Reach)>(job.x.first, window.at, sums.at);
            keep(0);
            sums = second;
            keep(1);
        } else {
            /* A mean's two fields have the same taps, and do not both fit in the registers. */
#pragma unroll 1
            for (int field = 0; field < fields; field++) {
                auto window = read();
#pragma unroll
                for (float &voxel : window.at)
                    voxel = start_field<Recipe>(field, voxel);
                convolve<Reach>(job.x.first, window.at, sums.at);
                keep(field);
            }
        }
    }

    __device__ __forceinline__ void pass_along_y(const Planes &job, const Strip &strip, int first,
                                                 const Target &to)
    {
        const int y = first + int(threadIdx.x / Width) * run_size;
        const int x = int(threadIdx.x % Width);
        if (y < 0 || y >= strip.height || x >= strip.columns.end)
            return;
        float windows[fields][run_size + 2 * Reach];
        /* The ring wraps only between runs. */
#pragma unroll
        for (int field = 0; field < fields; field++)
#pragma unroll
            for (int i = 0; i < run_size + 2 * Reach; i++)
                windows[field][i] =
                    ring[field][slot(y - Reach + i / run_size * run_size) + i % run_size][x];
        float sums[2][run_size];
        follow_short<Recipe, Reach>(job.y, windows[0], windows[fields - 1], sums);
        const int64_t row = strip.top + y, column = strip.left + x;
        to.store<Recipe>((strip.plane * job.shape.y + row) * job.shape.x + column, job.shape.x,
                         strip.height - y, sums);
        if (to.segments.extremes != nullptr)
            *to.segments.at(strip.plane, row, column) = to.segments.extreme(sums[0][0], sums[0]);
    }
};

template <vxp_recipe Recipe, int Reach, int Width>
__global__ void __launch_bounds__(block_threads, Reach <= 16 ? 4 : 3)
    filter_planes(const Planes job, Target to, HoleFlag holes)
{
    extern __shared__ float4 shared[];
    auto &stage = *reinterpret_cast<Stage<Recipe, Reach, Width> *>(shared);
    __builtin_assume(threadIdx.x < block_threads);
    if (block_id() >= job.strips)
        return;
    const Strip strip = take_strip(job);
    constexpr int step = Tile<Reach, Width>::step;
    constexpr int first_start = Reach - (2 * Reach + run_size - 1) / run_size * run_size;
    Tile<Reach, Width> tile(strip);
    bool met_hole = job.size == sizeof(float) && threadIdx.x == 0 && holes.is_raised();
    /* The first round only fetches, which spares a second copy of that code. */
    for (int start = first_start - step; start < strip.height + Reach; start += step) {
        met_hole |= start >= first_start && tile.store(job, stage.voxels);
        tile.fetch(job, strip, start + step);
        if (start < first_start)
            continue;
        if (__syncthreads_or(met_hole && Recipe != VXP_RECIPE_MEAN)) {
            if (threadIdx.x == 0)
                holes.raise();
            return;
        }
        stage.pass_along_x(job, strip, start);
        __syncthreads();
        stage.pass_along_y(job, strip, start - Reach, to);
    }
}

template <vxp_recipe Recipe, int Reach, int Width>
void launch(Engine &engine, const Planes &planes, Target to, HoleFlag holes)
{
    const auto kernel = filter_planes<Recipe, Reach, Width>;
    constexpr int bytes = sizeof(Stage<Recipe, Reach, Width>);
    static_assert(bytes <= 64 * 1024, "which the oldest cards have");
    if (bytes > 48 * 1024) /* a failure shows at the launch */
        (void)cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    kernel<<<grid_for(planes.strips), block_threads, bytes, engine.queue()>>>(planes, to, holes);
}

Planes cut_into_strips(const vxp_filtering &job)
{
    const int size = vxp_format_of(job.type).size;
    const vxp_rows &rows = job.voxels;
    const int64_t offsets = reinterpret_cast<intptr_t>(rows.data) | rows.item_stride |
                            rows.z_stride | rows.y_stride | job.shape.x * size;
    const int64_t strips_x = vxp_divide_up(job.shape.x, full_width);
    const int64_t columns = job.items * job.shape.z * strips_x;
    const int64_t units = vxp_divide_up(columns * job.shape.y, wanted_blocks * strip_unit);
    const int height = int(vxp_min(units * strip_unit, longest_strip));
    const int64_t strips_y = vxp_divide_up(job.shape.y, height);
    return {rows,
            size,
            offsets % (load_size * size) == 0,
            job.shape,
            height,
            strips_x,
            strips_y,
            columns * strips_y,
            shorten(job.y),
            shorten(job.x)};
}

int reach_in_plane(const vxp_filtering &job)
{
    return std::max(reach_for(job.recipe, job.y), reach_for(job.recipe, job.x));
}

} // namespace

bool planes_suit(const vxp_filtering &job)
{
    return reach_in_plane(job) <= short_reach && vxp_min(job.shape.y, job.shape.x) >= least_side;
}

vxp_status pass_over_planes(Engine &engine, const vxp_filtering &job, Target to, HoleFlag holes)
{
    const Planes planes = cut_into_strips(job);
    with_short_taps(job.recipe, reach_in_plane(job), [&](auto recipe, auto reach) {
        if constexpr (reach <= most_reach_at_half_width)
            if (job.shape.x <= half_width)
                return launch<recipe, reach, half_width>(engine, planes, to, holes);
        launch<recipe, reach, full_width>(engine, planes, to, holes);
    });
    return engine.launched("filtering planes");
}

} // namespace vxp::gpu::filters
