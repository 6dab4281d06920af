#include "call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *call_last_fault(void)
{
    static _Thread_local char fault[LONGEST_REPORT];
    return fault;
}

static void add_line(line_list *list, const char *line)
{
    char **lines = make_room(list->lines, list->count, &list->room, sizeof *lines);
    if (lines == NULL)
        return;
    list->lines = lines;
    lines[list->count] = strdup(line);
    list->count += lines[list->count] != NULL;
}

static void keep_line(report_log *log, const char *line, bool is_fault)
{
    public_call *call = (public_call *)log;
    if (is_fault)
        snprintf(call->fault, sizeof call->fault, "%s", line);
    else if (call->warnings != NULL)
        add_line(call->warnings, line);
}

void call_begin(public_call *call, line_list *warnings)
{
    call->log = (report_log){.take = keep_line};
    call->outer_log = report_to(&call->log);
    call->locale = os_enter_c_locale();
    call->warnings = warnings;
    call->fault[0] = '\0';
}

vxp_status call_end(public_call *call, outcome result)
{
    os_leave_c_locale(&call->locale);
    report_to(call->outer_log);
    if (result == DONE)
        return VXP_OK;
    snprintf(call_last_fault(), LONGEST_REPORT, "%s", call->fault);
    return result == MISUSED ? VXP_ERROR_ARGUMENT : VXP_ERROR_READ;
}

outcome call_check_size(const char *name, uint64_t given, size_t own)
{
    if (given != own)
        return MISUSE(NULL,
                      "%s.size is %llu: start from the struct's _INIT, in the header of version %s",
                      name, (unsigned long long)given, vxp_version());
    return DONE;
}

void lines_release(line_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->lines[i]);
    free(list->lines);
    *list = (line_list){0};
}
