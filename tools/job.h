/* The search of one channel of one input, and all that is written of it. */
#ifndef TOOLS_JOB_H
#define TOOLS_JOB_H

#include "outputs.h"

/* Opens the outputs that it needs, and closes those that are its alone. */
outcome job_run(const one_search *search, vxp_file *image, vxp_context *context,
                output_set *outputs);

#endif
