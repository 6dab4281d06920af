/* One thread's part in the sliding maximum: a patch of 3 x 4 voxels in each plane.
 *
 * A window splits into the voxels before and after its centre in the row, the rows before and after
 * in the plane, and the planes before and after. The maxima of rows and planes are shared between
 * neighbouring voxels, and telling before from after settles ties at no further cost. A voxel that
 * nothing has beaten waits, as a bit, for radius.z more planes. All loops are unrolled, so the
 * patch and its earlier maxima stay in registers. */
#ifndef VXP_CUDA_SEARCH_SLIDE_CUH
#define VXP_CUDA_SEARCH_SLIDE_CUH

#include "cuda/search/job.cuh"

namespace vxp::gpu
{

/* A thread has a patch of voxels in each plane, and a warp's patches lie side by side. */
constexpr int patch_width = 4;
constexpr int patch_height = 3;
constexpr int patch_voxels = patch_width * patch_height;
constexpr int tile_width = patch_width * warp_size;
constexpr int margin = patch_width; /* the halo along x, widened to keep loads aligned */
constexpr int tile_pitch = tile_width + 2 * margin;

constexpr int tied_shift = 16;
static_assert(patch_voxels <= tied_shift);

/* One thread's march, for radii of at most R. A set of its voxels is a bit for each. With
 * `FindsTies`, a set of peaks has another above it, of the voxels that equal an earlier neighbour.
 */
template <class Key, int R, bool FindsTies>
class March
{
public:
    __device__ March(const Job &job, uint64_t threshold_key, uint64_t cutoff)
        : rz_(int(job.radius.z)), ry_(int(job.radius.y)), rx_(int(job.radius.x)), ties_(job.ties),
          threshold_key_(Key(threshold_key)), cutoff_(Key(cutoff)),
          weakest_pass_(job.volume.keys.weakest_pass)
    {
    }

    /* Takes the next plane, and returns the peaks of the one that lies radius.z before it. A plane
     * of the halo has none of its own. */
    __device__ unsigned step(const Key *patch, bool is_halo)
    {
        Key maxima[patch_voxels];
        /* Constant radii and ties save nearly half of the instructions, and these are common. */
        unsigned unbeaten = 0;
        if (ry_ != R || rx_ != R)
            unbeaten = slide_plane<false>(patch, ry_, rx_, maxima);
        else if (ties_ == VXP_TIES_LAST)
            unbeaten = slide_plane<true>(patch, R, R, maxima);
        else
            unbeaten = slide_plane<false>(patch, R, R, maxima);
        if (is_halo)
            unbeaten = 0;
        if (weakest_pass_)
            unbeaten &= where([&](int voxel) { return maxima[voxel] == VXP_WEAKEST_KEY; });
        if (rz_ == 0)
            return reaching_cutoff(unbeaten, maxima);
        return rz_ == 1 ? settle<1>(unbeaten, maxima) : settle<R>(unbeaten, maxima);
    }

    unsigned passed_over = 0; /* peaks under the cutoff */

private:
    template <class Test>
    static __device__ __forceinline__ unsigned where(Test test)
    {
        unsigned voxels = 0;
#pragma unroll
        for (int voxel = 0; voxel < patch_voxels; voxel++)
            if (test(voxel))
                voxels |= 1U << voxel;
        return voxels;
    }

    __device__ __forceinline__ unsigned reaching_cutoff(unsigned peaks,
                                                        const Key (&keys)[patch_voxels])
    {
        if (cutoff_ == 0)
            return peaks;
        const unsigned strong = where([&](int voxel) { return keys[voxel] >= cutoff_; });
        passed_over += __popc(peaks & ~strong);
        return peaks & strong;
    }

    /* The highest of the `radius` keys from at(step) on, away from at(0); 0 if there are none. */
    template <class At>
    static __device__ __forceinline__ Key highest_beside(int radius, int step, At at)
    {
        Key highest = 0;
#pragma unroll
        for (int d = 1; d <= R; d++)
            highest = max(highest, d <= radius ? at(d * step) : Key(0));
        return highest;
    }

    /* Returns the voxels that nothing in this plane or an earlier one beats, and writes each
     * window's maximum in this plane. */
    template <bool LastWins>
    __device__ __forceinline__ unsigned slide_plane(const Key *patch, int ry, int rx,
                                                    Key (&maxima)[patch_voxels]) const
    {
        struct {
            Key left, centre, right, all;
        } rows[patch_height + 2 * R][patch_width];
#pragma unroll
        for (int y = 0; y < patch_height + 2 * R; y++) {
            const Key *row = patch + (y - R) * tile_pitch;
            const auto left = load_aligned_run<R>(row - R);
            const auto own = load_aligned_run<patch_width>(row);
            const auto right = load_aligned_run<R>(row + patch_width);
#pragma unroll
            for (int x = 0; x < patch_width; x++) {
                const auto at = [&](int d) {
                    return x + d < 0             ? left[x + d + R]
                           : x + d < patch_width ? own[x + d]
                                                 : right[x + d - patch_width];
                };
                auto &sides = rows[y][x];
                sides = {highest_beside(rx, -1, at), own[x], highest_beside(rx, 1, at), 0};
                sides.all = max(max(sides.left, sides.right), sides.centre);
            }
        }
        unsigned tied = 0;
        const unsigned unbeaten = where([&](int voxel) {
            const int y = voxel / patch_width + R;
            const auto at = [&](int d) { return rows[y + d][voxel % patch_width].all; };
            const auto &own = rows[y][voxel % patch_width];
            const Key above = highest_beside(ry, -1, at);
            const Key below = highest_beside(ry, 1, at);
            maxima[voxel] = max(max(above, below), own.all);
            Key before = max(own.left, above);
#pragma unroll
            for (int d = 0; d < R; d++)
                before = max(before, earlier_maxima_[d][voxel]);
            const Key after = max(own.right, below);
            if (FindsTies && before == own.centre)
                tied |= 1U << (tied_shift + voxel);
            if (LastWins)
                return (before <= own.centre) & (max(after, threshold_key_) < own.centre);
            return (own.centre > threshold_key_) &
                   (before <= own.centre - vxp_tie_beats(ties_, false)) &
                   (after <= own.centre - vxp_tie_beats(ties_, true));
        });
        return unbeaten | tied;
    }

    /* Returns the peaks of the plane that lies RadiusZ back, and remembers this one. A voxel that
     * is still unbeaten has its window's maximum in its plane for a key. */
    template <int RadiusZ>
    __device__ __forceinline__ unsigned settle(unsigned unbeaten, const Key (&maxima)[patch_voxels])
    {
        const unsigned standing = where([&](int voxel) {
            Key after = maxima[voxel];
#pragma unroll
            for (int d = 0; d < RadiusZ - 1; d++)
                after = max(after, earlier_maxima_[d][voxel]);
            return after <= earlier_maxima_[RadiusZ - 1][voxel] - vxp_tie_beats(ties_, true);
        });
        const unsigned peaks = reaching_cutoff(
            waiting_[RadiusZ - 1] & (FindsTies ? standing | ~0U << tied_shift : standing),
            earlier_maxima_[RadiusZ - 1]);
#pragma unroll
        for (int d = RadiusZ - 1; d >= 0; d--) {
            waiting_[d] = d > 0 ? waiting_[max(d - 1, 0)] : unbeaten;
#pragma unroll
            for (int at = 0; at < patch_voxels; at++)
                earlier_maxima_[d][at] = d > 0 ? earlier_maxima_[max(d - 1, 0)][at] : maxima[at];
        }
        return peaks;
    }

    const int rz_, ry_, rx_;
    const vxp_ties ties_;
    const Key threshold_key_, cutoff_;
    const bool weakest_pass_;
    Key earlier_maxima_[R][patch_voxels] = {}; /* nearest plane first; 0 past radius.z */
    unsigned waiting_[R] = {};                 /* their unbeaten voxels */
};

} // namespace vxp::gpu

#endif
