/* What the filter's kernels share. shared/filtering.h fixes their arithmetic. */
#ifndef VXP_CUDA_FILTER_FILTER_CUH
#define VXP_CUDA_FILTER_FILTER_CUH

#include <type_traits>
#include <utility>

#include "cuda/segments.cuh"
#include "cuda/span.cuh"

namespace vxp::gpu::filters
{

constexpr int threads = 256;

__host__ __device__ constexpr bool has_b(vxp_recipe recipe)
{
    return recipe != VXP_RECIPE_GAUSSIAN;
}

/* For the kernels that take each voxel by itself. */
constexpr int voxels_per_thread = 8;
constexpr int block_voxels = threads * voxels_per_thread;

__host__ __device__ inline int64_t voxel_count(const vxp_filtering &job)
{
    return job.items * vxp_voxel_count(job.shape);
}

inline bool is_packed(const vxp_filtering &job)
{
    const int64_t size = vxp_format_of(job.type).size;
    return vxp_items_are_packed(&job.voxels, job.shape, size) &&
           (job.items == 1 || job.voxels.item_stride == vxp_voxel_count(job.shape) * size);
}

/* Reads this thread's voxels. A packed batch is one long row, which spares the divisions. */
__device__ inline void read_voxels(const vxp_filtering &job, bool packed, int64_t first,
                                   float (&voxels)[voxels_per_thread])
{
    const int64_t item_voxels = vxp_voxel_count(job.shape);
    if (packed && job.type == VXP_F32 && first + block_voxels <= voxel_count(job)) {
#pragma unroll
        for (int i = 0; i < voxels_per_thread; i++)
            voxels[i] = reinterpret_cast<const float *>(job.voxels.data)[first + i * threads];
        return;
    }
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int64_t index = vxp_min(first + i * threads, voxel_count(job) - 1);
        voxels[i] = packed ? vxp_filter_voxel(&job, 0, vxp_int3_of(0, 0, index))
                           : vxp_filter_voxel(&job, index / item_voxels,
                                              vxp_voxel_of(job.shape, index % item_voxels));
    }
}

/* Filling a hole is slow, so a block lines its holes up for as few warps as will do. The whole
 * block calls clear() and for_each(). */
struct HoleQueue : Queue<uint16_t, block_voxels> {
    __device__ void clear()
    {
        if (threadIdx.x == 0)
            count = 0;
        __syncthreads();
    }

    /* Calls visit(index, item, voxel) on each hole. The block's voxels start at index `first`. */
    template <class Visit>
    __device__ void for_each(vxp_int3 shape, int64_t first, Visit visit) const
    {
        __syncthreads();
        const int64_t item_voxels = vxp_voxel_count(shape);
        for (int hole = threadIdx.x; hole < count; hole += threads) {
            const int64_t index = first + entries[hole];
            visit(index, index / item_voxels, vxp_voxel_of(shape, index % item_voxels));
        }
    }
};

template <int N>
__device__ __forceinline__ void scatter(float *to, int64_t stride, int count,
                                        const float (&values)[N])
{
    if (count >= N) {
#pragma unroll
        for (int i = 0; i < N; i++, to += stride)
            *to = values[i];
        return;
    }
#pragma unroll
    for (int i = 0; i < N; i++, to += stride)
        if (i < count)
            *to = values[i];
}

/* The fields of the whole batch, packed. */
struct Fields {
    float *a, *b;
};

/* Where a pass writes. The last one writes the response, to `a`. */
struct Target : Fields {
    bool is_last;
    Segments segments; /* of the response */

    /* Writes `count` voxels, or N if that is fewer, `stride` apart. */
    template <vxp_recipe Recipe, int N>
    __device__ __forceinline__ void store(int64_t index, int64_t stride, int count,
                                          float (&sums)[2][N]) const
    {
        if (is_last) {
#pragma unroll
            for (int i = 0; i < N; i++)
                sums[0][i] = vxp_filter_finish(Recipe, sums[0][i], sums[has_b(Recipe)][i]);
        }
        scatter(a + index, stride, count, sums[0]);
        if (has_b(Recipe) && !is_last)
            scatter(b + index, stride, count, sums[1]);
    }
};

/* A packed array as lines along one axis, whose voxels lie `stride` apart. */
struct Lines {
    int64_t count, length, stride;
    const int *holes; /* as the first pass left it, or null; with any, later passes do nothing */
};

/* What the pass along x sums for field a (0) or b (1), from vxp_filter_start() of a voxel. */
template <vxp_recipe Recipe>
__device__ __forceinline__ float start_field(int field, float started)
{
    if constexpr (Recipe == VXP_RECIPE_MEAN)
        return field == 0 ? vxp_mean_term(started) : vxp_mean_weight(started);
    else
        return started;
}

/* Follows a recipe along y or z. first(field, result) convolves a or b with the first taps, and
 * second() likewise. */
template <vxp_recipe Recipe, class A, class B, class First, class Second, int N>
__device__ __forceinline__ void follow(const A &a, const B &b, First first, Second second,
                                       float (&sums)[2][N])
{
    first(a, sums[0]);
    if constexpr (Recipe == VXP_RECIPE_LOG) {
        float curved[N];
        second(a, curved);
        first(b, sums[1]);
#pragma unroll
        for (int i = 0; i < N; i++)
            sums[1][i] += curved[i];
    } else if constexpr (has_b(Recipe)) {
        second(b, sums[1]);
    }
}

/* Calls launch(recipe) with the recipe as a constant. */
template <class Launch>
void with_recipe(vxp_recipe recipe, Launch launch)
{
    if (recipe == VXP_RECIPE_GAUSSIAN)
        launch(std::integral_constant<vxp_recipe, VXP_RECIPE_GAUSSIAN>());
    else if (recipe == VXP_RECIPE_DOG)
        launch(std::integral_constant<vxp_recipe, VXP_RECIPE_DOG>());
    else if (recipe == VXP_RECIPE_LOG)
        launch(std::integral_constant<vxp_recipe, VXP_RECIPE_LOG>());
    else
        launch(std::integral_constant<vxp_recipe, VXP_RECIPE_MEAN>());
}

/* The passes that read voxels raise it if they meet a hole, and then leave rubbish. With
 * VXP_RECIPE_MEAN they expect holes, and never do. */
struct HoleFlag {
    int *on_device, *on_host;

    __device__ bool is_raised() const { return __ldcg(on_device) != 0; }

    __device__ void raise() const
    {
        if (!is_raised() && atomicExch(on_device, 1) == 0)
            *on_host = 1;
    }
};

/* Most filters leave the flag down, which spares the next a call that would hold up its launch. */
inline vxp_status lower_flag(Engine &engine, HoleFlag &holes)
{
    const bool was_down = std::exchange(engine.is_flag_down, false);
    holes.on_host = static_cast<int *>(engine.mailbox);
    *holes.on_host = 0;
    VXP_TRY(engine.reserve(Scratch::Flag, 1, &holes.on_device));
    return was_down ? VXP_OK : engine.set(holes.on_device, 0, sizeof(int));
}

/* Whether pass_over_planes() suits the job's shape and taps. */
bool planes_suit(const vxp_filtering &job);

/* The passes along x and y in one, from float32, uint16 or uint8 voxels. */
vxp_status pass_over_planes(Engine &engine, const vxp_filtering &job, Target to, HoleFlag holes);

/* The pass along x for taps of any length, from packed float32 voxels. */
vxp_status pass_along_rows(Engine &engine, const vxp_filtering &job, Target to, HoleFlag holes);

/* A pass along y or z. The last may be given `segments` to fill, and others null. */
vxp_status pass_along(Engine &engine, vxp_recipe recipe, vxp_axis_taps taps, const Lines &lines,
                      Fields from, Target to, vxp_segments *segments);

} // namespace vxp::gpu::filters

#endif
