/* The kernels for each instruction set and size of key. */
#include "cpu/search/kernels.h"

#include "cpu/bulk.h"

const vxp_kernels *vxp_cpu_kernels(vxp_engine *engine, int size)
{
    static const vxp_kernels *const tables[VXP_ISA_COUNT][4] = {
        [VXP_ISA_PORTABLE] = {&vxp_kernels_portable_8, &vxp_kernels_portable_16,
                              &vxp_kernels_portable_32, &vxp_kernels_portable_64},
#ifdef VXP_HAVE_AVX2
        [VXP_ISA_AVX2] = {&vxp_kernels_avx2_8, &vxp_kernels_avx2_16, &vxp_kernels_avx2_32,
                          &vxp_kernels_avx2_64},
#endif
#ifdef VXP_HAVE_AVX512
        [VXP_ISA_AVX512] = {&vxp_kernels_avx512_8, &vxp_kernels_avx512_16, &vxp_kernels_avx512_32,
                            &vxp_kernels_avx512_64},
#endif
    };
    return tables[vxp_cpu_engine_of(engine)->isa][__builtin_ctz((unsigned)size)];
}

const vxp_bulk_kernels *vxp_cpu_bulk_kernels(vxp_engine *engine)
{
    static const vxp_bulk_kernels tables[VXP_ISA_COUNT] = {
        [VXP_ISA_PORTABLE] = {vxp_map_row_portable, vxp_stream_row_portable,
                              vxp_rearrange_span_portable},
#ifdef VXP_HAVE_AVX2
        [VXP_ISA_AVX2] = {vxp_map_row_avx2, vxp_stream_row_avx2, vxp_rearrange_span_avx2},
#endif
#ifdef VXP_HAVE_AVX512
        [VXP_ISA_AVX512] = {vxp_map_row_avx512, vxp_stream_row_avx512, vxp_rearrange_span_avx512},
#endif
    };
    return &tables[vxp_cpu_engine_of(engine)->isa];
}
