/* The arguments of `voxpeak find`, one on each line. Those that are accepted come to numbers that
 * the library can take. */
#include <math.h>

#include "../../tools/request.h"
#include "fuzz.h"

#define MOST_WORDS 32

static bool are_lengths(vxp_double3 lengths)
{
    return lengths.z >= 0 && lengths.y >= 0 && lengths.x >= 0 &&
           isfinite(fmax(lengths.z, fmax(lengths.y, lengths.x)));
}

static bool are_counts(vxp_int3 counts)
{
    return counts.z >= 0 && counts.y >= 0 && counts.x >= 0;
}

static void check_request(const find_settings *settings, int64_t depth)
{
    const vxp_file image = {
        .shape = {depth, 4, 5}, .channels = 1, .frames = 2, .spacing = {0, 0.1, 0.1}};
    search_request request;
    if (request_make(settings, &image, &request) == DONE) {
        const vxp_find_options *options = &request.options;
        fuzz_require(are_counts(options->radius) && are_counts(options->border));
        fuzz_require(are_lengths(request.sigma) && are_lengths(request.spacing));
        fuzz_require(options->min_distance >= 0 && options->norm >= 1 && options->top >= 0);
        fuzz_require(request.first_frame + request.frame_count <= image.frames);
    }
    request_release(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    char *words[MOST_WORDS + 1] = {"find", "in.tif"};
    int count = 2;
    /* Each word has memory of its own, so that an overrun is seen. */
    for (char *rest = text; rest != NULL && count < MOST_WORDS;) {
        const char *line = strsep(&rest, "\n");
        if (*line != '\0' || rest != NULL)
            words[count++] = fuzz_text((const uint8_t *)line, strlen(line));
    }
    find_settings settings;
    /* A footprint's name would be opened. */
    if (settings_parse(count, words, &settings) == DONE && settings.footprint.path == NULL) {
        check_request(&settings, 1);
        check_request(&settings, 3);
    }
    settings_release(&settings);
    while (count > 2)
        free(words[--count]);
    free(text);
    return 0;
}
