#include "report.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "progress.h"

/* Names and metadata come from anywhere, and must neither break the line nor steer a terminal. */
static void put_text(const char *text)
{
    for (; *text != '\0'; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, stderr);
}

void report(const char *subject, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_erase();
    fputs("voxpeak: ", stderr);
    if (subject != NULL) {
        put_text(subject);
        fputs(": ", stderr);
    }
    put_text(message);
    fputc('\n', stderr);
}

outcome library_outcome(const vxp_context *context, vxp_status status)
{
    if (status == VXP_OK)
        return DONE;
    report(NULL, "%s", vxp_context_error(context));
    return status == VXP_ERROR_ARGUMENT ? MISUSED : FAILED;
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (memory == NULL)
        report(NULL, "out of memory, asking for %.0f bytes", (double)count * (double)size);
    return memory;
}
