/* Between the program's main loop and the state of the test that is running. */
#ifndef TESTS_RUNNER_H
#define TESTS_RUNNER_H

#include "harness/harness.h"

/* Check knows no skips, so one travels as a failure whose message starts with this. */
#define SKIP_MARK "SKIP "

typedef struct target {
    const char *name; /* on the CPU, a value of VOXPEAK_CPU_ISA */
    unsigned bit;
    bool is_mock; /* ON_CUDA, but with tests/mock/ as the module */
} target;

/* `name` is "suite/test". */
void prepare_test(const target *where, const char *name);

/* Runs inside Check, and so perhaps in a child process. */
void run_prepared_test(const test *what);

/* For a forked child: whether `run` reported no failure. */
bool goes_well(void (*run)(void *argument), void *argument);

/* Closes the test's contexts and restores its variables, also after it has ended early. */
void clean_up_test(void);

/* Prints the current case and how to repeat it, unless that has been done. */
void print_case(void);

#endif
