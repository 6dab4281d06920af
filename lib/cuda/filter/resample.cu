/* A wide filter's passes on the GPU, and its holes.
 *
 * A thread takes a piece of a line from end to end (resampler.cuh). Along z and y, neighbouring
 * threads take neighbouring lines, whose loads and stores coalesce. Along x, a warp turns its 32
 * pieces round in shared memory, a square at a time. */
#include "cuda/filter/resampler.cuh"

namespace vxp::gpu
{
namespace filters
{
namespace
{

constexpr int block_threads = 128;
constexpr int block_warps = block_threads / warp_size;
constexpr int lines_per_thread = 2; /* along z and y, where they share the weights' loads */
constexpr int most_step = 5;        /* with kernels of its own; along x, only the least has */
constexpr int least_step = 2;
static_assert(most_step <= short_period);
constexpr int64_t wanted_threads = 1 << 19;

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

template <template <int, int> class Sums, int Step, class T>
__global__ void __launch_bounds__(block_threads, 4) resample_across(const Pass pass)
{
    constexpr int lines = lines_per_thread;
    Sums<Step, lines> sums(pass);
    constexpr bool interpolates = std::is_same_v<decltype(sums), Interpolator<Step, lines>>;
    /* Their loads are under way while as many are summed. */
    constexpr int rows_ahead = interpolates ? 4 : (8 + sums.round - 1) / sums.round * sums.round;
    const vxp_pieces &cut = pass.cut;
    const int64_t strips = vxp_divide_up(cut.lines, block_threads * lines);
    const int64_t piece = block_id() / strips;
    if (piece >= cut.count)
        return;
    const char *from[lines];
    float *to[lines], *segment[lines], extremes[lines] = {};
#pragma unroll
    for (int i = 0; i < lines; i++) {
        /* Threads that are left over repeat the last line, and write the same values. */
        const int64_t line =
            vxp_min((block_id() % strips * lines + i) * block_threads + threadIdx.x, cut.lines - 1);
        from[i] = vxp_line_input(&pass, line);
        to[i] = vxp_line_output(&pass, &cut, line) + piece * cut.outputs * cut.inner;
        segment[i] = pass.segments.at(line / cut.inner, piece * cut.outputs, line % cut.inner);
    }
    using Input = decltype(load<T>(pass, nullptr));
    const int64_t first = cut.first_input + piece * cut.input_step;
    const Span span = Span::around(first, pass.length);
    int at = 0;
    const auto fetch = [&](Input(&rows)[rows_ahead][lines]) {
        if (at >= span.first && at + rows_ahead <= span.end) {
            int64_t offset = (first + at) * pass.stride;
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
                    rows[row][i] =
                        load<T>(pass, from[i] + (first + span.mirror(at + row)) * pass.stride);
        }
        at += rows_ahead;
    };
    Input next[rows_ahead][lines];
    fetch(next);
    const int count = int(vxp_min(cut.outputs, pass.to_length - piece * cut.outputs));
    int written = -sums.skipped;
    const auto note = [&](const float(&outputs)[lines]) {
        const unsigned place = unsigned(written) % VXP_SEGMENT_LENGTH;
#pragma unroll
        for (int i = 0; i < lines; i++)
            extremes[i] =
                pass.segments.extreme(place == 1 ? outputs[i] : extremes[i], {outputs[i]});
        if (place != 0 && written != count)
            return;
#pragma unroll
        for (int i = 0; i < lines; i++) {
            *segment[i] = extremes[i];
            segment[i] += cut.inner;
        }
    };
    const auto emit = [&](const float(&outputs)[lines]) {
        if (unsigned(written++) >= unsigned(count))
            return;
#pragma unroll
        for (int i = 0; i < lines; i++) {
            *to[i] = outputs[i];
            to[i] += cut.inner;
        }
        if (interpolates && pass.segments.extremes != nullptr)
            note(outputs);
    };
    while (written < count) {
        Input rows[rows_ahead][lines];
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
                sums.take(pass, i, {own.in[lane][column + i]}, [&](const float(&outputs)[1]) {
                    own.out[lane][max(held++, 0)] = outputs[0];
                    if (held == warp_size)
                        flush();
                });
    }
    flush();
    if (sums.met_hole && pass.holes.on_device != nullptr)
        pass.holes.raise();
}

vxp_status upload_weights(Engine &engine, Pass &pass)
{
    const int64_t count = int64_t(pass.grid.voxels) * taps;
    float *weights = nullptr;
    VXP_TRY(engine.reserve(Scratch::Taps, count, &weights));
    return transfer(engine, std::exchange(pass.weights, weights), count * sizeof(float), weights);
}

/* With a kernel for the grid's own step, if that is Step or less. */
template <template <int, int> class Sums, class T, int Step = most_step>
vxp_status launch(Engine &engine, Pass &pass)
{
    const bool is_along = pass.axis == 3;
    if constexpr (Step != 0) {
        if (pass.grid.voxels != Step || pass.grid.samples != 1 || (is_along && Step != least_step))
            return launch < Sums, T, Step == least_step ? 0 : Step - 1 > (engine, pass);
        for (int place = 0; place < Step; place++) {
            const vxp_phase phase =
                vxp_phase_of(pass.grid, vxp_interval_start(pass.grid, 0) + place);
            memcpy(&pass.in_interval[place], pass.weights + phase.in_period * taps,
                   taps * sizeof(float));
        }
    } else {
        VXP_TRY(upload_weights(engine, pass));
    }
    const vxp_pieces &cut = pass.cut;
    if (!is_along) {
        const int64_t strips = vxp_divide_up(cut.lines, block_threads * lines_per_thread);
        resample_across<Sums, Step, T>
            <<<grid_for(strips * cut.count), block_threads, 0, engine.queue()>>>(pass);
    } else if constexpr (Step <= least_step) {
        const dim3 grid = grid_of_threads(cut.lines * cut.count, block_threads);
        resample_along<Sums, Step, T><<<grid, block_threads, 0, engine.queue()>>>(pass);
    }
    return engine.launched("resampling");
}

vxp_status launch_for_type(Engine &engine, Pass &pass)
{
    if (pass.interpolates)
        return launch<Interpolator, float>(engine, pass);
    if (pass.type == VXP_F32)
        return launch<Decimator, float>(engine, pass);
    if (pass.type == VXP_U16)
        return launch<Decimator, uint16_t>(engine, pass);
    return launch<Decimator, AnyType, 0>(engine, pass);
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
