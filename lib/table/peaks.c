#include "table/peaks.h"

#include <math.h>
#include <stdlib.h>

vxp_status vxp_peaks_create(vxp_context *context, vxp_peaks **peaks)
{
    if (peaks != NULL)
        *peaks = NULL;
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    *peaks = vxp_allocate_zeroed(&context->error, 1, sizeof **peaks);
    return *peaks != NULL ? VXP_OK : VXP_ERROR_MEMORY;
}

vxp_status vxp_peaks_hand_over(vxp_status status, vxp_peaks **peaks)
{
    if (status != VXP_OK) {
        vxp_peaks_destroy(*peaks);
        *peaks = NULL;
    }
    return status;
}

void vxp_peaks_clear(vxp_peaks *peaks)
{
    free(peaks->outcome.thresholds);
    peaks->outcome = (vxp_outcome){0};
    vxp_table_clear(&peaks->table);
    vxp_table_clear(&peaks->hidden);
    free(peaks->labels.each);
    peaks->labels = (vxp_label_set){0};
}

void vxp_peaks_keep_kind(vxp_peaks *peaks, int map, const vxp_column_kind *kind)
{
    const int column = vxp_table_find(&peaks->table, kind);
    if (column < 0)
        return;
    (void)snprintf(peaks->map_names[map], sizeof peaks->map_names[map], "%s", kind->names[0]);
    peaks->map_columns[map] =
        (vxp_column_kind){.names = {peaks->map_names[map]}, .type = kind->type};
    peaks->table.kinds[column] = &peaks->map_columns[map];
    const int hidden = vxp_table_find(&peaks->hidden, kind);
    if (hidden >= 0)
        peaks->hidden.kinds[hidden] = &peaks->map_columns[map];
}

void vxp_peaks_destroy(vxp_peaks *peaks)
{
    if (peaks == NULL)
        return;
    vxp_table_release(&peaks->table);
    vxp_table_release(&peaks->hidden);
    free(peaks->outcome.thresholds);
    free(peaks->labels.each);
    free(peaks);
}

int64_t vxp_peaks_count(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->table.list.count : 0;
}

int64_t vxp_peaks_items(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->outcome.items : 0;
}

static vxp_threshold threshold_of(const vxp_peaks *peaks, int64_t item)
{
    if (item < 0 || item >= vxp_peaks_items(peaks))
        return (vxp_threshold){.value = NAN, .median = NAN, .noise = NAN};
    return peaks->outcome.thresholds[item];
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

double vxp_peaks_lowest_noise(const vxp_peaks *peaks, int64_t item)
{
    const vxp_threshold own = threshold_of(peaks, item);
    return isnan(own.noise) ? own.noise : own.tiles.lowest;
}

double vxp_peaks_highest_noise(const vxp_peaks *peaks, int64_t item)
{
    const vxp_threshold own = threshold_of(peaks, item);
    return isnan(own.noise) ? own.noise : own.tiles.highest;
}

double vxp_peaks_blank(const vxp_peaks *peaks, int64_t item)
{
    if (item < 0 || item >= vxp_peaks_items(peaks))
        return NAN;
    return peaks->outcome.thresholds[item].is_padded ? 0 : peaks->outcome.blank;
}

int64_t vxp_peaks_dropped(const vxp_peaks *peaks, vxp_step step)
{
    return peaks != NULL && (unsigned)step < VXP_STEP_COUNT ? peaks->outcome.dropped[step] : 0;
}

int64_t vxp_peaks_candidates(const vxp_peaks *peaks)
{
    int64_t candidates = vxp_peaks_count(peaks);
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        candidates += vxp_peaks_dropped(peaks, (vxp_step)step);
    return candidates;
}

const char *vxp_peaks_backend(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->outcome.backend : "";
}
