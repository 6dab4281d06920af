/* The state of the test that is running. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/modules.h"
#include "harness/runner.h"
#include "harness/system.h"

#define MOST_FAILED_CASES 4
#define MOST_CHANGES 32
/* The mock's kernels are tested on the other targets. Fewer cases reach every path of the core. */
#define MOCK_SCALE 0.1

/* In shared memory, so that it outlives a child that crashes. */
typedef struct case_record {
    char description[2048];
    uint64_t seed;
    bool has_seed;
    bool printed;
} case_record;

static struct {
    const target *where;
    const char *name;
    vxp_context *context;
    vxp_context *cpu;
    int failures;
    int failed_cases;
    case_record *record;
    int changes;
    struct change {
        const char *name;
        char *old_value;
    } changed[MOST_CHANGES];
} current;

const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : fallback;
}

void prepare_test(const target *where, const char *name)
{
    if (current.record == NULL)
        current.record = map_shared_zeros(sizeof *current.record);
    if (current.record == NULL) {
        perror("the record of a case");
        exit(EXIT_FAILURE);
    }
    current.where = where;
    current.name = name;
    current.failures = current.failed_cases = 0;
    begin_case();
}

void set_variable(const char *name, const char *value)
{
    ck_assert_int_lt(current.changes, MOST_CHANGES);
    const char *old = getenv(name);
    current.changed[current.changes++] = (struct change){name, old != NULL ? strdup(old) : NULL};
    put_variable(name, value);
}

void clean_up_test(void)
{
    while (current.changes > 0) {
        const struct change undone = current.changed[--current.changes];
        put_variable(undone.name, undone.old_value);
        free(undone.old_value);
    }
    forget_module();
    vxp_context_destroy(current.context);
    vxp_context_destroy(current.cpu);
    current.context = current.cpu = NULL;
}

void run_prepared_test(const test *what)
{
    if (current.where->is_mock)
        (void)use_mock();
    what->run();
    begin_case();
    clean_up_test();
    ck_assert_msg(current.failures == 0, "%d failed checks, shown above", current.failures);
}

bool on_cuda(void)
{
    return current.where->bit == ON_CUDA;
}

const char *test_backend(void)
{
    return on_cuda() ? "cuda" : "cpu";
}

bool is_cuda_required(void)
{
    return strcmp(setting("VOXPEAK_REQUIRE_CUDA", "0"), "0") != 0;
}

int memory_kinds(void)
{
    return on_cuda() ? VXP_MEMORY_DEVICE + 1 : 1;
}

vxp_context *test_context(void)
{
    if (current.context == NULL)
        ASSERT_OK(NULL, vxp_context_create(test_backend(), &current.context));
    return current.context;
}

vxp_context *cpu_context(void)
{
    if (current.cpu == NULL)
        ASSERT_OK(NULL, vxp_context_create("cpu", &current.cpu));
    return current.cpu;
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (memory == NULL)
        ck_abort_msg("the test itself is out of memory");
    return memory;
}

static int64_t bytes_of_status(const char *field)
{
    FILE *file = fopen("/proc/self/status", "r");
    if (file == NULL)
        skip_test("there is no /proc/self/status to tell the memory in use");
    char line[256] = "";
    while (strncmp(line, field, strlen(field)) != 0)
        ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    ck_assert_int_eq(fclose(file), 0);
    return strtoll(line + strlen(field), NULL, 10) * KIB;
}

process_size memory_in_use(void)
{
    return (process_size){bytes_of_status("VmSize:"), bytes_of_status("VmRSS:")};
}

bool goes_well(void (*run)(void *argument), void *argument)
{
    current.failures = 0;
    run(argument);
    return current.failures == 0;
}

void skip_test(const char *reason)
{
    ck_assert_msg(current.failures == 0, "%d failed checks, shown above", current.failures);
    ck_abort_msg(SKIP_MARK "%s", reason);
    abort();
}

void begin_case(void)
{
    memset(current.record, 0, sizeof *current.record);
}

void describe_case(const char *format, ...)
{
    char *text = current.record->description;
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, sizeof current.record->description - length, format, arguments);
    va_end(arguments);
}

void print_case(void)
{
    case_record *record = current.record;
    if (record->printed)
        return;
    record->printed = true;
    current.failed_cases++;
    if (record->description[0] != '\0')
        printf("# case: %s\n", record->description);
    printf("# repeat: VOXPEAK_TEST_TARGET=%s VOXPEAK_TEST_SUITE=%s", current.where->name,
           current.name);
    if (record->has_seed)
        printf(" VOXPEAK_TEST_SEED=%" PRIu64 " VOXPEAK_TEST_SCALE=0", record->seed);
    printf("\n");
}

bool report_failure(const char *format, ...)
{
    current.failures++;
    print_case();
    va_list arguments;
    va_start(arguments, format);
    printf("#   ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    return false;
}

cases random_cases(int64_t count)
{
    const double scale = strtod(setting("VOXPEAK_TEST_SCALE", "1"), NULL) *
                         (current.where->is_mock ? MOCK_SCALE : 1);
    return (cases){.seed = strtoull(setting("VOXPEAK_TEST_SEED", "1"), NULL, 10),
                   .left = (int64_t)fmax(1, (double)count * scale)};
}

bool next_case(cases *run)
{
    begin_case();
    if (run->left-- == 0 || current.failed_cases >= MOST_FAILED_CASES)
        return false;
    current.record->has_seed = true;
    current.record->seed = run->seed;
    /* The name goes in too, so that tests that draw alike still get different cases. */
    run->random.state = scramble(run->seed++);
    for (const char *letter = current.name; *letter != '\0'; letter++)
        run->random.state = scramble(run->random.state + (unsigned char)*letter);
    return true;
}

static bool has_words(const char *message, const char *words)
{
    while (*words != '\0') {
        const size_t length = strcspn(words, "|");
        const char *at = message;
        while (*at != '\0' && strncmp(at, words, length) != 0)
            at++;
        if (strncmp(at, words, length) != 0)
            return false;
        words += length + (words[length] == '|');
    }
    return true;
}

bool expect_status(const vxp_context *context, vxp_status status, vxp_status expected,
                   const char *words, const char *call)
{
    const char *message = status == VXP_OK ? "" : vxp_context_error(context);
    if (status != expected)
        return report_failure("%s gave status %d, not %d: \"%s\"", call, status, expected, message);
    if (!has_words(message, words) || strchr(message, '\n') != NULL)
        return report_failure("%s said \"%s\", not one line with \"%s\"", call, message, words);
    return true;
}
