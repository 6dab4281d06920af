/* The back end "auto" on host arrays, against the better of "cpu" and "cuda". */
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "digest.h"
#include "groups.h"
#include "table.h"

#define SIDES "16,64,128,256,512,800"
#define COLD_RUNS 3
#define REPORT_FD 3 /* where a fresh process writes its outcome */

static const struct work {
    const char *name;
    double sigma;
    double threshold; /* a share of the input's own; about a third of the way up a spot */
    pattern kind;
    vxp_filter filter;
    bool searches;
} works[] = {{"spots", VXP_UNSET, 1, SPOTS, VXP_FILTER_NONE, true},
             {"noise", VXP_UNSET, 1, NOISE, VXP_FILTER_NONE, true},
             {"gaussian2", 2, 0.5, SPOTS, VXP_FILTER_GAUSSIAN, true},
             {"gaussian8", 8, 0.22, SPOTS, VXP_FILTER_GAUSSIAN, true},
             {"log1", 1, 0.5, SPOTS, VXP_FILTER_LOG, true},
             {"log2", 2, 0.6, SPOTS, VXP_FILTER_LOG, true},
             {"log8", 8, 0.05, SPOTS, VXP_FILTER_LOG, true},
             {"dog2", 2, 0.23, SPOTS, VXP_FILTER_DOG, true},
             {"filter2", 2, 1, SPOTS, VXP_FILTER_GAUSSIAN, false}};

enum {
    CPU,
    CUDA,
    AUTO,
    CONTENDERS
};
static const char *const contenders[] = {"cpu", "cuda", "auto"};

typedef struct outcome {
    double ms; /* infinite if the back end is unavailable */
    digest result;
} outcome;

typedef struct trial {
    const struct work *work;
    input volume;
    vxp_array response;
    vxp_context *context;
    vxp_peaks *peaks;
    int64_t *indices; /* the list's, on the host */
} trial;

static trial make_trial(const backend *on, const struct work *work, int64_t side)
{
    const vxp_type type = strcmp(argument("type", ""), "uint16") == 0 ? VXP_U16 : VXP_F32;
    trial made = {.work = work, .volume = make_input(on, work->kind, type, vxp_int3_all(side))};
    const vxp_array like = vxp_array_3d(NULL, VXP_F32, side, side, side);
    if (!work->searches)
        made.response = allocate_array(on, &like, VXP_MEMORY_HOST);
    return made;
}

static bool open_context(trial *timed, const char *name)
{
    if (vxp_context_create(name, &timed->context) != VXP_OK)
        return false;
    require(timed->context, vxp_context_set_threads(timed->context, chosen_threads()));
    return true;
}

/* Or "cuda" would be done with a list that its caller cannot read yet. The same call repeats, so
 * the list keeps its length. */
static void fetch_list(trial *timed)
{
    const int64_t count = vxp_peaks_count(timed->peaks);
    if (timed->indices == NULL)
        timed->indices = allocate(count + 1, sizeof *timed->indices);
    const vxp_array column = vxp_array_1d(timed->indices, VXP_I64, count);
    require(timed->context,
            vxp_peaks_export_column(timed->context, timed->peaks, 0, VXP_COLUMN_INDEX, &column));
}

static double call(void *state)
{
    trial *timed = state;
    vxp_context *context = timed->context;
    const vxp_array *host = &timed->volume.host;
    vxp_filter_options filter = VXP_FILTER_OPTIONS_INIT;
    vxp_find_options search = VXP_FIND_OPTIONS_INIT;
    filter.filter = search.filter = timed->work->filter;
    filter.sigma = search.sigma = vxp_double3_all(timed->work->sigma);
    search.threshold = timed->volume.threshold * timed->work->threshold;
    const double start = now_ms();
    if (!timed->work->searches) {
        require(context, vxp_apply_filter(context, host, &filter, &timed->response));
    } else {
        search_into(context, host, &search, &timed->peaks);
        fetch_list(timed);
    }
    return now_ms() - start;
}

static outcome conclude(trial *timed, double ms)
{
    const vxp_find_options by_value = VXP_FIND_OPTIONS_INIT;
    const outcome made = {ms,
                          timed->work->searches
                              ? digest_list(timed->peaks, &by_value)
                              : digest_dense(&timed->response, voxel_count(timed->volume.shape))};
    vxp_peaks_destroy(timed->peaks);
    timed->peaks = NULL;
    free(timed->indices);
    timed->indices = NULL;
    vxp_context_destroy(timed->context);
    return made;
}

/* Starts CUDA, if there is any, as enough earlier calls would have. */
static void start_cuda(vxp_context *context)
{
    const vxp_array byte = vxp_array_1d(NULL, VXP_U8, 1);
    vxp_array starter;
    if (vxp_array_allocate(context, &byte, VXP_MEMORY_DEVICE, &starter) == VXP_OK)
        vxp_array_release(&starter);
}

/* Another contender's call has left its own things in the caches. */
static double second_call(void *state)
{
    if (((const trial *)state)->context == NULL)
        return INFINITY;
    (void)call(state);
    return call(state);
}

static void time_warm(const trial *shared, outcome *all)
{
    trial own[CONTENDERS];
    sampler samplers[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++) {
        own[i] = *shared;
        if (open_context(&own[i], contenders[i]) && i == AUTO)
            start_cuda(own[i].context);
        samplers[i] = (sampler){second_call, &own[i]};
    }
    double ms[CONTENDERS];
    time_in_turn(samplers, CONTENDERS, ms);
    for (int i = 0; i < CONTENDERS; i++) {
        all[i] = (outcome){.ms = INFINITY};
        if (own[i].context == NULL)
            continue;
        (void)call(&own[i]); /* they share the response */
        all[i] = conclude(&own[i], ms[i]);
    }
}

/* The part of the process that time_fresh() starts. */
static void report_first_call(trial *timed, const char *name)
{
    const double start = now_ms();
    outcome first = {.ms = INFINITY};
    if (open_context(timed, name)) {
        (void)call(timed);
        first = conclude(timed, now_ms() - start);
    }
    exit(write(REPORT_FD, &first, sizeof first) == sizeof first ? EXIT_SUCCESS : EXIT_FAILURE);
}

static outcome time_fresh(const struct work *work, int64_t side, int contender)
{
    char words[8][48] = {"voxpeak-bench", "backend=cpu", "group=auto"};
    (void)snprintf(words[3], sizeof words[3], "fresh=%s", contenders[contender]);
    (void)snprintf(words[4], sizeof words[4], "work=%s", work->name);
    (void)snprintf(words[5], sizeof words[5], "side=%lld", (long long)side);
    (void)snprintf(words[6], sizeof words[6], "threads=%s", argument("threads", "0"));
    (void)snprintf(words[7], sizeof words[7], "type=%s", argument("type", ""));
    char *line[COUNT_OF(words) + 1] = {NULL};
    for (int i = 0; i < COUNT_OF(words); i++)
        line[i] = words[i];
    int ends[2];
    pid_t child = 0;
    posix_spawn_file_actions_t files;
    if (pipe(ends) != 0 || posix_spawn_file_actions_init(&files) != 0 ||
        posix_spawn_file_actions_adddup2(&files, ends[1], REPORT_FD) != 0 ||
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawn(&child, "/proc/self/exe", &files, NULL, line, environ) != 0)
        fail("cannot start a fresh process");
    (void)posix_spawn_file_actions_destroy(&files);
    (void)close(ends[1]);
    outcome first;
    if (read(ends[0], &first, sizeof first) != sizeof first || waitpid(child, NULL, 0) != child)
        fail("a fresh process gave no time");
    (void)close(ends[0]);
    return first;
}

static outcome time_cold(const struct work *work, int64_t side, int contender)
{
    double times[COLD_RUNS];
    outcome last;
    for (int run = 0; run < COLD_RUNS; run++) {
        last = time_fresh(work, side, contender);
        times[run] = last.ms;
    }
    last.ms = median_of(times, COLD_RUNS);
    return last;
}

/* Adds a cell to each contender's row. The CPU's result is the right one. */
static void compare(const backend *on, const struct work *work, int64_t side, bool cold, row *rows)
{
    const char *fresh = argument("fresh", NULL);
    trial timed = cold && fresh == NULL ? (trial){0} : make_trial(on, work, side);
    if (fresh != NULL)
        report_first_call(&timed, fresh);
    outcome all[CONTENDERS];
    if (!cold)
        time_warm(&timed, all);
    for (int i = 0; cold && i < CONTENDERS; i++)
        all[i] = time_cold(work, side, i);
    char heading[24];
    (void)snprintf(heading, sizeof heading, "%lld", (long long)side);
    for (int i = 0; i < CONTENDERS; i++)
        if (!isinf(all[i].ms))
            add_cell(&rows[i], heading,
                     same_digest(all[i].result, all[CPU].result) ? all[i].ms : NAN,
                     fmin(all[CPU].ms, all[CUDA].ms));
    vxp_array_release(&timed.response);
    release_input(&timed.volume);
}

static void report(const backend *on, const struct work *work, bool cold)
{
    row rows[CONTENDERS] = {0};
    const char *sides = argument("side", SIDES);
    for (char *end = NULL; *sides != '\0'; sides = end + (*end == ',')) {
        const int64_t side = strtol(sides, &end, 10);
        if (side < 2 || rows[CPU].count == MOST_COLUMNS)
            fail("side takes up to %d numbers, each at least 2", MOST_COLUMNS);
        compare(on, work, side, cold, rows);
    }
    for (int i = 0; i < CONTENDERS; i++) {
        (void)snprintf(rows[i].work, sizeof rows[i].work, "%s, %s, %s", work->name,
                       cold ? "cold" : "warm", contenders[i]);
        rows[i].headings_name = "side";
        rows[i].baseline_name = "better";
        if (rows[i].count > 0)
            print_row(on, &rows[i]);
    }
}

/* It takes minutes, so it runs only by name. Cold calls come first: a process that holds the GPU
 * can shorten another's start. */
void bench_auto(const backend *on)
{
    if (on->is_cuda || argument("group", NULL) == NULL)
        return;
    for (int cold = 1; cold >= 0; cold--)
        for (int i = 0; i < COUNT_OF(works); i++)
            if (is_selected("start", cold ? "cold" : "warm") && is_selected("work", works[i].name))
                report(on, &works[i], cold);
}
