/* Short jobs that between them use every public call that allocates, and every option. Each frees
 * what it makes and sums up its results in a digest, so it can be run under any fault and
 * compared with a run that has none. Any thread may run one. */
#ifndef TESTS_API_JOBS_H
#define TESTS_API_JOBS_H

#include "harness/harness.h"

typedef struct api_job api_job;

typedef vxp_status api_job_function(vxp_context *context, const api_job *job, uint64_t *digest);

struct api_job {
    const char *name;
    api_job_function *run;
    vxp_array input;
    vxp_find_options options;
    vxp_memory memory; /* of the arrays that it allocates, and of the copy that it searches */
    int64_t limit;     /* on memory, for a search through a reader */
    bool large;        /* enough for several threads, which a reader then lets read at once */
    uint64_t expected; /* the digest on the CPU, with nothing in its way */
};

/* What a job returns if a call that failed did not leave its outputs as documented. */
#define BROKEN_PROMISE ((vxp_status)100)

#define MOST_API_JOBS 40

typedef struct api_jobs {
    api_job list[MOST_API_JOBS];
    int count;
} api_jobs;

/* For the test's target. They use static arrays, and need no releasing. */
api_jobs all_api_jobs(void);

/* The arrays must outlive it. */
api_job search_api_job(const vxp_array *input, const vxp_find_options *options);

/* Whether it succeeds, with the digest that is expected. It reports nothing. */
bool api_job_goes_well(vxp_context *context, const api_job *job);

#endif
