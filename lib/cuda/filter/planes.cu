/* A filter's passes along x and y in one kernel, which spares a trip through memory.
 *
 * A block walks down a strip of a plane, 64 voxels wide. At each step a tile of 32 rows goes
 * through the pass along x into a ring of rows in shared memory, which the pass along y then reads.
 * So rows are not filtered again as halo, except at the strip's ends. The next tile is fetched into
 * registers meanwhile. A thread makes 16 neighbouring sums from one window in registers, and the
 * taps are kernel parameters, so the inner loops load nothing. */
#include <voxpeak/cuda/march.cuh>

#include "cuda/filter/filter.cuh"

namespace vxp::gpu::filters
{
namespace
{

/* Few threads with many sums each spend least on addresses and on testing the taps' reach. */
constexpr int block_threads = 128;
constexpr int width = 64;    /* of a strip */
constexpr int step = 32;     /* rows of a tile */
constexpr int run_size = 16; /* the sums that a thread makes at a time */
static_assert(block_threads * run_size == step * width);
constexpr int least_side = 8; /* a smaller plane would leave nearly all of a tile empty */

/* Longer strips read less halo, as long as they leave enough blocks to fill the card. */
constexpr int64_t wanted_blocks = 4096;
constexpr int strip_unit = 64;
constexpr int longest_strip = 4096;

struct Planes {
    vxp_rows voxels;
    vxp_int3 shape;
    int height; /* of a whole strip */
    int64_t strips_x, strips_y, strips;
    ShortAxis y, x;
};

/* Rows count from `top`, so those of the halo above are negative. */
struct Strip {
    int64_t plane, top, left;
    const char *voxels; /* of the plane */
    int height;
    int first_row, end_row; /* those that the taps reach and that lie inside the plane */
};

__device__ Strip take_strip(const Planes &job)
{
    Strip strip;
    /* Backwards, so that the pass along z starts on planes that are still in the L2 cache. */
    const int64_t block = job.strips - 1 - block_id();
    strip.plane = block / job.strips_x / job.strips_y;
    strip.top = block / job.strips_x % job.strips_y * job.height;
    strip.left = block % job.strips_x * width;
    strip.voxels = vxp_row(&job.voxels, strip.plane / job.shape.z, strip.plane % job.shape.z, 0);
    strip.height = int(vxp_min(job.shape.y - strip.top, job.height));
    strip.first_row = strip.top == 0 ? 0 : -job.y.second.radius;
    strip.end_row = int(vxp_min(job.shape.y - strip.top, job.height + job.y.second.radius));
    return strip;
}

/* A block's shared memory, of at most 48 KiB, and the phases of a step. A step takes in the rows
 * from `start` on, and gives out those that start Reach rows higher. */
template <vxp_recipe Recipe, int Reach>
struct Stage {
    static constexpr int fields = has_b(Recipe) ? 2 : 1;
    static constexpr int columns = width + 2 * Reach;
    static constexpr int ring_rows = step + 2 * Reach;

    /* Each pitch is an odd number of 16-byte words, so that 8 rows use different banks. */
    alignas(16) float voxels[step][columns + 4];
    alignas(16) float ring[fields][ring_rows][width + 4];

    static __device__ int slot(int row) { return int(unsigned(row + Reach) % ring_rows); }

    __device__ __forceinline__ void mirror_columns(const Planes &job, const Strip &strip)
    {
        const int end = int(vxp_min(Reach + job.shape.x - strip.left, columns));
        if (strip.left != 0 && end == columns)
            return;
        const int k = int(threadIdx.x % Reach);
#pragma unroll 1
        for (int row = int(threadIdx.x / Reach); row < step && k < job.x.second.radius;
             row += block_threads / Reach) {
            if (strip.left == 0)
                voxels[row][Reach - 1 - k] = voxels[row][Reach + k];
            if (end + k < columns)
                voxels[row][end + k] = voxels[row][end - 1 - k];
        }
        __syncthreads();
    }

    __device__ __forceinline__ void pass_along_x(const Planes &job, const Strip &strip, int start)
    {
        constexpr unsigned runs = width / run_size;
        const int x = int(threadIdx.x / 8 % runs) * run_size;
        const int row = start + int(threadIdx.x / (8 * runs) * 8 + threadIdx.x % 8);
        if (row < strip.first_row || row >= strip.end_row)
            return;
        const auto read = [&] {
            return load_aligned_run<run_size + 2 * Reach>(&voxels[row - start][x]);
        };
        run<float, run_size> sums[fields];
        const auto keep = [&](int field, const run<float, run_size> &made) {
            *reinterpret_cast<run<float, run_size> *>(&ring[field][slot(row)][x]) = made;
        };
        if constexpr (Recipe == VXP_RECIPE_DOG || Recipe == VXP_RECIPE_LOG) {
            convolve_both(job.x, read().at, sums[0].at, sums[1].at);
            keep(0, sums[0]);
            keep(1, sums[1]);
        } else {
            /* A mean's two fields have the same taps, and do not both fit in the registers. */
#pragma unroll 1
            for (int field = 0; field < fields; field++) {
                auto window = read();
#pragma unroll
                for (float &voxel : window.at)
                    voxel = start_field<Recipe>(field, voxel);
                convolve(job.x.first, window.at, sums[0].at);
                keep(field, sums[0]);
            }
        }
    }

    __device__ __forceinline__ void mirror_rows(const Planes &job, const Strip &strip, int start)
    {
        const int radius = job.y.second.radius;
        const int first = max(start, -radius);
        const int end = min(start + step, strip.height + radius);
        if (first >= strip.first_row && end <= strip.end_row)
            return;
        const int x = int(threadIdx.x % width);
#pragma unroll 1
        for (int row = first + int(threadIdx.x / width); row < end; row += block_threads / width) {
            if (row >= strip.first_row && row < strip.end_row)
                continue;
            const int image = row < 0 ? -1 - row : 2 * strip.end_row - 1 - row;
            for (int field = 0; field < fields; field++)
                ring[field][slot(row)][x] = ring[field][slot(image)][x];
        }
        __syncthreads();
    }

    __device__ __forceinline__ void pass_along_y(const Planes &job, const Strip &strip, int first,
                                                 const Target &to)
    {
        const int y = first + int(threadIdx.x / width) * run_size;
        const int x = int(threadIdx.x % width);
        if (y < 0 || y >= strip.height || strip.left + x >= job.shape.x)
            return;
        float windows[2][run_size + 2 * Reach];
        float sums[2][run_size];
        follow_short<Recipe>(
            job.y, sums, [&](int field) -> auto & {
        /* The ring wraps only between runs. */
#pragma unroll
                for (int i = 0; i < run_size + 2 * Reach; i++)
                    windows[field][i] =
                        ring[field][slot(y - Reach + i / run_size * run_size) + i % run_size][x];
                return windows[field];
            });
        const int64_t row = strip.plane * job.shape.y + strip.top + y;
        to.store<Recipe>(row * job.shape.x + strip.left + x, job.shape.x, strip.height - y, sums);
    }
};

template <vxp_recipe Recipe, int Reach, class T>
__global__ void __launch_bounds__(block_threads, 4)
    filter_planes(const Planes job, Target to, HoleFlag holes)
{
    using Stage = Stage<Recipe, Reach>;
    __shared__ Stage stage;
    __builtin_assume(blockDim.x == block_threads && blockDim.y == 1 && blockDim.z == 1);
    if (block_id() >= job.strips)
        return;
    const Strip strip = take_strip(job);
    /* It reads only rows of the plane: their mirror images are cheaper to make afterwards. */
    const char *first_row = strip.voxels + (strip.top + strip.first_row) * job.voxels.y_stride;
    marching_tile<T, step, Stage::columns + 4, block_threads> tile(
        {reinterpret_cast<const T *>(first_row),
         {1, strip.end_row - strip.first_row, job.shape.x},
         0,
         job.voxels.y_stride},
        Reach - step - strip.first_row, strip.left - Reach);
    tile.fetch(0);
    for (int start = Reach - step; start < strip.height + Reach; start += step) {
        bool met_hole = false;
        tile.store(stage.voxels[0], 0.0F, [&](T voxel) {
            met_hole |= !(fabsf(float(voxel)) <= FLT_MAX);
            return vxp_filter_start(float(voxel));
        });
        tile.move(step);
        tile.fetch(0);
        if (__syncthreads_or(met_hole && Recipe != VXP_RECIPE_MEAN)) {
            if (threadIdx.x == 0)
                holes.raise();
            return;
        }
        stage.mirror_columns(job, strip);
        stage.pass_along_x(job, strip, start);
        __syncthreads();
        stage.mirror_rows(job, strip, start);
        stage.pass_along_y(job, strip, start - Reach, to);
    }
}

template <vxp_recipe Recipe, int Reach>
void launch(Engine &engine, vxp_type type, const Planes &planes, Target to, HoleFlag holes)
{
    auto kernel = filter_planes<Recipe, Reach, float>;
    if constexpr (Recipe != VXP_RECIPE_MEAN)
        kernel = type == VXP_U16 ? filter_planes<Recipe, Reach, uint16_t> : kernel;
    kernel<<<grid_for(planes.strips), block_threads, 0, engine.queue()>>>(planes, to, holes);
}

Planes cut_into_strips(const vxp_filtering &job)
{
    const int64_t strips_x = vxp_divide_up(job.shape.x, width);
    const int64_t columns = job.items * job.shape.z * strips_x;
    const int64_t units = vxp_divide_up(columns * job.shape.y, wanted_blocks * strip_unit);
    const int height = int(vxp_min(units * strip_unit, longest_strip));
    const int64_t strips_y = vxp_divide_up(job.shape.y, height);
    return {job.voxels, job.shape,          height,         strips_x,
            strips_y,   columns * strips_y, shorten(job.y), shorten(job.x)};
}

int reach_in_plane(const vxp_filtering &job)
{
    return int(vxp_max(job.y.second.radius, job.x.second.radius));
}

} // namespace

bool planes_suit(const vxp_filtering &job)
{
    return reach_in_plane(job) <= short_reach && vxp_min(job.shape.y, job.shape.x) >= least_side;
}

vxp_status pass_over_planes(Engine &engine, const vxp_filtering &job, Target to, HoleFlag holes)
{
    const Planes planes = cut_into_strips(job);
    with_recipe(job.recipe, [&](auto recipe) {
        if (reach_in_plane(job) <= small_reach)
            launch<recipe, small_reach>(engine, job.type, planes, to, holes);
        else
            launch<recipe, short_reach>(engine, job.type, planes, to, holes);
    });
    return engine.launched("filtering planes");
}

} // namespace vxp::gpu::filters
