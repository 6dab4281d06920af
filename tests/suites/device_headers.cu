/* The device headers, in kernels such as a user writes, against their twins on the CPU. */
#include <algorithm>
#include <vector>

#include <voxpeak/cuda/bytes.cuh>
#include <voxpeak/cuda/constant.cuh>
#include <voxpeak/cuda/texture.cuh>

#include "model/element.h"
#include "model/patterns.h"
#include "model/placement.h"
#include "model/spot.h"

template <>
inline constexpr vxp_schema vxp::schema_of<spot> = SPOT_SCHEMA;

namespace
{

const dim3 block_shapes[] = {{1, 1, 1}, {7, 3, 2}, {32, 1, 1}, {5, 13, 1}, {8, 8, 4}};

/* An array in device memory, with guards, which kernels write to. */
struct Output {
    vxp_array expected;
    placement placed;

    Output(vxp_type type, std::vector<int64_t> shape)
        : expected(new_array(type, int(shape.size()), shape.data()))
    {
        layout where = packed_layout(&expected, VXP_MEMORY_DEVICE);
        where.offset += 64;
        where.size += 128;
        placed = place("output", &expected, where);
    }
    Output(const Output &) = delete;
    ~Output()
    {
        release_placement(&placed);
        free(expected.data);
    }

    template <class T>
    T *on_device() const
    {
        return static_cast<T *>(placed.view.data);
    }

    void check()
    {
        ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
        ck_assert_int_eq(cudaDeviceSynchronize(), cudaSuccess);
        expect_contents("output", &placed, &expected);
    }
};

__global__ void write_ids(int32_t *ids)
{
    const int64_t id = vxp::block_id() * vxp::block_size() + vxp::thread_id();
    const unsigned in_block = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    ids[id] = int32_t(1000 * (blockIdx.x + 4 * blockIdx.y + 12 * blockIdx.z) + in_block);
}

void ids_are_linear()
{
    for (const dim3 block : block_shapes) {
        const int64_t size = block.x * block.y * block.z;
        Output output(VXP_I32, {24, size});
        write_ids<<<dim3(4, 3, 2), block>>>(output.on_device<int32_t>());
        for (int64_t i = 0; i < 24 * size; i++)
            set_element(&output.expected, i, 1000 * (i / size) + i % size);
        output.check();
    }
}

__global__ void use_block_functions(int32_t *output, int count)
{
    __shared__ int32_t a[1100], b[1100];
    vxp::block_fill(a, count, 7);
    vxp::block_iota(b, count, 5, -3);
    __syncthreads();
    vxp::block_transform(b, count, b, [](int32_t value) { return 2 * value; });
    __syncthreads();
    vxp::block_transform(a, count, a, b, [](int32_t x, int32_t y) { return x - y; });
    __syncthreads();
    vxp::block_copy(output, count, a);
}

void block_functions_take_any_count()
{
    for (cases run = random_cases(20); next_case(&run);) {
        const int count = int(draw_between(&run.random, 1, 1100));
        Output output(VXP_I32, {count});
        const dim3 block = DRAW_FROM(&run.random, block_shapes);
        use_block_functions<<<1, block>>>(output.on_device<int32_t>(), count);
        for (int i = 0; i < count; i++)
            set_element(&output.expected, i, uint32_t(7 - 2 * (5 - 3 * i)));
        output.check();
    }
}

__host__ __device__ spot make_spot(int i)
{
    return {uint8_t(i), float(i) / 2, double(-i), {int16_t(i), int16_t(3 * i)}};
}

/* Writes records 100 to 399, by way of groups in shared memory. */
template <vxp_layout Layout>
__global__ void write_spots(vxp::cursor<spot, Layout> spots)
{
    __shared__ spot room[3 * VXP_GROUP];
    const vxp::cursor<spot, VXP_LAYOUT_GROUPS> held(room, 310);
    vxp::block_generate(held + 10, 300, [](int i) { return make_spot(i); });
    __syncthreads();
    vxp::block_transform(spots + 100, 300, held + 10, [](spot record) {
        record.x += 1;
        return record;
    });
    __syncthreads();
    if (vxp::thread_id() == 0)
        VXP_AT(spots + 400, -1, spot, pair[1]) = int16_t((spots + 129) - (spots + 200));
}

template <vxp_layout Layout>
void try_cursor()
{
    vxp_context *context = test_context();
    std::vector<spot> found(300);
    const vxp_records host =
        vxp_records_of(found.data(), &vxp::schema_of<spot>, VXP_LAYOUT_AOS, 300);
    vxp_records records;
    ASSERT_OK(context,
              vxp_records_allocate(context, host.schema, Layout, 401, VXP_MEMORY_DEVICE, &records));
    const vxp::cursor<spot, Layout> spots(records.data, records.count);
    write_spots<<<1, block_shapes[1]>>>(spots);
    ck_assert_int_eq(cudaDeviceSynchronize(), cudaSuccess);
    ASSERT_OK(context, vxp_records_copy(context, &records, 100, 300, &host, 0));
    for (int i = 0; i < 300; i++) {
        const spot made = make_spot(i);
        ck_assert(found[i].label == made.label && found[i].weight == made.weight);
        ck_assert(found[i].x == made.x + 1 && found[i].pair[0] == made.pair[0]);
        ck_assert_int_eq(found[i].pair[1], i == 299 ? -71 : made.pair[1]);
    }
    vxp_records_release(&records);
}

void cursors_work_in_kernels()
{
    try_cursor<VXP_LAYOUT_AOS>();
    try_cursor<VXP_LAYOUT_SOA>();
    try_cursor<VXP_LAYOUT_GROUPS>();
}

void cursors_are_iterators()
{
    std::vector<spot> room(3 * VXP_GROUP);
    const vxp::cursor<spot, VXP_LAYOUT_GROUPS> begin(room.data(), 300);
    auto cursor = begin;
    for (int i = 0; i < 300; i++)
        *cursor++ = make_spot(i);
    std::sort(begin, cursor, [](spot a, spot b) { return a.x < b.x; });
    for (int i = 0; i < 300; i++)
        ck_assert_int_eq(spot(*--cursor).pair[1], 3 * i);
    ck_assert(cursor == begin && begin + 128 > begin + 127 && begin - (begin + 129) == -129);
}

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
        vxp::load_tile(tile, shape, source, origin, texture.edge, T(9));
    else
        vxp::load_tile(tile, shape, texture, origin);
    __syncthreads();
    const int count = shape.z * shape.y * shape.x;
    vxp::block_copy(output + blockIdx.x * count, count, tile);
}

vxp_int3 draw_int3(generator *random, vxp_int3 least, vxp_int3 most)
{
    return {draw_between(random, least.z, most.z), draw_between(random, least.y, most.y),
            draw_between(random, least.x, most.x)};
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

__constant__ int32_t factor;
__constant__ int32_t table[4];

__global__ void read_constants(int32_t *output)
{
    output[threadIdx.x] = factor * table[threadIdx.x];
}

void constants_are_uploaded_or_refused()
{
    const int32_t four[] = {1, 2, 3, 4};
    const int32_t five[] = {5, 6, 7, 8, 9};
    const int32_t one[] = {-1};
    cudaStream_t stream = nullptr;
    ck_assert_int_eq(cudaStreamCreate(&stream), cudaSuccess);
    ck_assert(vxp::upload_constant(table, four).ok() && vxp::upload_constant(table, five, 2).ok());
    ck_assert(vxp::upload_constant_async(table, one, stream).ok());
    ck_assert(vxp::upload_constant_async(factor, 10, stream).ok());
    const vxp::result refusal = vxp::upload_constant(table, five, 5);
    ck_assert(refusal.status == VXP_ERROR_ARGUMENT && strstr(refusal.message, "5 elements"));
    Output output(VXP_I32, {4});
    read_constants<<<1, 4, 0, stream>>>(output.on_device<int32_t>());
    const int32_t expected[] = {-10, 60, 30, 40};
    memcpy(output.expected.data, expected, sizeof expected);
    output.check();
    ck_assert_int_eq(cudaStreamDestroy(stream), cudaSuccess);
}

void launch_helpers_stay_in_range()
{
    ck_assert_int_eq(vxp_divide_up(INT64_MAX, 2), INT64_C(1) << 62);
    ck_assert(vxp_round_up(0, 8) == 0 && vxp_round_up(9, 8) == 16);
    ck_assert(vxp_round_up(INT64_MAX, 7) == INT64_MAX && vxp_round_up(INT64_MAX, 2) == -1);
    for (int shift = 0; shift < 62; shift++) {
        const int64_t blocks = (INT64_C(1) << shift) + 1;
        const dim3 grid = vxp::grid_for(blocks);
        ck_assert(grid.x <= INT32_MAX && grid.y <= 65535 && grid.z <= 65535);
        ck_assert_int_ge(int64_t(grid.x) * grid.y * grid.z, blocks);
    }
}

void cuda_errors_become_results()
{
    const vxp::result full = vxp::result_of(cudaErrorMemoryAllocation, "growing");
    ck_assert(full.status == VXP_ERROR_MEMORY && strstr(full.message, "growing: out of memory"));
    ck_assert(vxp::result_of(cudaErrorInvalidValue, "").status == VXP_ERROR_DEVICE);
    ck_assert(vxp::result_of(cudaSuccess, "").ok());
}

} // namespace

extern "C" const test device_headers_suite[] = {
    TEST(ids_are_linear, ON_CUDA),
    TEST(block_functions_take_any_count, ON_CUDA),
    TEST(cursors_work_in_kernels, ON_CUDA),
    TEST(cursors_are_iterators, ON_PORTABLE),
    TEST(bytes_copy_at_any_alignment, ON_CUDA),
    TEST(tiles_match_the_cpus, ON_CUDA),
    TEST(constants_are_uploaded_or_refused, ON_CUDA),
    TEST(launch_helpers_stay_in_range, ON_PORTABLE),
    TEST(cuda_errors_become_results, ON_CUDA),
    END_OF_SUITE,
};
