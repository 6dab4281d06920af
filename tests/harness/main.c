/* Runs every suite on every target, and reports in the Test Anything Protocol. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "harness/runner.h"
#include "harness/system.h"

#define SUITE(name) extern const test name##_suite[];
#include "suites/list.h"
#undef SUITE

static const struct suite {
    const char *name;
    const test *tests;
} suites[] = {
#define SUITE(name) {#name, name##_suite},
#include "suites/list.h"
#undef SUITE
};

/* CUDA comes last, because a process that has started it cannot fork. */
static const target targets[] = {{"portable", ON_PORTABLE, false},

#ifdef VXP_HAVE_NEON
                                 {"neon", ON_NEON, false},
#else
                                 {"avx2", ON_AVX2, false},
                                 {"avx512", ON_AVX512, false},
#endif

                                 {"mock", ON_CUDA, true},
                                 {"cuda", ON_CUDA, false}};

static const char not_on_mock[] =
    /* These need CUDA itself, or choose their own module. */
    "callers,context,dispatch,exhaustion,gpu_unusable,module,process,sampling,shortages,"
    /* These take too long. */
    "huge,lengths,shapes,*/large_*,blocks/the_sample_*,filters/full_scale_*,reader/small_blocks_*";

/* Only there to end a test that hangs. CK_TIMEOUT_MULTIPLIER stretches it. */
#define TIMEOUT_SECONDS 600

typedef enum outcome {
    PASSED,
    FAILED,
    SKIPPED
} outcome;

static int totals[SKIPPED + 1];
static const test *running;

/* The list holds patterns between commas. One that starts with '-' excludes. A pattern for a suite
 * takes in its tests. */
static bool is_listed(const char *list, const char *name)
{
    char patterns[16384];
    (void)snprintf(patterns, sizeof patterns, "%s", list);
    bool selected = patterns[0] == '-';
    char *rest = patterns;
    for (const char *pattern; (pattern = strsep(&rest, ",")) != NULL;) {
        const bool excludes = pattern[0] == '-';
        if (fits_pattern(pattern + excludes, name))
            selected = !excludes;
    }
    return selected;
}

static bool is_selected(const char *variable, const char *name)
{
    return is_listed(setting(variable, "*"), name);
}

static bool runs_on(const target *where, const test *what, const char *name)
{
    if (where->is_mock)
        return (what->targets & ON_BACKENDS) == ON_BACKENDS && !is_listed(not_on_mock, name);
    return (what->targets & where->bit) != 0;
}

static bool is_real_gpu(const target *where)
{
    return where->bit == ON_CUDA && !where->is_mock;
}

static void report(outcome result, const target *where, const char *name, const char *remark)
{
    totals[result]++;
    printf("%s %d - %s %s %s%s\n", result == FAILED ? "not ok" : "ok",
           totals[PASSED] + totals[FAILED] + totals[SKIPPED], where->name, name,
           result == SKIPPED ? "# SKIP " : "", remark);
    (void)fflush(stdout); /* Windows buffers no stream by lines */
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void report_result(TestResult *result, const target *where, const char *name, double seconds)
{
    const char *message = tr_msg(result);
    char remark[32];
    (void)snprintf(remark, sizeof remark, "(%.2f s)", seconds);
    if (tr_rtype(result) == CK_PASS) {
        report(PASSED, where, name, remark);
    } else if (strncmp(message, SKIP_MARK, strlen(SKIP_MARK)) == 0) {
        report(SKIPPED, where, name, message + strlen(SKIP_MARK));
    } else {
        print_case();
        printf("# %s:%d: %s\n", tr_lfile(result), tr_lno(result), message);
        report(FAILED, where, name, remark);
    }
}

START_TEST(run_in_check)
{
    run_prepared_test(running);
}
END_TEST

/* A runner for each test lets results appear as they come. */
static void run_test(const target *where, const test *what, const char *name)
{
    TCase *group = tcase_create(name);
    tcase_add_test(group, run_in_check);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    Suite *suite = suite_create(where->name);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    if (is_real_gpu(where))
        srunner_set_fork_status(runner, CK_NOFORK);

    running = what;
    prepare_test(where, name);
    const double start = seconds_now();
    const pid_t self = getpid();
    srunner_run(runner, where->name, name, CK_SILENT);
    if (getpid() != self) /* a test's child, whose assertion failed */
        _exit(EXIT_FAILURE);
    clean_up_test();
    TestResult **results = srunner_results(runner);
    report_result(results[0], where, name, seconds_now() - start);
    free((void *)results);
    srunner_free(runner);
}

/* With no parent to report it, a crash would lose its seed. The process is past saving, so it does
 * not matter that printing is unsafe here. */
static void report_crash(int number)
{
    print_case(); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* Sets the process up for a target. `reason` says why it cannot run, or is left empty. */
static void enter_target(const target *where, char *reason, size_t size)
{
    const bool cuda = where->bit == ON_CUDA;
    put_variable("VOXPEAK_CPU_ISA", cuda ? "" : where->name);
    /* Each test opens the mock for itself, since a GPU does not survive the fork. */
    if (where->is_mock)
        return;
    vxp_context *context = NULL;
    if (vxp_context_create(cuda ? "cuda" : "cpu", &context) != VXP_OK)
        (void)snprintf(reason, size, "%s", vxp_context_error(NULL));
    else if (!cuda && strstr(vxp_context_describe(context), where->name) == NULL)
        (void)snprintf(reason, size, "this processor or build has no %s", where->name);
    else
        printf("# %s: %s\n", where->name, vxp_context_describe(context));
    vxp_context_destroy(context);
}

static bool is_required(const target *where)
{
    return where->bit == ON_PORTABLE || (is_real_gpu(where) && is_cuda_required());
}

static void run_target(const target *where)
{
    char reason[1024] = "";
    enter_target(where, reason, sizeof reason);
    for (int i = 0; i < COUNT_OF(suites); i++) {
        for (const test *what = suites[i].tests; what->name != NULL; what++) {
            char name[256];
            (void)snprintf(name, sizeof name, "%s/%s", suites[i].name, what->name);
            if (!runs_on(where, what, name) || !is_selected("VOXPEAK_TEST_SUITE", name))
                continue;
            if (reason[0] != '\0') {
                report(is_required(where) ? FAILED : SKIPPED, where, name, reason);
                continue;
            }
            if (is_real_gpu(where))
                (void)signal(SIGSEGV, report_crash);
            run_test(where, what, name);
        }
    }
}

int main(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    for (int i = 0; i < COUNT_OF(targets); i++)
        if (is_selected("VOXPEAK_TEST_TARGET", targets[i].name))
            run_target(&targets[i]);
    const int total = totals[PASSED] + totals[FAILED] + totals[SKIPPED];
    if (total == 0) {
        printf("Bail out! VOXPEAK_TEST_TARGET and VOXPEAK_TEST_SUITE select no test\n");
        return EXIT_FAILURE;
    }
    printf("1..%d\n%d passed, %d failed, %d skipped\n", total, totals[PASSED], totals[FAILED],
           totals[SKIPPED]);
    return totals[FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
