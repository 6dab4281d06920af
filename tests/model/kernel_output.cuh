/* What the tests of kernels share. */
#ifndef TESTS_KERNEL_OUTPUT_CUH
#define TESTS_KERNEL_OUTPUT_CUH

#include <vector>

#include "model/element.h"
#include "model/placement.h"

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

#endif
