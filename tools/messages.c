#include "messages.h"

#include <stdio.h>

#include "progress.h"

static void print_line(report_log *log, const char *line, bool is_fault)
{
    (void)log;
    (void)is_fault;
    flockfile(stderr);
    progress_erase();
    fprintf(stderr, "voxpeak: %s\n", line);
    funlockfile(stderr);
}

void messages_start(void)
{
    static report_log printed = {.take = print_line};
    printed.has_fault = false;
    report_to(&printed);
}
