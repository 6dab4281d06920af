/* ScanImage, which lists its settings as lines of NAME = VALUE: in the description up to 2015, and
 * since then as the software's name. Channels run fastest, then the frames of a slice, the slices,
 * and the volumes. A fast stack has further frames after each volume, while the focus flies back.
 */
#include <ctype.h>

#include "dialect.h"
#include "formats.h"
#include "text.h"

/* The names of a setting in the different versions, without what they all start with. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct scan_plan {
    int64_t channels, repeats, slices;
    int64_t frames; /* of a volume, with those of the flyback */
    bool is_fast;
} scan_plan;

/* The text from the value of the first of the names that is there, or "". */
static const char *setting(const char *settings, const char *const *names)
{
    for (; *names != NULL; names++)
        for (const char *at = settings; (at = strstr(at, *names)) != NULL;) {
            at += strlen(*names);
            at += strspn(at, " ");
            if (*at == '=')
                return at + 1 + strspn(at + 1, " ");
        }
    return "";
}

static int64_t count_of(const char *value, int64_t otherwise)
{
    int64_t count = 0;
    return scan_count(&value, &count) ? count : otherwise;
}

static bool is_true(const char *value)
{
    return starts_with(value, "true") || *value == '1';
}

/* A list is such as 2, [1;2] or [1 3]. */
static int64_t count_channels(const char *settings)
{
    const char *list = setting(settings, NAMES(".channelSave", ".channelsSave"));
    int64_t count = 0;
    for (const char *at = list; *at != '\0' && strchr("[;, 0123456789", *at) != NULL; at++)
        count += isdigit((unsigned char)at[0]) && !isdigit((unsigned char)at[1]);
    return count_of(setting(settings, NAMES("state.acq.numberOfChannelsSave")), count);
}

/* The frames that are saved of each slice, or 0 if that is not clear. */
static int64_t count_repeats(const char *settings)
{
    const int64_t taken = count_of(
        setting(settings, NAMES(".framesPerSlice", ".acqNumFrames", "state.acq.numberOfFrames")),
        0);
    const int64_t averaged =
        count_of(setting(settings, NAMES(".logAverageFactor", ".acqNumAveragedFrames",
                                         ".loggingAverageFactor", "state.acq.numAvgFramesSave")),
                 is_true(setting(settings, NAMES("state.acq.averaging"))) ? taken : 1);
    return averaged > 0 && taken % averaged == 0 ? taken / averaged : 0;
}

/* Says whether the settings leave no doubt. */
static bool read_plan(const char *settings, int64_t pages, scan_plan *plan)
{
    const char *has_stack = setting(settings, NAMES(".hStackManager.enable"));
    *plan =
        (scan_plan){.channels = count_channels(settings), .repeats = 1, .slices = 1, .frames = 1};
    if (*has_stack == '\0' || is_true(has_stack))
        plan->slices = count_of(setting(settings, NAMES(".actualNumSlices", ".numSlices",
                                                        ".stackNumSlices", ".numberOfZSlices")),
                                0);
    if (plan->channels == 0 || plan->slices < 1 || plan->slices > pages)
        return false;
    if (plan->slices == 1)
        return true;
    plan->is_fast = is_true(setting(settings, NAMES(".hFastZ.enable", ".fastZEnable"))) ||
                    starts_with(setting(settings, NAMES(".stackMode")), "'fast'");
    plan->repeats = count_repeats(settings);
    if (plan->repeats == 0 || plan->repeats > pages / plan->slices)
        return false;
    plan->frames = plan->repeats * plan->slices;
    if (!plan->is_fast)
        return !starts_with(setting(settings, NAMES(".stackMode")), "'interleaved'");
    plan->frames = count_of(
        setting(settings, NAMES(".numFramesPerVolumeWithFlyback", ".hFastZ.numFramesPerVolume")),
        0);
    return plan->frames >= plan->slices &&
           count_of(setting(settings, NAMES(".framesPerSlice")), 0) == 1;
}

static outcome place_pages(page_stack *stack, const scan_plan *plan, int64_t volumes)
{
    stack_settle(stack, "CZT", plan->slices, plan->channels, volumes * plan->repeats);
    stack->directory_of = allocate((int64_t)stack_size(stack), sizeof *stack->directory_of);
    if (stack->directory_of == NULL)
        return FAILED;
    for (int64_t t = 0, place = 0; t < stack->counts[STACK_T]; t++)
        for (int64_t z = 0; z < plan->slices; z++) {
            const int64_t frame =
                t / plan->repeats * plan->frames + z * plan->repeats + t % plan->repeats;
            for (int64_t channel = 0; channel < plan->channels; channel++)
                stack->directory_of[place++] = frame * plan->channels + channel;
        }
    return DONE;
}

const char *scanimage_settings(const char *software, const char *description)
{
    if (starts_with(software, "SI."))
        return software;
    return starts_with(description, "state.") || strstr(description, "scanimage.SI") != NULL
               ? description
               : NULL;
}

outcome scanimage_describe(page_stack *stack, const char *settings, const char *description)
{
    stack->format = "ScanImage TIFF";
    scan_plan plan;
    if (stack->given_axes != NULL || stack->pages != stack->directories || stack->samples > 1 ||
        !read_plan(settings, stack->pages, &plan))
        return DONE;
    /* A long recording is cut into files wherever they are full. */
    const int64_t frames_before =
        count_of(setting(description, NAMES("frameNumbers", "Frame Number")), 1) - 1;
    const int64_t volumes = stack->pages / plan.channels / plan.frames;
    const int64_t rest = volumes > 0 ? stack->pages % (plan.channels * plan.frames) : 0;
    if (volumes == 0 || (plan.is_fast ? frames_before % plan.frames != 0 : rest != 0))
        return DONE;
    if (rest > 0)
        report(stack->path, "leaving out the last %lld pages, which make no whole volume",
               (long long)rest);
    return place_pages(stack, &plan, volumes);
}
