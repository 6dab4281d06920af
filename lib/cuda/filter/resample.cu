/* A wide filter's passes on the GPU, and its holes.
 *
 * A thread takes a piece of a line from end to end (resampler.cuh). Along z and y, neighbouring
 * threads take neighbouring lines, whose loads and stores coalesce. Along x, a warp turns its 32
 * pieces round in shared memory, a square at a time. */
#include "cuda/filter/resampler.cuh"
#include "cuda/kind.cuh"

namespace vxp::gpu
{
namespace filters
{
namespace
{

constexpr int block_threads = 128;
constexpr int block_warps = block_threads / warp_size;
constexpr int run_lines = 2; /* side by side in a thread, where they are aligned for that */
constexpr int most_step = 5; /* with kernels of its own; along x, only the least has */
constexpr int least_step = 2;
static_assert(most_step <= short_period);
constexpr int64_t wanted_threads = 1 << 18;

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

/* The inputs of neighbouring lines, in as few registers as hold them. */
template <class T, int Lines>
struct Inputs {
    using Element = decltype(load<T>(std::declval<Pass>(), nullptr));
    static constexpr bool is_packed = std::is_integral_v<Element>;
    std::conditional_t<is_packed, uint32_t, run<float, Lines>> held;

    __device__ __forceinline__ void read(const Pass &pass, const char *first)
    {
        if constexpr (is_packed)
            held = __ldg(reinterpret_cast<const Unsigned<sizeof(Element) * Lines> *>(first));
        else if constexpr (Lines == 1)
            held = {load<T>(pass, first)};
        else
            held = load_aligned_run<Lines>(reinterpret_cast<const float *>(first));
    }

    __device__ __forceinline__ Element operator[](int line) const
    {
        if constexpr (is_packed)
            return Element(held >> line * 8 * sizeof(Element));
        else
            return held[line];
    }
};

template <template <int, int> class Sums, int Step, class T, int Lines>
__global__ void __launch_bounds__(block_threads, 4) resample_across(const Pass pass)
{
    using Outputs = run<float, Lines>;
    Sums<Step, Lines> sums(pass);
    constexpr bool interpolates = std::is_same_v<decltype(sums), Interpolator<Step, Lines>>;
    /* Their loads are under way while as many are summed. */
    constexpr int least_rows = interpolates ? 4 : sizeof(Inputs<T, Lines>) <= 4 ? 12 : 8;
    constexpr int rows_ahead = (least_rows + sums.round - 1) / sums.round * sums.round;
    const vxp_pieces &cut = pass.cut;
    const int64_t strips = vxp_divide_up(cut.lines, block_threads * Lines);
    const int64_t piece = block_id() / strips;
    const int64_t line = (block_id() % strips * block_threads + threadIdx.x) * Lines;
    if (piece >= cut.count || line >= cut.lines)
        return;
    const int64_t first = cut.first_input + piece * cut.input_step;
    const char *from = vxp_line_input(&pass, line) + first * pass.stride;
    const Span span = Span::around(first, pass.length);
    int at = 0;
    const auto fetch = [&](Inputs<T, Lines>(&rows)[rows_ahead]) {
        if (at >= span.first && at + rows_ahead <= span.end) {
            const char *input = from + at * pass.stride;
#pragma unroll
            for (int row = 0; row < rows_ahead; row++, input += pass.stride)
                rows[row].read(pass, input);
        } else {
#pragma unroll
            for (int row = 0; row < rows_ahead; row++)
                rows[row].read(pass, from + span.mirror(at + row) * pass.stride);
        }
        at += rows_ahead;
    };
    Inputs<T, Lines> next[rows_ahead];
    fetch(next);

    float *to = vxp_line_output(&pass, &cut, line) + piece * cut.outputs * cut.inner;
    float *segment = pass.segments.at(line / cut.inner, piece * cut.outputs, line % cut.inner);
    const auto put = [&](float *&place, const Outputs &values) {
        *reinterpret_cast<Outputs *>(place) = values;
        place += cut.inner;
    };
    const int count = int(vxp_min(cut.outputs, pass.to_length - piece * cut.outputs));
    int written = -sums.skipped;
    Outputs extremes = {};
    const auto note = [&](const Outputs &outputs) {
        const unsigned place = unsigned(written) % VXP_SEGMENT_LENGTH;
#pragma unroll
        for (int i = 0; i < Lines; i++)
            extremes.at[i] =
                pass.segments.extreme(place == 1 ? outputs[i] : extremes[i], {outputs[i]});
        if (place == 0 || written == count)
            put(segment, extremes);
    };
    const auto emit = [&](const Outputs &outputs) {
        if (unsigned(written++) >= unsigned(count))
            return;
        put(to, outputs);
        if (interpolates && pass.segments.extremes != nullptr)
            note(outputs);
    };
    while (written < count) {
        Inputs<T, Lines> rows[rows_ahead];
        memcpy(rows, next, sizeof rows);
        fetch(next);
#pragma unroll
        for (int row = 0; row < rows_ahead; row++)
            sums.take(pass, row, rows[row], emit);
    }
    if (sums.met_hole && pass.holes.on_device != nullptr)
        pass.holes.raise();
}

/* A warp's pieces along x. Each square has a row for each, of an odd length for the banks' sake. */
struct Squares {
    float in[warp_size][warp_size + 1], out[warp_size][warp_size + 1];
    struct alignas(16) {
        const char *first;
        Span line;
    } from[warp_size];
    struct alignas(16) {
        float *first;
        int64_t count;
    } to[warp_size];
};

template <template <int, int> class Sums, int Step, class T>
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
    const int64_t first = cut.first_input + piece * cut.input_step;
    own.from[lane] = {vxp_line_input(&pass, line) + first * pass.stride,
                      Span::around(first, pass.length)};
    own.to[lane] = {vxp_line_output(&pass, &cut, line) + piece * cut.outputs,
                    vxp_min(cut.outputs, pass.to_length - piece * cut.outputs)};
    Sums<Step, 1> sums(pass);
    int written = 0, held = -sums.skipped;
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
    for (int read = 0; written + held < cut.outputs; read += warp_size) {
        __syncwarp();
        float inputs[warp_size];
#pragma unroll
        for (int row = 0; row < warp_size; row++) {
            const auto from = own.from[row];
            const int64_t at = from.line.mirror(read + lane);
            inputs[row] = float(load<T>(pass, from.first + at * int(pass.stride)));
        }
#pragma unroll
        for (int row = 0; row < warp_size; row++)
            own.in[row][lane] = inputs[row];
        __syncwarp();
        constexpr int round = 4;
        static_assert(round % sums.round == 0);
#pragma unroll 1
        for (int column = 0; column < warp_size; column += round)
#pragma unroll
            for (int i = 0; i < round; i++)
                sums.take(pass, i, run<float, 1>{own.in[lane][column + i]},
                          [&](const run<float, 1> &outputs) {
                              own.out[lane][max(held++, 0)] = outputs[0];
                              if (held == warp_size)
                                  flush();
                          });
    }
    flush();
    if (sums.met_hole && pass.holes.on_device != nullptr)
        pass.holes.raise();
}

bool has_step(const Pass &pass, int step)
{
    return pass.grid.voxels == step && pass.grid.samples == 1;
}

template <int Step>
vxp_status bring_weights(Engine &engine, Pass &pass)
{
    if constexpr (Step == 0) {
        const int64_t count = int64_t(pass.grid.voxels) * taps;
        float *weights = nullptr;
        VXP_TRY(engine.reserve(Scratch::Taps, count, &weights));
        return transfer(engine, std::exchange(pass.weights, weights), count * sizeof(float),
                        weights);
    } else {
        for (int place = 0; place < Step; place++) {
            const vxp_phase phase =
                vxp_phase_of(pass.grid, vxp_interval_start(pass.grid, 0) + place);
            memcpy(&pass.in_interval[place], pass.weights + phase.in_period * taps,
                   taps * sizeof(float));
        }
        return VXP_OK;
    }
}

/* This and the next take the kernel for the grid's own step, if that is Step or less. */
template <template <int, int> class Sums, class T, int Lines, int Step>
vxp_status launch_across(Engine &engine, Pass &pass)
{
    if constexpr (Step != 0) {
        if (!has_step(pass, Step))
            return launch_across < Sums, T, Lines,
                   Step == least_step ? 0 : Step - 1 > (engine, pass);
    }
    VXP_TRY(bring_weights<Step>(engine, pass));
    const int64_t strips = vxp_divide_up(pass.cut.lines, block_threads * Lines);
    resample_across<Sums, Step, T, Lines>
        <<<grid_for(strips * pass.cut.count), block_threads, 0, engine.queue()>>>(pass);
    return engine.launched("resampling");
}

template <template <int, int> class Sums, class T, int Step>
vxp_status launch_along(Engine &engine, Pass &pass)
{
    if constexpr (Step != 0) {
        if (!has_step(pass, Step))
            return launch_along<Sums, T, 0>(engine, pass);
    }
    VXP_TRY(bring_weights<Step>(engine, pass));
    const dim3 grid = grid_of_threads(pass.cut.lines * pass.cut.count, block_threads);
    resample_along<Sums, Step, T><<<grid, block_threads, 0, engine.queue()>>>(pass);
    return engine.launched("resampling");
}

bool has_aligned_runs(const Pass &pass)
{
    const int64_t size = pass.strides[3];
    const int64_t offsets = reinterpret_cast<intptr_t>(pass.from) | pass.strides[0] |
                            pass.strides[1] | pass.strides[2] | pass.shape[3] * size;
    return offsets % (run_lines * size) == 0 && is_run_aligned<run_lines>(pass.to);
}

/* Integers are seldom read along x: only where no other axis is wide. */
template <template <int, int> class Sums, class T>
vxp_status launch(Engine &engine, Pass &pass)
{
    if (pass.axis == 3)
        return launch_along < Sums, T, std::is_same_v<T, float> ? least_step : 0 > (engine, pass);
    if constexpr (std::is_same_v<T, AnyType>)
        return launch_across<Sums, T, 1, 0>(engine, pass);
    else
        return has_aligned_runs(pass) ? launch_across<Sums, T, run_lines, most_step>(engine, pass)
                                      : launch_across<Sums, T, 1, 0>(engine, pass);
}

vxp_status launch_for_type(Engine &engine, Pass &pass)
{
    if (pass.interpolates)
        return launch<Interpolator, float>(engine, pass);
    if (pass.type == VXP_F32)
        return launch<Decimator, float>(engine, pass);
    if (pass.type == VXP_U16)
        return launch<Decimator, uint16_t>(engine, pass);
    if (pass.type == VXP_U8)
        return launch<Decimator, uint8_t>(engine, pass);
    return launch<Decimator, AnyType>(engine, pass);
}

/* Lengthens an interpolation's pieces, so that no two share a segment. */
void align_with_segments(Pass &pass)
{
    const int64_t period = pass.grid.voxels;
    const int64_t unit = VXP_SEGMENT_LENGTH / vxp_gcd(period, VXP_SEGMENT_LENGTH);
    const int64_t periods = vxp_divide_up(pass.cut.outputs, unit * period) * unit;
    pass.cut.outputs = vxp_min(periods * period, pass.to_length);
    pass.cut.input_step = periods * pass.grid.samples;
    pass.cut.count = vxp_divide_up(pass.to_length, pass.cut.outputs);
}

__global__ void __launch_bounds__(threads) mend_voxels(const vxp_mending job, bool packed)
{
    __shared__ HoleQueue holes;
    holes.clear();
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
    holes.for_each(image.shape, first, [&](int64_t index, int64_t item, vxp_int3 at) {
        if (job.filled == nullptr)
            job.response[index] = vxp_float_from_bits(VXP_NAN_BITS);
        else
            job.filled[index] =
                vxp_filled_hole(&image, item, at, job.response[index], job.filled[index]);
    });
}

} // namespace
} // namespace filters

vxp_status resample(Engine &engine, const vxp_resampling *job, bool *has_holes)
{
    using namespace filters;
    const int64_t wanted = wanted_threads * (job->axis == 3 ? 1 : run_lines);
    const int64_t length = job->shape[job->axis];
    Pass pass = {*job, vxp_cut_into_pieces(job, wanted), length, job->strides[job->axis], {}, {},
                 {}};
    if (job->segments != nullptr && job->axis != 3) {
        align_with_segments(pass);
        VXP_TRY(pass.segments.open(engine, job->segments, pass.cut.lines, job->to_length,
                                   pass.cut.inner));
    }
    if (has_holes != nullptr)
        VXP_TRY(lower_flag(engine, pass.holes));
    VXP_TRY(launch_for_type(engine, pass));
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
