#include "report.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "progress.h"

static bool faults_are_hidden;

/* Names and metadata come from anywhere, and must neither break the line nor steer a terminal. */
static void put_text(const char *text)
{
    for (; *text != '\0'; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, stderr);
}

__attribute__((format(printf, 2, 0))) static void put_line(const char *subject, const char *format,
                                                           va_list arguments, bool is_fault)
{
    static atomic_flag fault_is_reported = ATOMIC_FLAG_INIT;
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    if (is_fault && (faults_are_hidden || atomic_flag_test_and_set(&fault_is_reported)))
        return;
    flockfile(stderr);
    progress_erase();
    fputs("voxpeak: ", stderr);
    if (subject != NULL) {
        put_text(subject);
        fputs(": ", stderr);
    }
    put_text(message);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void report(const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(subject, format, arguments, false);
    va_end(arguments);
}

void report_fault(const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_line(subject, format, arguments, true);
    va_end(arguments);
}

void report_hide_faults(bool hide)
{
    faults_are_hidden = hide;
}

outcome library_outcome(const vxp_context *context, vxp_status status)
{
    if (status == VXP_OK)
        return DONE;
    report_fault(NULL, "%s", vxp_context_error(context));
    return status == VXP_ERROR_ARGUMENT ? MISUSED : FAILED;
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (memory == NULL)
        report_fault(NULL, "out of memory, asking for %.0f bytes", (double)count * (double)size);
    return memory;
}

void *make_room(void *items, int64_t count, int64_t *room, size_t size)
{
    if (count < *room)
        return items;
    const int64_t more = 2 * count + 8;
    void *grown = realloc(items, (size_t)more * size);
    if (grown == NULL)
        report_fault(NULL, "out of memory");
    else
        *room = more;
    return grown;
}
