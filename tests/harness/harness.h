/* What a test can use, beside Check's assertions. CONTRIBUTING.md tells how to add a suite. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>
#include <sys/types.h>
#include <voxpeak/voxpeak.h>

#include "harness/random.h"

VXP_BEGIN_DECLS

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)

/* Each test runs once on each of its targets. One that has both of ON_BACKENDS also runs on the
 * mock GPU, unless main.c lists it. */
enum {
    ON_PORTABLE = 1,
    ON_AVX2 = 2,
    ON_AVX512 = 4,
    ON_CUDA = 8,
    ON_NEON = 16,
    ON_CPU = ON_PORTABLE | ON_NEON | ON_AVX2 | ON_AVX512,
    ON_BACKENDS = ON_PORTABLE | ON_CUDA, /* for what no instruction set bears on */
    ON_ALL = ON_CPU | ON_CUDA
};

/* A suite is an array of these that ends with END_OF_SUITE. */
typedef struct test {
    const char *name;
    void (*run)(void);
    unsigned targets;
} test;

/* clang-format off */
#define TEST(function, targets) {#function, function, targets}
#define END_OF_SUITE {NULL, NULL, 0}
/* clang-format on */

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER true
#elif defined(__has_feature)
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define HAS_ADDRESS_SANITIZER false
#endif

/* Whether the target is a GPU, real or mock. Tests on a real one share a process. Each of the
 * others has its own, without CUDA. */
bool on_cuda(void);

/* The target's name for vxp_context_create(). */
const char *test_backend(void);

/* Whether a test that finds no GPU must fail, and not be skipped. */
bool is_cuda_required(void);

/* A context on the target, and one on the CPU whatever the target. Each test gets new ones. */
vxp_context *test_context(void);
vxp_context *cpu_context(void);

/* How many kinds of vxp_memory, counting from 0, the test may use. */
int memory_kinds(void);

/* The value of an environment variable, or `fallback` if it is unset or empty. */
const char *setting(const char *name, const char *fallback);

/* Sets an environment variable, or unsets it for NULL, until the test ends. */
void set_variable(const char *name, const char *value);

/* Zeroed memory for free(). The test fails if there is none. */
void *allocate(int64_t count, size_t size);

/* Zeros that end where readable memory does, and last as long as the test's process. */
void *allocate_at_edge(size_t size);

typedef struct process_size {
    int64_t mapped, resident;
} process_size;

/* In bytes. The test is skipped if the system does not tell. */
process_size memory_in_use(void);

/* Runs a part of the test in a forked process, which is ended if it hangs. */
pid_t start_child(void (*run)(void *argument), void *argument);

/* Waits for it, and tells whether it got to its end with no failure. */
bool child_succeeded(pid_t child);

/* Ends the test as skipped. */
__attribute__((noreturn)) void skip_test(const char *reason);

/* Fails the test but lets it go on, so that one run shows several faults. Returns false. */
__attribute__((format(printf, 1, 2))) bool report_failure(const char *format, ...);

/* Adds to the description that is printed if the current case fails, or crashes. */
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);

/* Starts a new description, in a test that goes through fixed cases. */
void begin_case(void);

/* Goes through seeded cases: for (cases run = random_cases(100); next_case(&run);) { ... }
 * VOXPEAK_TEST_SCALE scales the count, and a few failed cases end the loop. */
typedef struct cases {
    generator random;
    uint64_t seed;
    int64_t left;
} cases;

cases random_cases(int64_t count);
bool next_case(cases *run);

/* Whether a call succeeded; if not, the failure is reported with the context's message. */
#define EXPECT_OK(context, call) expect_status(context, call, VXP_OK, "", #call)

/* The same for a call that must fail with `status` and a message that contains each of `words`,
 * which are separated by '|'. */
#define EXPECT_ERROR(context, call, status, words)                                                 \
    expect_status(context, call, status, words, #call)

/* Ends the test if the call fails. */
#define ASSERT_OK(context, call) ck_assert_msg(EXPECT_OK(context, call), "cannot go on")

bool expect_status(const vxp_context *context, vxp_status status, vxp_status expected,
                   const char *words, const char *call);

VXP_END_DECLS

#endif
