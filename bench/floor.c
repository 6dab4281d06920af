/* The floor: the fastest of several plain reads. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"

int chosen_threads(void)
{
    return (int)strtol(argument("threads", "0"), NULL, 10);
}

int thread_count(void)
{
    return chosen_threads() != 0 ? chosen_threads() : default_threads();
}

static double sample_read(void *state)
{
    const double time = read_ms(state);
    if (isnan(time))
        fail("the kernel that measures the floor failed, or was not built");
    return time;
}

reading floor_of(const backend *on, const vxp_array *array)
{
    return fastest_read(array->data, (size_t)(array->shape[0] * array->strides[0]),
                        on->is_cuda ? 0 : thread_count());
}

double floor_ms(const backend *on, const vxp_array *array)
{
    reading floor = floor_of(on, array);
    return median_ms(sample_read, &floor);
}

/* As when one read follows another, the caches hold what they can. */
static double sample_second_read(void *state)
{
    (void)sample_read(state);
    return sample_read(state);
}

double time_beside_floor(checked_work work, reading floor, double *floor_time)
{
    double ms[2];
    if (floor.threads == 0) {
        *floor_time = median_ms(sample_read, &floor);
        return median_ms(sample_checked, &work);
    }
    time_in_turn((sampler[]){{sample_second_read, &floor}, {sample_checked, &work}}, 2, ms);
    *floor_time = ms[0];
    return ms[1];
}
