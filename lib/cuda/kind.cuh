/* The kinds of element that kernels are compiled for: a size, and whether it is floating-point. */
#ifndef VXP_CUDA_KIND_CUH
#define VXP_CUDA_KIND_CUH

#include <type_traits>

#include <voxpeak/cuda/run.cuh>

#include "shared/key.h"

namespace vxp::gpu
{

template <class T, bool Floating>
struct Kind {
    using Bits = T;
    using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

    static __device__ Key key(vxp_key_rule rule, Bits bits)
    {
        if constexpr (Floating)
            __builtin_assume(rule.infinity != 0);
        else
            rule.infinity = 0;
        return Key(vxp_sized_key(&rule, sizeof(T), bits));
    }

    /* The key outside the weakest pass, which takes fewer instructions. */
    static __device__ Key plain_key(vxp_key_rule rule, Bits bits)
    {
        rule.weakest_pass = false;
        return key(rule, bits);
    }

    template <int N, class Run>
    static __device__ Key highest_plain_key(const vxp_key_rule &rule, const Run &elements)
    {
        if constexpr (Floating && sizeof(T) == 4) {
            /* The hardware's maximum passes over NaN too, in a quarter of the instructions. */
            const Bits flip = Bits(rule.flip);
            float highest = __uint_as_float(elements[0] ^ flip);
#pragma unroll
            for (int i = 1; i < N; i++)
                highest = fmaxf(highest, __uint_as_float(elements[i] ^ flip));
            return plain_key(rule, __float_as_uint(highest) ^ flip);
        } else {
            Key highest = 0;
#pragma unroll
            for (int i = 0; i < N; i++)
                highest = max(highest, plain_key(rule, elements[i]));
            return highest;
        }
    }
};

/* Returns function(Kind<...>()) for the kind that the rule is for. */
template <class Function>
auto with_kind(const vxp_key_rule &rule, Function function)
{
    const bool floating = rule.infinity != 0;
    switch (rule.size) {
    case 1:
        return function(Kind<uint8_t, false>());
    case 2:
        return floating ? function(Kind<uint16_t, true>()) : function(Kind<uint16_t, false>());
    case 4:
        return floating ? function(Kind<uint32_t, true>()) : function(Kind<uint32_t, false>());
    default:
        return floating ? function(Kind<uint64_t, true>()) : function(Kind<uint64_t, false>());
    }
}

} // namespace vxp::gpu

#endif
