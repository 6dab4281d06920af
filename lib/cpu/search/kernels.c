/* The kernels for each instruction set and size of key. */
#include "cpu/search/kernels.h"

#include "cpu/bulk.h"

const vxp_kernels *vxp_cpu_kernels(vxp_engine *engine, int size)
{
    static const vxp_kernels *const tables[][VXP_ISA_COUNT] = {{VXP_ISA_TABLE(vxp_kernels8)},
                                                               {VXP_ISA_TABLE(vxp_kernels16)},
                                                               {VXP_ISA_TABLE(vxp_kernels32)},
                                                               {VXP_ISA_TABLE(vxp_kernels64)}};
    return tables[__builtin_ctz((unsigned)size)][vxp_cpu_engine_of(engine)->isa];
}

#define BULK_ENTRY(isa, name, bytes, unused)                                                       \
    [isa] = {vxp_map_row_##name, vxp_stream_row_##name, vxp_rearrange_span_##name},

const vxp_bulk_kernels *vxp_cpu_bulk_kernels(vxp_engine *engine)
{
    static const vxp_bulk_kernels tables[VXP_ISA_COUNT] = {VXP_EACH_ISA(BULK_ENTRY, )};
    return &tables[vxp_cpu_engine_of(engine)->isa];
}
