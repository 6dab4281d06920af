/* Copying to and from ordinary host memory, which a GPU cannot reach by itself. */
#ifndef VXP_RUNTIME_PINNED_COPY_H
#define VXP_RUNTIME_PINNED_COPY_H

#include "runtime/context.h"

/* How many threads share the host's part of such a copy, at most. */
int vxp_pinned_copy_threads(const vxp_worker *cpu, int64_t bytes);

/* Copies bytes between the CPU's worker and a GPU's, either way, and returns when they are there.
 */
vxp_status vxp_transfer_pageable(vxp_worker *from, const void *source, size_t size, vxp_worker *to,
                                 void *destination);

#endif
