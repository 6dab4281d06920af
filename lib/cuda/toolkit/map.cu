/* Whole-array operations at the speed of memory, for arrays with no gaps. The operation and the
 * types are template arguments, and a thread loads four runs of up to 16 bytes before it uses any.
 * The kernel takes only whole, aligned blocks and so tests no bounds; copy.cu does the rest. */
#include "cuda/bulk.cuh"

#include <voxpeak/cuda/run.cuh>

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int batch = 4;      /* runs that a thread asks for before it waits for one */
constexpr int run_bytes = 16; /* of the wider operand */

template <class To, class From>
constexpr int run_length = run_bytes / (sizeof(To) > sizeof(From) ? sizeof(To) : sizeof(From));

/* Each block maps batch * threads whole runs. To and From are the words that hold the types. */
template <vxp_operation Operation, vxp_type ToType, class To, vxp_type FromType, class From>
__global__ void __launch_bounds__(threads)
    map_runs(const vxp_mapping mapping, const From *a, const From *b, To *to)
{
    constexpr int length = run_length<To, From>;
    const int64_t first = (int64_t(blockIdx.x) * (batch * threads) + threadIdx.x) * length;
    run<From, length> from_a[batch] = {};
    run<From, length> from_b[batch] = {};
#pragma unroll
    for (int k = 0; k < batch; k++) {
        if (vxp_input_count(Operation) > 0)
            from_a[k] = load_aligned_run<length>(a + first + k * threads * length);
        if (vxp_input_count(Operation) > 1)
            from_b[k] = load_aligned_run<length>(b + first + k * threads * length);
    }
#pragma unroll
    for (int k = 0; k < batch; k++) {
        run<To, length> made;
#pragma unroll
        for (int i = 0; i < length; i++)
            made.at[i] = To(vxp_map_element(&mapping, {Operation, ToType, FromType},
                                            first + k * threads * length + i, from_a[k].at[i],
                                            from_b[k].at[i]));
        *reinterpret_cast<run<To, length> *>(to + first + k * threads * length) = made;
    }
}

struct MapJob {
    Engine &engine;
    const vxp_mapping &mapping;
    const vxp_walk &walk;
};

/* These launch kernels for as many of the first elements as they can, and return how many. */
template <vxp_operation Operation, vxp_type ToType = VXP_F32, class To = uint32_t,
          vxp_type FromType = ToType, class From = To>
int64_t launch(const MapJob &job)
{
    constexpr int length = run_length<To, From>;
    To *to = reinterpret_cast<To *>(job.walk.operands[0].data);
    const From *a = reinterpret_cast<const From *>(job.walk.operands[1].data);
    const From *b = reinterpret_cast<const From *>(job.walk.operands[2].data);
    const int64_t blocks = vxp_min(job.walk.count / (batch * threads * length), INT32_MAX);
    if (blocks == 0 || !is_run_aligned<length>(to) || !is_run_aligned<length>(a) ||
        !is_run_aligned<length>(b))
        return 0;
    map_runs<Operation, ToType, To, FromType, From>
        <<<unsigned(blocks), threads, 0, job.engine.queue()>>>(job.mapping, a, b, to);
    return blocks * batch * threads * length;
}

template <vxp_type Type, class Word>
int64_t convert_with(const MapJob &job)
{
    if (job.walk.operands[0].type == VXP_F32)
        return launch<VXP_OPERATION_CONVERT, VXP_F32, uint32_t, Type, Word>(job);
    return launch<VXP_OPERATION_CONVERT, Type, Word, VXP_F32, uint32_t>(job);
}

int64_t convert(const MapJob &job)
{
    const vxp_signature signature = vxp_signature_of(&job.mapping, &job.walk);
    switch (signature.to == VXP_F32 ? signature.from : signature.to) {
    case VXP_U8:
        return convert_with<VXP_U8, uint8_t>(job);
    case VXP_I8:
        return convert_with<VXP_I8, uint8_t>(job);
    case VXP_U16:
        return convert_with<VXP_U16, uint16_t>(job);
    case VXP_I16:
        return convert_with<VXP_I16, uint16_t>(job);
    case VXP_I32:
        return convert_with<VXP_I32, uint32_t>(job);
    case VXP_F16:
        return convert_with<VXP_F16, uint16_t>(job);
    case VXP_BF16:
        return convert_with<VXP_BF16, uint16_t>(job);
    case VXP_F64:
        return convert_with<VXP_F64, uint64_t>(job);
    default: /* too rare to be worth kernels of their own */
        return 0;
    }
}

int64_t fill(const MapJob &job)
{
    int64_t done = 0;
    with_word(vxp_format_of(job.walk.operands[0].type).size, [&](auto word) {
        /* A fill goes by the word alone, whatever the type. */
        done = launch<VXP_OPERATION_FILL, VXP_U8, decltype(word)>(job);
    });
    return done;
}

int64_t map_packed(const MapJob &job)
{
    switch (job.mapping.operation) {
    case VXP_OPERATION_FILL:
        return fill(job);
    case VXP_OPERATION_CONVERT:
        return convert(job);
    case VXP_OPERATION_ABS:
        return launch<VXP_OPERATION_ABS>(job);
    case VXP_OPERATION_SCALE:
        return launch<VXP_OPERATION_SCALE>(job);
    case VXP_OPERATION_CLAMP:
        return launch<VXP_OPERATION_CLAMP>(job);
    case VXP_OPERATION_ADD:
        return launch<VXP_OPERATION_ADD>(job);
    case VXP_OPERATION_SUBTRACT:
        return launch<VXP_OPERATION_SUBTRACT>(job);
    case VXP_OPERATION_MULTIPLY:
        return launch<VXP_OPERATION_MULTIPLY>(job);
    case VXP_OPERATION_MINIMUM:
        return launch<VXP_OPERATION_MINIMUM>(job);
    case VXP_OPERATION_MAXIMUM:
        return launch<VXP_OPERATION_MAXIMUM>(job);
    default:
        return 0;
    }
}

} // namespace

vxp_status map(Engine &engine, const vxp_mapping *mapping, const vxp_walk *walk)
{
    const int64_t done = vxp_walk_is_packed(walk) ? map_packed({engine, *mapping, *walk}) : 0;
    VXP_TRY(engine.launched("working through an array"));
    return done < walk->count ? map_strided(engine, *mapping, *walk, done) : VXP_OK;
}

} // namespace vxp::gpu
