/* A place in a list's two columns. */
#ifndef VXP_CPU_LIST_SPAN_H
#define VXP_CPU_LIST_SPAN_H

#include "cpu/engine.h"

#define VXP_PEAK_BYTES ((int64_t)(sizeof(int64_t) + sizeof(uint64_t)))

typedef struct vxp_span {
    int64_t *indices;
    uint64_t *values;
} vxp_span;

static inline vxp_span vxp_span_of(const vxp_list *list)
{
    return (vxp_span){list->indices.data, list->values.data};
}

static inline vxp_span vxp_span_from(vxp_span span, int64_t first)
{
    return (vxp_span){span.indices + first, span.values + first};
}

static inline void vxp_span_copy(vxp_span from, int64_t count, vxp_span to)
{
    /* NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): a list with room has memory */
    memcpy(to.indices, from.indices, (size_t)count * sizeof *to.indices);
    memcpy(to.values, from.values, (size_t)count * sizeof *to.values);
    /* NOLINTEND(clang-analyzer-core.NonNullParamChecker) */
}

static inline int vxp_cpu_threads_for_peaks(const vxp_engine *engine, int64_t count)
{
    return vxp_threads_for(engine, count * VXP_PEAK_BYTES);
}

#endif
