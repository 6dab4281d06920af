/* The median and MAD of each item's sample, by selection.
 *
 * The sample is gathered as doubles. A few of those, taken as if by chance, give two bounds that
 * the middle ranks almost surely lie between. One pass then counts the numbers under the bounds and
 * copies those within, which leaves little for quickselect (Floyd and Rivest, 1975). */

#include "cpu/list/median.h"

#include <limits.h>

#include "cpu/bulk.h"
#include "cpu/list/with_type.h"
#include "os/float_mode.h"
#include "shared/quickselect.h"

#define PIECE 2048 /* choices that a thread takes at a time */
#define FEWEST_TO_BOUND 256
#define CHOICES_AHEAD 16

/* Writes those of the choices from `first` up to `end` that are in the sample, and counts them. */
ALWAYS_INLINE int64_t gather_as(const vxp_selection *job, vxp_type type, int64_t item,
                                int64_t first, int64_t end, double *restrict numbers)
{
    const vxp_volume volume = job->volume;
    const vxp_key_rule keys = vxp_key_rule_of(type, false);
    const int64_t step = vxp_step_of_item(job, item);
    const double sign = job->minima ? -1 : 1;
    int64_t count = 0;
    while (first < end) {
        const vxp_int3 at = vxp_voxel_of(volume.shape, first * step);
        const int64_t in_row = vxp_min(vxp_divide_up(volume.shape.x - at.x, step), end - first);
        const char *row = vxp_row(&volume.voxels, item, at.z, at.y) + at.x * keys.size;
        const char *admitted =
            volume.mask.data != NULL ? vxp_row(&volume.mask, item, at.z, at.y) + at.x : NULL;
        if (step == 1 && admitted == NULL && keys.infinity == 0) {
#pragma omp simd
            for (int64_t x = 0; x < in_row; x++)
                numbers[count + x] =
                    sign * vxp_sampled_value(type, vxp_load_bits(row + x * keys.size, keys.size));
            count += in_row;
        } else {
            for (int64_t x = 0; x < in_row * step; x += step) {
                if (admitted != NULL && admitted[x] == 0)
                    continue;
                vxp_prefetch_bytes(row, (x + CHOICES_AHEAD * step) * keys.size, 1);
                const uint64_t bits = vxp_load_bits(row + x * keys.size, keys.size);
                numbers[count] = sign * vxp_sampled_value(type, bits);
                count += vxp_is_finite(&keys, bits);
            }
        }
        first += in_row;
    }
    return count;
}

__attribute__((flatten)) static int64_t gather(const vxp_selection *job, int64_t item,
                                               int64_t first, int64_t end, double *numbers)
{
    WITH_TYPE(job->type, return gather_as(job, type, item, first, end, numbers))
}

static int64_t gather_together(const vxp_selection *job, int64_t item, int threads, double *numbers)
{
    const int64_t choices = vxp_choices_of_item(job, item);
    int64_t count = 0;
    (void)threads;
#pragma omp parallel num_threads(threads)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(dynamic, 4)
        for (int64_t first = 0; first < choices; first += PIECE) {
            double own[PIECE];
            const int64_t found = gather(job, item, first, vxp_min(first + PIECE, choices), own);
            memcpy(numbers + __atomic_fetch_add(&count, found, __ATOMIC_RELAXED), own,
                   (size_t)found * sizeof *own);
        }
        vxp_float_mode_leave(&callers);
    }
    return count;
}

typedef struct bounds {
    double low, high;
} bounds;

static bounds bounds_of_middle(const double *numbers, int64_t count, uint64_t *spare)
{
    if (count < FEWEST_TO_BOUND)
        return (bounds){-INFINITY, INFINITY};
    /* The median's rank among root² numbers has a standard deviation of root / 2. */
    const int64_t root = (int64_t)cbrt((double)count);
    const int64_t few = root * root;
    for (int64_t at = 0; at < few; at++)
        spare[at] = vxp_number_key(numbers[vxp_scattered_place((uint64_t)at, count)]);
    const uint64_t low = vxp_quickselect(spare, few, few / 2 - 3 * root / 2);
    return (bounds){vxp_key_number(low),
                    vxp_key_number(vxp_quickselect(spare, few, few / 2 + 3 * root / 2))};
}

/* `spare` has room for as many words. */
static double median_of(vxp_engine *engine, const double *numbers, int64_t count, uint64_t *spare)
{
    static vxp_range_copier *const copiers[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_copy_within)};
    vxp_range_copier *copy_within = copiers[vxp_cpu_engine_of(engine)->isa];
    const bounds likely = bounds_of_middle(numbers, count, spare);
    int64_t under = 0;
    int64_t within = copy_within(numbers, count, likely.low, likely.high, spare, &under);
    if (under > (count - 1) / 2 || under + within <= count / 2)
        within = copy_within(numbers, count, -INFINITY, INFINITY, spare, &under);
    const uint64_t low = vxp_quickselect(spare, within, (count - 1) / 2 - under);
    uint64_t next = UINT64_MAX;
    for (int64_t at = 0; at < within; at++) {
        const uint64_t own = spare[at] | (0 - (uint64_t)(spare[at] <= low));
        under += spare[at] <= low;
        next = own < next ? own : next;
    }
    return vxp_midway(vxp_key_number(low), vxp_key_number(under > count / 2 ? low : next));
}

static int64_t count_under(const double *numbers, int64_t count, double bound)
{
    double under = 0; /* as wide as a number, so that the loop takes vectors */
#pragma omp simd reduction(+ : under)
    for (int64_t at = 0; at < count; at++)
        under += numbers[at] < bound ? 1 : 0;
    return (int64_t)under;
}

/* The numbers become their deviations. */
static vxp_median_mad median_mad_of(vxp_engine *engine, double *numbers, int64_t count,
                                    uint64_t *spare)
{
    vxp_median_mad found = {.count = count};
    if (count == 0)
        return found;
    const double median = found.median = median_of(engine, numbers, count, spare);
#pragma omp simd
    for (int64_t at = 0; at < count; at++)
        numbers[at] = fabs(numbers[at] - median);
    found.median_deviation = median_of(engine, numbers, count, spare);
    if (!vxp_needs_mean_deviation(&found)) {
        found.under = count_under(numbers, count, vxp_tied_from(found.median_deviation));
        found.under_or_tied = count_under(numbers, count, vxp_tied_until(found.median_deviation));
        return found;
    }
    double total = 0;
    int finest = INT_MAX;
    for (int64_t at = 0; at < count; at++) {
        const int place = vxp_last_place(numbers[at]);
        total += numbers[at];
        finest = place < finest ? place : finest;
    }
    found.mean_deviation = vxp_mean_if_exact(total, finest, count);
    return found;
}

vxp_status vxp_cpu_select_median_mad(vxp_engine *engine, const vxp_selection *job,
                                     vxp_median_mad *median_mads)
{
    const int64_t items = job->volume.items;
    const int64_t room = job->most + 1; /* since a number is written before it is judged */
    const int threads = vxp_threads_for(engine, items * job->most * (int64_t)sizeof(double));
    const int at_once = (int)vxp_min(threads, items);
    void *scratch = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, 2 * room * at_once, sizeof(double),
                            &scratch));
    const int64_t gathered = items == 1 ? gather_together(job, 0, threads, scratch) : 0;
#pragma omp parallel if (at_once > 1) num_threads(at_once)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
        double *numbers = (double *)scratch + 2 * room * vxp_thread_number();
#pragma omp for
        for (int64_t item = 0; item < items; item++) {
            const int64_t count =
                items == 1 ? gathered
                           : gather(job, item, 0, vxp_choices_of_item(job, item), numbers);
            median_mads[item] = median_mad_of(engine, numbers, count, (uint64_t *)(numbers + room));
        }
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
