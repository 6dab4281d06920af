/* The device headers, in kernels such as a user writes. device_tiles.cu has the tiles. */
#include <algorithm>
#include <vector>

#include <voxpeak/cuda/block.cuh>
#include <voxpeak/cuda/constant.cuh>

#include "model/kernel_output.cuh"
#include "model/spot.h"

template <>
inline constexpr vxp_schema vxp::schema_of<spot> = SPOT_SCHEMA;

namespace
{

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
    TEST(constants_are_uploaded_or_refused, ON_CUDA),
    TEST(launch_helpers_stay_in_range, ON_PORTABLE),
    TEST(cuda_errors_become_results, ON_CUDA),
    END_OF_SUITE,
};
