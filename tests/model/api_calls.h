/* What jobs do. */
#ifndef TESTS_API_CALLS_H
#define TESTS_API_CALLS_H

#include "model/api_jobs.h"
#include "model/pieces.h"

api_job_function run_search, run_reuse, run_reader, run_steps, run_export;

/* These take an input of VXP_F32, with three axes. */
api_job_function run_dense, run_top, run_filter, run_operations, run_sampling, run_fit;

/* The search of run_reader(), which tells `from` what it read. */
vxp_status search_source(vxp_context *context, const api_job *job, source *from, vxp_peaks **peaks);

#endif
