/* The device headers' copies into shared memory, against their twins on the CPU. */
#include <voxpeak/cuda/bytes.cuh>
#include <voxpeak/cuda/march.cuh>
#include <voxpeak/cuda/texture.cuh>

#include "model/kernel_output.cuh"
#include "model/patterns.h"

namespace
{

__global__ void copy_through_shared(char *to, int size, const char *from, int shift)
{
    __shared__ uint4 tile[200];
    char *held = reinterpret_cast<char *>(tile) + shift;
    vxp::block_copy_bytes(held, size, from);
    __syncthreads();
    vxp::block_copy_bytes(to, size, held);
}

void bytes_copy_at_any_alignment()
{
    const vxp_array noise = new_noise(1, VXP_U8, {1, 1, 3100});
    placement source = place("source", &noise, packed_layout(&noise, VXP_MEMORY_DEVICE));
    for (cases run = random_cases(100); next_case(&run);) {
        generator *random = &run.random;
        const int size = int(draw_between(random, 0, draw_chance(random, 50) ? 40 : 3000));
        const int shift = int(draw_between(random, 0, 15));
        const int64_t from = shift + (int64_t(1) << draw_between(random, 0, 5));
        const int64_t to = shift + (int64_t(1) << draw_between(random, 0, 5));
        Output output(VXP_U8, {3100});
        const dim3 block = DRAW_FROM(random, block_shapes);
        copy_through_shared<<<1, block>>>(output.on_device<char>() + to, size,
                                          static_cast<char *>(source.view.data) + from, shift);
        memcpy(static_cast<char *>(output.expected.data) + to,
               static_cast<char *>(noise.data) + from, size);
        output.check();
    }
    release_placement(&source);
    free(noise.data);
}

template <class T>
__global__ void copy_tiles(T *output, vxp::tile_shape shape, vxp::pitched<T> source,
                           vxp_texture_view texture, vxp_int3 origin)
{
    __shared__ __align__(16) T tile[4 * 9 * 24];
    if (blockIdx.x == 0)
        vxp::load_tile(tile, shape, source, origin, texture.edge, 9);
    else
        vxp::load_tile(tile, shape, texture, origin);
    __syncthreads();
    const int count = shape.z * shape.y * shape.x;
    vxp::block_copy(output + blockIdx.x * count, count, tile);
}

template <class T>
void try_tiles(generator *random, vxp_type type)
{
    vxp_context *context = test_context();
    const int64_t deep = draw_between(random, 0, 1);
    const vxp_int3 shape = draw_int3(random, {1, 1, 1}, {1 + 5 * deep, 12, 40});
    const vxp_int3 sides = draw_int3(random, {1, 1, 1}, {1 + 3 * deep, 9, 24});
    const vxp_int3 origin = draw_int3(random, {-3 * deep, -6, -12}, {3 * deep, 9, 30});
    const vxp_edge edge = vxp_edge(draw_between(random, 0, VXP_EDGE_MIRROR));
    const vxp_array noise = new_noise(draw_bits(random), type, shape);
    layout where = packed_layout(&noise, VXP_MEMORY_DEVICE);
    where.strides[1] += draw_between(random, 0, 5) * int64_t(sizeof(T));
    where.strides[0] = where.strides[1] * shape.y;
    where.size = where.strides[0] * shape.z;
    placement source = place("source", &noise, where);
    const vxp_array snapshot =
        deep ? source.view : vxp_array_2d(noise.data, type, shape.y, shape.x);
    vxp_texture *texture = nullptr;
    ASSERT_OK(context, vxp_texture_create(context, &snapshot, edge, 9, &texture));

    Output output(type, {2, sides.z, sides.y, sides.x});
    const vxp::pitched<T> pitched = {static_cast<T *>(source.view.data), shape, where.strides[0],
                                     where.strides[1]};
    const vxp::tile_shape tile = {int(sides.z), int(sides.y), int(sides.x)};
    const dim3 block = DRAW_FROM(random, block_shapes);
    copy_tiles<<<2, block>>>(output.on_device<T>(), tile, pitched, vxp_texture_view_of(texture),
                             origin);
    for (int i = 0; i < 2; i++) {
        const vxp_array twin =
            vxp_array_3d(static_cast<char *>(output.expected.data) + i * output.expected.strides[0],
                         type, sides.z, sides.y, sides.x);
        ASSERT_OK(cpu_context(),
                  vxp_array_copy_tile(cpu_context(), &noise, edge, 9, origin, &twin));
    }
    output.check();
    vxp_texture_destroy(texture);
    release_placement(&source);
    free(noise.data);
}

void tiles_match_the_cpus()
{
    for (cases run = random_cases(50); next_case(&run);) {
        try_tiles<uint8_t>(&run.random, VXP_U8);
        try_tiles<int16_t>(&run.random, VXP_I16);
        try_tiles<float>(&run.random, VXP_F32);
    }
}

constexpr int march_height = 11, march_width = 24;

/* Writes the tile of each plane, and of the planes before the first and after the last. */
template <class T, int Threads>
__global__ void march_through(T *output, vxp::pitched<T> source, int64_t y, int64_t x)
{
    constexpr int count = march_height * march_width;
    __shared__ __align__(16) T tile[count];
    vxp::marching_tile<T, march_height, march_width, Threads> march(source, y + 7, x);
    march.move(-7);
    march.fetch(-1);
    for (int64_t z = -1; z <= source.shape.z; z++) {
        march.store(tile, T(9));
        __syncthreads();
        march.fetch(z + 1);
        vxp::block_copy(output + (z + 1) * count, count, tile);
        __syncthreads();
    }
}

template <class T>
void try_march(generator *random, vxp_type type)
{
    const int64_t step = draw_chance(random, 60) ? 4 : 1; /* 4 allows wide loads */
    vxp_int3 shape = draw_int3(random, {1, 1, 1}, {4, 20, 40 / step});
    vxp_int3 origin = draw_int3(random, {-1, -12, -28 / step}, {-1, 12, 28 / step});
    shape.x *= step;
    origin.x *= step;
    const vxp_array noise = new_noise(draw_bits(random), type, shape);
    placement source = place("source", &noise, packed_layout(&noise, VXP_MEMORY_DEVICE));
    const vxp::pitched<T> pitched = {static_cast<T *>(source.view.data), shape, noise.strides[0],
                                     noise.strides[1]};
    Output output(type, {shape.z + 2, march_height, march_width});
    if (draw_chance(random, 50))
        march_through<T, 20>
            <<<1, dim3(5, 2, 2)>>>(output.on_device<T>(), pitched, origin.y, origin.x);
    else
        march_through<T, 128><<<1, 128>>>(output.on_device<T>(), pitched, origin.y, origin.x);
    ASSERT_OK(cpu_context(), vxp_array_copy_tile(cpu_context(), &noise, VXP_EDGE_CONSTANT, 9,
                                                 origin, &output.expected));
    output.check();
    release_placement(&source);
    free(noise.data);
}

void marching_tiles_match_the_cpus()
{
    for (cases run = random_cases(50); next_case(&run);) {
        try_march<uint8_t>(&run.random, VXP_U8);
        try_march<float>(&run.random, VXP_F32);
    }
}

__global__ void copy_runs(int16_t *to, int count, const int16_t *from)
{
    const int first = 4 * vxp::thread_id();
    if (first < count)
        vxp::store_run(to + first, vxp::load_run<4>(from + first, count - first), count - first);
}

void runs_copy_at_any_alignment()
{
    const vxp_array noise = new_noise(1, VXP_I16, {1, 1, 140});
    placement source = place("source", &noise, packed_layout(&noise, VXP_MEMORY_DEVICE));
    for (cases run = random_cases(60); next_case(&run);) {
        const int count = int(draw_between(&run.random, 1, 128));
        const int64_t from = draw_between(&run.random, 0, 4);
        const int64_t to = draw_between(&run.random, 0, 4);
        Output output(VXP_I16, {140});
        copy_runs<<<1, 32>>>(output.on_device<int16_t>() + to, count,
                             static_cast<int16_t *>(source.view.data) + from);
        for (int i = 0; i < count; i++)
            set_element(&output.expected, to + i, get_element(&noise, from + i));
        output.check();
    }
    release_placement(&source);
    free(noise.data);
}

} // namespace

extern "C" const test device_tiles_suite[] = {
    TEST(bytes_copy_at_any_alignment, ON_CUDA),
    TEST(tiles_match_the_cpus, ON_CUDA),
    TEST(marching_tiles_match_the_cpus, ON_CUDA),
    TEST(runs_copy_at_any_alignment, ON_CUDA),
    END_OF_SUITE,
};
