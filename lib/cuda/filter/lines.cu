/* A filter's pass along one axis, with no shared memory.
 *
 * A thread slides along a piece of a line, 8 sums at a time. Along y and z, neighbouring threads
 * take neighbouring lines, so their loads coalesce. With taps that reach up to 20 voxels, the whole
 * window stays in registers, and a piece reads each voxel once. Longer taps read theirs again for
 * every 8 sums, but those share each read. */
#include "cuda/filter/short_taps.cuh"

namespace vxp::gpu::filters
{
namespace
{

constexpr int step = 8; /* the sums that a thread makes at a time */
constexpr int short_threads = 128;

/* Longer pieces read less halo, as long as they leave enough threads to fill the card. */
constexpr int64_t wanted_fields = 1 << 19; /* threads, times the fields of each */
constexpr int64_t shortest_piece = 4 * step;
static_assert(VXP_SEGMENT_LENGTH == 2 * step);

/* A thread's piece of a line: the voxels from `first` up to `end`. */
struct Piece {
    int64_t outer, inner; /* where the line lies, on the axes before and after its own */
    int64_t origin;       /* the index of its first voxel */
    int64_t first, end;
};

dim3 grid_of_pieces(const Lines &lines, int64_t size, int block_threads = threads)
{
    return grid_of_threads(lines.count * vxp_divide_up(lines.length, size), block_threads);
}

/* Neighbouring threads take neighbouring lines. False for a thread that is left over. */
__device__ bool take_piece(const Lines &lines, int64_t size, Piece &piece)
{
    const int64_t pieces = vxp_divide_up(lines.length, size);
    const int64_t id = global_id();
    const int64_t row = id / lines.stride;
    piece.outer = row / pieces;
    piece.inner = id % lines.stride;
    piece.origin = piece.outer * lines.length * lines.stride + piece.inner;
    piece.first = row % pieces * size;
    piece.end = vxp_min(piece.first + size, lines.length);
    return id < lines.count * pieces && (lines.holes == nullptr || *lines.holes == 0);
}

/* The index of the line's voxel `at`. */
__device__ int64_t mirrored(const Lines &lines, const Piece &piece, int64_t at)
{
    return piece.origin + vxp_mirror_once(at, lines.length) * lines.stride;
}

/* A thread's window on one field of its line, which reaches Reach voxels past a step. */
template <int Reach>
struct Window {
    float voxels[step + 2 * Reach];
    float next[step]; /* on their way, while the sums are made */

    /* Reads the voxels from `at` on, which counts from the piece's first. */
    template <int N>
    static __device__ __forceinline__ void read(const float *piece, int64_t stride, Span line,
                                                int at, float *to)
    {
        if (at >= line.first && at + N <= line.end) {
            const float *from = piece + at * stride;
#pragma unroll
            for (int i = 0; i < N; i++, from += stride)
                to[i] = *from;
        } else {
#pragma unroll
            for (int i = 0; i < N; i++)
                to[i] = piece[line.mirror(at + i) * stride];
        }
    }

    __device__ __forceinline__ void start(const float *piece, int64_t stride, Span line)
    {
        read<2 * Reach>(piece, stride, line, -Reach, voxels + step);
        read<step>(piece, stride, line, Reach, next);
    }

    /* Moves on to the step from `at` on. */
    __device__ __forceinline__ void slide(const float *piece, int64_t stride, Span line, int at,
                                          bool is_last)
    {
#pragma unroll
        for (int i = 0; i < step + 2 * Reach; i++)
            voxels[i] = i < 2 * Reach ? voxels[i + step] : next[i - 2 * Reach];
        if (!is_last)
            read<step>(piece, stride, line, at + step + Reach, next);
    }
};

template <vxp_recipe Recipe, int Reach>
__global__ void __launch_bounds__(short_threads, Reach <= 13 ? 4 : 3)
    filter_short(const Lines lines, int64_t size, const ShortAxis taps, Fields from, Target to)
{
    Piece piece;
    if (!take_piece(lines, size, piece))
        return;
    const int64_t first = piece.origin + piece.first * lines.stride;
    const int count = int(piece.end - piece.first);
    const Span line = Span::around(piece.first, lines.length);
    Window<first_reach(Recipe, Reach)> a;
    Window<Reach> b;
    a.start(from.a + first, lines.stride, line);
    if constexpr (has_b(Recipe))
        b.start(from.b + first, lines.stride, line);
    float extreme = 0;
    for (int at = 0; at < count; at += step) {
        const bool is_last = at + step >= count;
        a.slide(from.a + first, lines.stride, line, at, is_last);
        if constexpr (has_b(Recipe))
            b.slide(from.b + first, lines.stride, line, at, is_last);
        float sums[2][step];
        follow_short<Recipe, Reach>(taps, a.voxels, b.voxels, sums);
        to.store<Recipe>(first + at * lines.stride, lines.stride, count - at, sums);
        if (to.segments.extremes == nullptr)
            continue;
        const bool starts = at % VXP_SEGMENT_LENGTH == 0;
        extreme = to.segments.extreme(starts ? sums[0][0] : extreme, sums[0]);
        if (!starts || is_last)
            *to.segments.at(piece.outer, piece.first + at, piece.inner) = extreme;
    }
}

/* The sums for a step of voxels, of which read(0) is the first. Two windows close in on them from
 * the ends of the taps, so that a tap takes two reads for all the sums. */
template <class Read>
__device__ __forceinline__ void convolve_long(const vxp_taps &taps, Read read, float (&sums)[step])
{
    float before[step];
    float after[step];
#pragma unroll
    for (int i = 0; i < step; i++) {
        sums[i] = 0;
        before[i] = read(i - taps.radius);
        after[i] = read(i + taps.radius);
    }
#pragma unroll 4
    for (int k = taps.radius; k >= 0; k--) {
#pragma unroll
        for (int i = 0; i < step; i++)
            sums[i] = vxp_add_tap(sums[i], taps.weights[k], before[i], after[i]);
#pragma unroll
        for (int i = 1; i < step; i++) {
            before[i - 1] = before[i];
            after[step - i] = after[step - i - 1];
        }
        before[step - 1] = read(step - k);
        after[0] = read(k - 1);
    }
}

/* Here and below, the weights are in device memory. */
template <vxp_recipe Recipe>
__global__ void __launch_bounds__(threads)
    filter_long(const Lines lines, const vxp_axis_taps taps, Fields from, Target to)
{
    Piece piece;
    if (!take_piece(lines, step, piece))
        return;
    float sums[2][step];
    const auto with = [&](const vxp_taps set) {
        return [&, set](const float *field, float(&result)[step]) {
            const auto read = [&](int at) {
                return field[mirrored(lines, piece, piece.first + at)];
            };
            convolve_long(set, read, result);
        };
    };
    follow<Recipe>(from.a, from.b, with(taps.first), with(taps.second), sums);
    to.store<Recipe>(piece.origin + piece.first * lines.stride, lines.stride,
                     int(piece.end - piece.first), sums);
}

template <vxp_recipe Recipe>
__global__ void __launch_bounds__(threads)
    filter_rows(const Lines lines, const vxp_axis_taps taps, const float *voxels, Target to,
                HoleFlag holes)
{
    Piece piece;
    if (!take_piece(lines, step, piece))
        return;
    float sums[2][step];
#pragma unroll
    for (int field = 0; field <= int(has_b(Recipe)); field++) {
        const auto read = [&](int at) {
            const float voxel = voxels[mirrored(lines, piece, piece.first + at)];
            return start_field<Recipe>(field, vxp_filter_start(voxel));
        };
        convolve_long(field == 0 ? taps.first : taps.second, read, sums[field]);
    }
    bool met_hole = false;
#pragma unroll
    for (const float sum : sums[0])
        met_hole |= vxp_is_hole(sum); /* finite voxels have finite sums */
    if (met_hole)
        holes.raise();
    to.store<Recipe>(piece.origin + piece.first, 1, int(piece.end - piece.first), sums);
}

/* Makes `taps` point at a copy of its weights in device memory. */
vxp_status upload(Engine &engine, vxp_axis_taps &taps)
{
    float *weights = nullptr;
    VXP_TRY(engine.reserve(Scratch::Taps, taps.first.radius + taps.second.radius + 2, &weights));
    vxp_taps *const sets[] = {&taps.first, &taps.second};
    for (vxp_taps *set : sets) {
        VXP_TRY(transfer(engine, set->weights, (set->radius + 1) * sizeof(float), weights));
        set->weights = weights;
        weights += set->radius + 1;
    }
    return VXP_OK;
}

vxp_status short_pass(Engine &engine, vxp_recipe recipe, const vxp_axis_taps &taps,
                      const Lines &lines, Fields from, Target to)
{
    const int64_t wanted_threads =
        recipe == VXP_RECIPE_GAUSSIAN ? wanted_fields : wanted_fields / 2;
    const int64_t segments = lines.count * lines.length / wanted_threads / VXP_SEGMENT_LENGTH;
    const int64_t size = vxp_max(segments * VXP_SEGMENT_LENGTH, shortest_piece);
    const dim3 grid = grid_of_pieces(lines, size, short_threads);
    with_short_taps(recipe, reach_for(recipe, taps), [&](auto constant, auto reach) {
        filter_short<constant, reach>
            <<<grid, short_threads, 0, engine.queue()>>>(lines, size, shorten(taps), from, to);
    });
    return engine.launched("filtering along an axis");
}

} // namespace

vxp_status pass_along_rows(Engine &engine, const vxp_filtering &job, Target to, HoleFlag holes)
{
    const Lines lines = {job.items * job.shape.z * job.shape.y, job.shape.x, 1, nullptr};
    const float *voxels = reinterpret_cast<const float *>(job.voxels.data);
    vxp_axis_taps taps = job.x;
    VXP_TRY(upload(engine, taps));
    with_recipe(job.recipe, [&](auto recipe) {
        filter_rows<recipe><<<grid_of_pieces(lines, step), threads, 0, engine.queue()>>>(
            lines, taps, voxels, to, holes);
    });
    return engine.launched("filtering rows");
}

vxp_status pass_along(Engine &engine, vxp_recipe recipe, vxp_axis_taps taps, const Lines &lines,
                      Fields from, Target to, vxp_segments *segments)
{
    if (reach_for(recipe, taps) <= short_reach) {
        VXP_TRY(to.segments.open(engine, segments, lines.count, lines.length, lines.stride));
        return short_pass(engine, recipe, taps, lines, from, to);
    }
    VXP_TRY(upload(engine, taps));
    with_recipe(recipe, [&](auto constant) {
        filter_long<constant>
            <<<grid_of_pieces(lines, step), threads, 0, engine.queue()>>>(lines, taps, from, to);
    });
    return engine.launched("filtering with long taps");
}

} // namespace vxp::gpu::filters
