/* Sums with short taps, over a window of the axis that lies in registers.
 *
 * The reach is a constant of the kernel, so that the sums are straight code: a test before each tap
 * would cost a third more. Kernels come for a few reaches, and taps are filled up to the next with
 * zeros. As fields are finite, those leave a sum at +0, and so change no bit. */
#ifndef VXP_CUDA_FILTER_SHORT_TAPS_CUH
#define VXP_CUDA_FILTER_SHORT_TAPS_CUH

#include <algorithm>

#include "cuda/filter/filter.cuh"

namespace vxp::gpu::filters
{

/* The last takes a DoG that is just too narrow for the coarse grid. */
constexpr int reaches[] = {6, 8, 10, 13, 16, 20};
constexpr int short_reach = reaches[std::size(reaches) - 1];

/* Of the first taps, where the second have this one. */
__host__ __device__ constexpr int first_reach(vxp_recipe recipe, int reach)
{
    return recipe == VXP_RECIPE_DOG ? int(reach / VXP_DOG_RATIO + 0.5) : reach;
}

/* The least that holds both of an axis's taps. */
inline int reach_for(vxp_recipe recipe, const vxp_axis_taps &taps)
{
    int reach = taps.second.radius;
    while (first_reach(recipe, reach) < taps.first.radius)
        reach++;
    return reach;
}

/* Calls launch(recipe, reach) with constants, for a reach of up to short_reach. */
template <size_t Number = 0, class Launch>
void with_short_taps(vxp_recipe recipe, int reach, Launch launch)
{
    if (reach <= reaches[Number])
        with_recipe(recipe, [&](auto constant) {
            launch(constant, std::integral_constant<int, reaches[Number]>());
        });
    else if constexpr (Number + 1 < std::size(reaches))
        with_short_taps<Number + 1>(recipe, reach, launch);
}

/* Taps that travel as a kernel's parameter, and so are read from constant memory. */
struct ShortTaps {
    float weights[short_reach + 1];
};

struct ShortAxis {
    ShortTaps first, second;
};

inline ShortAxis shorten(const vxp_axis_taps &taps)
{
    ShortAxis axis = {};
    std::copy_n(taps.first.weights, taps.first.radius + 1, axis.first.weights);
    std::copy_n(taps.second.weights, taps.second.radius + 1, axis.second.weights);
    return axis;
}

/* The sums for the N voxels in the middle of a window. Two such calls on one window share their
 * additions. */
template <int Reach, int N, int Size>
__device__ __forceinline__ void convolve(const ShortTaps &taps, const float (&window)[Size],
                                         float (&sums)[N])
{
    constexpr int middle = (Size - N) / 2;
#pragma unroll
    for (int i = 0; i < N; i++) {
        float sum = 0;
#pragma unroll
        for (int k = Reach; k > 0; k--)
            sum = vxp_add_tap(sum, taps.weights[k], window[middle + i - k], window[middle + i + k]);
        sums[i] = vxp_add_centre(sum, taps.weights[0], window[middle + i]);
    }
}

/* Follows a recipe along y or z, over a window of each field. */
template <vxp_recipe Recipe, int Reach, int N, int SizeOfA, int SizeOfB>
__device__ __forceinline__ void follow_short(const ShortAxis &taps, const float (&a)[SizeOfA],
                                             const float (&b)[SizeOfB], float (&sums)[2][N])
{
    const auto first = [&](const auto &field, float(&result)[N]) {
        convolve<first_reach(Recipe, Reach)>(taps.first, field, result);
    };
    const auto second = [&](const auto &field, float(&result)[N]) {
        convolve<Reach>(taps.second, field, result);
    };
    follow<Recipe>(a, b, first, second, sums);
}

} // namespace vxp::gpu::filters

#endif
