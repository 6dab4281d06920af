/* Typed uploads to __constant__ symbols. Too much data for the symbol is a compile error or, where
 * the count is known only at run time, VXP_ERROR_ARGUMENT.
 *
 * All streams share a symbol, so an upload must not race with a kernel that reads it. */
#ifndef VOXPEAK_CUDA_CONSTANT_CUH
#define VOXPEAK_CUDA_CONSTANT_CUH

#include <type_traits>

#include <voxpeak/cuda/launch.cuh>

namespace vxp
{
namespace detail
{

template <class Symbol>
inline result upload_bytes(Symbol &symbol, const void *data, size_t size, cudaStream_t stream)
{
    static_assert(std::is_trivially_copyable<Symbol>::value, "a constant is copied as bytes");
    return result_of(cudaMemcpyToSymbolAsync(symbol, data, size, 0, cudaMemcpyHostToDevice, stream),
                     "uploading a constant");
}

inline result wait_for_upload(const result &queued)
{
    return queued.ok() ? result_of(cudaStreamSynchronize(nullptr), "uploading a constant") : queued;
}

} // namespace detail

/* Queues the upload of a value, or of an array to the start of an array. Data in pinned memory must
 * stay as it is until the stream gets there. */
template <class Symbol, class Value>
inline result upload_constant_async(Symbol &symbol, const Value &value, cudaStream_t stream)
{
    static_assert(std::is_same<std::remove_extent_t<Symbol>, std::remove_extent_t<Value>>::value,
                  "the value's type is not the symbol's");
    static_assert(sizeof(Value) <= sizeof(Symbol), "the value is too large for the symbol");
    return detail::upload_bytes(symbol, &value, sizeof(Value), stream);
}

/* The same, for `count` elements. */
template <class T, size_t N>
inline result upload_constant_async(T (&symbol)[N], const T *values, size_t count,
                                    cudaStream_t stream)
{
    if (count <= N)
        return detail::upload_bytes(symbol, values, count * sizeof(T), stream);
    result refusal = {VXP_ERROR_ARGUMENT, ""};
    (void)snprintf(refusal.message, sizeof refusal.message,
                   "uploading a constant: %zu elements are too many for a symbol of %zu", count, N);
    return refusal;
}

/* These two return when the symbol holds the data. */
template <class Symbol, class Value>
inline result upload_constant(Symbol &symbol, const Value &value)
{
    return detail::wait_for_upload(upload_constant_async(symbol, value, nullptr));
}

template <class T, size_t N>
inline result upload_constant(T (&symbol)[N], const T *values, size_t count)
{
    return detail::wait_for_upload(upload_constant_async(symbol, values, count, nullptr));
}

} // namespace vxp

#endif
