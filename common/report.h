/* Outcomes and messages. Whatever finds a fault reports it, once, and its callers pass the outcome
 * on. Nothing is printed here: each thread's reports go to the log that it has named. */
#ifndef COMMON_REPORT_H
#define COMMON_REPORT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <voxpeak/voxpeak.h>

#define LONGEST_REPORT 8192 /* in bytes, with a path and the closing zero */

/* These are the command's exit statuses too. */
typedef enum outcome {
    DONE = 0,
    FAILED = 1,
    MISUSED = 2
} outcome;

typedef struct report_line {
    char text[LONGEST_REPORT];
} report_line;

/* Names and metadata come from anywhere, and must neither break a line nor steer a terminal. */
report_line printable(const char *text);

typedef struct report_log report_log;

/* Threads may share a log. Of the faults that they meet, it takes only the first. */
struct report_log {
    void (*take)(report_log *log, const char *line, bool is_fault);
    atomic_bool has_fault;
};

/* Sends this thread's reports to `log`, or nowhere if that is NULL. Returns where they went before.
 * A thread that works for another one takes the other's report_current_log() for as long. */
report_log *report_to(report_log *log);
report_log *report_current_log(void);

/* One line, about the file `subject` unless that is NULL. */
__attribute__((format(printf, 2, 3))) void report(const char *subject, const char *format, ...);

/* The same, for the fault that ends the work. */
__attribute__((format(printf, 2, 3))) void report_fault(const char *subject, const char *format,
                                                        ...);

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

/* Fails if anything written to `stream` so far was lost. */
outcome flush_stream(FILE *stream, const char *name);

/* These report errno. */
outcome cannot_read(const char *path);
outcome cannot_write(const char *name);

/* Zeroed memory, or NULL after a report. */
void *allocate(int64_t count, size_t size);

/* A copy for free(), or NULL after a report. */
char *copy_text(const char *text);

/* An array of `count` items with room for one more, which may have moved. Or NULL after a report,
 * and then the array is as it was. */
void *make_room(void *items, int64_t count, int64_t *room, size_t size);

#endif
