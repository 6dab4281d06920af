#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

#define SHORT_MS 5

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int rising(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

double median_of(double *numbers, int64_t count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, rising);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

double median_ms(double (*sample)(void *state), void *state)
{
    const long runs = strtol(argument("runs", "9"), NULL, 10);
    if (runs < 1)
        fail("runs must be at least 1");
    double *times = allocate(runs, sizeof *times);
    (void)sample(state);
    for (long i = 0; i < runs; i++)
        times[i] = sample(state);
    const double median = median_of(times, runs);
    free(times);
    return median;
}

typedef struct checked_work {
    void (*run)(void *state);
    bool (*is_right)(void *state);
    void *state;
    bool wrong;
    double last_ms;
} checked_work;

static double sample_checked(void *state)
{
    checked_work *work = state;
    /* The check before it has emptied the host's caches, which would weigh on a short call. */
    if (work->last_ms < SHORT_MS)
        work->run(work->state);
    const double start = now_ms();
    work->run(work->state);
    work->last_ms = now_ms() - start;
    work->wrong |= !work->is_right(work->state);
    return work->last_ms;
}

double time_checked(void (*run)(void *state), bool (*is_right)(void *state), void *state)
{
    checked_work work = {run, is_right, state, false, INFINITY};
    const double time = median_ms(sample_checked, &work);
    return work.wrong ? NAN : time;
}
