/* The kinds of element that kernels are compiled for: a size, and whether it is floating-point. */
#ifndef VXP_CUDA_KIND_CUH
#define VXP_CUDA_KIND_CUH

#include <math.h>
#include <type_traits>

#include <voxpeak/cuda/run.cuh>

#include "shared/key.h"

namespace vxp::gpu
{

template <class T, bool Floating>
struct Kind {
    static constexpr bool floating = Floating;
    static constexpr bool is_float32 = Floating && sizeof(T) == 4;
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

    /* A search may take NaN for -infinity, which is under every threshold too. For float32 that
     * halves the instructions. */
    static __device__ Key search_key(const vxp_key_rule &rule, Bits bits)
    {
        if constexpr (is_float32) {
            const float polarity = rule.flip != 0 ? -1 : 1;
            const int strength = __float_as_int(fmaxf(polarity * __uint_as_float(bits), -INFINITY));
            const Key negative = strength >> 31;
            return (strength ^ (negative | Key(vxp_sign_bit(4)))) - negative;
        } else {
            return key(rule, bits);
        }
    }
};

/* The highest plain key in some runs, by the cheapest instructions that each kind has. */
template <class Kind>
class Highest
{
public:
    using Bits = typename Kind::Bits;
    using Key = typename Kind::Key;

    __device__ explicit Highest(const vxp_key_rule &rule) : rule_(rule), flip_(Bits(rule.flip)) {}

    template <int N>
    __device__ void take(const run<Bits, N> &elements)
    {
        take_each<N>(elements);
    }

    /* Integers are compared two at a time. A byte's turn comes as the high half of 16 bits. */
    template <int N>
    __device__ void take(const packed_run<Bits, N> &elements)
    {
        if constexpr (Kind::floating) {
            take_each<N>(elements);
        } else {
#pragma unroll
            for (const uint32_t word : elements.words.at) {
                const uint32_t keys = word ^ flip_ * (UINT32_MAX / Bits(~0));
                pairs_ = __vmaxu2(pairs_, sizeof(Bits) == 1 ? __vmaxu2(keys, keys << 8) : keys);
            }
        }
    }

    __device__ Key key() const
    {
        if constexpr (is_float32)
            return Kind::plain_key(rule_, __float_as_uint(float_) ^ flip_);
        else if constexpr (sizeof(Bits) <= 2)
            return max(key_, max(pairs_, pairs_ << 16) >> (32 - 8 * sizeof(Bits)));
        else
            return key_;
    }

private:
    /* The hardware's maximum passes over NaN too, in a quarter of the instructions. */
    static constexpr bool is_float32 = Kind::is_float32;

    template <int N, class Run>
    __device__ void take_each(const Run &elements)
    {
#pragma unroll
        for (int i = 0; i < N; i++) {
            if constexpr (is_float32)
                float_ = fmaxf(float_, __uint_as_float(elements[i] ^ flip_));
            else
                key_ = max(key_, Kind::plain_key(rule_, elements[i]));
        }
    }

    const vxp_key_rule &rule_;
    const Bits flip_;
    Key key_ = 0;
    uint32_t pairs_ = 0;
    float float_ = NAN;
};

/* For kernels that are compiled by size alone. */
template <int Size>
using Unsigned = std::conditional_t<Size <= 2, std::conditional_t<Size == 1, uint8_t, uint16_t>,
                                    std::conditional_t<Size == 4, uint32_t, uint64_t>>;

template <class T, int N>
__device__ uint64_t highest_plain_key(const vxp_key_rule &rule, const run<T, N> &elements)
{
    const auto highest_of = [&](auto kind) {
        Highest<decltype(kind)> highest(rule);
        highest.take(elements);
        return highest.key();
    };
    return sizeof(T) > 1 && rule.infinity != 0 ? highest_of(Kind<T, true>())
                                               : highest_of(Kind<T, false>());
}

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
