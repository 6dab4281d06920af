#include "peaks.h"

#include <math.h>
#include <stdlib.h>

#include "shared/peak.h"

/* Peaks fetched at a time: enough to make a transfer worth starting, and few enough for a cache. */
#define READ_CHUNK 65536

void vxp_peaks_clear(vxp_peaks *peaks)
{
    free(peaks->thresholds);
    *peaks = (vxp_peaks){.list = {.indices = peaks->list.indices, .values = peaks->list.values},
                         .positions = peaks->positions};
}

void vxp_peaks_destroy(vxp_peaks *peaks)
{
    if (peaks == NULL)
        return;
    vxp_list_release(&peaks->list);
    vxp_buffer_release(&peaks->positions);
    free(peaks->thresholds);
    free(peaks);
}

int64_t vxp_peaks_count(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->list.count : 0;
}

int64_t vxp_peaks_items(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->items : 0;
}

static vxp_threshold threshold_of(const vxp_peaks *peaks, int64_t item)
{
    if (item < 0 || item >= vxp_peaks_items(peaks))
        return (vxp_threshold){.value = NAN, .median = NAN, .noise = NAN};
    return peaks->thresholds[item];
}

double vxp_peaks_threshold(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).value;
}

double vxp_peaks_median(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).median;
}

double vxp_peaks_noise(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).noise;
}

int64_t vxp_peaks_dropped(const vxp_peaks *peaks, vxp_step step)
{
    return peaks != NULL && (unsigned)step < VXP_STEP_COUNT ? peaks->dropped[step] : 0;
}

int64_t vxp_peaks_found(const vxp_peaks *peaks)
{
    int64_t found = vxp_peaks_count(peaks);
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        found += vxp_peaks_dropped(peaks, (vxp_step)step);
    return found;
}

const char *vxp_peaks_backend(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->backend : "";
}

static vxp_status read_chunk(vxp_engine *engine, const vxp_peaks *peaks, int64_t first,
                             int64_t count, uint64_t *columns, vxp_peak *records)
{
    const size_t size = (size_t)count * sizeof *columns;
    const uint64_t *indices = peaks->list.indices.data;
    const uint64_t *values = peaks->list.values.data;
    VXP_TRY(engine->backend->transfer(engine, indices + first, size, columns));
    VXP_TRY(engine->backend->transfer(engine, values + first, size, columns + count));
    const vxp_format format = vxp_format_of(peaks->type);
    for (int64_t i = 0; i < count; i++)
        records[i] = vxp_peak_of(peaks->shape, format, (int64_t)columns[i], columns[count + i]);
    if (!peaks->has_positions)
        return VXP_OK;
    const vxp_double3 *positions = peaks->positions.data;
    VXP_TRY(engine->backend->transfer(engine, positions + first, 3 * size, columns));
    for (int64_t i = 0; i < count; i++)
        memcpy(&records[i].position, columns + 3 * i, sizeof *positions);
    return VXP_OK;
}

vxp_status vxp_peaks_read(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                          int64_t count, vxp_peak *records)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    if (first < 0 || count < 0 || count > peaks->list.count - first)
        return VXP_FAIL(&context->error, VXP_ERROR_ARGUMENT,
                        "%lld peaks from number %lld on are not within a list of %lld",
                        (long long)count, (long long)first, (long long)peaks->list.count);
    if (count == 0)
        return VXP_OK;
    VXP_REQUIRE(context, records);
    vxp_worker *worker = NULL;
    VXP_TRY(
        vxp_home_worker(context, peaks->list.indices.memory, peaks->list.indices.device, &worker));
    uint64_t *columns =
        vxp_allocate_zeroed(&context->error, 3 * vxp_min(count, READ_CHUNK), sizeof *columns);
    vxp_status status = columns != NULL ? VXP_OK : VXP_ERROR_MEMORY;
    for (int64_t done = 0; status == VXP_OK && done < count; done += READ_CHUNK)
        status = read_chunk(worker->engine, peaks, first + done, vxp_min(count - done, READ_CHUNK),
                            columns, records + done);
    free(columns);
    return vxp_finish(context, status);
}
