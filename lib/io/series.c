/* Once the files are sorted, the first and the last differ in the slowest axis. The files that
 * share the first one's number on it hold all the other axes, and are taken apart in the same way.
 * Every further run of as many files must then count just as they do. */
#include "series.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"
#include "os/files.h"

#define WIDEST_STEP_OF_A_COUNT 2 /* where a file is missing */
#define MOST_SERIES_AXES 8

/* In nanometres: what is seen of a few fluorophores. */
#define SHORTEST_WAVELENGTH 340
#define LONGEST_WAVELENGTH 800
#define CLOSEST_WAVELENGTHS 20
#define MOST_WAVELENGTHS 6

typedef struct name_list {
    char **names;
    int64_t count, room;
} name_list;

/* A folder is read as the first of these kinds that it has numbered files of. The later ones are
 * often previews or exports beside the earlier. */
static const char *const kinds[] = {
    (".tif .tiff .btf .tf8 .mrc .map .ccp4 .rec .npy " FRAME_EXTENSIONS), ".fits .fit .fts .fz",
    ".em", ".png"};

/* By name, not by content, so that a damaged plane is an error and not a stray file. */
static bool is_image(const char *name, const char *extensions)
{
    return name[0] != '.' && has_extension(name, extensions);
}

static bool has_number(const char *name)
{
    return strpbrk(name, "0123456789") != NULL;
}

static outcome add_file(file_series *series, const char *name)
{
    const char *slash = *os_last_name(series->path) == '\0' ? "" : "/";
    const size_t size = strlen(series->path) + strlen(slash) + strlen(name) + 1;
    char *joined = allocate((int64_t)(size + strlen(name) + 1), 1);
    if (joined == NULL)
        return FAILED;
    snprintf(joined, size, "%s%s%s", series->path, slash, name);
    memcpy(joined + size, name, strlen(name) + 1);
    name_trim(joined + size);
    series->files[series->count++] =
        (numbered_file){joined, joined + size - 1 - strlen(name), joined + size};
    return DONE;
}

static int count_numbered(const name_list *list, const char *extensions)
{
    int numbered = 0;
    for (int64_t i = 0; i < list->count; i++)
        numbered += is_image(list->names[i], extensions) && has_number(list->names[i]);
    return numbered;
}

static const char *choose_kind(const file_series *series, const name_list *list)
{
    if (series->is_raw)
        return RAW_EXTENSIONS;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (count_numbered(list, kinds[i]) > 0)
            return kinds[i];
    return kinds[0];
}

static outcome add_files(file_series *series, const name_list *list)
{
    series->files = allocate(list->count, sizeof *series->files);
    if (series->files == NULL)
        return FAILED;
    /* Beside a numbered series, an image with no number is a projection or the like. */
    const char *kind = choose_kind(series, list);
    const bool takes_all = series->has_given_axes && count_numbered(list, kind) <= 1;
    for (int64_t i = 0; i < list->count; i++) {
        const char *name = list->names[i];
        if (is_image(name, kind) && (takes_all || has_number(name)))
            TRY(add_file(series, name));
        else if (is_image(name, kind))
            snprintf(series->unnumbered, sizeof series->unnumbered, "%s", name);
    }
    if (series->count == 0)
        return FAIL(series->path, "this is a folder with no numbered %s files in it",
                    series->is_raw ? "raw" : "image");
    return DONE;
}

static outcome read_names(const char *path, os_folder *folder, name_list *list)
{
    for (const char *name = NULL; folder != NULL && (name = os_next_name(folder)) != NULL;) {
        char **names = make_room(list->names, list->count, &list->room, sizeof *names);
        if (names == NULL)
            return FAILED;
        list->names = names;
        names[list->count] = copy_text(name);
        if (names[list->count++] == NULL)
            return FAILED;
    }
    return folder != NULL && errno == 0 ? DONE : cannot_read(path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static outcome list_files(file_series *series)
{
    name_list list = {0};
    os_folder *folder = os_open_folder(series->path);
    outcome result = read_names(series->path, folder, &list);
    if (folder != NULL)
        os_close_folder(folder);
    if (result == DONE && list.count > 1)
        qsort(list.names, (size_t)list.count, sizeof *list.names, compare_names);
    if (result == DONE)
        result = add_files(series, &list);
    for (int64_t i = 0; i < list.count; i++)
        free(list.names[i]);
    free(list.names);
    return result;
}

static name_difference difference(const numbered_file *a, const numbered_file *b)
{
    return name_first_difference(a->stem, b->stem);
}

static int compare_files(const void *a, const void *b)
{
    const name_difference first = difference(a, b);
    return name_compare_words(first.left, first.right);
}

static outcome not_one_series(const file_series *series, const numbered_file *file)
{
    return FAIL(series->path,
                "%s and %s are not planes of one numbered series: a file is missing, or each "
                "channel, time point or stack needs a folder of its own",
                file[-1].name, file->name);
}

/* Each `run` of files steps along an axis after every `step` of them, just as the first does. */
static outcome check_runs(const file_series *series, int64_t run, int64_t step)
{
    const numbered_file *files = series->files;
    int place = 0;
    for (int64_t i = 0; i < series->count; i++) {
        if (i % run == 0) {
            place = difference(files + i, files + smaller(i + run, series->count) - 1).place;
            continue;
        }
        const name_difference own = difference(files + i - 1, files + i);
        const name_difference model = difference(files + i % run - 1, files + i % run);
        if (own.place == INT_MAX || (own.place == place) != (i % step == 0) ||
            (i % step == 0 && (name_compare_words(own.left, model.left) != 0 ||
                               name_compare_words(own.right, model.right) != 0)))
            return not_one_series(series, files + i);
    }
    if (series->count % step != 0)
        return FAIL(series->path, "a file is missing after %s", files[series->count - 1].name);
    return DONE;
}

/* 1.5 comes before 1.25 in a count, and after it as a position. Only a count has 1.9 and 1.10. */
static bool may_be_decimals(const numbered_file *file, name_difference change)
{
    return change.left - file->stem >= 2 && change.left[-1] == '.' &&
           isdigit((unsigned char)change.left[-2]) &&
           name_step(change.left, change.right) > WIDEST_STEP_OF_A_COUNT &&
           strcmp(change.left, change.right) > 0;
}

typedef struct number_steps {
    int64_t least, widest;
    const numbered_file *after_widest;
} number_steps;

static outcome measure_steps(const file_series *series, int64_t run, int64_t step,
                             number_steps *range)
{
    *range = (number_steps){INT64_MAX, 0, series->files + step};
    for (const numbered_file *file = series->files + step; file < series->files + run;
         file += step) {
        const name_difference change = difference(file - 1, file);
        if (change.axis == WORD_AXIS)
            continue;
        if (may_be_decimals(file - 1, change))
            return FAIL(series->path,
                        "cannot tell whether %s comes before %s: number the planes 1, 2, 3",
                        file[-1].name, file->name);
        const int64_t width = name_step(change.left, change.right);
        range->least = smaller(range->least, width);
        if (width > range->widest)
            *range = (number_steps){range->least, width, file};
    }
    return DONE;
}

/* Steps may differ by 1, as rounded positions do. Channels may go by their wavelengths. */
static outcome check_steps(const file_series *series, number_steps steps, char axis)
{
    if (steps.widest <= steps.least || (axis == 'C' && steps.least > 1))
        return DONE;
    const numbered_file *file = steps.after_widest;
    if (steps.widest % steps.least == 0)
        return FAIL(series->path,
                    "a file is missing between %s and %s, which would shift all that follow: "
                    "restore it, or number the files evenly",
                    file[-1].name, file->name);
    if (steps.widest > steps.least + 1 && !series->has_given_axes)
        return FAIL(series->path,
                    "the numbers go in uneven steps, and a file may be missing between %s and %s: "
                    "if none is, say what they count with --axes, as ZYX, TYX or CYX",
                    file[-1].name, file->name);
    return DONE;
}

static bool may_be_wavelengths(name_difference span, number_steps steps, int64_t count)
{
    return count <= MOST_WAVELENGTHS && steps.least >= CLOSEST_WAVELENGTHS &&
           strtoll(span.left, NULL, 10) >= SHORTEST_WAVELENGTH &&
           strtoll(span.right, NULL, 10) <= LONGEST_WAVELENGTH;
}

/* A number with no label is z only where it is all that the names differ in. */
static outcome check_meaning(const file_series *series, int64_t run, int64_t step,
                             number_steps steps)
{
    const numbered_file *files = series->files;
    const name_difference span = difference(files, files + run - 1);
    const numbered_file *doubtful = NULL;
    if (span.axis == WORD_AXIS || span.axis == OTHER_AXIS ||
        strchr(series->axes.letters, span.axis) != NULL ||
        (span.axis == UNNAMED &&
         (run < series->count || step > 1 || may_be_wavelengths(span, steps, run))))
        doubtful = files + step;
    for (int64_t i = 1; step == 1 && doubtful == NULL && i < run; i++)
        if (name_differs_further(files[i - 1].stem, difference(files + i - 1, files + i)))
            doubtful = files + i;
    if (doubtful == NULL)
        return DONE;
    return FAIL(series->path,
                "%s and %s are not planes of one numbered series, to judge by their names: give "
                "each a folder of its own, or say what the names count with --axes, as ZYX or CZYX",
                doubtful[-step].name, doubtful->name);
}

/* A file whose number would come after the next one's if its dash were a minus, or NULL. No count
 * has -0, so that settles it. */
static const numbered_file *find_minus(const file_series *series)
{
    bool has_zero = false;
    for (const numbered_file *file = series->files; file + 1 < series->files + series->count;
         file++) {
        const name_difference change = difference(file, file + 1);
        const char *number = change.left;
        if (change.axis == WORD_AXIS || number == file->stem || number[-1] != '-' ||
            (number - 1 > file->stem && strchr(" _=", number[-2]) == NULL))
            continue;
        has_zero |= strtod(number, NULL) == 0;
        if (!has_zero)
            return file;
    }
    return NULL;
}

outcome series_arrange(file_series *series)
{
    qsort(series->files, (size_t)series->count, sizeof *series->files, compare_files);
    const numbered_file *negative = find_minus(series);
    if (negative != NULL && !series->has_given_axes)
        return FAIL(series->path,
                    "cannot tell whether %s comes before %s: if the - is a minus, number the "
                    "planes 1, 2, 3, and if it is a dash, give --axes",
                    negative->name, negative[1].name);
    const numbered_file *files = series->files;
    for (int64_t run = series->count, step = 1; run > 1; run = step) {
        const name_difference span = difference(files, files + run - 1);
        for (step = 1; difference(files, files + step).place > span.place;)
            step++;
        if (series->axes.count == MOST_SERIES_AXES)
            return not_one_series(series, files + step);
        number_steps steps;
        TRY(check_runs(series, run, step));
        TRY(measure_steps(series, run, step, &steps));
        TRY(check_steps(series, steps, span.axis));
        if (!series->has_given_axes)
            TRY(check_meaning(series, run, step, steps));
        axes_append(&series->axes, span.axis, run / step);
    }
    return DONE;
}

outcome series_list(file_series *series)
{
    TRY(list_files(series));
    return series_arrange(series);
}

void series_warn(const file_series *series)
{
    if (series->unnumbered[0] != '\0')
        report(series->path, "leaving out images with no number, such as %s", series->unnumbered);
    const numbered_file *negative = find_minus(series);
    if (negative != NULL)
        report(series->path,
               "%s comes first: the - before its number is taken for a dash, not a minus",
               negative->name);
}

void series_release(file_series *series)
{
    for (int64_t i = 0; i < series->count; i++)
        free(series->files[i].path);
    free(series->files);
}
