/* From a place in C order to coordinates, with multiplications in place of divisions. */
#ifndef VXP_CUDA_UNRAVEL_CUH
#define VXP_CUDA_UNRAVEL_CUH

#include "shared/list.h"

namespace vxp::gpu
{

/* A positive number that a whole launch divides by (Granlund and Montgomery, 1994). */
class Divisor
{
public:
    Divisor() = default;
    explicit Divisor(int64_t value) : value_(value), shift_(vxp_bit_width(value - 1))
    {
        const unsigned __int128 excess = (uint64_t(1) << shift_) - value;
        multiplier_ = uint64_t((excess << 64) / value) + 1;
    }

    /* These take a number that is not negative. */
    __device__ int64_t quotient(int64_t number) const
    {
        return int64_t((__umul64hi(number, multiplier_) + number) >> shift_);
    }

    /* Leaves the quotient in `number`. */
    __device__ int64_t take_remainder(int64_t &number) const
    {
        const int64_t whole = number;
        number = quotient(whole);
        return whole - number * value_;
    }

private:
    int64_t value_;
    int shift_;
    uint64_t multiplier_;
};

/* For items of one shape. */
struct Unravel {
    Divisor z, y, x;

    Unravel() = default;
    explicit Unravel(vxp_int3 shape) : z(shape.z), y(shape.y), x(shape.x) {}

    __device__ vxp_site operator()(int64_t index) const
    {
        vxp_site site;
        site.voxel.x = x.take_remainder(index);
        site.voxel.y = y.take_remainder(index);
        site.voxel.z = z.take_remainder(index);
        site.item = index;
        return site;
    }
};

} // namespace vxp::gpu

#endif
