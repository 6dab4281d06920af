/* A wide filter's passes on the GPU, and its holes.
 *
 * A thread takes a piece of a line from end to end. It keeps twelve sums or eleven differences in
 * registers, whatever the grid's step, so each input is read once. All threads are in one phase,
 * and so never diverge and share each weight. Along z and y, neighbouring threads take neighbouring
 * lines, whose loads and stores coalesce. Along x, a warp turns its 32 pieces round in shared
 * memory, a square at a time. */
#include "cuda/filter/filter.cuh"
#include "shared/resampling.h"

namespace vxp::gpu
{
namespace filters
{
namespace
{

constexpr int taps = VXP_RESAMPLING_TAPS;
constexpr int block_threads = 128;
constexpr int block_warps = block_threads / warp_size;
constexpr int lines_per_thread = 2; /* along z and y, where they share the weights' loads */
constexpr int rows_ahead = 8;       /* whose loads are under way while as many are summed */
constexpr int64_t wanted_threads = 1 << 19;

/* A pass, with its weights in device memory. */
struct Pass : vxp_resampling {
    vxp_pieces cut;
    int64_t length, stride; /* of the input, along the axis */
    HoleFlag holes;         /* null unless they are asked for */

    __device__ void load_weights(vxp_phase phase, float (&row)[taps]) const
    {
        const float4 *from = reinterpret_cast<const float4 *>(weights + phase.in_period * taps);
#pragma unroll
        for (int i = 0; i < taps / 4; i++) {
            const float4 four = __ldg(from + i);
            row[4 * i] = four.x;
            row[4 * i + 1] = four.y;
            row[4 * i + 2] = four.z;
            row[4 * i + 3] = four.w;
        }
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
 * completes. */
template <int Lines>
struct Decimator {
    vxp_phase phase;
    int starting = taps - 1; /* the intervals that give no sample */
    bool met_hole = false;
    float sums[taps][Lines] = {}, anchors[VXP_RESAMPLING_REACH][Lines] = {}, last[Lines] = {};

    template <class T, class Emit>
    __device__ __forceinline__ void take(const Pass &pass, const T (&inputs)[Lines], Emit emit)
    {
        float weights[taps];
        pass.load_weights(phase, weights);
#pragma unroll
        for (int line = 0; line < Lines; line++) {
            const float voxel = float(inputs[line]);
            float input = vxp_filter_start(voxel);
            if constexpr (std::is_same_v<T, float>) {
                met_hole |= vxp_is_hole(voxel);
                input = vxp_resampling_start(voxel, pass.reads_weights);
            }
#pragma unroll
            for (int tap = 0; tap < taps; tap++)
                sums[tap][line] =
                    vxp_add_difference(sums[tap][line], weights[tap], input - last[line]);
            last[line] = input;
        }
        if (!vxp_advance(pass.grid, &phase))
            return;
        float outputs[Lines];
#pragma unroll
        for (int line = 0; line < Lines; line++) {
            outputs[line] = anchors[0][line] + sums[0][line];
            shift_in(sums, line, 0);
            shift_in(anchors, line, last[line]);
        }
        if (starting > 0)
            starting--;
        else
            emit(outputs);
    }
};

template <int Lines>
struct Interpolator {
    vxp_phase phase;
    int starting = taps - 1; /* the samples that give no voxel */
    static constexpr bool met_hole = false;
    float differences[taps - 1][Lines] = {}, anchors[VXP_RESAMPLING_REACH + 1][Lines] = {};

    template <class Emit>
    __device__ __forceinline__ void take(const Pass &pass, const float (&inputs)[Lines], Emit emit)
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
#pragma unroll 1
        do {
            float weights[taps], outputs[Lines];
            pass.load_weights(phase, weights);
#pragma unroll
            for (int line = 0; line < Lines; line++) {
                float sum = 0;
#pragma unroll
                for (int tap = 0; tap < taps - 1; tap++)
                    sum = vxp_add_difference(sum, weights[tap], differences[tap][line]);
                outputs[line] = vxp_filter_finish(VXP_RECIPE_GAUSSIAN, anchors[0][line] + sum, 0);
            }
            emit(outputs);
        } while (!vxp_advance(pass.grid, &phase));
    }
};

/* For the types that have no kernel of their own. */
struct AnyType;

template <class T>
__device__ __forceinline__ auto load(const Pass &pass, const char *element)
{
    if constexpr (std::is_same_v<T, AnyType>)
        return vxp_element_to_float(pass.type, vxp_load_bits(element, int(pass.strides[3])));
    else
        return __ldg(reinterpret_cast<const T *>(element));
}

template <template <int> class Sums, class T>
__global__ void __launch_bounds__(block_threads, 4) resample_across(const Pass pass)
{
    constexpr int lines = lines_per_thread;
    const vxp_pieces &cut = pass.cut;
    const int64_t strips = vxp_divide_up(cut.lines, block_threads * lines);
    const int64_t piece = block_id() / strips;
    if (piece >= cut.count)
        return;
    const char *from[lines];
    float *to[lines];
#pragma unroll
    for (int i = 0; i < lines; i++) {
        /* Threads that are left over repeat the last line, and write the same values. */
        const int64_t line =
            vxp_min((block_id() % strips * lines + i) * block_threads + threadIdx.x, cut.lines - 1);
        from[i] = vxp_line_input(&pass, line);
        to[i] = vxp_line_output(&pass, &cut, line) + piece * cut.outputs * cut.inner;
    }
    using Input = decltype(load<T>(pass, nullptr));
    int64_t at = cut.first_input + piece * cut.input_step;
    const auto fetch = [&](Input(&rows)[rows_ahead][lines]) {
        if (at >= 0 && at + rows_ahead <= pass.length) {
            int64_t offset = at * pass.stride;
#pragma unroll
            for (int row = 0; row < rows_ahead; row++, offset += pass.stride)
#pragma unroll
                for (int i = 0; i < lines; i++)
                    rows[row][i] = load<T>(pass, from[i] + offset);
        } else {
#pragma unroll
            for (int row = 0; row < rows_ahead; row++)
#pragma unroll
                for (int i = 0; i < lines; i++)
                    rows[row][i] = load<T>(pass, from[i] + vxp_mirror_once(at + row, pass.length) *
                                                               pass.stride);
        }
        at += rows_ahead;
    };
    Sums<lines> sums = {cut.phase};
    Input next[rows_ahead][lines];
    fetch(next);
    for (int left = int(vxp_min(cut.outputs, pass.to_length - piece * cut.outputs)); left > 0;) {
        Input rows[rows_ahead][lines];
        memcpy(rows, next, sizeof rows);
        fetch(next);
#pragma unroll
        for (int row = 0; row < rows_ahead; row++)
            sums.take(pass, rows[row], [&](const float(&outputs)[lines]) {
                if (left-- <= 0)
                    return;
#pragma unroll
                for (int i = 0; i < lines; i++) {
                    *to[i] = outputs[i];
                    to[i] += cut.inner;
                }
            });
    }
    if (sums.met_hole && pass.holes.on_device != nullptr)
        pass.holes.raise();
}

/* A warp's pieces along x. Each square has a row for each, of an odd length for the banks' sake. */
struct Squares {
    float in[warp_size][warp_size + 1], out[warp_size][warp_size + 1];
    struct alignas(16) {
        const char *line;
        int64_t at;
    } from[warp_size];
    struct alignas(16) {
        float *first;
        int64_t count;
    } to[warp_size];
};

template <template <int> class Sums, class T>
__global__ void __launch_bounds__(block_threads) resample_along(const Pass pass)
{
    __shared__ Squares of_warps[block_warps];
    Squares &own = of_warps[threadIdx.x / warp_size];
    const vxp_pieces &cut = pass.cut;
    const int lane = lane_id();
    if (global_id() - lane >= cut.lines * cut.count)
        return;
    const int64_t number = vxp_min(global_id(), cut.lines * cut.count - 1);
    const int64_t line = number / cut.count, piece = number % cut.count;
    own.from[lane] = {vxp_line_input(&pass, line), cut.first_input + piece * cut.input_step};
    own.to[lane] = {vxp_line_output(&pass, &cut, line) + piece * cut.outputs,
                    vxp_min(cut.outputs, pass.to_length - piece * cut.outputs)};
    int written = 0, held = 0;
    const auto flush = [&] {
        __syncwarp();
#pragma unroll 4
        for (int row = 0; row < warp_size; row++) {
            const auto to = own.to[row];
            if (lane < held && written + lane < to.count)
                to.first[written + lane] = own.out[row][lane];
        }
        __syncwarp();
        written += held;
        held = 0;
    };
    Sums<1> sums = {cut.phase};
    for (int64_t read = 0; written + held < cut.outputs; read += warp_size) {
        __syncwarp();
        float inputs[warp_size];
#pragma unroll
        for (int row = 0; row < warp_size; row++) {
            const auto from = own.from[row];
            const int64_t at = vxp_mirror_once(from.at + read + lane, pass.length);
            inputs[row] = float(load<T>(pass, from.line + at * pass.stride));
        }
#pragma unroll
        for (int row = 0; row < warp_size; row++)
            own.in[row][lane] = inputs[row];
        __syncwarp();
#pragma unroll 2
        for (int column = 0; column < warp_size; column++)
            sums.take(pass, {own.in[lane][column]}, [&](const float(&outputs)[1]) {
                own.out[lane][held++] = outputs[0];
                if (held == warp_size)
                    flush();
            });
    }
    flush();
    if (sums.met_hole && pass.holes.on_device != nullptr)
        pass.holes.raise();
}

template <template <int> class Sums, class T>
void launch(Engine &engine, const Pass &pass)
{
    const vxp_pieces &cut = pass.cut;
    if (pass.axis == 3) {
        const dim3 grid = grid_of_threads(cut.lines * cut.count, block_threads);
        resample_along<Sums, T><<<grid, block_threads, 0, engine.queue()>>>(pass);
    } else {
        const int64_t strips = vxp_divide_up(cut.lines, block_threads * lines_per_thread);
        resample_across<Sums, T>
            <<<grid_for(strips * cut.count), block_threads, 0, engine.queue()>>>(pass);
    }
}

__global__ void __launch_bounds__(threads) mend_voxels(const vxp_mending job, bool packed)
{
    /* Filling a hole is slow, so they are lined up for as few warps as will do. */
    __shared__ Queue<uint16_t, block_voxels> holes;
    if (threadIdx.x == 0)
        holes.count = 0;
    __syncthreads();
    const vxp_filtering &image = job.image;
    const int64_t first = block_id() * block_voxels;
    if (first >= voxel_count(image))
        return;
    float voxels[voxels_per_thread];
    read_voxels(image, packed, first + threadIdx.x, voxels);
#pragma unroll
    for (int i = 0; i < voxels_per_thread; i++) {
        const int at = i * threads + threadIdx.x;
        if (first + at >= voxel_count(image))
            break;
        if (vxp_is_hole(voxels[i]))
            holes.push(uint16_t(at));
        else if (job.filled != nullptr)
            job.filled[first + at] = voxels[i];
    }
    __syncthreads();
    const int64_t item_voxels = vxp_voxel_count(image.shape);
    for (int hole = threadIdx.x; hole < holes.count; hole += threads) {
        const int64_t index = first + holes.entries[hole];
        if (job.filled == nullptr)
            job.response[index] = vxp_float_from_bits(VXP_NAN_BITS);
        else
            job.filled[index] = vxp_filled_hole(&image, index / item_voxels,
                                                vxp_voxel_of(image.shape, index % item_voxels),
                                                job.response[index], job.filled[index]);
    }
}

} // namespace
} // namespace filters

vxp_status resample(Engine &engine, const vxp_resampling *job, bool *has_holes)
{
    using namespace filters;
    const int64_t wanted = wanted_threads * (job->axis == 3 ? 1 : lines_per_thread);
    Pass pass = {
        *job, vxp_cut_into_pieces(job, wanted), job->shape[job->axis], job->strides[job->axis], {}};
    const int64_t count = int64_t(job->grid.voxels) * taps;
    float *weights = nullptr;
    VXP_TRY(engine.reserve(Scratch::Taps, count, &weights));
    VXP_TRY(transfer(engine, job->weights, count * sizeof(float), weights));
    pass.weights = weights;
    if (has_holes != nullptr)
        VXP_TRY(lower_flag(engine, pass.holes));
    if (job->interpolates)
        launch<Interpolator, float>(engine, pass);
    else if (job->type == VXP_F32)
        launch<Decimator, float>(engine, pass);
    else if (job->type == VXP_U16)
        launch<Decimator, uint16_t>(engine, pass);
    else
        launch<Decimator, AnyType>(engine, pass);
    VXP_TRY(engine.launched("resampling"));
    if (has_holes == nullptr)
        return VXP_OK;
    VXP_TRY(finish(engine));
    *has_holes = *pass.holes.on_host != 0;
    engine.is_flag_down = !*has_holes;
    return VXP_OK;
}

vxp_status mend_holes(Engine &engine, const vxp_mending *job)
{
    using namespace filters;
    const dim3 grid = grid_of_threads(voxel_count(job->image), block_voxels);
    mend_voxels<<<grid, threads, 0, engine.queue()>>>(*job, is_packed(job->image));
    return engine.launched("mending holes");
}

} // namespace vxp::gpu
