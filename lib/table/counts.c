/* The number of peaks for each label. */
#include "runtime/move.h"
#include "table/peaks.h"

#define CHUNK (INT64_C(1) << 18) /* peaks brought from a GPU at a time */

int64_t vxp_peaks_labels(const vxp_peaks *peaks)
{
    if (peaks == NULL)
        return 0;
    return peaks->labels.count * (peaks->labels.is_shared ? peaks->outcome.items : 1);
}

static vxp_status count_peaks(vxp_context *context, const vxp_peaks *peaks, vxp_label_count *counts)
{
    const vxp_label_set *set = &peaks->labels;
    const vxp_table *table = &peaks->table;
    const vxp_column_kind *kind = &peaks->map_columns[VXP_MAP_LABELS];
    const vxp_buffer *column = &table->columns[vxp_table_find(table, kind)];
    const vxp_format format = vxp_format_of(kind->type);
    for (int64_t row = 0; row < vxp_peaks_labels(peaks); row++) {
        const vxp_label own = set->each[row % set->count];
        const uint64_t bits = vxp_key_element(&set->keys, own.key);
        counts[row] = (vxp_label_count){
            own.item + row / set->count,
            format.is_signed ? (uint64_t)vxp_sign_extend(bits, format.size) : bits, 0};
    }
    for (int64_t first = 0; first < table->list.count; first += CHUNK) {
        const int64_t count = vxp_min(table->list.count - first, CHUNK);
        vxp_array indices = vxp_column_view(&table->list.indices, VXP_I64, 1, first, count);
        vxp_array labels = vxp_column_view(column, kind->type, 1, first, count);
        VXP_TRY(vxp_bring(context, context->cpu, VXP_SCRATCH_INPUT, &indices));
        VXP_TRY(vxp_bring(context, context->cpu, VXP_SCRATCH_LABELS, &labels));
        for (int64_t at = 0; at < count; at++) {
            const int64_t item =
                ((const int64_t *)indices.data)[at] / vxp_voxel_count(peaks->outcome.shape);
            const uint64_t bits =
                vxp_load_bits((const char *)labels.data + at * format.size, format.size);
            /* A label is missing only if the caller's blocks disagreed about it. */
            const int64_t place = vxp_find_label(set, vxp_label_of(set, item, bits));
            if (place >= 0)
                counts[place + (set->is_shared ? item * set->count : 0)].count++;
        }
    }
    return VXP_OK;
}

vxp_status vxp_peaks_count_by_label(vxp_context *context, const vxp_peaks *peaks,
                                    vxp_label_count *counts)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    if (vxp_peaks_labels(peaks) == 0)
        return VXP_OK;
    VXP_REQUIRE(context, counts);
    return vxp_finish(context, count_peaks(context, peaks, counts));
}
