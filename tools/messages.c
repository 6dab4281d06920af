#include "messages.h"

#include <stdio.h>
#include <string.h>

#include "progress.h"

static report_line subject; /* with its colon; or empty */

static void print_line(report_log *log, const char *line, bool is_fault)
{
    (void)log;
    (void)is_fault;
    flockfile(stderr);
    progress_erase();
    const bool has_subject = strncmp(line, subject.text, strlen(subject.text)) == 0;
    fprintf(stderr, "voxpeak: %s%s\n", has_subject ? "" : subject.text, line);
    fflush(stderr); /* Windows buffers no stream by lines */
    funlockfile(stderr);
}

void messages_start(const char *input)
{
    subject.text[0] = '\0';
    if (input != NULL)
        snprintf(subject.text, sizeof subject.text, "%.4096s: ", printable(input).text);
    static report_log printed = {.take = print_line};
    printed.has_fault = false;
    report_to(&printed);
}
