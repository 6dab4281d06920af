/* What a group of benchmarks can use. CONTRIBUTING.md tells how to add one. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <voxpeak/voxpeak.h>

#include "harness/random.h"
#include "reads.h"

/* The back end being measured. */
typedef struct backend {
    const char *name; /* "cpu" or "cuda" */
    bool is_cuda;
    vxp_context *context;
    vxp_memory memory; /* where its data lies */
} backend;

/* The value of the argument `key=value`, or `fallback`. */
const char *argument(const char *key, const char *fallback);

/* Whether `key=a,b,...` names `value`, or is not given. */
bool is_selected(const char *key, const char *value);

/* Ends the program with a message. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* Ends the program, with the context's message, unless the status is VXP_OK. */
void require(const vxp_context *context, vxp_status status);

/* A search that must succeed. It makes the list if that is NULL, and else uses it again. */
void search_into(vxp_context *context, const vxp_array *array, const vxp_find_options *options,
                 vxp_peaks **peaks);

/* Zeroed memory for free(). */
void *allocate(int64_t count, size_t size);

/* An array like `like` in `memory`, for vxp_array_release(). */
vxp_array allocate_array(const backend *on, const vxp_array *like, vxp_memory memory);

/* The argument `threads`, or 0 for the default. */
int chosen_threads(void);

/* The threads that plain loops use, to match the CPU back end. */
int thread_count(void);

/* Sorts the numbers. */
double median_of(double *numbers, int64_t count);

/* Calls `sample`, which returns milliseconds, once to warm up and then `runs` times. Returns the
 * median of the latter. */
double median_ms(double (*sample)(void *state), void *state);

/* The median time of `run`. After each run, off the clock, `is_right` checks its result; a wrong
 * one gives NaN here, "WRONG" in the table, and a failing exit status. */
double time_checked(void (*run)(void *state), bool (*is_right)(void *state), void *state);

/* The two above, for times that are compared: taking turns cancels the machine's drift. */
typedef struct sampler {
    double (*sample)(void *state);
    void *state;
} sampler;

void time_in_turn(const sampler *samplers, int count, double *medians);

typedef struct checked_work {
    void (*run)(void *state);
    bool (*is_right)(void *state);
    void *state;
    bool wrong;
    double last_ms;
} checked_work;

/* Samples a checked_work. From its first wrong result on, gives NaN. */
double sample_checked(void *state);

/* The fastest plain read of a packed array in the back end's memory. */
reading floor_of(const backend *on, const vxp_array *array);

/* Returns the work's time. A CPU's floor drifts, so there the two take turns. */
double time_beside_floor(checked_work work, reading floor, double *floor_time);

/* The floor's time alone. */
double floor_ms(const backend *on, const vxp_array *array);

#endif
