#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "model/grid.h"

#define SHORT_MS 5

double median_of(double *numbers, int64_t count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, compare_doubles);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

void time_in_turn(const sampler *samplers, int count, double *medians)
{
    const long runs = strtol(argument("runs", "9"), NULL, 10);
    if (runs < 1)
        fail("runs must be at least 1");
    double *times = allocate(count * (runs + 1), sizeof *times);
    for (long run = 0; run <= runs; run++)
        for (int i = 0; i < count; i++)
            times[i * (runs + 1) + run] = samplers[i].sample(samplers[i].state);
    for (int i = 0; i < count; i++) {
        double *own = times + i * (runs + 1);
        medians[i] = isnan(own[runs]) ? NAN : median_of(own + 1, runs);
    }
    free(times);
}

double median_ms(double (*sample)(void *state), void *state)
{
    double median = 0;
    time_in_turn(&(sampler){sample, state}, 1, &median);
    return median;
}

double sample_checked(void *state)
{
    checked_work *work = state;
    /* The check before it has emptied the host's caches, which would weigh on a short call. */
    if (work->last_ms > 0 && work->last_ms < SHORT_MS)
        work->run(work->state);
    const double start = now_ms();
    work->run(work->state);
    work->last_ms = now_ms() - start;
    work->wrong |= !work->is_right(work->state);
    return work->wrong ? NAN : work->last_ms;
}

double time_checked(void (*run)(void *state), bool (*is_right)(void *state), void *state)
{
    return median_ms(sample_checked,
                     &(checked_work){.run = run, .is_right = is_right, .state = state});
}
