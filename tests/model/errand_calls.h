/* What errands do. */
#ifndef TESTS_ERRAND_CALLS_H
#define TESTS_ERRAND_CALLS_H

#include "model/errands.h"
#include "model/pieces.h"

errand_function run_search, run_reuse, run_reader, run_steps, run_export;

/* These take an input of VXP_F32, with three axes. */
errand_function run_dense, run_filter, run_operations, run_sampling;

/* The search of run_reader(), which tells `from` what it read. */
vxp_status search_source(vxp_context *context, const errand *job, source *from, vxp_peaks **peaks);

#endif
