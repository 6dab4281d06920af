#include "report.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/files.h"

static _Thread_local report_log *current_log;

report_log *report_to(report_log *log)
{
    report_log *before = current_log;
    current_log = log;
    return before;
}

report_log *report_current_log(void)
{
    return current_log;
}

report_line printable(const char *text)
{
    report_line line;
    snprintf(line.text, sizeof line.text, "%s", text);
    for (char *next = line.text; *next != '\0'; next++)
        if (iscntrl((unsigned char)*next))
            *next = '?';
    return line;
}

__attribute__((format(printf, 2, 0))) static void put_line(const char *subject, const char *format,
                                                           va_list arguments, bool is_fault)
{
    report_log *log = current_log;
    if (log == NULL || (is_fault && atomic_exchange(&log->has_fault, true)))
        return;
    char line[LONGEST_REPORT] = "";
    if (subject != NULL)
        snprintf(line, sizeof line, "%.4096s: ", subject);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    log->take(log, printable(line).text, is_fault);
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

char *copy_text(const char *text)
{
    char *copy = strdup(text);
    if (copy == NULL)
        report_fault(NULL, "out of memory");
    return copy;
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

outcome cannot_read(const char *path)
{
    return FAIL(path, "cannot read: %s", os_error_text());
}

outcome cannot_write(const char *name)
{
    return FAIL(name, "cannot write: %s", os_error_text());
}

outcome flush_stream(FILE *stream, const char *name)
{
    return fflush(stream) == 0 && !ferror(stream) ? DONE : cannot_write(name);
}
