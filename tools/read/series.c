#include "series.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../text.h"
#include "formats.h"

#define DIGITS "0123456789"
#define WIDEST_STEP_OF_A_COUNT 2 /* where a file is missing */

/* By name, not by content, so that a damaged plane is an error and not a stray file. */
static bool is_image(const char *name, bool raw)
{
    if (name[0] == '.')
        return false;
    if (raw)
        return has_extension(name, RAW_EXTENSIONS);
    return has_extension(name, ".tif .tiff .btf .tf8 .mrc .mrcs .map .ccp4 .rec .st .npy");
}

static outcome add_file(const char *path, file_series *series, const char *name)
{
    if (name[strcspn(name, DIGITS)] == '\0') {
        snprintf(series->unnumbered, sizeof series->unnumbered, "%s", name);
        return DONE;
    }
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    const size_t size = strlen(path) + strlen(slash) + strlen(name) + 1;
    char *joined = allocate((int64_t)size, 1);
    if (joined == NULL)
        return FAILED;
    snprintf(joined, size, "%s%s%s", path, slash, name);
    series->files[series->count++] =
        (numbered_file){.path = joined, .name = joined + size - 1 - strlen(name)};
    return DONE;
}

static outcome list_files(const char *path, bool raw, file_series *series)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return FAIL(path, "cannot read: %s", strerror(errno));
    series->files = allocate(count, sizeof *series->files);
    outcome result = series->files != NULL ? DONE : FAILED;
    for (int i = 0; i < count; i++) {
        if (result == DONE && is_image(entries[i]->d_name, raw))
            result = add_file(path, series, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (result == DONE && series->count == 0)
        return FAIL(path, "this is a folder with no numbered %s files in it",
                    raw ? "raw" : "TIFF, MRC or NumPy");
    return result;
}

/* The length of the start that two names share, without a number that they differ in. */
static size_t shared_start(const char *a, const char *b, size_t most)
{
    size_t length = 0;
    while (length < most && a[length] != '\0' && strncasecmp(a + length, b + length, 1) == 0)
        length++;
    while (length > 0 && isdigit((unsigned char)a[length - 1]))
        length--;
    return length;
}

static int compare_numbers(const void *a, const void *b)
{
    const char *left = ((const numbered_file *)a)->number;
    const char *right = ((const numbered_file *)b)->number;
    const size_t digits = strspn(left, DIGITS);
    if (digits != strspn(right, DIGITS))
        return digits < strspn(right, DIGITS) ? -1 : 1;
    return strncmp(left, right, digits);
}

static outcome not_one_series(const char *path, const numbered_file *a, const numbered_file *b)
{
    return FAIL(path,
                "%s and %s are not planes of one numbered series: give each channel, time point "
                "or stack a folder of its own",
                a->name, b->name);
}

/* Names must first differ in a number that each has to itself. Otherwise channels or time points
 * would be dealt into one volume. */
static outcome sort_files(const char *path, file_series *series)
{
    numbered_file *files = series->files;
    size_t start = strlen(files[0].name);
    for (int64_t i = 1; i < series->count; i++) {
        start = shared_start(files[0].name, files[i].name, start);
        if (!isdigit((unsigned char)files[0].name[start]) ||
            !isdigit((unsigned char)files[i].name[start]))
            return not_one_series(path, files, files + i);
    }
    series->start = start;
    for (int64_t i = 0; i < series->count; i++)
        files[i].number = files[i].name + start + strspn(files[i].name + start, "0");
    qsort(files, (size_t)series->count, sizeof *files, compare_numbers);
    for (int64_t i = 1; i < series->count; i++)
        if (compare_numbers(files + i - 1, files + i) == 0)
            return not_one_series(path, files + i - 1, files + i);
    return DONE;
}

static int64_t step_before(const numbered_file *file)
{
    int64_t numbers[2] = {0};
    for (int i = 0; i < 2; i++)
        scan_count(&(const char *){file[i - 1].number}, &numbers[i]);
    return numbers[1] - numbers[0];
}

/* The file after the widest step in the numbers, or NULL if the steps are even. */
static const numbered_file *after_gap(const file_series *series)
{
    const numbered_file *files = series->files;
    int64_t widest = 1;
    bool even = true;
    for (int64_t i = 2; i < series->count; i++) {
        even &= step_before(files + i) == step_before(files + 1);
        widest = step_before(files + i) > step_before(files + widest) ? i : widest;
    }
    return even ? NULL : files + widest;
}

/* The character so far before the numbers, or a space if the names are not that long. */
static char before_numbers(const file_series *series, size_t distance)
{
    return (char)(series->start >= distance ? series->files->name[series->start - distance] : ' ');
}

/* 1.5 comes before 1.25 in a count, and after it as a position. Only a count has 1.9 and 1.10. */
static outcome check_decimals(const char *path, const file_series *series)
{
    if (before_numbers(series, 1) != '.' || !isdigit((unsigned char)before_numbers(series, 2)))
        return DONE;
    for (const numbered_file *file = series->files + 1; file < series->files + series->count;
         file++)
        if (step_before(file) > WIDEST_STEP_OF_A_COUNT &&
            strcmp(file[-1].name + series->start, file->name + series->start) > 0)
            return FAIL(path, "cannot tell whether %s comes before %s: number the planes 1, 2, 3",
                        file[-1].name, file->name);
    return DONE;
}

outcome series_list(const char *path, bool raw, file_series *series)
{
    TRY(list_files(path, raw, series));
    TRY(sort_files(path, series));
    return check_decimals(path, series);
}

void series_warn(const char *path, const file_series *series)
{
    if (series->unnumbered[0] != '\0')
        report(path, "leaving out images with no number, such as %s", series->unnumbered);
    const numbered_file *gap = after_gap(series);
    if (gap != NULL)
        report(path, "planes may be missing between %s and %s; z counts those that are there",
               gap[-1].name, gap->name);
    if (series->count > 1 && before_numbers(series, 1) == '-' &&
        strchr(" _=", before_numbers(series, 2)) != NULL)
        report(path, "%s comes first: the - before its number is taken for a dash, not a minus",
               series->files->name);
}

void series_release(file_series *series)
{
    for (int64_t i = 0; i < series->count; i++)
        free(series->files[i].path);
    free(series->files);
}
