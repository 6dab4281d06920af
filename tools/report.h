/* Outcomes and messages. Whatever finds a fault reports it, once, and its callers pass the outcome
 * on. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include <stdbool.h>
#include <voxpeak/voxpeak.h>

/* These are the command's exit statuses too. */
typedef enum outcome {
    DONE = 0,
    FAILED = 1,
    MISUSED = 2
} outcome;

/* Writes one line to standard error, about the file `subject` unless that is NULL. */
__attribute__((format(printf, 2, 3))) void report(const char *subject, const char *format, ...);

/* The same, for the fault that ends the command. Threads that meet it at once give one line. */
__attribute__((format(printf, 2, 3))) void report_fault(const char *subject, const char *format,
                                                        ...);

/* For work that is done again if it fails. Call it while no other thread runs. */
void report_hide_faults(bool hide);

/* Macros, so that analysers see which outcome follows. */
#define FAIL(subject, ...) (report_fault(subject, __VA_ARGS__), FAILED)
#define MISUSE(subject, ...) (report_fault(subject, __VA_ARGS__), MISUSED)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const outcome tried = (call);                                                              \
        if (tried != DONE)                                                                         \
            return tried;                                                                          \
    } while (0)

/* The outcome of a call to the library. An argument that it refuses came from the user. */
outcome library_outcome(const vxp_context *context, vxp_status status);

/* Zeroed memory, or NULL after a report. */
void *allocate(int64_t count, size_t size);

/* An array of `count` items with room for one more, which may have moved. Or NULL after a report,
 * and then the array is as it was. */
void *make_room(void *items, int64_t count, int64_t *room, size_t size);

#endif
