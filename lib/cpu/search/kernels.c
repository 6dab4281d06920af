/* The kernels for each instruction set and size of key. */
#include "cpu/search/kernels.h"

#include "cpu/engine.h"

const vxp_kernels *vxp_cpu_kernels(vxp_engine *engine, int size)
{
    static const vxp_kernels *const tables[][VXP_ISA_COUNT] = {{VXP_ISA_TABLE(vxp_kernels8)},
                                                               {VXP_ISA_TABLE(vxp_kernels16)},
                                                               {VXP_ISA_TABLE(vxp_kernels32)},
                                                               {VXP_ISA_TABLE(vxp_kernels64)}};
    return tables[__builtin_ctz((unsigned)size)][vxp_cpu_engine_of(engine)->isa];
}
