/* A filter's pass along one axis, with no shared memory.
 *
 * A thread slides along a piece of a line, 8 sums at a time. Along y and z, neighbouring threads
 * take neighbouring lines, so their loads coalesce. With taps that reach up to 16 voxels, the whole
 * window stays in registers, and a piece reads each voxel once. Longer taps read theirs again for
 * every 8 sums, but those share each read. */
#include "cuda/filter/filter.cuh"

namespace vxp::gpu::filters
{
namespace
{

constexpr int step = 8; /* the sums that a thread makes at a time */

/* Longer pieces read less halo, as long as they leave enough threads to fill the card. */
constexpr int64_t wanted_fields = 1 << 19; /* threads, times the fields of each */
constexpr int64_t shortest_piece = 4 * step;

/* A thread's piece of a line: the voxels from `first` up to `end`. */
struct Piece {
    int64_t origin; /* the index of the line's first voxel */
    int64_t first, end;
};

dim3 grid_of_pieces(const Lines &lines, int64_t size)
{
    return grid_of_threads(lines.count * vxp_divide_up(lines.length, size), threads);
}

/* Neighbouring threads take neighbouring lines. False for a thread that is left over. */
__device__ bool take_piece(const Lines &lines, int64_t size, Piece &piece)
{
    const int64_t pieces = vxp_divide_up(lines.length, size);
    const int64_t id = global_id();
    const int64_t row = id / lines.stride;
    piece.origin = row / pieces * lines.length * lines.stride + id % lines.stride;
    piece.first = row % pieces * size;
    piece.end = vxp_min(piece.first + size, lines.length);
    return id < lines.count * pieces && (lines.holes == nullptr || *lines.holes == 0);
}

/* The index of the line's voxel `at`. */
__device__ int64_t mirrored(const Lines &lines, const Piece &piece, int64_t at)
{
    return piece.origin + vxp_mirror_once(at, lines.length) * lines.stride;
}

/* Moves the windows on by a step, and fills their ends with the voxels from `at` on. */
template <vxp_recipe Recipe, int Size>
__device__ __forceinline__ void slide(float (&windows)[2][Size], Fields from, const Lines &lines,
                                      const Piece &piece, int64_t at)
{
    int64_t indices[step];
    if (at >= 0 && at + step <= lines.length) {
#pragma unroll
        for (int i = 0; i < step; i++)
            indices[i] = i == 0 ? piece.origin + at * lines.stride : indices[i - 1] + lines.stride;
    } else {
#pragma unroll
        for (int i = 0; i < step; i++)
            indices[i] = mirrored(lines, piece, at + i);
    }
#pragma unroll
    for (int field = 0; field <= int(has_b(Recipe)); field++) {
#pragma unroll
        for (int i = 0; i < Size - step; i++)
            windows[field][i] = windows[field][i + step];
#pragma unroll
        for (int i = 0; i < step; i++)
            windows[field][Size - step + i] = (field == 0 ? from.a : from.b)[indices[i]];
    }
}

template <vxp_recipe Recipe, int Reach>
__global__ void __launch_bounds__(threads, 2)
    filter_short(const Lines lines, int64_t size, const ShortAxis taps, Fields from, Target to)
{
    Piece piece;
    if (!take_piece(lines, size, piece))
        return;
    float windows[2][step + 2 * Reach] = {};
#pragma unroll
    for (int offset = -Reach; offset < Reach; offset += step)
        slide<Recipe>(windows, from, lines, piece, piece.first + offset);
    for (int64_t at = piece.first; at < piece.end; at += step) {
        slide<Recipe>(windows, from, lines, piece, at + Reach);
        float sums[2][step];
        follow_short<Recipe>(
            taps, sums, [&](int field) -> auto & { return windows[field]; });
        to.store<Recipe>(piece.origin + at * lines.stride, lines.stride,
                         int(vxp_min(step, piece.end - at)), sums);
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
    const auto sum = [&](int field, const vxp_taps &set, float(&result)[step]) {
        const float *data = field == 0 ? from.a : from.b;
        const auto read = [&](int at) { return data[mirrored(lines, piece, piece.first + at)]; };
        convolve_long(set, read, result);
    };
    follow<Recipe>(taps, sums, sum, [&](float(&first)[step], float(&second)[step]) {
        sum(0, taps.first, first);
        sum(0, taps.second, second);
    });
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

template <int Reach>
vxp_status short_pass(Engine &engine, vxp_recipe recipe, const ShortAxis &taps, const Lines &lines,
                      Fields from, Target to)
{
    const int64_t wanted_threads =
        recipe == VXP_RECIPE_GAUSSIAN ? wanted_fields : wanted_fields / 2;
    const int64_t size =
        vxp_max(lines.count * lines.length / wanted_threads / step * step, shortest_piece);
    with_recipe(recipe, [&](auto constant) {
        filter_short<constant, Reach><<<grid_of_pieces(lines, size), threads, 0, engine.queue()>>>(
            lines, size, taps, from, to);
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
                      Fields from, Target to)
{
    if (taps.second.radius <= small_reach)
        return short_pass<small_reach>(engine, recipe, shorten(taps), lines, from, to);
    if (taps.second.radius <= short_reach)
        return short_pass<short_reach>(engine, recipe, shorten(taps), lines, from, to);
    VXP_TRY(upload(engine, taps));
    with_recipe(recipe, [&](auto constant) {
        filter_long<constant>
            <<<grid_of_pieces(lines, step), threads, 0, engine.queue()>>>(lines, taps, from, to);
    });
    return engine.launched("filtering with long taps");
}

} // namespace vxp::gpu::filters
