/* Short jobs that between them use every public call that allocates, and every option. Each frees
 * what it makes and sums up its results in a digest, so it can be run under any hardship and
 * compared with an easy run. Any thread may run one. */
#ifndef TESTS_ERRANDS_H
#define TESTS_ERRANDS_H

#include "harness/harness.h"

typedef struct errand errand;

typedef vxp_status errand_function(vxp_context *context, const errand *job, uint64_t *digest);

struct errand {
    const char *name;
    errand_function *run;
    vxp_array input;
    vxp_find_options options;
    vxp_memory memory; /* of the arrays that it allocates, and of the copy that it searches */
    int64_t limit;     /* on memory, for a search through a reader */
    bool large;        /* enough for several threads, which a reader then lets read at once */
    uint64_t expected; /* the digest on the CPU, with nothing in its way */
};

/* What an errand returns if a call that failed did not leave its outputs as documented. */
#define BROKEN_PROMISE ((vxp_status)100)

#define MOST_ERRANDS 32

typedef struct errands {
    errand list[MOST_ERRANDS];
    int count;
} errands;

/* For the test's target. They use static arrays, and need no releasing. */
errands all_errands(void);

/* The arrays must outlive it. */
errand search_errand(const vxp_array *input, const vxp_find_options *options);

/* Whether it succeeds, with the digest that is expected. It reports nothing. */
bool errand_goes_well(vxp_context *context, const errand *job);

#endif
