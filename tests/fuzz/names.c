/* The names of a folder's files, one on each line. A series that is accepted fills its axes. */
#include "fuzz.h"
#include "io/series.h"

#define MOST_FILES 64

static void check_series(char *text, bool has_given_axes)
{
    file_series series = {.path = "in",
                          .has_given_axes = has_given_axes,
                          .files = allocate(MOST_FILES, sizeof *series.files)};
    fuzz_require(series.files != NULL);
    while (text != NULL && series.count < MOST_FILES) {
        const char *line = strsep(&text, "\n");
        char *name = fuzz_text((const uint8_t *)line, strlen(line));
        name_trim(name);
        series.files[series.count++] = (numbered_file){name, name, name};
    }
    if (series_arrange(&series) == DONE) {
        int64_t count = 1;
        for (int i = 0; i < series.axes.count; i++)
            count *= series.axes.lengths[i];
        fuzz_require(count == series.count);
        fuzz_require(has_given_axes || strcmp(series.axes.letters, "Q") == 0 ||
                     strspn(series.axes.letters, "TCZ") == (size_t)series.axes.count);
        series_warn(&series);
    }
    series_release(&series);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int given = 0; given < 2; given++) {
        char *text = fuzz_text(data, size);
        check_series(text, given);
        free(text);
    }
    return 0;
}
