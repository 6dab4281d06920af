#include "model/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "model/element.h"

result new_result(int64_t items, int64_t room)
{
    return (result){.peaks = allocate(room, sizeof(vxp_peak)),
                    .thresholds = allocate(items, sizeof(double)),
                    .medians = allocate(items, sizeof(double)),
                    .noises = allocate(items, sizeof(double)),
                    .lowest_noises = allocate(items, sizeof(double)),
                    .highest_noises = allocate(items, sizeof(double)),
                    .blanks = allocate(items, sizeof(double)),
                    .items = items};
}

static void read_columns(vxp_context *context, const vxp_peaks *peaks, result *read)
{
    read->column_count = vxp_peaks_columns(peaks);
    read->columns = allocate(read->column_count, sizeof *read->columns);
    for (int i = 0; i < read->column_count; i++) {
        result_column *column = &read->columns[i];
        (void)snprintf(column->name, sizeof column->name, "%s", vxp_peaks_column_name(peaks, i));
        column->values = new_array(vxp_peaks_column_type(peaks, i), 1, &read->count);
        EXPECT_OK(context,
                  vxp_peaks_export_named(context, peaks, 0, column->name, &column->values));
    }
}

const vxp_array *column_of(const result *from, const char *name)
{
    for (int i = 0; i < from->column_count; i++)
        if (strcmp(from->columns[i].name, name) == 0)
            return &from->columns[i].values;
    ck_abort_msg("there is no column %s", name);
    return NULL;
}

result read_result(vxp_context *context, const vxp_peaks *peaks)
{
    result read = new_result(vxp_peaks_items(peaks), vxp_peaks_count(peaks));
    read.count = vxp_peaks_count(peaks);
    EXPECT_OK(context, vxp_peaks_read(context, peaks, 0, read.count, read.peaks));
    for (int64_t item = 0; item < read.items; item++) {
        read.thresholds[item] = vxp_peaks_threshold(peaks, item);
        read.medians[item] = vxp_peaks_median(peaks, item);
        read.noises[item] = vxp_peaks_noise(peaks, item);
        read.lowest_noises[item] = vxp_peaks_lowest_noise(peaks, item);
        read.highest_noises[item] = vxp_peaks_highest_noise(peaks, item);
        read.blanks[item] = vxp_peaks_blank(peaks, item);
    }
    read.found = vxp_peaks_candidates(peaks);
    for (int step = 0; step < COUNT_OF(read.dropped); step++)
        read.dropped[step] = vxp_peaks_dropped(peaks, (vxp_step)step);
    read_columns(context, peaks, &read);
    read.labels = vxp_peaks_labels(peaks);
    read.counts = allocate(read.labels, sizeof *read.counts);
    EXPECT_OK(context, vxp_peaks_count_by_label(context, peaks, read.counts));
    return read;
}

void release_result(result *outcome)
{
    free(outcome->peaks);
    free(outcome->prominences);
    free(outcome->thresholds);
    free(outcome->medians);
    free(outcome->noises);
    free(outcome->lowest_noises);
    free(outcome->highest_noises);
    free(outcome->blanks);
    for (int i = 0; i < outcome->column_count; i++)
        free(outcome->columns[i].values.data);
    free(outcome->columns);
    free(outcome->counts);
    *outcome = (result){0};
}

static bool same_peak(const vxp_peak *a, const vxp_peak *b)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the bits are the point */
    return memcmp(a, b, sizeof *a) == 0;
}

static void report_peak(const char *label, const vxp_peak *peak)
{
    report_failure("  %s: item %" PRId64 ", index %" PRId64 ", voxel (%" PRId64 ",%" PRId64
                   ",%" PRId64 "), position (%.17g,%.17g,%.17g), value %.17g",
                   label, peak->item, peak->index, peak->voxel.z, peak->voxel.y, peak->voxel.x,
                   peak->position.z, peak->position.y, peak->position.x, peak->value);
}

static int by_place(const void *first, const void *second)
{
    const vxp_peak *a = first;
    const vxp_peak *b = second;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Tells a wrong set of peaks from a wrong order, and shows where the set is wrong. */
static void report_absentees(const char *label, const result *from, const result *among)
{
    vxp_peak *sorted = allocate(among->count, sizeof *sorted);
    if (among->count > 0)
        memcpy(sorted, among->peaks, (size_t)among->count * sizeof *sorted);
    qsort(sorted, (size_t)among->count, sizeof *sorted, by_place);
    int64_t absent = 0;
    for (int64_t i = 0; i < from->count; i++)
        if (!bsearch(&from->peaks[i], sorted, (size_t)among->count, sizeof *sorted, by_place) &&
            ++absent <= 3)
            report_peak(label, &from->peaks[i]);
    report_failure("  %" PRId64 " %s in all", absent, label);
    free(sorted);
}

static bool expect_same_peaks(const char *what, const result *found, const result *expected)
{
    const int64_t common = smaller(found->count, expected->count);
    int64_t at = 0;
    while (at < common && same_peak(&found->peaks[at], &expected->peaks[at]))
        at++;
    if (at == found->count && at == expected->count)
        return true;
    report_failure("%s: %" PRId64 " peaks, %" PRId64 " expected; they part at number %" PRId64,
                   what, found->count, expected->count, at);
    if (at < common) {
        report_peak("found", &found->peaks[at]);
        report_peak("expected", &expected->peaks[at]);
    }
    report_absentees("missing", expected, found);
    report_absentees("extra", found, expected);
    return false;
}

static bool expect_same_numbers(const char *what, const char *name, const double *found,
                                const double *expected, int64_t items)
{
    for (int64_t item = 0; item < items; item++)
        if (found[item] != expected[item] && !(isnan(found[item]) && isnan(expected[item])))
            return report_failure("%s: item %" PRId64 " has %s %.17g, not %.17g", what, item, name,
                                  found[item], expected[item]);
    return true;
}

bool expect_same_result(const char *what, const result *found, const result *expected)
{
    if (found->items != expected->items)
        return report_failure("%s: %" PRId64 " items, not %" PRId64, what, found->items,
                              expected->items);
    return expect_same_numbers(what, "threshold", found->thresholds, expected->thresholds,
                               found->items) &&
           expect_same_peaks(what, found, expected);
}

bool expect_same_account(const char *what, const result *found, const result *expected)
{
    static const char *const steps[] = {"ties",   "border",        "min_distance", "top",
                                        "labels", "top_per_label", "prominence",   "overlap"};
    if (!expect_same_result(what, found, expected) ||
        !expect_same_numbers(what, "median", found->medians, expected->medians, found->items) ||
        !expect_same_numbers(what, "noise", found->noises, expected->noises, found->items) ||
        !expect_same_numbers(what, "lowest noise", found->lowest_noises, expected->lowest_noises,
                             found->items) ||
        !expect_same_numbers(what, "highest noise", found->highest_noises, expected->highest_noises,
                             found->items) ||
        !expect_same_numbers(what, "blank", found->blanks, expected->blanks, found->items))
        return false;
    if (expected->prominences != NULL &&
        !expect_same_numbers(what, "prominence", column_of(found, "prominence")->data,
                             expected->prominences, found->count))
        return false;
    if (found->found != expected->found)
        return report_failure("%s: %" PRId64 " voxels passed, not %" PRId64, what, found->found,
                              expected->found);
    for (int step = 0; step < COUNT_OF(steps); step++)
        if (found->dropped[step] != expected->dropped[step])
            return report_failure("%s: %s dropped %" PRId64 ", not %" PRId64, what, steps[step],
                                  found->dropped[step], expected->dropped[step]);
    return true;
}

static bool expect_same_columns(const char *what, const result *found, const result *expected)
{
    if (expected->columns == NULL)
        return true;
    if (found->labels != expected->labels ||
        memcmp(found->counts, expected->counts, (size_t)found->labels * sizeof *found->counts) != 0)
        return report_failure("%s: the counts for each label differ", what);
    if (found->column_count != expected->column_count)
        return report_failure("%s: %d columns, not %d", what, found->column_count,
                              expected->column_count);
    for (int i = 0; i < found->column_count; i++) {
        const result_column *own = &found->columns[i], *model = &expected->columns[i];
        if (strcmp(own->name, model->name) != 0 || own->values.type != model->values.type)
            return report_failure("%s: column %d is %s, not %s, or has another type", what, i,
                                  own->name, model->name);
        for (int64_t peak = 0; peak < found->count; peak++)
            if (get_element(&own->values, peak) != get_element(&model->values, peak))
                return report_failure("%s: peak %" PRId64 " has %s %La, not %La", what, peak,
                                      own->name, (long double)get_value(&own->values, peak),
                                      (long double)get_value(&model->values, peak));
    }
    return true;
}

bool expect_identical(const char *what, const result *found, const result *expected)
{
    if (!expect_same_account(what, found, expected) || !expect_same_columns(what, found, expected))
        return false;
    const size_t size = (size_t)found->items * sizeof(double);
    return (memcmp(found->thresholds, expected->thresholds, size) == 0 &&
            memcmp(found->medians, expected->medians, size) == 0 &&
            memcmp(found->noises, expected->noises, size) == 0) ||
           report_failure("%s: the thresholds, medians or noises differ in their bits", what);
}

result search_for_result(vxp_context *context, const vxp_array *input,
                         const vxp_find_options *options)
{
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, input, options, &peaks));
    const result found = read_result(context, peaks);
    vxp_peaks_destroy(peaks);
    return found;
}

void expect_as_at_once(const char *what, vxp_context *context, vxp_peaks *peaks,
                       const vxp_array *input, const vxp_find_options *options)
{
    result found = read_result(context, peaks);
    result expected = search_for_result(context, input, options);
    expect_identical(what, &found, &expected);
    release_result(&found);
    release_result(&expected);
    vxp_peaks_destroy(peaks);
}

bool expect_search(vxp_context *context, const vxp_array *input, const vxp_find_options *options,
                   const result *expected)
{
    vxp_peaks *peaks = NULL;
    if (!EXPECT_OK(context, vxp_find_peaks(context, input, options, &peaks)))
        return false;
    result found = read_result(context, peaks);
    const bool same = expect_same_result(vxp_peaks_backend(peaks), &found, expected);
    release_result(&found);
    vxp_peaks_destroy(peaks);
    return same;
}
