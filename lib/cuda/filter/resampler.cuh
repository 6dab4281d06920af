/* The sums of a wide filter's passes, for a thread that takes pieces of lines from end to end.
 *
 * It keeps twelve sums or eleven differences in registers, whatever the grid's step, so each input
 * is read once. All threads are in one phase, and so never diverge and share each weight.
 *
 * A fine grid has the most work, and there the step is a constant of the kernel, `Step`. The sums
 * are then straight code, with the weights as operands from constant memory. With a Step of 0, each
 * input waits for its weights and for a branch, which takes about twice as long. */
#ifndef VXP_CUDA_FILTER_RESAMPLER_CUH
#define VXP_CUDA_FILTER_RESAMPLER_CUH

#include <voxpeak/cuda/run.cuh>

#include "cuda/filter/filter.cuh"
#include "shared/resampling.h"

namespace vxp::gpu::filters
{

constexpr int taps = VXP_RESAMPLING_TAPS;
constexpr int short_period = 8; /* voxels, whose weights travel as a kernel's parameter */

struct Pass : vxp_resampling {
    vxp_pieces cut;
    int64_t length, stride; /* of the input, along the axis */
    HoleFlag holes;         /* null unless they are asked for */
    Segments segments;      /* in place of the job's */
    /* With a Step, in the order of an interval's voxels. Without, `weights` is device memory. */
    run<float, taps> in_interval[short_period];
};

/* Follows the voxels through the grid. `place` is a voxel's number in its interval, which only a
 * constant Step needs. */
template <int Step>
struct Phase {
    vxp_phase phase;

    __device__ __forceinline__ run<float, taps> weights(const Pass &pass, int place) const
    {
        if constexpr (Step != 0)
            return pass.in_interval[place];
        else
            return load_aligned_run<taps>(pass.weights + phase.in_period * taps);
    }

    /* Returns whether the next voxel starts an interval. */
    __device__ __forceinline__ bool advance(const Pass &pass, int place)
    {
        if constexpr (Step != 0)
            return place + 1 == Step;
        else
            return vxp_advance(pass.grid, &phase);
    }
};

template <int Size, int Lines>
__device__ __forceinline__ void shift_in(float (&window)[Size][Lines], int line, float newest)
{
#pragma unroll
    for (int i = 0; i < Size; i++)
        window[i][line] = i + 1 < Size ? window[i + 1][line] : newest;
}

/* Each of the two takes the next input of some pieces, and calls emit(outputs) for those that it
 * completes. The first `skipped` of those are rubbish. Inputs come in rounds of a multiple of
 * `round`, and `number` counts within that. */
template <int Step, int Lines>
struct Decimator {
    static constexpr int round = Step != 0 ? Step : 1;
    Phase<Step> phase;
    const int skipped = taps - 1;
    bool met_hole = false;
    float sums[taps][Lines] = {}, anchors[VXP_RESAMPLING_REACH][Lines] = {}, last[Lines] = {};

    __device__ explicit Decimator(const Pass &pass) : phase{pass.cut.phase} {}

    template <class Inputs, class Emit>
    __device__ __forceinline__ void take(const Pass &pass, int number, const Inputs &inputs,
                                         Emit emit)
    {
        const auto weights = phase.weights(pass, number % round);
        float differences[Lines];
#pragma unroll
        for (int line = 0; line < Lines; line++) {
            const float voxel = float(inputs[line]);
            float input = vxp_filter_start(voxel);
            if constexpr (std::is_same_v<std::decay_t<decltype(inputs[line])>, float>) {
                met_hole |= vxp_is_hole(voxel);
                input = vxp_resampling_start(voxel, pass.reads_weights);
            }
            differences[line] = input - last[line];
            last[line] = input;
        }
        const auto sum = [&](int tap, int line) {
            return vxp_add_difference(sums[tap][line], weights[tap], differences[line]);
        };
        if (!phase.advance(pass, number % round)) {
#pragma unroll
            for (int line = 0; line < Lines; line++)
#pragma unroll
                for (int tap = 0; tap < taps; tap++)
                    sums[tap][line] = sum(tap, line);
            return;
        }
        run<float, Lines> outputs;
#pragma unroll
        for (int line = 0; line < Lines; line++) {
            outputs.at[line] = anchors[0][line] + sum(0, line);
            /* Each sum moves on as it is made, which takes no instruction of its own. */
#pragma unroll
            for (int tap = 0; tap < taps; tap++)
                sums[tap][line] = tap + 1 < taps ? sum(tap + 1, line) : 0;
            shift_in(anchors, line, last[line]);
        }
        emit(outputs);
    }
};

template <int Step, int Lines>
struct Interpolator {
    static constexpr int round = 1;
    Phase<Step> phase;
    const int skipped;       /* with a Step, the first interval is made whole */
    int starting = taps - 1; /* the samples that give no voxel */
    static constexpr bool met_hole = false;
    float differences[taps - 1][Lines] = {}, anchors[VXP_RESAMPLING_REACH + 1][Lines] = {};

    __device__ explicit Interpolator(const Pass &pass)
        : phase{pass.cut.phase}, skipped(Step != 0 ? pass.cut.phase.in_interval / 2 : 0)
    {
    }

    template <class Inputs, class Emit>
    __device__ __forceinline__ void take(const Pass &pass, int, const Inputs &inputs, Emit emit)
    {
#pragma unroll
        for (int line = 0; line < Lines; line++) {
            shift_in(differences, line, inputs[line] - anchors[VXP_RESAMPLING_REACH][line]);
            shift_in(anchors, line, inputs[line]);
        }
        if (starting > 0) {
            starting--;
            return;
        }
#pragma unroll(Step != 0 ? Step : 1)
        for (int place = 0; Step == 0 || place != Step; place++) {
            const auto weights = phase.weights(pass, place);
            run<float, Lines> outputs;
#pragma unroll
            for (int line = 0; line < Lines; line++) {
                float sum = 0;
#pragma unroll
                for (int tap = 0; tap < taps - 1; tap++)
                    sum = vxp_add_difference(sum, weights[tap], differences[tap][line]);
                outputs.at[line] =
                    vxp_filter_finish(VXP_RECIPE_GAUSSIAN, anchors[0][line] + sum, 0);
            }
            emit(outputs);
            if (phase.advance(pass, place))
                break;
        }
    }
};

} // namespace vxp::gpu::filters

#endif
